import { useState } from "react";
import { serverClock } from "@/api/clock";
import { invalidField } from "@/api/errors";
import type { NewSale, Sale } from "@/api/types";
import { useSite } from "@/app/site";
import { wayOf, type Way } from "@/features/line/lineFacts";
import { t } from "@/i18n/console";
import { toLocalInput } from "@/lib/typed";
import { Choice, Fieldset, Input } from "@/ui/fields";
import type { Typed } from "@/ui/Form";
import { useRestored } from "@/ui/formContext";
import { readTime } from "./readTime";

const WAYS: Way[] = ["race", "waitingList", "draw"];

type LineTerms = Pick<NewSale, "waitingList" | "drawTime" | "usesBeacon" | "needsPhone" | "registeredBefore">;

export function readLine(typed: Typed, hours: Pick<Sale, "beginTime" | "endTime">, sale?: Sale): LineTerms {
  if (typed("way") === "race") return {};
  if (!Number(typed("minutesToPay"))) throw invalidField("minutesToPay", t.lineForm.needsTimeToPay);
  const conditions = {
    needsPhone: Boolean(typed("needsPhone")),
    registeredBefore: typed("registeredBefore")
      ? new Date(readTime(typed, "registeredBefore", sale?.registeredBefore)).toISOString()
      : undefined,
  };
  if (typed("way") === "waitingList") return { waitingList: true, ...conditions };
  const time = readTime(typed, "drawTime", sale?.drawTime);
  if (time <= serverClock.now()) throw invalidField("drawTime", t.saleForm.endHasPassed);
  if (time <= Date.parse(hours.beginTime) || time >= Date.parse(hours.endTime)) {
    throw invalidField("drawTime", t.lineForm.drawOutsideHours);
  }
  return { drawTime: new Date(time).toISOString(), usesBeacon: Boolean(typed("usesBeacon")), ...conditions };
}

export function LineFields({ sale }: { sale?: Sale }) {
  const saved = sale ? wayOf(sale) : "race";
  const [way, setWay] = useState(useRestored("way") ?? saved);
  return (
    <>
      <Fieldset label={t.lineForm.way}>
        {WAYS.map((each) => (
          <Choice
            key={each}
            type="radio"
            name="way"
            value={each}
            label={t.line.ways[each]}
            hint={t.lineForm.wayHints[each]}
            defaultChecked={each === saved}
            onChange={() => setWay(each)}
          />
        ))}
      </Fieldset>
      {way === "draw" && <DrawFields sale={sale} />}
      {way !== "race" && <ConditionFields sale={sale} />}
    </>
  );
}

function DrawFields({ sale }: { sale?: Sale }) {
  const hasBeacon = useSite()?.hasBeacon || sale?.usesBeacon;
  return (
    <>
      <Input
        name="drawTime"
        label={t.line.drawTime}
        hint={t.lineForm.drawTimeHint}
        type="datetime-local"
        defaultValue={shown(sale?.drawTime)}
        required
      />
      {hasBeacon && (
        <Choice
          name="usesBeacon"
          label={t.lineForm.usesBeacon}
          hint={t.lineForm.usesBeaconHint}
          type="checkbox"
          defaultChecked={sale?.usesBeacon}
        />
      )}
    </>
  );
}

function ConditionFields({ sale }: { sale?: Sale }) {
  return (
    <>
      <Choice
        name="needsPhone"
        label={t.lineForm.needsPhone}
        hint={t.lineForm.needsPhoneHint}
        type="checkbox"
        defaultChecked={sale?.needsPhone}
      />
      <Input
        name="registeredBefore"
        label={t.lineForm.registeredBefore}
        hint={t.lineForm.registeredBeforeHint}
        type="datetime-local"
        defaultValue={shown(sale?.registeredBefore)}
      />
    </>
  );
}

function shown(time?: string): string {
  return time ? toLocalInput(Date.parse(time)) : "";
}
