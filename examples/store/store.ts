/** A store with its own customers and checkout. Stampede decides who gets a unit, and never sees the money. */

import { Webhook } from "standardwebhooks";
import { Books } from "./books.ts";
import { connect, dataOf, type Schemas } from "./stampede.ts";

/** The store's payment provider. A repeat of either call moves no more money. */
export interface Cards {
  /** Gives the payment's reference. */
  charge(idempotencyKey: string, cents: number): Promise<string>;
  refund(reference: string): Promise<void>;
}

export type Receiver = (body: Buffer, headers: Record<string, string>) => Promise<void>;

export function openStore(url: string, key: string, webhookSecret: string, cards: Cards) {
  const [stampede, webhook, books] = [connect(url, key), new Webhook(webhookSecret), new Books()];

  /** The same id always gets the same account, so a customer cannot win twice. */
  async function sessionOf(externalId: string) {
    return connect(url, dataOf(await stampede.POST("/partner/sessions", { body: { externalId } })));
  }

  /** Gives the customer's order, or nothing if the sale is sold out. */
  async function buy(customer: string, sale: number): Promise<Schemas["Order"] | undefined> {
    const session = await sessionOf(customer);
    const reply = await session.POST("/voucher-order/seckill/{id}", { params: { path: { id: sale } } });
    const refusal = reply.data?.success === false ? reply.data : undefined;
    if (refusal?.code === "sold_out") return undefined;
    // After a lost reply or a second press, this refusal names the order that was won.
    const id = refusal?.code === "already_ordered" ? (refusal.data as string) : dataOf(reply);
    return dataOf(await session.GET("/voucher-order/{id}", { params: { path: { id } } }));
  }

  /** False if the order ended while its customer was paying. If this throws, nothing is decided: call it again. */
  async function checkOut({ id, price }: Schemas["Order"]): Promise<boolean> {
    const reference = await cards.charge(id, price);
    const reply = await stampede.POST("/merchant/orders/{id}/paid", { params: { path: { id } }, body: { reference } });
    if (reply.data?.success === false && reply.data.code === "give_money_back") {
      await cards.refund(reference);
      return false;
    }
    dataOf(reply);
    return true;
  }

  /** Takes a webhook as it came. If this throws, answer with an error, and Stampede sends it again. */
  const receive: Receiver = async (body, headers) => {
    const { data: event } = webhook.verify(body, headers) as Schemas["WebhookBody"];
    if (event?.method !== "elsewhere" || !event.reference) return;
    books.record(event);
    if (event.type !== "order.refunding") return;
    await cards.refund(event.reference);
    dataOf(await stampede.POST("/merchant/orders/{id}/refunded", { params: { path: { id: event.orderId } } }));
  };

  return { sessionOf, buy, checkOut, receive, books };
}
