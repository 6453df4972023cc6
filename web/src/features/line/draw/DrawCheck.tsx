import { useQuery } from "@tanstack/react-query";
import { CircleCheck, CircleX, ShieldCheck } from "lucide-react";
import { useState } from "react";
import { api, fileIn } from "@/api/client";
import type { Draw } from "@/api/types";
import { t } from "@/i18n";
import { count, megabytes } from "@/i18n/format";
import { Button } from "@/ui/Button";
import { Notice } from "@/ui/Notice";
import { Failure } from "@/ui/states";
import styles from "./DrawCard.module.css";
import { checksOf, LINE_BYTES, workOut, type Findings, type Own } from "./verify";

/** A longer list than this is not downloaded unasked. */
const MAX_UNASKED = 5000;

interface Props {
  saleId: number;
  draw: Draw;
  own: Own;
}

export function DrawCheck({ saleId, draw, own }: Props) {
  const entries = draw.entries ?? 0;
  const [isWanted, setWanted] = useState(entries <= MAX_UNASKED);
  const [progress, setProgress] = useState(0);
  const check = useQuery({
    queryKey: ["draw check", saleId, draw, own.number],
    queryFn: ({ signal }) => workOut(draw, download(saleId, entries, signal, setProgress), own.number),
    enabled: isWanted,
    staleTime: "static",
  });

  if (check.data) return <Verdict draw={draw} found={check.data} own={own} />;
  if (check.error && !check.isFetching) return <Failure error={check.error} onRetry={check.refetch} />;
  if (isWanted) return <progress className={styles.progress} aria-label={t.draw.checking} value={progress} />;
  return (
    <>
      <p>{t.draw.large(count(entries), megabytes(entries * LINE_BYTES))}</p>
      <Button icon={ShieldCheck} onClick={() => setWanted(true)}>
        {t.draw.checkNow}
      </Button>
    </>
  );
}

async function* download(id: number, entries: number, signal: AbortSignal, onProgress: (share: number) => void) {
  for (let part = 1, parts = Math.min(1, entries); part <= parts; part++) {
    signal.throwIfAborted();
    const params = { path: { id }, query: { part } };
    const { bytes, headers } = await fileIn(api.GET("/sales/{id}/draw/numbers", { params, parseAs: "arrayBuffer" }));
    parts = Number(headers.get("X-Parts"));
    yield bytes;
    onProgress(part / Math.max(part, parts));
  }
}

function Verdict({ draw, found, own }: { draw: Draw; found: Findings; own: Own }) {
  const checks = checksOf(draw, found, own);
  const isRight = checks.every(([, passed]) => passed);
  const entries = count(draw.entries ?? 0);
  return (
    <>
      {isRight ? (
        <Notice tone="good">
          {found.place ? t.draw.passedWithPlace(count(found.place), entries) : t.draw.passed(entries)}
        </Notice>
      ) : (
        <Notice tone="hot">{t.draw.failed}</Notice>
      )}
      <ul className={styles.checks}>
        {checks.map(([name, passed]) => (
          <li key={name} className={passed ? styles.passed : styles.failed}>
            {passed ? <CircleCheck size={18} /> : <CircleX size={18} />}
            {passed ? t.draw.passes[name] : t.draw.fails[name]}
          </li>
        ))}
      </ul>
      <p className="muted">{t.draw.unchecked}</p>
      {!own.receipt && <p className="muted">{t.draw.noReceipt}</p>}
    </>
  );
}
