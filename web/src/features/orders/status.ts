import type { OrderDetail, OrderPayment, OrderStatus } from "@/api/types";

const ENDED: OrderStatus[] = ["rejected", "cancelled", "expired", "refunded"];

/** Whether the order holds a unit. */
export function isLive(status: OrderStatus): boolean {
  return !ENDED.includes(status);
}

export function awaitsPayment(status: OrderStatus): boolean {
  return status === "reserved" || status === "unpaid";
}

/** The buyer has been sent to Stripe's page, and may have paid there without our having heard yet. */
export function hasOpenCheckout({ payments }: Pick<OrderDetail, "payments">): boolean {
  return payments.some(({ status }) => status === "open");
}

/** The payment that a store took at its own checkout, and that only the store can give back. */
export function paymentElsewhere({ payments }: Pick<OrderDetail, "payments">): OrderPayment | undefined {
  return payments.find(({ method }) => method === "elsewhere");
}
