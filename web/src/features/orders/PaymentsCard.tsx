import type { OrderPayment } from "@/api/types";
import { t } from "@/i18n";
import { moment, money } from "@/i18n/format";
import { Facts } from "@/ui/Facts";
import { Card } from "@/ui/layout";

export function PaymentsCard({ payments }: { payments: OrderPayment[] }) {
  if (payments.length === 0) return null;
  return (
    <Card title={t.pay.payments}>
      <Facts
        facts={payments.map((payment) => [
          [moment(payment.time), t.pay.methods[payment.method], payment.reference].filter(Boolean).join(" · "),
          `${money(payment.amount)} · ${outcomeOf(payment)}`,
        ])}
      />
    </Card>
  );
}

function outcomeOf({ status, refundedAsCredit, refundedInPart }: OrderPayment): string {
  if (refundedAsCredit) return t.pay.refundedAsCredit;
  return status === "captured" && refundedInPart > 0
    ? t.pay.refundedInPart(money(refundedInPart))
    : t.pay.status[status];
}
