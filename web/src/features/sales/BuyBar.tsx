import { Check, Zap } from "lucide-react";
import { useLocation } from "wouter";
import { isRefusal } from "@/api/errors";
import type { Sale } from "@/api/types";
import { useServerNow } from "@/api/useServerNow";
import { loginAddress, useMe } from "@/features/account/session";
import { EntryPanel } from "@/features/line/EntryPanel";
import { useLine } from "@/features/line/useLine";
import { isLive } from "@/features/orders/status";
import { t } from "@/i18n";
import { Button, type ButtonProps } from "@/ui/Button";
import { buttonState, type ButtonState } from "./buttonState";
import styles from "./BuyBar.module.css";
import { useOwnOrder, usePurchase } from "./usePurchase";

const LOOKS: Record<ButtonState["name"], Partial<ButtonProps>> = {
  coming: { disabled: true },
  running: { icon: Zap },
  trying: { busy: true },
  slowingDown: { busy: true },
  retrying: { busy: true },
  unsure: {},
  won: { tone: "good", icon: Check },
  yoursToPay: { tone: "good", icon: Check },
  yours: { tone: "good", icon: Check },
  soldOut: { disabled: true },
  mayReturn: { disabled: true },
  paused: { disabled: true },
  ended: { disabled: true },
  tooManyTries: { disabled: true },
};

interface Props {
  sale: Sale;
  readAt: number;
}

/** It is the same element in every state, so a finger or the keyboard's focus can wait on it for the start. */
export function BuyBar({ sale, readAt }: Props) {
  const [, navigate] = useLocation();
  const me = useMe();
  const { attempt, error, buy } = usePurchase(sale);
  const order = useOwnOrder(sale.id, attempt);
  const state = buttonState({ sale, readAt, attempt, order, now: useServerNow() });
  const line = useLine(sale, state);

  function press() {
    if ("orderId" in state) navigate(`/orders/${state.orderId}`);
    else if (me === null) navigate(loginAddress());
    else buy();
  }

  function note(): string {
    // A win that ends while the buyer looks on must not just vanish.
    if (attempt.step === "answered" && order?.id === attempt.orderId && !isLive(order.status)) {
      return t.order.meaning[order.status];
    }
    if (state.name === "mayReturn") return t.buy.held(state.held);
    if (state.name !== "running") return t.buy.notes[state.name];
    // With any other refusal the button is as it was, so the note has to tell why.
    if (error && !isRefusal(error, "sold_out", "not_started", "paused")) return error.message;
    return t.buy.notes.running;
  }

  const button = line.bar?.button ?? { ...LOOKS[state.name], onClick: press, children: t.buy.labels[state.name] };
  return (
    <>
      {line.mine && <EntryPanel sale={sale} mine={line.mine} />}
      <div className={styles.bar} role="group" aria-label={t.buy.title}>
        <Button tone="primary" size="large" {...button} />
        <p role="status" className="muted">
          {line.bar?.note ?? note()}
        </p>
      </div>
    </>
  );
}
