import { useState } from "react";
import { serverClock } from "@/api/clock";
import { invalidField } from "@/api/errors";
import type { NewSale, Sale } from "@/api/types";
import { t } from "@/i18n/console";
import { toLocalInput } from "@/lib/typed";
import { Choice, Fieldset, Input, TextArea } from "@/ui/fields";
import type { Typed } from "@/ui/Form";
import { Columns } from "@/ui/layout";
import { PicturePicker } from "@/ui/PicturePicker";
import { PriceFields, readPrices } from "../MoneyInput";
import { SkuInput } from "../SkuInput";
import { readValidity, ValidityFields } from "../ValidityFields";
import { LineFields, readLine } from "./LineFields";
import { readTime } from "./readTime";

const HOUR_MS = 3_600_000;
const USUAL_MINUTES_TO_PAY = 15;
const MAX_MINUTES_TO_PAY = 7 * 24 * 60;
const KINDS = ["voucher", "goods"] as const;

export function readSale(typed: Typed, sale?: Sale): Omit<NewSale, "shopId"> {
  // In the order of the fields, so that the first slip is told first.
  const [prices, hours, validity] = [readPrices(typed), readHours(typed, sale), readValidity(typed, sale)];
  if (validity.validUntil && Date.parse(validity.validUntil) < Date.parse(hours.endTime)) {
    throw invalidField("validUntil", t.saleForm.lastDayBeforeEnd);
  }
  return {
    kind: typed("kind") as Sale["kind"],
    title: typed("title"),
    subTitle: typed("subTitle"),
    description: typed("description"),
    rules: typed("rules"),
    sku: typed("sku"),
    images: typed("images"),
    ...prices,
    stock: Number(typed("stock")),
    ...hours,
    ...validity,
    payWithinSeconds: Math.round(Number(typed("minutesToPay")) * 60) || undefined,
    ...readLine(typed, hours, sale),
    winsPerSecond: Number(typed("winsPerSecond")) || undefined,
    needsTicket: Boolean(typed("needsTicket")),
  };
}

function readHours(typed: Typed, sale?: Sale): Pick<Sale, "beginTime" | "endTime"> {
  const [begin, end] = [readTime(typed, "beginTime", sale?.beginTime), readTime(typed, "endTime", sale?.endTime)];
  if (end <= serverClock.now()) throw invalidField("endTime", t.saleForm.endHasPassed);
  if (end <= begin) throw invalidField("endTime", t.saleForm.endBeforeBeginning);
  return { beginTime: new Date(begin).toISOString(), endTime: new Date(end).toISOString() };
}

export function SaleFields({ sale }: { sale?: Sale }) {
  return (
    <>
      <OfferFields sale={sale} />
      <h2>{t.saleForm.terms}</h2>
      <PriceFields offer={sale} />
      <TermFields sale={sale} />
      <ValidityFields validity={sale} />
      <h2>{t.saleForm.fairness}</h2>
      <LineFields sale={sale} />
      <Input
        name="winsPerSecond"
        label={t.saleForm.winsPerSecond}
        hint={t.saleForm.winsPerSecondHint}
        type="number"
        min={1}
        defaultValue={sale?.winsPerSecond}
      />
      <Choice
        name="needsTicket"
        label={t.saleForm.needsTicket}
        hint={t.saleForm.needsTicketHint}
        type="checkbox"
        defaultChecked={sale?.needsTicket}
      />
    </>
  );
}

function OfferFields({ sale }: { sale?: Sale }) {
  return (
    <>
      <Fieldset label={t.saleForm.kind}>
        <Columns>
          {KINDS.map((kind) => (
            <Choice
              key={kind}
              type="radio"
              name="kind"
              value={kind}
              label={t.sale.kind[kind]}
              defaultChecked={kind === (sale?.kind ?? "voucher")}
            />
          ))}
        </Columns>
      </Fieldset>
      <Input name="title" label={t.common.title} defaultValue={sale?.title} maxLength={255} required />
      <Input name="subTitle" label={t.saleForm.subTitle} defaultValue={sale?.subTitle} maxLength={255} />
      <PicturePicker name="images" label={t.pictures.title} most={9} defaultValue={sale?.images} />
      <TextArea name="description" label={t.saleForm.description} defaultValue={sale?.description} maxLength={5000} />
      <TextArea name="rules" label={t.saleForm.rules} rows={2} defaultValue={sale?.rules} maxLength={1024} />
      <SkuInput sku={sale?.sku} />
    </>
  );
}

function TermFields({ sale }: { sale?: Sale }) {
  const [nextHour] = useState(() => Math.ceil(serverClock.now() / HOUR_MS) * HOUR_MS);
  const begin = toLocalInput(sale ? Date.parse(sale.beginTime) : nextHour);
  const end = toLocalInput(sale ? Date.parse(sale.endTime) : nextHour + 2 * HOUR_MS);
  const minutesToPay = sale ? sale.payWithinSeconds && sale.payWithinSeconds / 60 : USUAL_MINUTES_TO_PAY;
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return (
    <Columns>
      <Input name="stock" label={t.saleForm.units} type="number" min={1} defaultValue={sale?.totalStock} required />
      <Input
        name="minutesToPay"
        label={t.saleForm.minutesToPay}
        hint={t.saleForm.minutesToPayHint}
        type="number"
        min={Math.min(1, minutesToPay ?? 1)}
        max={MAX_MINUTES_TO_PAY}
        step="any"
        defaultValue={minutesToPay}
      />
      <Input name="beginTime" label={t.sale.begins} hint={zone} type="datetime-local" defaultValue={begin} required />
      <Input name="endTime" label={t.sale.ends} hint={zone} type="datetime-local" defaultValue={end} required />
    </Columns>
  );
}
