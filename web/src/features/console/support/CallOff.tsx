import { useQuery } from "@tanstack/react-query";
import { OctagonX } from "lucide-react";
import { api, call } from "@/api/client";
import type { CallOff } from "@/api/types";
import { t } from "@/i18n/console";
import { count, moment } from "@/i18n/format";
import { DialogButton } from "@/ui/DialogButton";
import { Facts } from "@/ui/Facts";
import type { Typed } from "@/ui/Form";
import { Card } from "@/ui/layout";
import { Loaded } from "@/ui/Loaded";
import { Notice } from "@/ui/Notice";
import styles from "./CallOff.module.css";
import { callOffQuery } from "./queries";
import { ReasonInput } from "../ReasonInput";

export function CallOffButton({ id }: { id: number }) {
  const callOff = (typed: Typed) =>
    call(api.POST("/voucher/{id}/call-off", { params: { path: { id } }, body: { reason: typed("reason") } }));
  return (
    <DialogButton size="small" icon={OctagonX} label={t.callOff.action} onSubmit={callOff}>
      <Notice tone="warn">{t.callOff.warning}</Notice>
      <ReasonInput required hint={t.support.reasonHint} />
    </DialogButton>
  );
}

export function CallOffCard({ id }: { id: number }) {
  return (
    <Card title={t.callOff.title}>
      <Loaded query={useQuery(callOffQuery(id))}>{(progress) => <Progress {...progress} />}</Loaded>
    </Card>
  );
}

function Progress({ reason, time, finished, unpaid, paid, refunding, cancelled, refunded, used }: CallOff) {
  const [done, waiting] = [cancelled + refunded, finished ? refunding : unpaid + paid + refunding];
  const names = t.callOff.figures;
  return (
    <>
      <p className="prose">
        {moment(time)} · {reason}
      </p>
      {waiting > 0 && (
        <progress className={styles.progress} aria-label={t.callOff.progress} value={done} max={done + waiting} />
      )}
      <Facts
        as="figures"
        facts={[
          [names.toCancel, count(unpaid)],
          [names.toRefund, count(paid)],
          [names.refunding, count(refunding)],
          [names.cancelled, count(cancelled)],
          [names.refunded, count(refunded)],
          [names.used, count(used)],
        ]}
      />
      <Notice tone={finished && refunding === 0 ? "good" : "warn"}>
        {t.callOff.stage[stageOf(finished, refunding)]}
      </Notice>
      {finished && paid > 0 && <Notice tone="warn">{t.callOff.imported}</Notice>}
    </>
  );
}

function stageOf(finished: boolean, refunding: number): keyof typeof t.callOff.stage {
  if (!finished) return "working";
  return refunding > 0 ? "waiting" : "done";
}
