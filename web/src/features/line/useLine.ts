import { useQuery, useQueryClient } from "@tanstack/react-query";
import { Check, Hourglass, ListPlus, Ticket } from "lucide-react";
import { useEffect } from "react";
import { useLocation } from "wouter";
import { isPassing, retrying } from "@/api/retry";
import type { Sale } from "@/api/types";
import { useServerNow } from "@/api/useServerNow";
import { useSinglePress } from "@/api/useSinglePress";
import { useMe } from "@/features/account/session";
import { useAfterLogin } from "@/features/account/useAfterLogin";
import { orderQuery } from "@/features/orders/queries";
import { awaitsPayment } from "@/features/orders/status";
import type { ButtonState } from "@/features/sales/buttonState";
import { t } from "@/i18n";
import type { ButtonProps } from "@/ui/Button";
import { lineButton, type LineButton } from "./lineButton";
import { entryState, type EntryState } from "./entryState";
import { useEntry } from "./useEntry";

const RETRIES = 6;
const WATCH_OFFER_MS = 5000;

const LOOKS: Record<LineButton["name"], Partial<ButtonProps>> = {
  enter: { icon: Ticket },
  join: { icon: ListPlus },
  joinLate: { icon: ListPlus },
  joinAgain: { icon: ListPlus },
  entered: { disabled: true, icon: Check },
  drawing: { disabled: true, icon: Hourglass },
  drawn: {},
  waiting: { disabled: true, icon: Hourglass },
  offered: { tone: "good", icon: Check },
  bought: { tone: "good", icon: Check },
};

interface Line {
  mine?: EntryState;
  /** Present while the line takes the buy button over. */
  bar?: { button: ButtonProps; note: string };
}

/** My part in a sale's draw or waiting list. For a plain race it asks nothing, and gives nothing. */
export function useLine(sale: Sale, race: ButtonState): Line {
  const [, navigate] = useLocation();
  const client = useQueryClient();
  const me = useMe();
  const now = useServerNow();
  const { entry, isReading, read, enter } = useEntry(sale, now);
  const { data: offer } = useQuery({
    ...orderQuery(entry?.orderId ?? ""),
    enabled: entry?.orderId !== undefined,
    refetchInterval: ({ state: { data } }) => (!data || awaitsPayment(data.status)) && WATCH_OFFER_MS,
  });
  const logInFirst = useAfterLogin(`enter ${sale.id}`, enter);
  const entering = useSinglePress({
    mutationFn: enter,
    ...retrying(RETRIES),
    // The reply is all that has changed. After a refusal, the page may be out of date.
    meta: { leavesPageAsItIs: true },
    onError: (error) => isPassing(error) || client.invalidateQueries(),
  });

  const known = { sale, now, entry, offer };
  const [mine, state] = [entryState(known), lineButton(known, race)];
  // A refusal is old news once the race has had the button back.
  const isErrorOld = !state && entering.isError;
  const { reset } = entering;
  useEffect(() => {
    if (isErrorOld) reset();
  }, [isErrorOld, reset]);
  // So is a missed turn, for somebody who has since won the race.
  if (!state) return "orderId" in race && race.orderId !== entry?.orderId ? {} : { mine };

  const button = { ...LOOKS[state.name], children: t.line.labels[state.name] };
  const note = t.line.notes[state.name];
  const show = (more: Partial<ButtonProps>, text = note) => ({
    mine,
    bar: { button: { ...button, ...more }, note: text },
  });
  if ("orderId" in state) return show({ onClick: () => navigate(`/orders/${state.orderId}`) });
  if (state.name === "drawn") return show({ onClick: read, busy: isReading });
  if (button.disabled) {
    if (sale.state === "paused") return show({}, t.line.paused);
    return show({}, (entry?.drawnPlace ?? 0) > sale.totalStock ? t.line.notDrawn : note);
  }
  if (offer?.sale?.triesLeft === 0) {
    return show({ disabled: true, icon: undefined, children: t.buy.labels.tooManyTries }, t.buy.notes.tooManyTries);
  }
  return show(
    { onClick: me === null ? logInFirst : entering.press, busy: entering.isPending },
    entering.error?.message,
  );
}
