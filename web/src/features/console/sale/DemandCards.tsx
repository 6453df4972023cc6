import { useQuery } from "@tanstack/react-query";
import type { Demand, Sale } from "@/api/types";
import { hasLine } from "@/features/line/linePhase";
import { wayOf } from "@/features/line/lineFacts";
import { t } from "@/i18n/console";
import { count, moment, money } from "@/i18n/format";
import { Facts } from "@/ui/Facts";
import { Card, Columns } from "@/ui/layout";
import { Loaded } from "@/ui/Loaded";
import { demandQuery } from "../queries";
import { RestockButton } from "./RestockButton";

export function DemandCards({ sale }: { sale: Sale }) {
  return (
    <Loaded query={useQuery(demandQuery(sale.id))}>
      {(demand) => (
        <Columns>
          {demand.line && <LineCard sale={sale} line={demand.line} />}
          <MissedCard sale={sale} demand={demand} />
        </Columns>
      )}
    </Loaded>
  );
}

function LineCard({ sale, line }: { sale: Sale; line: NonNullable<Demand["line"]> }) {
  const { drawTime, awaitsDraw, state } = sale;
  const names = t.demand.figures;

  function note(): string {
    if (state === "ended") return awaitsDraw ? t.draw.neverMade : t.demand.lineEnded;
    return drawTime && awaitsDraw ? t.demand.drawAt(moment(drawTime)) : t.demand.lineServes;
  }

  return (
    <Card title={t.demand.line[wayOf(sale) === "draw" ? "draw" : "waitingList"]}>
      <Facts
        as="figures"
        facts={[
          [names.entries, line.entries === undefined ? undefined : count(line.entries)],
          [state === "ended" ? names.missed : names.waiting, awaitsDraw ? undefined : count(line.waiting)],
          [names.offers, awaitsDraw ? undefined : count(line.offers)],
        ]}
      />
      <p className="muted">{note()}</p>
    </Card>
  );
}

function MissedCard({ sale, demand }: { sale: Sale; demand: Demand }) {
  const { people, turnedAway, wouldHavePaid, line } = demand;
  const names = t.demand.figures;
  const unserved = line && !sale.awaitsDraw ? line.waiting : turnedAway;
  const restock = sale.state !== "ended" && unserved > 0 && (
    <RestockButton
      id={sale.id}
      label={t.demand.addStock}
      hint={t.demand.addedUnits[sale.awaitsDraw ? "draw" : hasLine(sale) ? "waitingList" : "race"]}
      proposed={unserved}
    />
  );
  return (
    <Card title={t.demand.missed} action={restock}>
      <Facts
        as="sums"
        facts={[
          [names.people, count(people)],
          [sale.awaitsDraw ? names.beyondStock : names.turnedAway, count(turnedAway)],
          [names.wouldHavePaid, money(wouldHavePaid)],
        ]}
      />
      <p className="muted">{t.demand.estimate}</p>
    </Card>
  );
}
