import { useInfiniteQuery } from "@tanstack/react-query";
import { Landmark } from "lucide-react";
import { Link } from "wouter";
import type { ShopAccount } from "@/api/types";
import { t } from "@/i18n/console";
import { money } from "@/i18n/format";
import { Card, List, Split } from "@/ui/layout";
import { Paged } from "@/ui/Loaded";
import { Media } from "@/ui/Media";
import { Empty } from "@/ui/states";
import { ExportAccountButton } from "./ExportAccountButton";
import { PeriodPicker } from "./PeriodPicker";
import { accountsQuery } from "./queries";

/** Who is owed what, and one export for all of Stripe's payments. */
export function AllAccounts() {
  return (
    <Split>
      <Card title={t.books.dueToShops}>
        <Paged query={useInfiniteQuery(accountsQuery)} empty={<Empty icon={Landmark} text={t.books.noAccounts} />}>
          {(shops) => (
            <List>
              {shops.map((shop) => (
                <ShopLine key={shop.id} shop={shop} />
              ))}
            </List>
          )}
        </Paged>
      </Card>
      <Card title={t.books.allShops} action={<ExportAccountButton />}>
        <p className="muted">{t.books.allShopsLead}</p>
        <PeriodPicker />
      </Card>
    </Split>
  );
}

function ShopLine({ shop }: { shop: ShopAccount }) {
  const sums = (["held", "commission", "earned"] as const).map((sum) => [t.books.places[sum], money(shop[sum])]);
  if (shop.elsewhere.paid > 0) sums.push([t.books.methods.elsewhere, money(shop.elsewhere.paid)]);
  return (
    <li>
      <Media end={<strong>{money(shop.due)}</strong>}>
        <Link href={`/console/shops/${shop.id}/account`} className="link">
          {shop.name}
        </Link>
        <p className="muted">
          {[...sums, [t.books.paidOut, money(shop.paidOut)]].map((pair) => pair.join("\u00a0")).join(" · ")}
        </p>
      </Media>
    </li>
  );
}
