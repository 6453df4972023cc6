import type { OrderDetail } from "@/api/types";
import { t } from "@/i18n";
import { moment } from "@/i18n/format";
import { Countdown } from "@/ui/Countdown";
import { Row, Stack } from "@/ui/layout";
import { Picture } from "@/ui/Picture";
import { Price } from "@/ui/Price";
import styles from "./OrderTicket.module.css";
import { QrCode } from "./QrCode";
import { shownStatus } from "./status";
import { StatusBadge } from "./StatusBadge";

/** What was bought and, on the stub, what the buyer needs next. */
export function OrderTicket({ order }: { order: OrderDetail }) {
  const { status, payDeadline, redeemCode } = order;
  return (
    <article className={styles.ticket}>
      <header className={styles.head}>
        <Picture images={order.images} className={styles.picture} />
        <Stack gap="small">
          <h1>{order.title}</h1>
          <Row spread>
            <Price cents={order.price} />
            <StatusBadge status={shownStatus(order)} />
          </Row>
        </Stack>
      </header>
      <div className={styles.stub}>
        {status === "unpaid" && payDeadline && <Countdown label={t.order.timeToPay} until={payDeadline} />}
        {status === "paid" && redeemCode && (
          <>
            <QrCode text={redeemCode} label={t.order.qrCode} />
            <code className={styles.code}>{redeemCode}</code>
          </>
        )}
        <p role="status" className="muted">
          {meaningOf(order)}
        </p>
        {status === "paid" && order.validUntil && <p className="muted">{t.order.useBy(moment(order.validUntil))}</p>}
        {status === "unpaid" && order.sale?.triesLeft === 0 && <p className="muted">{t.order.lastTry}</p>}
      </div>
    </article>
  );
}

function meaningOf({ status, kind, payments, history }: OrderDetail): string {
  if (status === "paid" && kind === "goods") return t.order.awaitsShipping;
  const isByShop = history.some(({ cause }) => cause === "staff" || cause === "call_off" || cause === "shop_closed");
  if (status === "cancelled" && isByShop) return t.order.cancelledByShop;
  if (status === "cancelled" && payments.length > 0) return t.order.cancelledAfterPaying;
  return t.order.meaning[status];
}
