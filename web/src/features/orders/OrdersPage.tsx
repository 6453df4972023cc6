import { useInfiniteQuery } from "@tanstack/react-query";
import { ReceiptText } from "lucide-react";
import { every } from "@/api/refresh";
import type { Order } from "@/api/types";
import { t } from "@/i18n";
import { moment } from "@/i18n/format";
import { ButtonLink } from "@/ui/Button";
import { Grid, Row } from "@/ui/layout";
import { LinkCard } from "@/ui/LinkCard";
import { Paged } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Price } from "@/ui/Price";
import { Empty } from "@/ui/states";
import { ordersQuery, SLOW_REFRESH_MS } from "./queries";
import { shownStatus } from "./status";
import { StatusBadge } from "./StatusBadge";

export function OrdersPage() {
  const orders = useInfiniteQuery({ ...ordersQuery, refetchInterval: every(SLOW_REFRESH_MS) });
  const empty = (
    <Empty icon={ReceiptText} text={t.orders.empty}>
      <ButtonLink href="/">{t.sales.browse}</ButtonLink>
    </Empty>
  );
  return (
    <Page title={t.orders.title}>
      <Paged query={orders} empty={empty}>
        {(items) => (
          <Grid of="rows">
            {items.map((order) => (
              <OrderRow key={order.id} order={order} />
            ))}
          </Grid>
        )}
      </Paged>
    </Page>
  );
}

function OrderRow({ order }: { order: Order }) {
  return (
    <LinkCard shape="row" href={`/orders/${order.id}`} title={order.title} images={order.images}>
      <p className="muted">
        {order.shopName} · {moment(order.createTime)}
      </p>
      <Row spread>
        <Price cents={order.price} />
        <StatusBadge status={shownStatus(order)} />
      </Row>
    </LinkCard>
  );
}
