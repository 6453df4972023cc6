/** Plays one sale through the store, with the things that customers do. */

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { PretendCards } from "./cards.ts";
import { connect, dataOf, type Stampede } from "./stampede.ts";
import { openStore, type Receiver } from "./store.ts";

const [PRICE, UNITS, CUSTOMERS, PATIENCE_MS] = [1990, 5, 8, 90_000];

/** Webhooks reach the store through `intercept`, in which a test can make them fail. */
export async function playSale(url: string, key: string, intercept = (receive: Receiver) => receive) {
  const [stampede, cards] = [connect(url, key), new PretendCards()];
  const { shopId, sale } = await createSale(stampede);
  const server = createServer().listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  const body = { shopId, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
  const webhook = dataOf(await stampede.POST("/merchant/webhooks", { body }));
  const store = openStore(url, key, webhook.secret, cards);
  const receive = intercept(store.receive);
  server.on("request", (request, response) => {
    buffer(request)
      .then((body) => receive(body, request.headers as Record<string, string>))
      .then(() => response.writeHead(204).end())
      .catch((error: unknown) => response.writeHead(500).end(String(error)));
  });

  try {
    const paid = await playCustomers(store, sale);
    const isSettled = () => store.books.totals(sale).paid === paid && store.books.totals(sale).refunded > 0;
    for (const until = Date.now() + PATIENCE_MS; !isSettled() && Date.now() < until;) await setTimeout(200);
    const statement = dataOf(await stampede.GET("/voucher/{id}/statement", { params: { path: { id: sale } } }));
    return { sale, books: store.books.totals(sale), statement, balance: cards.balance };
  } finally {
    await stampede.DELETE("/merchant/webhooks/{id}", { params: { path: { id: webhook.id } } });
    server.close();
  }
}

async function createSale(stampede: Stampede): Promise<{ shopId: number; sale: number }> {
  const shop = { name: "Example store", typeId: 1, address: "1 Example Street", x: 0, y: 0, operationId: randomUUID() };
  const shopId = dataOf(await stampede.POST("/shop", { body: shop }));
  const inMinutes = (minutes: number) => new Date(Date.now() + minutes * 60_000).toISOString();
  const offer = { shopId, title: "Tea tasting", sku: "TEA-1", payValue: PRICE, actualValue: 5000 };
  const limits = { stock: UNITS, beginTime: inMinutes(-1), endTime: inMinutes(60), payWithinSeconds: 600 };
  const body = { ...offer, ...limits, operationId: randomUUID() };
  return { shopId, sale: dataOf(await stampede.POST("/voucher/seckill", { body })) };
}

/** Gives the cents that paid for orders. */
async function playCustomers(store: ReturnType<typeof openStore>, sale: number): Promise<number> {
  const customers = Array.from({ length: CUSTOMERS }, (_, index) => `customer-${sale}-${index}`);
  const tries = await Promise.all(customers.map(async (id) => ({ id, order: await store.buy(id, sale) })));
  const winners = tries.flatMap(({ id, order }) => (order ? [{ id, order }] : []));
  const [cancels, returns] = winners;
  if (!cancels || !returns) throw new Error(`Only ${winners.length} customers won`);
  const ask = async ({ id, order }: typeof cancels, route: `/voucher-order/{id}/${"cancel" | "refund"}`) => {
    dataOf(await (await store.sessionOf(id)).POST(route, { params: { path: { id: order.id } } }));
  };

  // One cancels in another tab, and pays all the same. Another pays, and then wants the money back.
  await ask(cancels, "/voucher-order/{id}/cancel");
  const accepted = await Promise.all(winners.map(({ order }) => store.checkOut(order)));
  await ask(returns, "/voucher-order/{id}/refund");
  return accepted.filter(Boolean).length * PRICE;
}
