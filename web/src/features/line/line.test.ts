import { expect, test } from "vitest";
import type { Entry } from "@/api/types";
import type { ButtonState } from "@/features/sales/buttonState";
import { entryState, type Known } from "./entryState";
import { lineButton } from "./lineButton";
import { isDue, onJoining, spreadOf, type Figures } from "./pace";

const NOW = Date.parse("2030-01-01T10:00:00Z");
const inMinutes = (minutes: number) => new Date(NOW + minutes * 60_000).toISOString();
const HOURS = { state: "running", beginTime: inMinutes(-60), endTime: inMinutes(60) } as const;
const LIST = { ...HOURS, stock: 0, waitingList: true, awaitsDraw: false };
const DRAW = { ...HOURS, stock: 3, waitingList: false, awaitsDraw: true, drawTime: inMinutes(1) };

function nameOf(known: Omit<Known, "now">, race: ButtonState, now = NOW) {
  return lineButton({ now, ...known }, race)?.name;
}

test("a list takes the button over only once it is sold out", () => {
  expect(nameOf({ sale: LIST }, { name: "mayReturn", held: 1 })).toBe("join");
  expect(nameOf({ sale: { ...LIST, waitingList: false } }, { name: "soldOut" })).toBeUndefined();
  for (const name of ["running", "unsure", "paused", "ended", "tooManyTries"] as const) {
    expect(nameOf({ sale: LIST }, { name })).toBeUndefined();
  }
  expect(nameOf({ sale: LIST }, { name: "yours", orderId: "1" })).toBeUndefined();
});

test("a draw closes by the clock, and is never offered as a race before it is made", () => {
  const [entry, race, late] = [{ state: "entered" }, { name: "running" }, NOW + 60_000] as const;
  expect([nameOf({ sale: DRAW }, race), nameOf({ sale: DRAW }, race, late)]).toEqual(["enter", "joinLate"]);
  expect(nameOf({ sale: DRAW, entry }, race)).toBe("entered");
  expect(nameOf({ sale: DRAW, entry }, race, late)).toBe("drawing");
  expect(nameOf({ sale: { ...DRAW, awaitsDraw: false }, entry }, race, late)).toBe("drawn");
  expect(nameOf({ sale: { ...DRAW, awaitsDraw: false } }, race, late)).toBeUndefined();
});

test("the offer and the sale outweigh an older reading of the entry", () => {
  const known = { sale: LIST, entry: { state: "offered", orderId: "1" }, offer: { status: "expired" } } as const;
  expect(nameOf(known, { name: "yoursToPay", orderId: "1" })).toBe("joinAgain");
  expect(nameOf({ ...known, offer: { status: "unpaid" } }, { name: "ended" }, NOW + 3_600_000)).toBe("offered");
  expect(entryState({ sale: LIST, entry: { state: "waiting", place: 1 }, now: NOW + 3_600_000 })?.name).toBe(
    "saleEnded",
  );
});

const FIGURES: Figures = { state: "running", awaitsDraw: false, waiting: 1000, held: 5, totalStock: 5 };

/** The seconds of the first hour at which the entry is read. */
function readings(entry: Entry | undefined, saleAt: (second: number) => Partial<Figures>): number[] {
  let last = { entry, figures: FIGURES, at: 0 };
  return Array.from({ length: 3601 }, (_, second) => second).filter((second) => {
    const figures = { ...FIGURES, ...saleAt(second) };
    if (!isDue(last, figures, second * 1000, 0)) return false;
    last = { entry, figures, at: second * 1000 };
    return true;
  });
}

test("a line that stands still is read with growing pauses, and only by those whom an unpaid unit could reach", () => {
  const paying = (second: number) => ({ held: Math.max(0, 5 - Math.floor(second / 20)) });
  expect(readings({ state: "waiting", place: 6 }, paying)).toEqual([]);
  expect(readings({ state: "waiting", place: 1 }, paying)).toEqual([30, 60]);
  expect(readings({ state: "waiting", place: 1 }, () => ({})).slice(0, 7)).toEqual([30, 60, 120, 240, 480, 960, 1560]);
});

test("a line that moves is read the sooner, the nearer one's turn is", () => {
  const growing = (second: number) => ({ waiting: 1000 + second });
  expect(readings({ state: "waiting", place: 1 }, growing)[0]).toBe(2);
  expect(readings({ state: "waiting", place: 900 }, growing)).toHaveLength(6);
  expect(readings({ state: "waiting", place: 900 }, () => ({ waiting: 100 }))[0]).toBe(2);
});

test("a newcomer's own coming is no move, and does not hide one", () => {
  const joined = onJoining({ entry: { state: "waiting", place: 2 }, figures: { ...FIGURES, waiting: 1 }, at: 0 });
  expect([2, 1].map((waiting) => isDue(joined, { ...FIGURES, waiting }, 5000, 0))).toEqual([false, true]);
});

test("a watcher never reads, and an entrant only after the draw, at a time that is spread with the crowd", () => {
  expect(readings(undefined, (waiting) => ({ waiting }))).toEqual([]);
  expect(readings({ state: "entered" }, (second) => ({ awaitsDraw: second < 3600 }))).toEqual([3600]);
  const spread = (waiting: number) => spreadOf({ figures: FIGURES, at: 0 }, { ...FIGURES, waiting });
  expect([spread(3), spread(1_000_000)]).toEqual([16, 120_000]);
});
