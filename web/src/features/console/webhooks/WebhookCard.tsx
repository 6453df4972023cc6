import { api, call } from "@/api/client";
import type { Webhook } from "@/api/types";
import { t } from "@/i18n/console";
import { moment } from "@/i18n/format";
import { ActionButton } from "@/ui/ActionButton";
import { DialogButton } from "@/ui/DialogButton";
import { Choice } from "@/ui/fields";
import type { Typed } from "@/ui/Form";
import { Card, Row } from "@/ui/layout";
import { Notice } from "@/ui/Notice";
import { Secret } from "../Secret";
import { Deliveries } from "./Deliveries";

interface Props {
  webhook: Webhook;
  /** If it was made on this page. */
  secret?: string;
  onRolled: (rolled: { id: number; secret: string }) => void;
}

export function WebhookCard({ webhook, secret, onRolled }: Props) {
  const params = { path: { id: webhook.id } };
  const test = () => call(api.POST("/merchant/webhooks/{id}/test", { params }));
  const remove = () => call(api.DELETE("/merchant/webhooks/{id}", { params }));
  function roll(typed: Typed) {
    const body = typed("hasLeaked") ? { overlapHours: 0 } : {};
    return call(api.POST("/merchant/webhooks/{id}/secret", { params, body })).then(onRolled);
  }

  return (
    <Card title={webhook.url}>
      <p className="muted">
        #{webhook.id} · {webhook.maker} · {moment(webhook.createTime)}
      </p>
      {webhook.suspended && <Notice tone="hot">{t.webhooks.suspended(webhook.maker)}</Notice>}
      {webhook.failing && !webhook.suspended && <Notice tone="warn">{t.webhooks.failing}</Notice>}
      {secret && <Secret label={t.webhooks.secret} secret={secret} />}
      {webhook.overlapUntil && <p className="muted">{t.webhooks.overlap(moment(webhook.overlapUntil))}</p>}
      <Row>
        <ActionButton size="small" action={test} disabled={webhook.suspended}>
          {t.webhooks.test}
        </ActionButton>
        <DialogButton size="small" label={t.webhooks.roll} onSubmit={roll}>
          <p>{t.webhooks.rollLead}</p>
          <Choice type="checkbox" name="hasLeaked" label={t.webhooks.hasLeaked} />
        </DialogButton>
        <DialogButton size="small" tone="quiet" label={t.common.delete} onSubmit={remove}>
          <p>{t.webhooks.deleteWarning(webhook.url)}</p>
        </DialogButton>
      </Row>
      <Deliveries webhook={webhook} />
    </Card>
  );
}
