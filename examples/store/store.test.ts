import assert from "node:assert/strict";
import { test } from "node:test";
import { stack, startStack } from "../../web/e2e/support/stack.ts";
import { Books, type Event } from "./books.ts";
import { PretendCards } from "./cards.ts";
import { playSale } from "./sale.ts";
import { connect, dataOf } from "./stampede.ts";
import { openStore, type Receiver } from "./store.ts";

await test("the books equal the statement, although the receiver fails part of the time", async (context) => {
  const stop = await startStack("MODE=single", "SEED=none");
  context.after(() => stop?.());
  const { api_url: url, admin_token: admin } = stack();
  const { key } = dataOf(await connect(url, admin).POST("/merchant/keys", { body: { name: "Example store" } }));

  const tries = new Map<string | undefined, number>();
  /** The first try of every event fails: in turn before the store has seen it, and after, as when a reply is lost. */
  const failing = (receive: Receiver): Receiver => {
    return async (body, headers) => {
      const id = headers["webhook-id"];
      tries.set(id, (tries.get(id) ?? 0) + 1);
      if (tries.get(id) !== 1) return receive(body, headers);
      if (tries.size % 2 === 0) await receive(body, headers);
      throw new Error("The receiver is down");
    };
  };
  const { books, statement, balance } = await playSale(url, key, failing);

  assert.deepEqual(books, { paid: 4 * 1990, refunded: 1990, owed: 0, kept: 3 * 1990 });
  assert.deepEqual(statement.elsewhere, { ...books, disputed: 0 });
  assert.deepEqual(statement.orders, { paid: 3, refunded: 1, cancelled: 1 });
  assert.deepEqual([balance, statement.money.paid], [books.kept, 0]);
  assert.ok(statement.promises.every(({ verdict }) => verdict !== "broken"));
  assert.ok(Math.max(...tries.values()) > 1);
});

await test("the books are the same whichever events came first, and however often", () => {
  const types = ["order.paid", "order.refunding", "order.refunded"];
  const events = types.map((type, index) => {
    return { type, cursor: index + 1, orderId: "7", voucherId: 1, price: 100, method: "elsewhere" } as Event;
  });
  for (const arrivals of ["012", "021", "102", "120", "201", "210", "2201", "01210"]) {
    const books = new Books();
    for (const index of arrivals) books.record(events[Number(index)] as Event);
    assert.deepEqual(books.totals(1), { paid: 100, refunded: 100, owed: 0, kept: 0 }, arrivals);
  }
});

await test("a webhook with another's signature is refused", async () => {
  const store = openStore("http://127.0.0.1", "", `whsec_${btoa("the store's secret")}`, new PretendCards());
  const now = String(Math.floor(Date.now() / 1000));
  const headers = { "webhook-id": "evt_1", "webhook-timestamp": now, "webhook-signature": `v1,${btoa("wrong")}` };
  await assert.rejects(store.receive(Buffer.from("{}"), headers), /No matching signature/);
});
