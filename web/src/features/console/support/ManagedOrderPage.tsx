import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "wouter";
import type { ManagedOrder, OrderEvent } from "@/api/types";
import { OrderTerms } from "@/features/orders/OrderTerms";
import { PaymentsCard } from "@/features/orders/PaymentsCard";
import { StatusBadge } from "@/features/orders/StatusBadge";
import { t } from "@/i18n/console";
import { moment, money } from "@/i18n/format";
import { Facts } from "@/ui/Facts";
import { Card, List, Row } from "@/ui/layout";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { OrderButtons } from "./OrderButtons";
import { managedOrderQuery } from "./queries";

export function ManagedOrderPage() {
  const order = useQuery(managedOrderQuery(useParams<{ id: string }>().id));
  return <Loaded query={order}>{(order) => <Sheet order={order} />}</Loaded>;
}

function Sheet({ order }: { order: ManagedOrder }) {
  const lead = (
    <Row>
      <StatusBadge status={order.status} />
      <span>{money(order.price)}</span>
    </Row>
  );
  return (
    <Page title={order.title} lead={lead} parent={{ href: "/console/orders", label: t.support.find }} narrow>
      <OrderButtons order={order} />
      <Details order={order} />
      <Card title={t.support.terms}>
        <OrderTerms terms={order} />
      </Card>
      <PaymentsCard payments={order.payments} />
      <Card title={t.support.history}>
        <List>
          {order.history.map((event) => (
            <Step key={event.status} event={event} />
          ))}
        </List>
      </Card>
    </Page>
  );
}

function Details({ order }: { order: ManagedOrder }) {
  const { address, payDeadline } = order;
  const offer = (
    <Link href={`/console/sales/${order.voucherId}?view=orders`} className="link">
      {order.title}
    </Link>
  );
  return (
    <Card title={t.order.details}>
      <Facts
        facts={[
          [t.order.number, order.id],
          [t.support.buyer, order.nickName],
          [t.common.shop, order.shopName],
          [order.inSale ? t.support.sale : t.support.voucher, offer],
          [t.saleForm.sku, order.sku],
          [t.support.payBy, order.status === "unpaid" && payDeadline ? moment(payDeadline) : undefined],
          [t.order.deliverTo, address && `${address.name}, ${address.phone}, ${address.line}`],
          [t.order.tracking, order.tracking],
        ]}
      />
    </Card>
  );
}

function Step({ event: { status, time, by, cause, reason } }: { event: OrderEvent }) {
  return (
    <li>
      <Row spread>
        <strong>{t.order.status[status]}</strong>
        <span className="muted">{moment(time)}</span>
      </Row>
      {(by ?? cause) && <p className="muted">{[cause && t.support.cause[cause], by].filter(Boolean).join(" · ")}</p>}
      {reason && <p className="prose">{reason}</p>}
    </li>
  );
}
