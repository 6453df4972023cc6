import { useInfiniteQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { api, call } from "@/api/client";
import { pagesById } from "@/api/paging";
import { every } from "@/api/refresh";
import type { Webhook, WebhookDelivery } from "@/api/types";
import { t } from "@/i18n/console";
import { moment } from "@/i18n/format";
import { ActionButton } from "@/ui/ActionButton";
import { Badge } from "@/ui/Badge";
import { Choice } from "@/ui/fields";
import { List, Row } from "@/ui/layout";
import { Paged } from "@/ui/Loaded";

const REFRESH_MS = 3000;

export function Deliveries({ webhook }: { webhook: Webhook }) {
  const [undelivered, setUndelivered] = useState(false);
  const path = { id: webhook.id };
  const load = (before?: number) =>
    call(api.GET("/merchant/webhooks/{id}/deliveries", { params: { path, query: { before, undelivered } } }));
  const deliveries = useInfiniteQuery({
    ...pagesById<WebhookDelivery>(["deliveries", webhook.id, undelivered], 20, load),
    refetchInterval: every(REFRESH_MS),
  });
  return (
    <>
      <Row spread>
        <h3>{t.webhooks.deliveries}</h3>
        <Choice
          type="checkbox"
          label={t.webhooks.onlyUndelivered}
          onChange={({ target }) => setUndelivered(target.checked)}
        />
      </Row>
      <Paged query={deliveries} empty={<p className="muted">{t.webhooks.noDeliveries}</p>}>
        {(deliveries) => (
          <List>
            {deliveries.map((delivery) => (
              <Line key={delivery.id} webhook={webhook} delivery={delivery} />
            ))}
          </List>
        )}
      </Paged>
    </>
  );
}

function Line({ webhook, delivery }: { webhook: Webhook; delivery: WebhookDelivery }) {
  const { type, orderId, outcome, httpStatus, attempts, attemptTime, retryTime } = delivery;
  const params = { path: { id: webhook.id, deliveryId: delivery.id } };
  const resend = () => call(api.POST("/merchant/webhooks/{id}/deliveries/{deliveryId}/resend", { params }));
  const resendButton = outcome && (
    <ActionButton size="small" tone="quiet" action={resend} disabled={webhook.suspended}>
      {t.webhooks.resend}
    </ActionButton>
  );
  const tone = outcome === "delivered" ? "good" : retryTime ? "warn" : "hot";
  return (
    <li>
      <Row spread>
        <Row>
          <strong>{type}</strong>
          <Badge tone={tone}>{outcome ? t.webhooks.outcomes[outcome] : t.webhooks.waiting}</Badge>
        </Row>
        {resendButton}
      </Row>
      {orderId && (
        <Link href={`/console/orders/${orderId}`} className="link">
          {orderId}
        </Link>
      )}
      {attemptTime && (
        <p className="muted">
          {moment(attemptTime)} · {t.webhooks.attempts(attempts)}
          {httpStatus !== undefined && ` · HTTP ${httpStatus}`}
          {retryTime && ` · ${t.webhooks.retry(moment(retryTime))}`}
        </p>
      )}
    </li>
  );
}
