/** Works a draw out again from what was published, by the rule in docs/fair-sales.md. */

import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import type { Draw } from "@/api/types";
import type { Receipt } from "./receipt";

const NUMBER = /^[0-9a-f]{32}\n$/;
export const LINE_BYTES = 33;
/** Some milliseconds' work, after which the page may draw itself and take a press. */
const HASHES_AT_ONCE = 2000;

export interface Findings {
  commitment: boolean;
  list: boolean;
  /** Absent if the draw has none. */
  beacon?: boolean;
  /** That of the given number, if it is in the list. */
  place?: number;
}

export type CheckName = "commitment" | "receipt" | "list" | "beacon" | "number" | "place";

/** It keeps one part at a time: a number's place is one more than the count of smaller lots, so nothing is sorted. */
export async function workOut(draw: Draw, parts: AsyncIterable<Uint8Array>, own?: string): Promise<Findings> {
  const prefix = sha256.create().update(utf8ToBytes(`${draw.seed}:${draw.digest}:${draw.beacon ?? ""}:`));
  const lotOf = (number: string) => bytesToHex(prefix.clone().update(utf8ToBytes(number)).digest());
  const ownLot = own && lotOf(own);
  const digest = sha256.create();
  let [entries, ahead, last, isInOrder, isListed] = [0, 0, "", true, false];

  for await (const part of parts) {
    digest.update(part);
    const text = new TextDecoder().decode(part);
    for (let start = 0; start < text.length; start += LINE_BYTES) {
      const line = text.slice(start, start + LINE_BYTES);
      const number = line.trimEnd();
      isInOrder &&= NUMBER.test(line) && number > last;
      isListed ||= number === own;
      if (ownLot && lotOf(number) < ownLot) ahead++;
      last = number;
      if (++entries % HASHES_AT_ONCE === 0) await new Promise((resume) => setTimeout(resume));
    }
  }

  const hasBeacon = draw.beaconRound !== undefined || draw.beacon !== undefined;
  return {
    commitment: bytesToHex(sha256(utf8ToBytes(draw.seed ?? ""))) === draw.commitment,
    list: isInOrder && entries === draw.entries && bytesToHex(digest.digest()) === draw.digest,
    beacon: hasBeacon ? (await import("./beacon")).isDrands(draw) : undefined,
    place: isListed ? ahead + 1 : undefined,
  };
}

export interface Own {
  receipt?: Receipt;
  number?: string;
  /** The place that the site says the draw gave. */
  drawnPlace?: number;
}

/** The checks that apply to this draw and this person, and whether each passed. */
export function checksOf(draw: Draw, found: Findings, own: Own): [CheckName, boolean][] {
  const { receipt, number, drawnPlace } = own;
  const checks: [CheckName, boolean | undefined][] = [
    ["commitment", found.commitment],
    ["receipt", receipt && isAsPromised(draw, receipt)],
    ["list", found.list],
    ["beacon", found.beacon],
    ["number", number === undefined ? undefined : found.place !== undefined],
    ["place", drawnPlace === undefined ? undefined : found.place === drawnPlace],
  ];
  return checks.filter((check): check is [CheckName, boolean] => check[1] !== undefined);
}

function isAsPromised(draw: Draw, receipt: Receipt): boolean {
  const isOnTime = Date.parse(draw.drawTime) === Date.parse(receipt.drawTime);
  return isOnTime && draw.commitment === receipt.commitment && draw.beaconRound === receipt.beaconRound;
}
