import type { Cards } from "./store.ts";

/** Stands in for a payment provider. */
export class PretendCards implements Cards {
  /** The cents of each payment that has not been refunded. */
  readonly #payments = new Map<string, number>();

  charge(idempotencyKey: string, cents: number): Promise<string> {
    const reference = `ch_${idempotencyKey}`;
    if (!this.#payments.has(reference)) this.#payments.set(reference, cents);
    return Promise.resolve(reference);
  }

  refund(reference: string): Promise<void> {
    this.#payments.set(reference, 0);
    return Promise.resolve();
  }

  get balance(): number {
    return [...this.#payments.values()].reduce((sum, cents) => sum + cents, 0);
  }
}
