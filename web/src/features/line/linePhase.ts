import type { Sale } from "@/api/types";
import { phaseOf, type SaleTerms } from "@/features/sales/phase";

export type LinePhase = "entering" | "drawing" | "joining";
export type LineTerms = SaleTerms & Pick<Sale, "waitingList" | "drawTime" | "awaitsDraw">;

export function hasLine({ waitingList, drawTime }: Pick<Sale, "waitingList" | "drawTime">): boolean {
  return waitingList || drawTime !== undefined;
}

/** Where a sale stands while its units go by a draw or a line, and so are neither on open sale nor simply sold out. */
export function linePhaseOf(sale: LineTerms, now: number): LinePhase | undefined {
  const phase = phaseOf(sale, now);
  if (phase !== "running" && phase !== "soldOut") return undefined;
  if (sale.awaitsDraw) return takesEntries(sale, now) ? "entering" : "drawing";
  return phase === "soldOut" && hasLine(sale) ? "joining" : undefined;
}

export function takesEntries({ drawTime }: Pick<Sale, "drawTime">, now: number): boolean {
  return drawTime !== undefined && now < Date.parse(drawTime);
}
