import { expect, test } from "vitest";
import { refreshInterval } from "./phase";

test("a sale is read often only from shortly before its start until its end", () => {
  const beginTime = "2030-01-01T12:00:00Z";
  const at = (seconds: number) => Date.parse(beginTime) + seconds * 1000;
  expect(refreshInterval({ state: "coming", beginTime }, at(-31))).toBe(10_000);
  expect(refreshInterval({ state: "coming", beginTime }, at(-30))).toBe(2000);
  expect(refreshInterval({ state: "running", beginTime }, at(600))).toBe(2000);
  expect(refreshInterval({ state: "ended", beginTime }, at(600))).toBe(false);
});
