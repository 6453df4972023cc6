import { useQuery } from "@tanstack/react-query";
import { Ban, Undo2 } from "lucide-react";
import { api, call } from "@/api/client";
import type { UserAccount as Account } from "@/api/types";
import { t } from "@/i18n/console";
import { moment, money } from "@/i18n/format";
import { DialogButton } from "@/ui/DialogButton";
import { Facts } from "@/ui/Facts";
import type { Typed } from "@/ui/Form";
import { Card, Columns } from "@/ui/layout";
import { Loaded } from "@/ui/Loaded";
import { Notice } from "@/ui/Notice";
import { ReasonInput, whyIn } from "../ReasonInput";
import { SiteActs } from "./SiteLog";

export function UserAccount({ id }: { id: number }) {
  const account = useQuery({
    queryKey: ["user account", id],
    queryFn: () => call(api.GET("/admin/users/{id}", { params: { path: { id } } })),
  });
  return (
    <Loaded query={account}>
      {(account) => (
        <>
          <Details account={account} />
          <Columns>
            <Card title={t.accounts.doneTo}>
              <SiteActs userId={id} />
            </Card>
            <Card title={t.accounts.doneBy}>
              <SiteActs by={id} />
            </Card>
          </Columns>
        </>
      )}
    </Loaded>
  );
}

function Details({ account }: { account: Account }) {
  const { banTime, closeTime, shops } = account;
  const action = banTime ? <UnbanButton id={account.id} /> : <BanButton account={account} />;
  return (
    <Card title={account.nickName} action={!account.admin && !closeTime && action}>
      {banTime && <Notice tone="warn">{t.accounts.bannedSince(moment(banTime))}</Notice>}
      {closeTime && (
        <Notice tone="neutral">{account.apiKey ? t.keys.isKey : t.accounts.closedOn(moment(closeTime))}</Notice>
      )}
      <Facts
        facts={[
          [t.accounts.id, account.id],
          [t.common.phone, account.phone],
          [t.email.address, account.email],
          [t.accounts.externalId, account.externalId],
          [t.accounts.registered, moment(account.createTime)],
          [t.credit.title, money(account.balance)],
          [t.staff.role, account.admin ? t.accounts.admin : undefined],
          ...shops.map(({ name, role }): [string, string] => [name, t.staff.roles[role]]),
        ]}
      />
    </Card>
  );
}

function BanButton({ account: { id, nickName } }: { account: Account }) {
  const ban = (typed: Typed) =>
    call(api.PUT("/admin/users/{id}/ban", { params: { path: { id } }, body: { reason: typed("reason") } }));
  return (
    <DialogButton size="small" icon={Ban} label={t.accounts.ban} onSubmit={ban}>
      <p>{t.accounts.banWarning(nickName)}</p>
      <ReasonInput required />
    </DialogButton>
  );
}

function UnbanButton({ id }: { id: number }) {
  const unban = (typed: Typed) =>
    call(api.DELETE("/admin/users/{id}/ban", { params: { path: { id } }, body: whyIn(typed) }));
  return (
    <DialogButton size="small" icon={Undo2} label={t.accounts.unban} onSubmit={unban}>
      <ReasonInput />
    </DialogButton>
  );
}
