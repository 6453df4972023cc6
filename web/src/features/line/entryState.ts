import type { Entry, Order } from "@/api/types";
import { awaitsPayment, isLive } from "@/features/orders/status";
import { phaseOf } from "@/features/sales/phase";
import { takesEntries, type LineTerms } from "./linePhase";

export type EntryState =
  | { name: "entered" | "drawing" | "drawn"; number?: string }
  | { name: "waiting"; place: number }
  | { name: "offered"; orderId: string; payDeadline?: string }
  | { name: "bought"; orderId: string }
  | { name: "offerExpired" | "offerEnded" | "skipped" | "saleEnded" };

export interface Known {
  sale: LineTerms;
  now: number;
  entry?: Entry;
  offer?: Pick<Order, "status" | "payDeadline">;
}

/** Where somebody stands. An entry is read seldom, so the sale and the offer may have newer news of it. */
export function entryState({ sale, now, entry, offer }: Known): EntryState | undefined {
  if (!entry) return undefined;
  const { state, number, place, orderId } = entry;
  if (orderId) {
    const status = offer?.status ?? "unpaid";
    if (status === "expired") return { name: "offerExpired" };
    if (state === "missed" || !isLive(status)) return { name: "offerEnded" };
    if (!awaitsPayment(status)) return { name: "bought", orderId };
    return { name: "offered", orderId, payDeadline: offer?.payDeadline };
  }
  if (phaseOf(sale, now) === "ended") return { name: "saleEnded" };
  if (state === "missed") return { name: "skipped" };
  if (place !== undefined) return { name: "waiting", place };
  if (!sale.awaitsDraw) return { name: "drawn", number };
  return { name: takesEntries(sale, now) ? "entered" : "drawing", number };
}
