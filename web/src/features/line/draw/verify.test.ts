import { createHash } from "node:crypto";
import { assert, integer, nat, property } from "fast-check";
import { expect, test } from "vitest";
import type { Draw } from "@/api/types";
import { checksOf, workOut, type Own } from "./verify";

const sha = (text: string) => createHash("sha256").update(text).digest("hex");
const textOf = (numbers: string[]) => numbers.map((number) => `${number}\n`).join("");
const numbersFor = (length: number) => Array.from({ length }, (_, index) => sha(`${index}`).slice(32)).sort();

/** As drand has published it. */
const ROUND_1000 = {
  drawTime: new Date(1_692_806_364_000 - 60_000).toISOString(),
  beaconRound: 1000,
  beacon: "fe290beca10872ef2fb164d2aa4442de4566183ec51c56ff3cd603d930e54fdd",
  beaconSignature: "b44679b9a59af2ec876b1a6b1ad52ea9b1615fc3982b19576350f93447cb1125e342b73a8dd2bacbe47e4b6b63ed5e39",
};

function drawOf(numbers: string[], changes: Partial<Draw> = {}): Draw {
  const seed = "5".repeat(64);
  const frozen = { entries: numbers.length, digest: sha(textOf(numbers)) };
  return { drawTime: ROUND_1000.drawTime, commitment: sha(seed), seed, ...frozen, ...changes };
}

async function* partsOf(numbers: string[], size = 2) {
  for (let start = 0; start < numbers.length; start += size) {
    yield await Promise.resolve(Buffer.from(textOf(numbers.slice(start, start + size))));
  }
}

async function failures(draw: Draw, numbers: string[], own: Own = {}) {
  const checks = checksOf(draw, await workOut(draw, partsOf(numbers), own.number), own);
  return checks.filter(([, passed]) => !passed).map(([name]) => name);
}

test("a number's place is where sorting by the rule puts it, however the list is cut", async () => {
  const holds = property(
    integer({ min: 1, max: 60 }),
    integer({ min: 1, max: 9 }),
    nat(),
    async (length, size, pick) => {
      const numbers = numbersFor(length);
      const draw = drawOf(numbers);
      const line = numbers.map((number) => sha(`${draw.seed}:${draw.digest}::${number}`) + number).sort();
      const found = await workOut(draw, partsOf(numbers, size), line[pick % length]?.slice(64));
      expect(found).toEqual({ commitment: true, list: true, place: (pick % length) + 1 });
    },
  );
  await assert(holds, { seed: 1, numRuns: 40 });
});

test("each way of cheating fails its own check", async () => {
  const numbers = numbersFor(3);
  const [draw, [number = "", ...others]] = [drawOf(numbers), numbers];
  expect(await failures(drawOf([]), [])).toEqual([]);
  expect(await failures({ ...draw, seed: "6".repeat(64) }, numbers)).toEqual(["commitment"]);
  expect(await failures({ ...draw, entries: 2 }, numbers)).toEqual(["list"]);
  expect(await failures(draw, ["0".repeat(32), ...others])).toEqual(["list"]);
  for (const list of [[number, number], numbers.toReversed(), ["z".repeat(32)], ["1"]]) {
    expect(await failures(drawOf(list), list)).toEqual(["list"]);
  }
  expect(await failures(drawOf(others), others, { number })).toEqual(["number"]);
  expect(await failures(draw, numbers, { number, drawnPlace: 4 })).toEqual(["place"]);
  for (const promise of [{ commitment: sha("") }, { beaconRound: 1000 }, { drawTime: "2030-01-01T00:00:00Z" }]) {
    expect(await failures(draw, numbers, { receipt: { ...draw, number, ...promise } })).toEqual(["receipt"]);
  }
});

test("a beacon must be drand's, of the round for the draw's time, and it enters the lots", async () => {
  const numbers = numbersFor(50);
  const draw = drawOf(numbers, ROUND_1000);
  const head = numbers.map((number) => sha(`${draw.seed}:${draw.digest}:${draw.beacon}:${number}`) + number).sort()[0];
  expect(await failures(draw, numbers, { number: head?.slice(64), drawnPlace: 1 })).toEqual([]);

  const signedBy = (beaconSignature: string) => ({
    beaconSignature,
    beacon: createHash("sha256").update(beaconSignature, "hex").digest("hex"),
  });
  for (const change of [
    { beacon: sha("") },
    { beacon: undefined },
    { beaconRound: undefined },
    { drawTime: new Date(Date.parse(draw.drawTime) + 1).toISOString() },
    signedBy("b75c69d0b72a5d906e854e808ba7e2accb1542ac355ae486d591aa9d43765482e26cd02df835d3546d23c4b13e0dfc92"),
    signedBy(`c${"0".repeat(95)}`),
  ]) {
    expect(await failures({ ...draw, ...change }, numbers)).toEqual(["beacon"]);
  }
}, 30_000);

test("the page gets its turns during a long list", async () => {
  const numbers = numbersFor(5000);
  let hasHadTurn = false;
  setTimeout(() => (hasHadTurn = true));
  await workOut(drawOf(numbers), partsOf(numbers, 5000), numbers[0]);
  expect(hasHadTurn).toBe(true);
});
