/** When to read one's entry again. Each reading reaches MySQL, so the sale's public figures say when one is worth it. */

import type { Entry, Sale } from "@/api/types";

const PAUSE_A_PLACE_MS = 2000;
const FIRST_QUIET_PAUSE_MS = 30_000;
const MAX_PAUSE_MS = 600_000;
const SPREAD_A_PERSON_MS = 2;
const MAX_SPREAD_MS = 120_000;

export type Figures = Pick<Sale, "state" | "awaitsDraw" | "waiting" | "held" | "totalStock">;

export interface Reading {
  entry?: Entry;
  /** The sale's, when the entry was read. */
  figures: Figures;
  at: number;
}

/** The sale's figures do not count the newcomer yet, whose own coming would then hide that the head was served. */
export function onJoining(reading: Reading): Reading {
  return { ...reading, figures: { ...reading.figures, waiting: reading.entry?.place ?? reading.figures.waiting } };
}

/**
 * While the line stands still, only those whom an unpaid unit could reach ask, since somebody who joins can hide that
 * the head was served.
 *
 * @param watchedSince Each of their pauses is as long as all the earlier ones together.
 */
export function isDue({ entry, figures, at }: Reading, sale: Figures, now: number, watchedSince: number): boolean {
  if (entry?.state === "entered") return !sale.awaitsDraw;
  if (entry?.place === undefined) return false;
  if (sale.state === "ended" && figures.state !== "ended") return true;
  const isStill = !hasMoved(figures, sale);
  if (isStill && entry.place > sale.held) return false;
  const served = Math.max(0, (figures.waiting ?? 0) - (sale.waiting ?? 0));
  const forPlace = PAUSE_A_PLACE_MS * Math.max(1, entry.place - served);
  const pause = isStill ? Math.max(forPlace, FIRST_QUIET_PAUSE_MS, at - watchedSince) : forPlace;
  return now >= at + Math.min(pause, MAX_PAUSE_MS);
}

function hasMoved(before: Figures, now: Figures): boolean {
  return (["awaitsDraw", "waiting", "totalStock"] as const).some((figure) => before[figure] !== now[figure]);
}

/** The time over which a crowd that has the same news spreads its readings. */
export function spreadOf({ entry }: Reading, sale: Figures): number {
  const crowd = entry?.place ?? (sale.waiting ?? 0) + sale.totalStock;
  // In steps, because each new value starts the wait afresh.
  return Math.min(SPREAD_A_PERSON_MS * 2 ** Math.ceil(Math.log2(crowd)), MAX_SPREAD_MS);
}
