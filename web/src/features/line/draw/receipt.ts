/** What the site had promised when somebody entered. Their browser keeps it, so that a later change shows. */

import type { Draw } from "@/api/types";

export interface Receipt extends Pick<Draw, "commitment" | "drawTime" | "beaconRound"> {
  number: string;
}

const keyOf = (userId: number, saleId: number) => `draw:${userId}:${saleId}`;

export function receiptOf(userId: number, saleId: number): Receipt | undefined {
  const stored = localStorage.getItem(keyOf(userId, saleId));
  return stored ? (JSON.parse(stored) as Receipt) : undefined;
}

/** The first one for a number stands. */
export function keepReceipt(userId: number, saleId: number, number: string, draw: Draw): void {
  if (receiptOf(userId, saleId)?.number === number) return;
  const { commitment, drawTime, beaconRound } = draw;
  localStorage.setItem(keyOf(userId, saleId), JSON.stringify({ number, commitment, drawTime, beaconRound }));
}

export function forgetReceipt(userId: number, saleId: number): void {
  localStorage.removeItem(keyOf(userId, saleId));
}
