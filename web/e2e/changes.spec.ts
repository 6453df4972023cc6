/** What changes behind a page's back shows on it. */

import { randomUUID } from "node:crypto";
import { ADDRESS, asAdmin, buyAndPay, newBuyer, newReview, newSale, request, win } from "./support/backstage";
import { stack } from "./support/stack";
import {
  amendReplies,
  button,
  buyButton,
  expect,
  expectAccessible,
  fact,
  fill,
  test,
  throughDialog,
} from "./support/test";

test("a deleted review does not return with the back button", async ({ browserOf }) => {
  const author = await newBuyer();
  const [page, review] = [await browserOf(author.token), await newReview(author)];
  await page.goto(`/reviews/${review}`);
  await page.getByRole("link", { name: "Me", exact: true }).click();
  await page.getByRole("link", { name: "Test review" }).click();
  await throughDialog(page, "Delete the review");
  await page.goBack();
  await page.goBack();
  await expect(page.getByRole("alert")).toContainText("No such review");
  await expect(page.getByRole("heading", { name: "Test review" })).toHaveCount(0);
});

test("a delisted sale leaves the shopper's page, and stays in its console", async ({ page, browserOf }) => {
  const sale = await newSale({ kind: "goods" });
  await buyAndPay(await newBuyer(), sale, ADDRESS);
  await page.goto(`/sale/${sale}`);
  await expect(buyButton(page)).toHaveText("Grab one");
  await asAdmin(`/voucher/${sale}/delist`);
  await expect(page.getByRole("alert")).toContainText("No such sale");
  await expect(buyButton(page)).toHaveCount(0);

  const merchant = await browserOf(stack().admin_token);
  await merchant.goto(`/console/sales/${sale}?view=orders`);
  await expect(merchant.getByText("Not listed")).toBeVisible();
  await throughDialog(merchant, "Mark as shipped", { "Tracking number": "SF1" });
  await button(merchant, "Put on sale").click();
  await expect(merchant.getByText("On sale", { exact: true })).toBeVisible();
});

test("an unlike that fails leaves the like", async ({ browserOf }) => {
  const reader = await newBuyer();
  const page = await browserOf(reader.token);
  await page.goto(`/reviews/${await newReview(reader)}`);
  const like = page.getByRole("button", { name: "Like" });
  await like.click();
  await expect(page.getByRole("list", { name: "The first to like it" }).getByRole("listitem")).toHaveCount(1);
  await page.route("**/api/**", (route) => route.abort());
  await like.click();
  await expect(page.getByText("The server did not answer.")).toBeVisible();
  await expect(like).toHaveAttribute("aria-pressed", "true");
  await expect(page.getByText("This page may be out of date.")).toBeVisible();
});

test("orders, credit and the statement refresh by themselves", async ({ browserOf }) => {
  const [buyer, sale] = [await newBuyer(), await newSale()];
  const order = await win(buyer, sale);
  const views = [
    { token: buyer.token, path: "/orders", before: "Unpaid", after: "Paid" },
    { token: buyer.token, path: "/me", before: "¥100", after: "¥80.10" },
    {
      token: stack().admin_token,
      path: `/console/sales/${sale}?view=orders&status=paid`,
      before: "No orders",
      after: order,
    },
    {
      token: stack().admin_token,
      path: `/console/sales/${sale}?view=statement`,
      before: "¥0",
      after: "Paid by buyers¥19.90",
    },
  ];
  const open = [];
  for (const { token, path, before, after } of views) {
    const page = await browserOf(token);
    await page.goto(path);
    await expect(page.getByRole("main")).toContainText(before);
    open.push({ page, after });
  }
  await request(buyer.token, "POST", `/voucher-order/${order}/pay`, { method: "balance" });
  for (const { page, after } of open) await expect(page.getByRole("main")).toContainText(after);
});

test("back from Stripe before its news, the order is being confirmed, and shows what became of the money", async ({
  browserOf,
}) => {
  const buyer = await newBuyer();
  const [page, order] = [await browserOf(buyer.token), await win(buyer, await newSale())];
  const payment = { method: "stripe", status: "open", amount: 1990, time: new Date().toISOString() };
  await amendReplies(page, "**/api/payment/methods", () => ({ methods: ["balance", "stripe"] }));
  await amendReplies(page, `**/api/voucher-order/${order}?*`, () => ({ payments: [payment], hasOpenCheckout: true }));
  await page.route("**/api/voucher-order", async (route) => {
    const { data } = (await (await route.fetch()).json()) as { data: object[] };
    await route.fulfill({ json: { success: true, data: [{ ...data[0], hasOpenCheckout: true }] } });
  });
  await page.goto("/orders");
  await page.getByRole("listitem").filter({ hasText: "Confirming" }).getByRole("link").click();
  await expect(page.getByRole("heading", { name: "Confirming your payment" })).toBeVisible();
  await expect(button(page, "Pay ¥19.90")).toHaveCount(0);
  await expectAccessible(page);
  await button(page, "I have not paid yet").click();
  await expect(page.getByLabel("Card, Alipay or WeChat Pay")).toBeChecked();

  await throughDialog(page, "Cancel the order");
  await expect(page.getByText("Anything that you paid is refunded.")).toBeVisible();
  payment.status = "refunded";
  await expect(page.getByText("¥19.90 · Refunded")).toBeVisible();
  await page.unrouteAll({ behavior: "ignoreErrors" });
});

test("a promise that could not be checked is not said to hold or to fail", async ({ browserOf }) => {
  const page = await browserOf(stack().admin_token);
  const promises = [{ name: "no_order_vanishes", holds: false, verdict: "unknown" }];
  await amendReplies(page, "**/statement", () => ({ ok: false, promises }));
  await page.goto(`/console/sales/${await newSale()}?view=statement`);
  await expect(fact(page, "No order was lost")).toHaveText("Could not be checked");
  await expect(page.getByText("Not everything could be checked.")).toBeVisible();
});

test("every entry of the credit can be seen", async ({ browserOf }) => {
  const { id, token } = await newBuyer();
  for (let grant = 0; grant < 6; grant++)
    await asAdmin("/credit/grant", { userId: id, amount: 100, operationId: randomUUID() });
  const page = await browserOf(token);
  await page.goto("/me");
  await button(page, "Show more").click();
  await expect(page.getByRole("term").filter({ hasText: "Granted" })).toHaveCount(7);
});

test("a reply to a comment that has just been deleted says so", async ({ browserOf }) => {
  const author = await newBuyer();
  const [page, blogId] = [await browserOf(author.token), await newReview(author)];
  const comment = await request<number>(author.token, "POST", "/blog-comments", { blogId, content: "Brief" });
  await page.goto(`/reviews/${blogId}`);
  await button(page, "Reply").click();
  await request(author.token, "DELETE", `/blog-comments/${comment}`);
  await fill(page.getByRole("dialog"), { "Your comment": "Too late" });
  await button(page.getByRole("dialog"), "Reply").click();
  await expect(page.getByText("There are no comments yet.")).toBeVisible();
  await expect(page.getByText("No such comment")).toBeVisible();
});
