import type { Locator, Page } from "@playwright/test";
import { randomUUID } from "node:crypto";
import {
  asAdmin,
  inSeconds,
  newBuyer,
  newPhone,
  newSale,
  newShop,
  request,
  win,
  type Person,
} from "./support/backstage";
import { stack } from "./support/stack";
import {
  amendReplies,
  button,
  buyButton,
  DESKTOP,
  expect,
  expectAccessible,
  fact,
  fill,
  logInByCode,
  loseReplies,
  pressTwice,
  test,
  throughDialog,
} from "./support/test";

const ENTRY = "**/api/sales/*/entry";

function enter({ token }: Person, sale: number): Promise<{ number: string }> {
  return request(token, "PUT", `/sales/${sale}/entry`);
}

function myEntry(page: Page) {
  return page.getByRole("region", { name: "Your entry" });
}

test("a sold-out buyer joins the list, leaves, joins again, moves up and pays for an offer", async ({ browserOf }) => {
  const [holder, first, me] = [await newBuyer(), await newBuyer(), await newBuyer()];
  const sale = await newSale({ stock: 1, waitingList: true });
  const page = await browserOf(me.token);
  const asked: string[] = [];
  page.on("request", (sent) => sent.url().endsWith("/entry") && asked.push(sent.method()));
  await page.goto(`/sale/${sale}`);
  await expect(buyButton(page)).toHaveText("Grab one");
  const held = await win(holder, sale);
  await enter(first, sale);
  await expect(page.getByText("1 waiting")).toBeVisible();
  await expect(page.getByText("Waiting list open")).toBeVisible();
  expect(asked).toEqual([]);

  const otherTab = await page.context().newPage();
  await otherTab.goto(`/sale/${sale}`);
  await expect(buyButton(otherTab)).toHaveText("Join the waiting list");
  await loseReplies(page, ENTRY);
  await pressTwice(button(page, "Join the waiting list"));
  for (const tab of [page, otherTab]) await expect(myEntry(tab)).toContainText("Your place in line 2");
  const box = (part: Locator) => part.evaluate((element) => element.getBoundingClientRect().toJSON() as DOMRect);
  const [panel, bar] = [await box(myEntry(page)), await box(page.getByRole("group", { name: "Buy" }))];
  expect(panel.bottom).toBeLessThanOrEqual(bar.top);
  expect(asked.filter((method) => method === "PUT")).toHaveLength(2);
  await expectAccessible(page);

  await throughDialog(otherTab, "Leave the line");
  await otherTab.close();
  await button(page, "Join the waiting list").click();
  await expect(buyButton(page)).toHaveText("You are in line");
  await request(holder.token, "POST", `/voucher-order/${held}/cancel`);
  await expect(myEntry(page)).toContainText("You are next.");
  await request(first.token, "DELETE", `/sales/${sale}/entry`);
  await expect(myEntry(page)).toContainText(/A unit is yoursTime left to pay00:1[45]:\d\dPay by/);
  await expectAccessible(page);
  await button(page, "Your turn! Pay now").click();
  await button(page, "Pay ¥19.90").click();
  await expect(page.getByText("Show this at the till")).toBeVisible();
  await page.goBack();
  await expect(buyButton(page)).toHaveText("Already yours. See the order");
});

test("an offer expires, its owner joins again, and the sale ends first", async ({ browserOf }) => {
  const [me, next] = [await newBuyer(), await newBuyer()];
  const sale = await newSale({ stock: 0, waitingList: true, payWithinSeconds: 2 });
  const page = await browserOf(me.token);
  await enter(me, sale);
  await page.goto(`/sale/${sale}`);
  await expect(myEntry(page)).toContainText("You are next.");
  await asAdmin(`/voucher/${sale}/stock`, { delta: 1, operationId: randomUUID() });
  await expect(page.getByText("A unit was held for you, but the time to pay ran out.")).toBeVisible({
    timeout: 120_000,
  });
  await expect(buyButton(page)).toHaveText("Grab one");

  await asAdmin(`/voucher/${sale}/stock`, { delta: -1, operationId: randomUUID() });
  await enter(next, sale);
  await button(page, "Join the waiting list again").click();
  await expect(myEntry(page)).toContainText("Your place in line 2");
  await asAdmin(`/voucher/${sale}/end`);
  await expect(page.getByText("The sale ended before your turn came.")).toBeVisible();
  await expect(buyButton(page)).toHaveText("Ended");
});

test("a refusal and a missed turn are not told of once they are old news", async ({ browserOf }) => {
  const [me, sale] = [await newBuyer(), await newSale({ stock: 0, waitingList: true })];
  const page = await browserOf(me.token);
  const restock = (delta: number) => asAdmin(`/voucher/${sale}/stock`, { delta, operationId: randomUUID() });
  await page.goto(`/sale/${sale}`);
  await page.route(ENTRY, (route) => restock(1).then(() => route.continue()), { times: 1 });
  await button(page, "Join the waiting list").click();
  await expect(buyButton(page)).toHaveText("Grab one");
  await restock(-1);
  await expect(page.getByText("Sold out. Units that come back go to the line")).toBeVisible();

  await button(page, "Join the waiting list").click();
  await expect(buyButton(page)).toHaveText("You are in line");
  await restock(1);
  await expect(buyButton(page)).toHaveText("Your turn! Pay now");
  await request(me.token, "DELETE", `/sales/${sale}/entry`);
  const missed = page.getByText("The order that was made for you has ended.");
  await expect(missed).toBeVisible();
  await button(page, "Grab one").click();
  await expect(buyButton(page)).toHaveText("You got one! Pay now");
  await expect(missed).toBeHidden();
});

test("two people enter a draw, one wins and one waits, and their browsers check it", async ({ browserOf }) => {
  const people = [await newBuyer(), await newBuyer()] as const;
  const pages = [await browserOf(people[0].token), await browserOf(people[1].token)] as const;
  // Both browsers have the site before the entries' short time begins.
  await Promise.all(pages.map((page) => page.goto("/orders")));
  const sale = await newSale({ stock: 1, drawTime: inSeconds(20) });
  const enterInBrowser = async (page: Page) => {
    await page.goto(`/sale/${sale}`);
    await button(page, "Enter the draw").click();
    await expect(myEntry(page)).toContainText(/Your number[0-9a-f]{32}/);
    await expect(fact(page, "Commitment")).toHaveText(/^[0-9a-f]{64}$/);
  };
  await Promise.all(pages.map(enterInBrowser));

  const labels = () => Promise.all(pages.map((page) => buyButton(page).innerText()));
  await expect
    .poll(async () => (await labels()).sort(), { timeout: 120_000 })
    .toEqual(["You are in line", "Your turn! Pay now"]);
  const [winner, loser] = (await labels())[0]?.startsWith("Your") ? pages : [pages[1], pages[0]];
  await expect(winner.getByText("found no fault. Your number was drawn in place 1 of 2.")).toBeVisible();
  await expect(loser.getByText("found no fault. Your number was drawn in place 2 of 2.")).toBeVisible();
  await expect(loser.getByText("Others were drawn first.")).toBeVisible();
  await expect(loser.getByText("The commitment is the one that you were shown")).toBeVisible();
  await loser.getByText("The exact rule and values").click();
  await expectAccessible(loser);

  const [DRAW, NUMBERS] = ["**/api/sales/*/draw", "**/api/sales/*/draw/numbers?*"];
  const body = `${"0".repeat(32)}\n${"1".repeat(32)}\n`;
  for (const [tamper, ...faults] of [
    [
      () => amendReplies(loser, DRAW, () => ({ commitment: "0".repeat(64) })),
      "does not fit the commitment",
      "has changed",
    ],
    [() => amendReplies(loser, ENTRY, () => ({ drawnPlace: 1 })), "You were given another place"],
    [() => loser.route(NUMBERS, (route) => route.fulfill({ body })), "not fit the digest", "is not in the list"],
  ] as const) {
    await tamper();
    await loser.reload();
    await expect(loser.getByRole("alert")).toContainText("This draw has failed the check.");
    for (const fault of faults) await expect(loser.getByText(fault)).toBeVisible();
    await loser.unrouteAll({ behavior: "wait" });
  }

  await test.step("a long list is downloaded only on request", async () => {
    await amendReplies(loser, DRAW, () => ({ entries: 1_000_000 }));
    await loser.reload();
    await expect(loser.getByText("It downloads 33 MB to do so.")).toBeVisible();
    await button(loser, "Check the draw").click();
    await expect(loser.getByRole("alert")).toContainText("This draw has failed the check.");
  });
});

test("a visitor's press enters the draw after the login", async ({ page }) => {
  await page.goto(`/sale/${await newSale({ drawTime: inSeconds(3600) })}`);
  await button(page, "Enter the draw").click();
  await logInByCode(page, newPhone());
  await expect(buyButton(page)).toHaveText("You are in the draw");
});

test("a draw tells its rule and conditions beforehand, and an entry can be taken back", async ({ browserOf }) => {
  const page = await browserOf((await newBuyer()).token);
  const drawTime = inSeconds(3600);
  await page.goto(`/sale/${await newSale({ drawTime, needsPhone: true, registeredBefore: inSeconds(-86_400) })}`);
  await expect(fact(page, "To enter")).toContainText("A confirmed phone. An account made before");
  await button(page, "Enter the draw").click();
  await expect(page.getByText("Only accounts that were made before")).toBeVisible();

  await page.goto(`/sale/${await newSale({ drawTime })}`);
  await expect(page.getByRole("timer")).toContainText("Draw in");
  await expect(page.getByText("This draw uses no public beacon.")).toBeVisible();
  await button(page, "Enter the draw").click();
  await expect(buyButton(page)).toHaveText("You are in the draw");
  await expectAccessible(page);
  await page.reload();
  await throughDialog(page, "Take my entry back");
  await expect(buyButton(page)).toHaveText("Enter the draw");
});

test.describe("in the console", () => {
  test.use({ viewport: DESKTOP, timezoneId: "UTC" });

  test("a merchant makes a draw, turns it into a race and then a list, and serves the missed demand", async ({
    browserOf,
  }) => {
    const page = await browserOf(stack().admin_token);
    const at = (hours: number) => inSeconds(hours * 3600).slice(0, 16);
    const choose = (way: RegExp) => page.getByRole("radio", { name: way }).check();
    const edit = () => page.getByRole("link", { name: "Edit the sale" }).click();
    await page.goto(`/console/shops/${await newShop()}`);
    await page.getByRole("link", { name: "New sale" }).click();
    await choose(/^Draw/);
    await fill(page, { Title: "Buns", "Price (¥)": "20", "Usual price (¥)": "40", Units: "1" });
    await fill(page, { Begins: at(1), Ends: at(2000), "Time of the draw": at(0.5) });
    await page.getByLabel("Require a confirmed phone").check();
    await button(page, "Publish the sale").click();
    await expect(page.getByRole("alert")).toHaveText("The draw must be after the sale begins, and before it ends.");
    await expectAccessible(page);
    await page.reload();
    await fill(page, { "Time of the draw": at(2) });
    await button(page, "Publish the sale").click();
    await expect(page).toHaveURL(/sales\/\d+$/);
    const sale = Number(page.url().split("/").at(-1));
    const saved = async () =>
      (await request<{ sale: object }>(stack().admin_token, "GET", `/merchant/sales/${sale}`)).sale;
    expect(await saved()).toMatchObject({ awaitsDraw: true, needsPhone: true, waitingList: false });

    await edit();
    await expect(page.getByLabel("Require a confirmed phone")).toBeChecked();
    await choose(/^Race Whoever/);
    await button(page, "Save").click();
    await edit();
    expect(await saved()).toMatchObject({ awaitsDraw: false, needsPhone: false, waitingList: false });
    await choose(/^Race with a waiting list/);
    await fill(page, { Begins: at(-1) });
    await button(page, "Save").click();
    await expect(page.getByText("On sale", { exact: true })).toBeVisible();

    await win(await newBuyer(), sale);
    await enter(await newBuyer(), sale);
    await expect(fact(page, "In line")).toHaveText("1");
    await expect(fact(page, "Turned away")).toHaveText("1");
    await expect(fact(page, "Would have paid")).toHaveText("¥20");
    await expectAccessible(page);
    await throughDialog(page, "Add stock for them");
    await expect(fact(page, "Offers made")).toHaveText("1");
    await expect(fact(page, "Turned away")).toHaveText("0");
    await page.getByRole("link", { name: "Statement" }).click();
    await expect(fact(page, "Nobody in line was passed over")).toHaveText("Holds");
  });
});
