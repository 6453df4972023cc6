import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { api, call } from "@/api/client";
import type { Draw, Sale } from "@/api/types";
import { useMe } from "@/features/account/session";
import { t } from "@/i18n";
import { count, moment } from "@/i18n/format";
import { Card } from "@/ui/layout";
import { Loaded } from "@/ui/Loaded";
import { Notice } from "@/ui/Notice";
import { useKnownEntry } from "../useEntry";
import styles from "./DrawCard.module.css";
import { DrawCheck } from "./DrawCheck";
import { keepReceipt, receiptOf } from "./receipt";

/** The CDN's copy of the draw can be a little older than its copy of the sale. */
const CATCH_UP_MS = 2000;

/** The rule of a draw beforehand, and its check afterwards. */
export default function DrawCard({ sale }: { sale: Sale }) {
  const { id, version, awaitsDraw } = sale;
  const userId = useMe()?.id;
  const entry = useKnownEntry(id);
  const query = useQuery({
    queryKey: ["draw", id, version, awaitsDraw],
    queryFn: () => call(api.GET("/sales/{id}/draw", { params: { path: { id } } })),
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    refetchInterval: ({ state: { data } }) => !awaitsDraw && data !== undefined && !data.seed && CATCH_UP_MS,
  });

  const promised = query.isPlaceholderData ? undefined : query.data;
  const entered = entry?.state === "entered" ? entry.number : undefined;
  useEffect(() => {
    if (userId !== undefined && entered && promised && !promised.seed) keepReceipt(userId, id, entered, promised);
  }, [userId, id, entered, promised]);

  const receipt = userId === undefined ? undefined : receiptOf(userId, id);
  const own = { receipt, number: receipt?.number ?? entry?.number, drawnPlace: entry?.drawnPlace };
  return (
    <Card title={query.data?.seed ? t.draw.check : t.draw.how}>
      <Loaded query={query}>
        {(draw) => (
          <>
            {draw.seed ? <DrawCheck saleId={id} draw={draw} own={own} /> : <Rule sale={sale} draw={draw} />}
            <p className="muted">{draw.beaconRound ? t.draw.withBeacon : t.draw.withoutBeacon}</p>
            <Published draw={draw} number={own.number} />
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Rule({ sale, draw }: { sale: Sale; draw: Draw }) {
  if (sale.state === "ended" && sale.awaitsDraw) return <Notice tone="neutral">{t.draw.neverMade}</Notice>;
  return (
    <>
      <ol className={styles.steps}>
        <li>{t.draw.steps.enter(moment(draw.drawTime))}</li>
        <li>{t.draw.steps.draw}</li>
        <li>{t.draw.steps.offer}</li>
      </ol>
      <Values values={[[t.draw.values.commitment, draw.commitment]]} />
      <p className="muted">{t.draw.commitmentMeans}</p>
    </>
  );
}

function Published({ draw, number }: { draw: Draw; number?: string }) {
  const names = t.draw.values;
  return (
    <details className={styles.details}>
      <summary className="link">{t.draw.details}</summary>
      <p className="muted">{t.draw.rule}</p>
      <Values
        values={[
          [names.commitment, draw.seed && draw.commitment],
          [names.seed, draw.seed],
          [names.entries, draw.entries === undefined ? undefined : count(draw.entries)],
          [names.digest, draw.digest],
          [names.beaconRound, draw.beaconRound?.toString()],
          [names.beacon, draw.beacon],
          [t.line.yourNumber, draw.seed && number],
        ]}
      />
    </details>
  );
}

function Values({ values }: { values: [name: string, value?: string][] }) {
  const known = values.filter(([, value]) => value);
  if (known.length === 0) return null;
  return (
    <dl className={styles.values}>
      {known.map(([name, value]) => (
        <div key={name}>
          <dt className="muted">{name}</dt>
          <dd>
            <code>{value}</code>
          </dd>
        </div>
      ))}
    </dl>
  );
}
