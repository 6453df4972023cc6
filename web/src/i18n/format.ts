import { serverClock } from "@/api/clock";
import { inLargestUnit } from "@/lib/duration";
import { language } from ".";

const CURRENCY_KEY = "currency";
const currency = localStorage.getItem(CURRENCY_KEY) ?? "cny";

const amounts = new Intl.NumberFormat(language, {
  style: "currency",
  currency,
  currencyDisplay: "narrowSymbol",
  trailingZeroDisplay: "stripIfInteger",
});
const whole = new Intl.NumberFormat(language);
const metres = new Intl.NumberFormat(language, { style: "unit", unit: "meter", maximumFractionDigits: 0 });
const kilometres = new Intl.NumberFormat(language, { style: "unit", unit: "kilometer", maximumFractionDigits: 1 });
const sizes = new Intl.NumberFormat(language, { style: "unit", unit: "megabyte", maximumFractionDigits: 1 });

const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
const days = new Intl.DateTimeFormat(language, { dateStyle: "medium" });
const moments = new Intl.DateTimeFormat(language, { month: "short", day: "numeric", ...CLOCK });
const momentsWithYear = new Intl.DateTimeFormat(language, {
  year: "numeric",
  month: "short",
  day: "numeric",
  ...CLOCK,
});
const times = new Intl.DateTimeFormat(language, { ...CLOCK, second: "2-digit" });

export const currencySign = amounts.formatToParts(0).find(({ type }) => type === "currency")?.value ?? currency;

export const money = (cents: number): string => amounts.format(cents / 100);
export const count = (value: number): string => whole.format(value);
export const distance = (m: number): string => (m < 1000 ? metres.format(m) : kilometres.format(m / 1000));
export const megabytes = (bytes: number): string => sizes.format(bytes / 1_000_000);
export const day = (time: string): string => days.format(new Date(time));
export const timeOfDay = (time: string | number): string => times.format(new Date(time));

/** With its year, unless that is this one. Its spaces never break a line. */
export function moment(time: string | number): string {
  const date = new Date(time);
  const isThisYear = date.getFullYear() === new Date(serverClock.now()).getFullYear();
  return (isThisYear ? moments : momentsWithYear).format(date).replaceAll(" ", "\u00a0");
}

export function span(seconds: number): string {
  const { value, unit } = inLargestUnit(seconds);
  return value.toLocaleString(language, { style: "unit", unit, unitDisplay: "long" });
}

/** No page waits to hear the deployment's currency. If it is not the one remembered, the page loads again, once. */
export function adoptCurrency(code: string): void {
  if (code === currency) return;
  localStorage.setItem(CURRENCY_KEY, code);
  location.reload();
}
