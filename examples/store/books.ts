import type { Schemas } from "./stampede.ts";

export type Event = Schemas["Event"];

/** What the store has taken, from events alone. A real store keeps this in a table, with the order's id as its key. */
export class Books {
  readonly #orders = new Map<string, Event>();

  /** Events repeat and overtake each other. Each has all the facts of its order, so only the latest one counts. */
  record(event: Event): void {
    const known = this.#orders.get(event.orderId);
    if (event.method === "elsewhere" && event.cursor > (known?.cursor ?? 0)) this.#orders.set(event.orderId, event);
  }

  /** In cents, as a sale's statement has them. */
  totals(sale: number): Record<"paid" | "refunded" | "owed" | "kept", number> {
    const totals = { paid: 0, refunded: 0, owed: 0, kept: 0 };
    for (const { voucherId, type, price } of this.#orders.values()) {
      if (voucherId !== sale) continue;
      totals.paid += price;
      totals[type === "order.refunded" ? "refunded" : type === "order.refunding" ? "owed" : "kept"] += price;
    }
    return totals;
  }
}
