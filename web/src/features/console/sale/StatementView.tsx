import { useQuery } from "@tanstack/react-query";
import type { Statement, Voucher } from "@/api/types";
import { isSale } from "@/features/shops/vouchers";
import { t } from "@/i18n/console";
import { count, money } from "@/i18n/format";
import { Badge, type Tone } from "@/ui/Badge";
import { Facts } from "@/ui/Facts";
import { Card, Columns } from "@/ui/layout";
import { Loaded } from "@/ui/Loaded";
import { Notice } from "@/ui/Notice";
import { statementQuery } from "../queries";

type Verdict = Statement["promises"][number]["verdict"];

const TONES: Record<Verdict, Tone> = { holds: "good", broken: "hot", unknown: "warn" };

export function StatementView({ offer }: { offer: Voucher }) {
  return (
    <Loaded query={useQuery(statementQuery(offer.id))}>
      {(statement) => (
        <>
          <Outcome statement={statement} />
          <Takings statement={statement} />
          <TakingsElsewhere statement={statement} />
          <Columns>
            <Units statement={statement} hasStock={isSale(offer)} />
            <Checks statement={statement} />
          </Columns>
        </>
      )}
    </Loaded>
  );
}

function checksOf(statement: Statement): { name: string; verdict: Verdict }[] {
  return statement.figuresAgree ? statement.promises : [...statement.promises, { name: "figures", verdict: "broken" }];
}

function Outcome({ statement }: { statement: Statement }) {
  const verdicts = checksOf(statement).map(({ verdict }) => verdict);
  const worst = (["broken", "unknown"] as const).find((verdict) => verdicts.includes(verdict)) ?? "holds";
  return <Notice tone={TONES[worst]}>{t.statement.outcomes[worst]}</Notice>;
}

function Takings({ statement }: { statement: Statement }) {
  const sums = ["paid", "refunded", "owed", "disputed", "kept"] as const;
  return (
    <Card title={t.statement.money}>
      <Facts as="sums" facts={sums.map((sum) => [t.statement.sums[sum], money(statement.money[sum])])} />
    </Card>
  );
}

function TakingsElsewhere({ statement: { elsewhere } }: { statement: Statement }) {
  if (elsewhere.paid === 0) return null;
  const sums = ["paid", "refunded", "owed", "kept"] as const;
  return (
    <Card title={t.books.methods.elsewhere}>
      <Facts as="sums" facts={sums.map((sum) => [t.statement.sums[sum], money(elsewhere[sum])])} />
    </Card>
  );
}

function Units({ statement, hasStock }: { statement: Statement; hasStock: boolean }) {
  const names: Record<string, string> = t.order.status;
  const orders = Object.entries(statement.orders);
  const units: [string, string][] = [
    [t.statement.stock, count(statement.stock)],
    [t.manage.figures.left, count(statement.left)],
    [t.manage.figures.reserved, count(statement.reserved)],
  ];
  return (
    <Card title={hasStock ? t.statement.units : t.manage.views.orders}>
      <Facts
        facts={[
          ...(hasStock ? units : []),
          ...orders.map(([status, total]): [string, string] => [names[status] ?? status, count(total)]),
        ]}
      />
    </Card>
  );
}

function Checks({ statement }: { statement: Statement }) {
  const names: Record<string, string> = t.statement.promises;
  return (
    <Card title={t.statement.checks}>
      <Facts
        facts={checksOf(statement).map(({ name, verdict }) => [
          names[name] ?? name,
          <Badge tone={TONES[verdict]}>{t.statement.verdicts[verdict]}</Badge>,
        ])}
      />
    </Card>
  );
}
