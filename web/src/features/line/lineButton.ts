import type { ButtonState } from "@/features/sales/buttonState";
import { hasLine, takesEntries } from "./linePhase";
import { entryState, type Known } from "./entryState";

export type LineButton =
  | { name: "offered" | "bought"; orderId: string }
  | { name: "enter" | "join" | "joinLate" | "joinAgain" | "entered" | "drawing" | "drawn" | "waiting" };

/** What the buy button says in place of `race`. Where the line has nothing to say, it stays that of a race. */
export function lineButton(known: Known, race: ButtonState): LineButton | undefined {
  const { sale, now, entry } = known;
  const mine = entryState(known);
  if (!hasLine(sale)) return undefined;
  if (mine && "orderId" in mine) return mine;
  // The race may not know yet that the offer has ended.
  const isOldOffer = "orderId" in race && race.orderId === entry?.orderId;
  if ("orderId" in race && !isOldOffer) return undefined;
  switch (mine?.name) {
    case "entered":
    case "drawing":
    case "drawn":
    case "waiting":
      return { name: mine.name };
  }
  const isSoldOut = race.name === "soldOut" || race.name === "mayReturn" || (isOldOffer && sale.stock === 0);
  if (sale.awaitsDraw && (isSoldOut || race.name === "running")) {
    return { name: takesEntries(sale, now) ? "enter" : "joinLate" };
  }
  return isSoldOut ? { name: entry ? "joinAgain" : "join" } : undefined;
}
