import { useQuery } from "@tanstack/react-query";
import type { Account } from "@/api/types";
import { useWorkplaces } from "@/features/account/session";
import { t } from "@/i18n/console";
import { money } from "@/i18n/format";
import { Facts } from "@/ui/Facts";
import { Card, Columns, Split, Stack } from "@/ui/layout";
import { Loaded } from "@/ui/Loaded";
import { CommissionCard } from "./CommissionCard";
import { EntriesCard } from "./EntriesCard";
import { ExportAccountButton } from "./ExportAccountButton";
import { PayoutsCard } from "./PayoutsCard";
import { periodOf, useDays } from "./period";
import { PeriodPicker } from "./PeriodPicker";
import { PLACES } from "./places";
import { accountQuery } from "./queries";

export function AccountPage({ shopId }: { shopId: number }) {
  const period = periodOf(useDays());
  const isAdmin = useWorkplaces().data?.admin ?? false;
  return (
    <>
      <PeriodPicker />
      <Loaded query={useQuery(accountQuery(shopId, period))}>
        {(account) => (
          <Split>
            <Stack>
              <Card title={t.books.figures} action={<ExportAccountButton shopId={shopId} />}>
                <Facts as="sums" facts={PLACES.map((place) => [t.books.places[place], money(account[place])])} />
                <p className="muted">{period.from ? t.books.changes : t.books.addsUp}</p>
              </Card>
              <Methods methods={account.methods} />
              <Elsewhere elsewhere={account.elsewhere} />
            </Stack>
            <Stack>
              <PayoutsCard shopId={shopId} account={account} isAdmin={isAdmin} />
              <CommissionCard shopId={shopId} basisPoints={account.basisPoints} isAdmin={isAdmin} />
            </Stack>
          </Split>
        )}
      </Loaded>
      <EntriesCard shopId={shopId} period={period} />
    </>
  );
}

function Methods({ methods }: Pick<Account, "methods">) {
  return (
    <Columns>
      {methods.map((way) => (
        <Card key={way.method} title={t.books.methods[way.method]}>
          <Facts
            facts={[
              ...PLACES.map((place): [string, string] => [t.books.places[place], money(way[place])]),
              [t.books.disputed, way.disputed ? money(way.disputed) : undefined],
              [t.books.credited, way.credited ? money(way.credited) : undefined],
              [t.books.lost, way.lost ? money(way.lost) : undefined],
            ]}
          />
        </Card>
      ))}
    </Columns>
  );
}

function Elsewhere({ elsewhere }: Pick<Account, "elsewhere">) {
  if (PLACES.every((place) => elsewhere[place] === 0)) return null;
  return (
    <Card title={t.books.methods.elsewhere}>
      <Facts facts={PLACES.map((place) => [t.books.places[place], money(elsewhere[place])])} />
      <p className="muted">{t.books.elsewhereNote}</p>
    </Card>
  );
}
