import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "wouter";
import { api, call } from "@/api/client";
import type { OrderDetail } from "@/api/types";
import { t } from "@/i18n";
import { moment, money } from "@/i18n/format";
import { DialogButton } from "@/ui/DialogButton";
import { Facts } from "@/ui/Facts";
import { Card } from "@/ui/layout";
import { Loaded } from "@/ui/Loaded";
import { Notice } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { AddressButton } from "./address";
import { CauseNotice } from "./CauseNotice";
import { OrderTerms } from "./OrderTerms";
import { OrderTicket } from "./OrderTicket";
import { Payment } from "./Payment";
import { PaymentsCard } from "./PaymentsCard";
import { orderQuery } from "./queries";
import { awaitsPayment, paymentElsewhere } from "./status";

export function OrderPage() {
  const order = useQuery(orderQuery(useParams<{ id: string }>().id));
  return (
    <Page title={t.order.title} parent={{ href: "/orders", label: t.orders.title }} ownHeading narrow>
      <Loaded query={order}>
        {(order) => (
          <>
            <OrderTicket order={order} />
            <CauseNotice history={order.history} />
            {paymentElsewhere(order)?.status === "refunding" && <Notice tone="neutral">{t.order.refundByStore}</Notice>}
            {awaitsPayment(order.status) && <Payment order={order} />}
            <Terms order={order} />
            <PaymentsCard payments={order.payments} />
            <Details order={order} />
            <WayOut order={order} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Terms({ order }: { order: OrderDetail }) {
  return (
    <Card title={t.order.terms}>
      <OrderTerms terms={order} />
      {order.sale && (
        <Link href={`/sale/${order.voucherId}`} className="link">
          {t.sales.open}
        </Link>
      )}
    </Card>
  );
}

function Details({ order }: { order: OrderDetail }) {
  const { id, address } = order;
  const shop = (
    <Link href={`/shops/${order.shopId}`} className="link">
      {order.shopName}
    </Link>
  );
  const correct = (
    <AddressButton
      order={order}
      save={(body) => call(api.PUT("/voucher-order/{id}/address", { params: { path: { id } }, body }))}
    />
  );
  return (
    <Card title={t.order.details} action={correct}>
      <Facts
        facts={[
          [t.order.number, order.id],
          [t.common.shop, shop],
          [t.order.deliverTo, address && `${address.name}, ${address.phone}, ${address.line}`],
          [t.order.tracking, order.tracking],
          ...order.history.map(({ status, time }): [string, string] => [t.order.step[status], moment(time)]),
        ]}
      />
    </Card>
  );
}

function WayOut({ order }: { order: OrderDetail }) {
  const { id, status, price, sale } = order;
  const lastTry = sale?.triesLeft === 0 && <Notice tone="warn">{t.order.lastTry}</Notice>;
  const params = { path: { id } };
  if (awaitsPayment(status)) {
    const cancel = () => call(api.POST("/voucher-order/{id}/cancel", { params }));
    return (
      <DialogButton key="cancel" tone="quiet" label={t.order.cancel} onSubmit={cancel}>
        <p>{sale ? t.order.cancelWarning : t.order.cancelPlainWarning}</p>
        {order.hasOpenCheckout && <p>{t.order.cancelRefunds}</p>}
        {lastTry}
      </DialogButton>
    );
  }
  if (status !== "paid") return null;
  const refund = () => call(api.POST("/voucher-order/{id}/refund", { params }));
  return (
    <DialogButton key="refund" tone="quiet" label={t.order.refund} onSubmit={refund}>
      <p>{t.order.refundWarning(money(price))}</p>
      {paymentElsewhere(order) && <p>{t.order.refundByStore}</p>}
      {lastTry}
    </DialogButton>
  );
}
