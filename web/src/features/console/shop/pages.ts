import type { ComponentType } from "react";
import type { Role } from "@/api/types";
import { t } from "@/i18n/console";
import { AccountPage } from "../account/AccountPage";
import { Keys } from "../Keys";
import { WebhooksPage } from "../webhooks/WebhooksPage";
import { ShopLog } from "./ShopLog";

export interface ShopPage {
  /** It is at `/console/shops/{id}/{path}`. */
  path: string;
  label: string;
  needs: Role;
  /** What goes under the shop's name and the tabs. */
  Content: ComponentType<{ shopId: number }>;
}

/** A shop's pages beside its sales, in the order of their tabs. */
export const SHOP_PAGES: ShopPage[] = [
  // One page a line.
  { path: "account", label: t.books.account, needs: "owner", Content: AccountPage },
  { path: "keys", label: t.keys.title, needs: "staff", Content: Keys },
  { path: "webhooks", label: t.webhooks.title, needs: "owner", Content: WebhooksPage },
  { path: "log", label: t.log.title, needs: "owner", Content: ShopLog },
];
