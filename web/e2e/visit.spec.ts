/** What a visit to a sale asks of the API. The benchmark's crowd asks the same, from the same file. */

import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { inSeconds, newBuyer, newSale, request, win } from "./support/backstage";
import { button, buyButton, expect, test } from "./support/test";

const SCRIPT = JSON.parse(readFileSync(new URL("../../bench/visit.json", import.meta.url), "utf8")) as {
  arrive: string[];
  watch: string;
  watchEverySeconds: number;
  press: string[];
  pay: string[];
};

/** Returns a function that gives the requests since it was last called, as the script spells them. */
function record(page: Page, sale: number): () => string[] {
  const heard: string[] = [];
  page.on("request", (sent) => {
    const [, path] = sent.url().split(/\/api(?=\/)/);
    const spelt = path
      ?.replace(/ticket=\w+/, "ticket={ticket}")
      .replace(/\d{15,}/, "{order}")
      .replace(String(sale), "{sale}");
    if (spelt) heard.push(`${sent.method()} ${spelt}`);
  });
  return () => heard.splice(0);
}

const besidesWatching = (requests: string[]) => requests.filter((request) => request !== SCRIPT.watch).sort();

async function leaveAndComeBack(page: Page): Promise<void> {
  await page.evaluate(() => {
    for (const name of ["offline", "online", "visibilitychange", "focus"]) dispatchEvent(new Event(name));
  });
}

for (const waitingList of [false, true]) {
  test(`a loser makes three calls however long they watch, ${waitingList ? "with" : "without"} a waiting list`, async ({
    browserOf,
  }) => {
    const [loser, winner] = [await newBuyer(), await newBuyer()];
    const page = await browserOf(loser.token);
    const sale = await newSale({ stock: 1, needsTicket: true, waitingList, beginTime: inSeconds(5) });
    const heard = record(page, sale);
    await page.clock.install();
    await page.goto(`/sale/${sale}`);
    await expect(button(page, "Grab one")).toBeEnabled({ timeout: 15_000 });
    const arrival = heard();
    expect(besidesWatching(arrival)).toEqual(besidesWatching(SCRIPT.arrive));
    expect(arrival).toContain(SCRIPT.watch);

    await page.clock.fastForward("01:00:00");
    await leaveAndComeBack(page);
    await page.route("**/api/voucher-order/seckill/*/ticket", async (route) => {
      const ticket = await request<string>(winner.token, "POST", `/voucher-order/seckill/${sale}/ticket`);
      await request(winner.token, "POST", `/voucher-order/seckill/${sale}?ticket=${ticket}`);
      await route.continue();
    });
    await button(page, "Grab one").click();
    await expect(page.getByText("0 of 1 left")).toBeVisible();
    await page.clock.fastForward("01:00:00");
    await leaveAndComeBack(page);
    await page.waitForResponse(`**/api/sales/${sale}`);
    expect(besidesWatching(heard())).toEqual(besidesWatching(SCRIPT.press));
  });
}

test("so does somebody who enters a draw, loses, and watches a line that stands still", async ({ browserOf }) => {
  const page = await browserOf((await newBuyer()).token);
  const sale = await newSale({ stock: 0, drawTime: inSeconds(20) });
  const heard = record(page, sale);
  await page.clock.install();
  await page.goto(`/sale/${sale}`);
  await button(page, "Enter the draw").click();
  await expect(buyButton(page)).toHaveText("You are in line", { timeout: 120_000 });
  for (let hour = 0; hour < 3; hour++) {
    await Promise.all([page.waitForResponse(`**/api/sales/${sale}`), page.clock.fastForward("01:00:00")]);
    await leaveAndComeBack(page);
  }
  expect(heard().filter((request) => /viewer|entry|order/.test(request))).toEqual([
    "GET /user/viewer?sale={sale}",
    "PUT /sales/{sale}/entry",
    "GET /sales/{sale}/entry",
  ]);
});

test("a winner refreshes and pays as the benchmark's do", async ({ browserOf }) => {
  const [page, sale] = [await browserOf((await newBuyer()).token), await newSale({ needsTicket: true })];
  const heard = record(page, sale);
  await page.clock.install();
  await page.goto(`/sale/${sale}`);
  await expect(button(page, "Grab one")).toBeEnabled();
  // From here the page's timers stand still, so that a slow machine adds no refresh.
  await page.clock.pauseAt(Date.now() + 60_000);
  const tickUntil = (done: () => Promise<boolean>) =>
    expect.poll(() => page.clock.runFor(5).then(done), { intervals: [100] }).toBe(true);
  await page.waitForLoadState("networkidle");
  heard();

  await button(page, "Grab one").click();
  await tickUntil(() => button(page, "You got one! Pay now").isVisible());
  expect(besidesWatching(heard())).toEqual(besidesWatching(SCRIPT.press));
  await Promise.all([page.waitForRequest(`**/api/sales/${sale}`), page.clock.runFor(SCRIPT.watchEverySeconds * 1000)]);
  await buyButton(page).click();
  await tickUntil(() => button(page, "Pay ¥19.90").isVisible());
  await button(page, "Pay ¥19.90").click();
  await tickUntil(() => page.getByRole("img", { name: "QR code" }).isVisible());
  expect(besidesWatching(heard())).toEqual(besidesWatching(SCRIPT.pay));
});

test("a winner finds the order in a second tab, on another device and after a reload", async ({ browserOf }) => {
  const [buyer, sale] = [await newBuyer(), await newSale({ stock: 1 })];
  const [first, elsewhere] = [await browserOf(buyer.token), await browserOf(buyer.token)];
  const second = await first.context().newPage();
  for (const page of [first, second, elsewhere]) {
    await Promise.all([page.waitForResponse("**/api/user/viewer*"), page.goto(`/sale/${sale}`)]);
  }
  await button(first, "Grab one").click();
  await expect(buyButton(second)).toHaveText("Already yours. Pay now");
  await expect(buyButton(elsewhere)).toHaveText("Sold out, for now");
  await leaveAndComeBack(elsewhere);
  await expect(buyButton(elsewhere)).toHaveText("Already yours. Pay now");
  await first.reload();
  await expect(buyButton(first)).toHaveText("Already yours. Pay now");
});

test("a sale that is opened from another page knows of the order and the reminder", async ({ browserOf }) => {
  const [buyer, sale] = [await newBuyer(), await newSale()];
  const page = await browserOf(buyer.token);
  await page.goto(`/orders/${await win(buyer, sale)}`);
  await page.locator(`a[href="/sale/${sale}"]`).click();
  await expect(buyButton(page)).toHaveText("Already yours. Pay now");

  const coming = await newSale({ beginTime: inSeconds(3000) });
  const heard = record(page, coming);
  await Promise.all([page.waitForResponse("**/api/user/viewer*"), page.goto(`/sale/${coming}`)]);
  await button(page, "Remind me").click();
  await expect(button(page, "Cancel the reminder")).toBeVisible();
  expect(heard().filter((request) => /viewer|reminder/.test(request))).toHaveLength(2);
  await page.reload();
  await expect(button(page, "Cancel the reminder")).toBeVisible();
});
