/** drand's quicknet, as in `shared/draws/src/beacon.rs`. */

import { bls12_381 } from "@noble/curves/bls12-381.js";
import { numberToBytesBE } from "@noble/curves/utils.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import type { Draw } from "@/api/types";

const PUBLIC_KEY =
  "83cf0f2896adee7eb8b5f01fcad3912212c437e0073e911fb90022d3e760183c" +
  "8c4b450b6a0a6c3ac6a5776a2d1064510d1fec758c921cc22b0e17e63aaf4bcb" +
  "5ed66304de9cf809bd274ca73bab4af5a6e9c76a4bc09e76eae8991ef5ece45a";
const FIRST_ROUND_AT = 1_692_803_367_000;
const PERIOD_MS = 3000;
const AFTER_DRAW_TIME_MS = 60_000;

/** Whether the beacon is the randomness of the first round that was due a minute after the draw's time. */
export function isDrands({ drawTime, beaconRound, beacon, beaconSignature = "" }: Draw): boolean {
  const round = 1 + Math.ceil((Date.parse(drawTime) + AFTER_DRAW_TIME_MS - FIRST_ROUND_AT) / PERIOD_MS);
  if (beaconRound !== round || !isSigned(round, beaconSignature)) return false;
  return beacon === bytesToHex(sha256(hexToBytes(beaconSignature)));
}

function isSigned(round: number, signature: string): boolean {
  const bls = bls12_381.shortSignatures;
  try {
    const point = bls.Signature.fromHex(signature);
    // Another spelling of the same point would have another hash.
    if (bls.Signature.toHex(point) !== signature) return false;
    return bls.verify(point, bls.hash(sha256(numberToBytesBE(round, 8))), hexToBytes(PUBLIC_KEY));
  } catch {
    // The library throws for what is no point of the curve.
    return false;
  }
}
