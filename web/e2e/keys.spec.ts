import { newSale, newShop, newStaff, request } from "./support/backstage";
import { stack } from "./support/stack";
import { button, expect, expectAccessible, fact, fill, loseReplies, test, throughDialog } from "./support/test";

const NEW_KEY = "Your new key";

test("staff make a key through a lost reply, the log names it, and they revoke it", async ({ browserOf }) => {
  const shopId = await newShop();
  const [sale, page] = [await newSale({ shopId }), await browserOf((await newStaff(shopId)).token)];
  await page.goto(`/console/shops/${shopId}`);
  await page.getByRole("link", { name: "API keys" }).click();
  await loseReplies(page, "**/api/merchant/keys");
  await button(page, "Make a key").click();
  const dialog = page.getByRole("dialog");
  await fill(dialog, { Name: "Warehouse" });
  await button(dialog, "Make a key").click();
  await expect(dialog.getByRole("alert")).toBeVisible();
  await button(dialog, "Make a key").click();
  const key = await page.getByLabel(NEW_KEY).inputValue();
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await button(page, "Copy").click();
  await expect(page.getByText("It is copied.")).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(key);
  const row = page.getByRole("main").getByRole("listitem");
  await expect(row).toContainText("Never used");
  await expectAccessible(page);

  await request(key, "POST", `/voucher/${sale}/pause`);
  await page.reload();
  await expect(row).toContainText(`…${key.slice(-4)}`);
  await expect(row).toContainText("Last used");
  await expect(page.getByLabel(NEW_KEY)).toHaveCount(0);

  await throughDialog(page, "Revoke");
  await expect(page.getByText("There is no key.")).toBeVisible();
  await expect(request(key, "POST", `/voucher/${sale}/resume`)).rejects.toThrow("unauthorized");
  const admin = await browserOf(stack().admin_token);
  await admin.goto(`/console/shops/${shopId}/log`);
  const acts = admin.getByRole("main").getByRole("listitem");
  await expect(acts.nth(0)).toContainText("Revoked an API key · Warehouse");
  await expect(acts.nth(1)).toContainText(/Paused a sale.*Warehouse \(an API key of /);
});

test("an admin's key of the whole site logs in a store's customer, whom the admin finds", async ({ browserOf }) => {
  const [admin, externalId] = [await browserOf(stack().admin_token), `store-${Date.now()}`];
  await admin.goto("/console/admin/keys");
  await throughDialog(admin, "Make a key", { Name: externalId });
  await request(await admin.getByLabel(NEW_KEY).inputValue(), "POST", "/partner/sessions", { externalId });
  await button(admin.getByRole("listitem").filter({ hasText: externalId }), "Revoke").click();
  await button(admin.getByRole("dialog"), "Revoke").click();
  await expect(admin.getByText(externalId)).toHaveCount(0);

  await admin.getByRole("link", { name: "Users", exact: true }).click();
  await admin.getByLabel("Phone, mail address or user id").fill(externalId);
  await button(admin, "Search").click();
  await admin
    .getByRole("link", { name: /^user_/ })
    .first()
    .click();
  await expect(fact(admin, "Id in your store")).toHaveText(externalId);
});
