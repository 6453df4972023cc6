import type { Sale } from "@/api/types";

export type Phase = Sale["state"] | "soldOut";
export type SaleTerms = Pick<Sale, "state" | "beginTime" | "endTime" | "stock">;

/** Where a sale stands at `now`. It opens and closes by the clock, without waiting for the next reply. */
export function phaseOf(sale: SaleTerms, now: number): Phase {
  if (sale.state === "ended" || now >= Date.parse(sale.endTime)) return "ended";
  if (sale.state === "paused") return "paused";
  if (sale.state === "coming" && now < Date.parse(sale.beginTime)) return "coming";
  return sale.stock > 0 ? "running" : "soldOut";
}

/** A crowd's refreshes are most of what a sale costs, and until shortly before the start they bring nothing new. */
export function refreshInterval(sale: Pick<Sale, "state" | "beginTime">, now: number): number | false {
  if (sale.state === "ended") return false;
  return Date.parse(sale.beginTime) - now > 30_000 ? 10_000 : 2000;
}
