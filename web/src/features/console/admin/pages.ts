import type { ComponentType } from "react";
import { t } from "@/i18n/console";
import { AllAccounts } from "../account/AllAccounts";
import { Keys } from "../Keys";
import { WebhooksPage } from "../webhooks/WebhooksPage";
import { Accounts } from "./Accounts";
import { Categories } from "./Categories";
import { ClosedShops } from "./ClosedShops";
import { Reports } from "./Reports";
import { SiteLog } from "./SiteLog";

export interface AdminPage {
  /** It is at `/console/admin/{path}`. */
  path: string;
  label: string;
  /** What goes under the heading and the tabs. */
  Content: ComponentType;
}

/** An admin's pages, in the order of their tabs. */
export const ADMIN_PAGES: AdminPage[] = [
  // One page a line.
  { path: "money", label: t.books.money, Content: AllAccounts },
  { path: "users", label: t.accounts.title, Content: Accounts },
  { path: "reports", label: t.reports.title, Content: Reports },
  { path: "categories", label: t.categories.title, Content: Categories },
  { path: "closed-shops", label: t.closing.title, Content: ClosedShops },
  { path: "keys", label: t.keys.title, Content: Keys },
  { path: "webhooks", label: t.webhooks.title, Content: WebhooksPage },
  { path: "log", label: t.log.title, Content: SiteLog },
];
