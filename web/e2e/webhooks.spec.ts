import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { newBuyer, newSale, newShop, win } from "./support/backstage";
import { stack } from "./support/stack";
import { button, expect, expectAccessible, fill, loseReplies, test, throughDialog } from "./support/test";

const SENT = { timeout: 20_000 };

test("an owner adds a webhook, tests it, sees a delivery, sends it again, rolls the secret and deletes it", async ({
  browserOf,
}) => {
  const signatures: string[] = [];
  let status = 500;
  const receiver = createServer((request, response) => {
    signatures.push(String(request.headers["webhook-signature"]));
    response.writeHead(status, { connection: "close" }).end();
  });
  await once(receiver.listen(0, "127.0.0.1").unref(), "listening");
  const url = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/hook`;
  const [shopId, page] = [await newShop(), await browserOf(stack().admin_token)];
  const delivery = (type: string) => page.getByRole("listitem").filter({ hasText: type });

  await page.goto(`/console/shops/${shopId}/webhooks`);
  await button(page, "Add a webhook").click();
  await fill(page, { URL: "my receiver" });
  await page.getByRole("dialog").locator("[type=submit]").click();
  await expect(page.getByText("starts with https://")).toBeVisible();
  await fill(page, { URL: url });
  await page.getByRole("dialog").locator("[type=submit]").click();
  await expect(page.getByLabel("Signing secret")).toHaveValue(/^whsec_/);
  const secret = await page.getByLabel("Signing secret").inputValue();

  await button(page, "Send a test").click();
  await expect(delivery("webhook.test")).toContainText("HTTP 500", SENT);
  status = 200;
  const order = await win(await newBuyer(), await newSale({ shopId }));
  await expect(delivery(order)).toContainText("Delivered", SENT);
  await expectAccessible(page);

  await throughDialog(page, "Roll the secret");
  await expect(page.getByLabel("Signing secret")).not.toHaveValue(secret);
  await page.getByLabel("Only undelivered").check();
  await expect(delivery(order)).toBeHidden();
  await button(delivery("webhook.test"), "Send again").click();
  await expect(delivery("webhook.test")).toBeHidden(SENT);
  expect(signatures.map((each) => each.split(" ").length)).toEqual([1, 1, 2]);

  await page.reload();
  await expect(page.getByText("The older secret signs too")).toBeVisible();
  await expect(page.getByLabel("Signing secret")).toBeHidden();
  await throughDialog(page, "Delete");
  await expect(page.getByText("There is no webhook yet.")).toBeVisible();
  await page.goto("/console/admin/webhooks");
  await expect(page.getByText("in any shop")).toBeVisible();
  await expectAccessible(page);
  receiver.close();
});

test("after a lost reply, the owner is told to roll the secret, and gets one", async ({ browserOf }) => {
  const page = await browserOf(stack().admin_token);
  const dialog = page.getByRole("dialog");
  await page.goto(`/console/shops/${await newShop()}/webhooks`);
  await loseReplies(page, "**/api/merchant/webhooks");
  await button(page, "Add a webhook").click();
  // The shop has no orders, so nothing is sent there.
  await fill(dialog, { URL: `${stack().site_url}/hook` });
  await button(dialog, "Add a webhook").click();
  await expect(dialog.getByRole("alert")).toBeVisible();
  await button(dialog, "Add a webhook").click();
  await expect(dialog.getByRole("alert")).toContainText("If you lack its secret, roll it");
  await button(dialog, "Close").click();
  await throughDialog(page, "Roll the secret");
  await expect(page.getByLabel("Signing secret")).toHaveValue(/^whsec_/);
});
