import { useQuery } from "@tanstack/react-query";
import { Plus, Webhook as WebhookIcon } from "lucide-react";
import { useState } from "react";
import { api, call } from "@/api/client";
import { every } from "@/api/refresh";
import { t } from "@/i18n/console";
import { DialogButton } from "@/ui/DialogButton";
import { Input } from "@/ui/fields";
import type { Typed } from "@/ui/Form";
import { Card, Stack } from "@/ui/layout";
import { Loaded } from "@/ui/Loaded";
import { Empty } from "@/ui/states";
import { WebhookCard } from "./WebhookCard";

const REFRESH_MS = 5000;

/** Without a shop, those of the whole site. */
export function WebhooksPage({ shopId }: { shopId?: number }) {
  const webhooks = useQuery({
    queryKey: ["webhooks", shopId],
    queryFn: () => call(api.GET("/merchant/webhooks", { params: { query: { shopId } } })),
    refetchInterval: every(REFRESH_MS),
  });
  // By webhook. The API gives each only once, so they last as long as this page.
  const [secrets, setSecrets] = useState<Record<number, string>>({});
  const show = ({ id, secret }: { id: number; secret: string }) => setSecrets((shown) => ({ ...shown, [id]: secret }));
  const add = (typed: Typed) =>
    call(api.POST("/merchant/webhooks", { body: { url: typed("url"), shopId } })).then(show);
  const addButton = (
    <DialogButton size="small" icon={Plus} label={t.webhooks.add} onSubmit={add}>
      <Input
        name="url"
        label={t.webhooks.url}
        hint={t.webhooks.urlHint}
        inputMode="url"
        maxLength={1024}
        autoComplete="off"
        required
      />
    </DialogButton>
  );
  return (
    <Stack>
      <Card title={t.webhooks.title} action={addButton}>
        <p className="muted">{shopId === undefined ? t.webhooks.siteLead : t.webhooks.shopLead}</p>
      </Card>
      <Loaded query={webhooks}>
        {(webhooks) =>
          webhooks.length === 0 ? (
            <Empty icon={WebhookIcon} text={t.webhooks.none} />
          ) : (
            webhooks.map((webhook) => (
              <WebhookCard key={webhook.id} webhook={webhook} secret={secrets[webhook.id]} onRolled={show} />
            ))
          )
        }
      </Loaded>
    </Stack>
  );
}
