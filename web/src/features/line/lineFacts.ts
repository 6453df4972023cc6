import type { Sale } from "@/api/types";
import { t } from "@/i18n";
import { moment } from "@/i18n/format";

export type Way = "race" | "waitingList" | "draw";

export function wayOf({ waitingList, drawTime }: Pick<Sale, "waitingList" | "drawTime">): Way {
  if (drawTime) return "draw";
  return waitingList ? "waitingList" : "race";
}

/** How a sale with a line is sold, and who may enter. */
export function lineFacts(sale: Sale): [string, string | undefined][] {
  const way = wayOf(sale);
  if (way === "race") return [];
  const { drawTime, needsPhone, registeredBefore } = sale;
  const conditions = [needsPhone && t.line.needsPhone, registeredBefore && t.line.madeBefore(moment(registeredBefore))];
  return [
    [t.line.soldBy, t.line.ways[way]],
    [t.line.drawTime, drawTime && moment(drawTime)],
    [t.line.whoMay[way], conditions.filter(Boolean).join(t.line.and)],
  ];
}
