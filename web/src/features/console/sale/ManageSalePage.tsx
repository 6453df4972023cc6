import { useQuery } from "@tanstack/react-query";
import { Link, useSearchParams } from "wouter";
import type { Voucher } from "@/api/types";
import { PhaseBadge } from "@/features/sales/PhaseBadge";
import { isSale } from "@/features/shops/vouchers";
import { t } from "@/i18n/console";
import { moment, money } from "@/i18n/format";
import { usePathId, withQuery } from "@/lib/address";
import { Row } from "@/ui/layout";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Tabs } from "@/ui/Tabs";
import { managedVoucherQuery } from "../queries";
import { BlockButton, BlockNotice } from "../shop/blocking";
import { ListingButton } from "../shop/voucherButtons";
import { CallOffButton, CallOffCard } from "../support/CallOff";
import { LiveView } from "./LiveView";
import { OrdersView } from "./OrdersView";
import { SaleControls } from "./SaleControls";
import { StatementView } from "./StatementView";

const VIEWS = [
  { name: "live", View: LiveView },
  { name: "orders", View: OrdersView },
  { name: "statement", View: StatementView },
] as const;

/** A plain voucher has the same page, less what concerns stock and hours. */
export function ManageSalePage() {
  const query = useQuery(managedVoucherQuery(usePathId()));
  return <Loaded query={query}>{({ voucher }) => <Managed offer={voucher} />}</Loaded>;
}

function Managed({ offer }: { offer: Voucher }) {
  const [search] = useSearchParams();
  const shown = VIEWS.find(({ name }) => name === search.get("view")) ?? VIEWS[0];
  const tabs = VIEWS.map(({ name }) => ({
    label: t.manage.views[name],
    href: withQuery(`/console/sales/${offer.id}`, { view: name }),
    current: name === shown.name,
  }));
  const controls = (
    <Row>
      {isSale(offer) && offer.state !== "ended" && <SaleControls sale={offer} />}
      <CallOffButton id={offer.id} />
      <BlockButton voucher={offer} />
    </Row>
  );
  return (
    <Page
      title={offer.title}
      lead={<Lead offer={offer} />}
      parent={{ href: `/console/shops/${offer.shopId}`, label: offer.shopName }}
      action={!offer.calledOff && controls}
    >
      {offer.calledOff && <CallOffCard id={offer.id} />}
      <BlockNotice voucher={offer} />
      <Tabs label={t.manage.view} tabs={tabs} />
      <shown.View offer={offer} />
    </Page>
  );
}

function Lead({ offer }: { offer: Voucher }) {
  const sale = isSale(offer) ? offer : undefined;
  return (
    <Row>
      {sale && <PhaseBadge sale={sale} />}
      <span>
        {money(offer.payValue)}
        {sale && ` · ${moment(sale.beginTime)} – ${moment(sale.endTime)}`}
        {offer.sku && ` · ${t.saleForm.sku} ${offer.sku}`}
      </span>
      {offer.listed ? (
        <Link href={sale ? `/sale/${sale.id}` : `/shops/${offer.shopId}`} className="link">
          {t.manage.shoppersPage}
        </Link>
      ) : (
        <ListingButton voucher={offer} />
      )}
    </Row>
  );
}
