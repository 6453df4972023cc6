import { Ban, Check, Pencil, Truck, Undo2 } from "lucide-react";
import { useState } from "react";
import { api, call } from "@/api/client";
import type { ManagedOrder } from "@/api/types";
import { AddressButton } from "@/features/orders/address";
import { paymentElsewhere } from "@/features/orders/status";
import { t } from "@/i18n/console";
import { money } from "@/i18n/format";
import { Button } from "@/ui/Button";
import { DialogButton } from "@/ui/DialogButton";
import type { Typed } from "@/ui/Form";
import { Row } from "@/ui/layout";
import { Notice } from "@/ui/Notice";
import { ReasonInput } from "../ReasonInput";
import { ShipDialog } from "./ShipDialog";

interface Props {
  order: ManagedOrder;
}

export function OrderButtons({ order }: Props) {
  const { id, status, kind } = order;
  const isPaidFor = status === "paid" || status === "redeemed" || status === "shipped";
  if (status === "unpaid") return <CancelButton order={order} />;
  if (status === "refunding") return <OwedByStore order={order} />;
  if (!isPaidFor) return null;
  return (
    <Row>
      {kind === "goods" && <ShipButton order={order} />}
      <AddressButton
        order={order}
        save={(body) => call(api.PUT("/merchant/orders/{id}/address", { params: { path: { id } }, body }))}
      />
      {/* If the order is used meanwhile the dialog closes, since a refund then means something else. */}
      <RefundButton key={status} order={order} />
    </Row>
  );
}

function CancelButton({ order: { id } }: Props) {
  const cancel = (typed: Typed) =>
    call(api.POST("/merchant/orders/{id}/cancel", { params: { path: { id } }, body: { reason: typed("reason") } }));
  return (
    <Row>
      <DialogButton size="small" icon={Ban} label={t.order.cancel} onSubmit={cancel}>
        <p>{t.support.cancelWarning}</p>
        <ReasonInput required hint={t.support.reasonHint} />
      </DialogButton>
    </Row>
  );
}

function OwedByStore({ order }: Props) {
  const { id, price, nickName } = order;
  const reference = paymentElsewhere(order)?.reference;
  if (!reference) return null;
  const confirm = () => call(api.POST("/merchant/orders/{id}/refunded", { params: { path: { id } } }));
  return (
    <>
      <Notice tone="warn">{t.support.owedElsewhere(money(price), reference)}</Notice>
      <Row>
        <DialogButton size="small" icon={Check} label={t.support.confirmRefund} onSubmit={confirm}>
          <p>{t.support.confirmRefundWarning(money(price), nickName)}</p>
        </DialogButton>
      </Row>
    </>
  );
}

function RefundButton({ order }: Props) {
  const { id, status, price, nickName, inSale } = order;
  const warning = paymentElsewhere(order) ? t.support.refundElsewhereWarning : t.support.refundWarning;

  function refund(typed: Typed) {
    const body = { reason: typed("reason"), seen: status };
    return call(api.POST("/merchant/orders/{id}/refund", { params: { path: { id } }, body }));
  }

  return (
    <DialogButton size="small" icon={Undo2} label={t.support.refund} onSubmit={refund}>
      <p>{warning(money(price), nickName)}</p>
      {status !== "paid" && (
        <Notice tone="warn">
          {t.support.usedWarning} {inSale && t.support.stockWarning}
        </Notice>
      )}
      <ReasonInput required hint={t.support.reasonHint} />
    </DialogButton>
  );
}

function ShipButton({ order }: Props) {
  const [seen, setSeen] = useState<ManagedOrder>();
  const isNew = order.status === "paid";
  return (
    <>
      <Button size="small" icon={isNew ? Truck : Pencil} onClick={() => setSeen(order)}>
        {isNew ? t.manage.ship : t.manage.correctTracking}
      </Button>
      {seen && <ShipDialog order={seen} onClosed={() => setSeen(undefined)} />}
    </>
  );
}
