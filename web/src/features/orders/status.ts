import type { Order, OrderDetail, OrderPayment, OrderStatus } from "@/api/types";

const ENDED: OrderStatus[] = ["rejected", "cancelled", "expired", "refunded"];

/** Whether the order holds a unit. */
export function isLive(status: OrderStatus): boolean {
  return !ENDED.includes(status);
}

export function awaitsPayment(status: OrderStatus): boolean {
  return status === "reserved" || status === "unpaid";
}

/** An order that may have been paid on Stripe's page is not called unpaid. */
export function shownStatus({ status, hasOpenCheckout }: Order): OrderStatus {
  return status === "unpaid" && hasOpenCheckout ? "reserved" : status;
}

/** The payment that a store took at its own checkout, and that only the store can give back. */
export function paymentElsewhere({ payments }: Pick<OrderDetail, "payments">): OrderPayment | undefined {
  return payments.find(({ method }) => method === "elsewhere");
}
