import { useQuery } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { useState } from "react";
import { api, call } from "@/api/client";
import { every } from "@/api/refresh";
import type { ListedKey } from "@/api/types";
import { t } from "@/i18n/console";
import { moment } from "@/i18n/format";
import { Badge } from "@/ui/Badge";
import { DialogButton } from "@/ui/DialogButton";
import { Choice, Input } from "@/ui/fields";
import type { Typed } from "@/ui/Form";
import { Card, List, Row, Stack } from "@/ui/layout";
import { Loaded } from "@/ui/Loaded";
import { Media } from "@/ui/Media";
import { ReasonInput, whyIn } from "./ReasonInput";
import { Secret } from "./Secret";

const REFRESH_MS = 5000;

/** The API keys of a shop or, without one, of the whole site. */
export function Keys({ shopId }: { shopId?: number }) {
  const keys = useQuery({
    queryKey: ["keys", shopId],
    queryFn: () => call(api.GET("/merchant/keys", { params: { query: { shopId } } })),
    refetchInterval: every(REFRESH_MS),
  });
  const [made, setMade] = useState<{ id: number; key: string }>();

  async function create(typed: Typed, operationId: string) {
    const body = { name: typed("name"), shopId, readOnly: Boolean(typed("readOnly")), operationId };
    setMade(await call(api.POST("/merchant/keys", { body })));
  }

  const createButton = (
    <DialogButton size="small" icon={KeyRound} label={t.keys.create} onSubmit={create}>
      <Input name="name" label={t.keys.name} hint={t.keys.nameHint} maxLength={32} autoComplete="off" required />
      <Choice name="readOnly" type="checkbox" label={t.keys.readOnly} hint={t.keys.readOnlyHint} />
    </DialogButton>
  );
  return (
    <Card title={t.keys.title} action={createButton}>
      <p className="muted">{shopId === undefined ? t.keys.siteLead : t.keys.shopLead}</p>
      <Loaded query={keys}>
        {(keys) =>
          keys.length === 0 ? (
            <p className="muted">{t.keys.none}</p>
          ) : (
            <List>
              {keys.map((key) => (
                <KeyLine key={key.id} listed={key} secret={key.id === made?.id ? made.key : undefined} />
              ))}
            </List>
          )
        }
      </Loaded>
    </Card>
  );
}

function KeyLine({ listed, secret }: { listed: ListedKey; secret?: string }) {
  const { id, name, lastFour, readOnly, works, makerName, createTime, lastUseTime } = listed;
  const revoke = (typed: Typed) =>
    call(api.DELETE("/merchant/keys/{id}", { params: { path: { id } }, body: whyIn(typed) }));
  const revokeButton = (
    <DialogButton size="small" tone="quiet" label={t.keys.revoke} onSubmit={revoke}>
      <p>{t.keys.revokeWarning(name)}</p>
      <ReasonInput />
    </DialogButton>
  );
  return (
    <li>
      <Stack>
        <Media end={revokeButton} top>
          <Row>
            <strong>{name}</strong>
            <span className="muted">…{lastFour}</span>
            {readOnly && <Badge tone="neutral">{t.keys.readOnly}</Badge>}
            {!works && <Badge tone="warn">{t.keys.suspended}</Badge>}
          </Row>
          <p className="muted">{t.keys.made(makerName, moment(createTime))}</p>
          <p className="muted">{lastUseTime ? t.keys.lastUsed(moment(lastUseTime)) : t.keys.neverUsed}</p>
        </Media>
        {secret && <Secret label={t.keys.newKey} secret={secret} />}
      </Stack>
    </li>
  );
}
