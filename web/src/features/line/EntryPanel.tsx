import type { Sale } from "@/api/types";
import { useMe } from "@/features/account/session";
import { t } from "@/i18n";
import { count, moment } from "@/i18n/format";
import { classes } from "@/ui/classes";
import { Countdown } from "@/ui/Countdown";
import { DialogButton } from "@/ui/DialogButton";
import { Notice } from "@/ui/Notice";
import { forgetReceipt } from "./draw/receipt";
import type { EntryState } from "./entryState";
import styles from "./EntryPanel.module.css";
import { leave } from "./useEntry";

/** My number, my place or my offer, or how my turn ended. */
export function EntryPanel({ sale, mine }: { sale: Sale; mine: EntryState }) {
  switch (mine.name) {
    case "entered":
    case "drawing":
    case "drawn":
      return (
        <section className={styles.panel} aria-label={t.line.yourEntry}>
          <p className="muted">{t.line.yourNumber}</p>
          <code className={styles.number}>{mine.number}</code>
          {mine.name === "entered" && <LeaveButton saleId={sale.id} of="draw" />}
        </section>
      );
    case "waiting":
      return (
        <section className={styles.panel} aria-label={t.line.yourEntry}>
          <p role="status">
            <span className="muted">{t.line.yourPlace}</span> <b className={styles.place}>{count(mine.place)}</b>
          </p>
          <p className="muted">{mine.place === 1 ? t.line.next : t.line.ahead(count(mine.place - 1))}</p>
          <LeaveButton saleId={sale.id} of="line" />
        </section>
      );
    case "offered":
      return (
        <section className={classes(styles.panel, styles.offer)} aria-label={t.line.yourEntry}>
          <h2>{t.line.yours}</h2>
          {mine.payDeadline && (
            <>
              <Countdown label={t.order.timeToPay} until={mine.payDeadline} />
              <p className="muted">{t.line.payBy(moment(mine.payDeadline))}</p>
            </>
          )}
        </section>
      );
    case "bought":
      return null;
    default:
      return (
        <div className={styles.missed}>
          <Notice tone="neutral">{t.line.missed[mine.name]}</Notice>
        </div>
      );
  }
}

function LeaveButton({ saleId, of }: { saleId: number; of: "draw" | "line" }) {
  const me = useMe();

  async function submit() {
    await leave(saleId);
    if (me && of === "draw") forgetReceipt(me.id, saleId);
  }

  return (
    <DialogButton key={of} size="small" label={t.line.leave[of]} onSubmit={submit}>
      <p>{t.line.leaveWarning[of]}</p>
    </DialogButton>
  );
}
