import { asAdmin, newBuyer, newSale, newShop, win } from "./support/backstage";
import { stack } from "./support/stack";
import { button, expect, expectAccessible, fact, loseReplies, test, throughDialog } from "./support/test";

test("a refund of what was paid elsewhere is owed until the shop confirms it", async ({ browserOf }) => {
  const [shopId, buyer] = [await newShop(), await newBuyer()];
  const sale = await newSale({ shopId, sku: "LUNCH-1" });
  const order = await win(buyer, sale);
  await asAdmin(`/merchant/orders/${order}/paid`, { reference: "ch_42" });
  const [page, desk] = [await browserOf(buyer.token), await browserOf(stack().admin_token)];

  await page.goto(`/orders/${order}`);
  await expect(page.getByRole("main")).toContainText("own checkout · ch_42¥19.90 · Received");
  await throughDialog(page, "Ask for a refund");
  await expect(page.getByText("so the store gives the money back")).toBeVisible();
  await expectAccessible(page);

  await desk.goto(`/console/sales/${sale}?view=statement`);
  await expect(fact(desk, "Refunds owed")).toHaveText(["¥0", "¥19.90"]);
  await desk.goto(`/console/shops/${shopId}/account`);
  await expect(fact(desk, "Owed to buyers")).toHaveText(["¥0", "¥19.90"]);
  await expect(fact(desk, "Due to the shop")).toHaveText("¥0");
  await expectAccessible(desk);

  await desk.goto(`/console/orders/${order}`);
  await expect(fact(desk, "SKU")).toHaveText("LUNCH-1");
  await expect(desk.getByText("Give back the payment ch_42")).toBeVisible();
  await expectAccessible(desk);
  await loseReplies(desk, "**/refunded");
  await button(desk, "Confirm the refund").click();
  await desk.getByRole("dialog").locator("[type=submit]").click();
  await expect(desk.getByText("¥19.90 · Refunded")).toBeVisible();
  await expect(page.getByText("Your money has been returned.")).toBeVisible();
});

test("a voucher's SKU is typed in its form, and shown on its page", async ({ browserOf }) => {
  const desk = await browserOf(stack().admin_token);
  await desk.goto(`/console/shops/${await newShop()}`);
  await throughDialog(desk, "Add a voucher", { Title: "Tea", "Price (¥)": "20", "Usual price (¥)": "30", SKU: "T-1" });
  await desk.getByRole("link", { name: "Tea", exact: true }).click();
  await expect(desk.getByText("SKU T-1")).toBeVisible();
});
