import type { Sale } from "@/api/types";
import { t } from "@/i18n";
import { count } from "@/i18n/format";
import styles from "./StockMeter.module.css";

type Units = Pick<Sale, "stock" | "totalStock"> & Partial<Pick<Sale, "state" | "awaitsDraw" | "waiting">>;

export function StockMeter({ sale }: { sale: Units }) {
  const { stock, totalStock } = sale;
  return (
    <div className={styles.meter}>
      <div className={styles.track}>
        <div style={{ width: `${(100 * stock) / Math.max(1, totalStock)}%` }} />
      </div>
      <span>{caption(sale)}</span>
    </div>
  );
}

function caption({ stock, totalStock, state, awaitsDraw, waiting }: Units): string {
  if (state !== "ended" && awaitsDraw) return t.line.toBeDrawn(count(totalStock));
  if (state !== "ended" && waiting) return t.line.waiting(count(waiting));
  return t.sale.left(count(stock), count(totalStock));
}
