import type { Sale } from "@/api/types";
import { useServerNow } from "@/api/useServerNow";
import { takesEntries } from "@/features/line/linePhase";
import { t } from "@/i18n";
import { Countdown } from "@/ui/Countdown";
import { phaseOf } from "./phase";

export function SaleCountdown({ sale }: { sale: Sale }) {
  const now = useServerNow();
  const phase = phaseOf(sale, now);
  if (phase === "ended") return null;
  if (phase === "coming") return <Countdown label={t.sale.beginsIn} until={sale.beginTime} />;
  if (sale.drawTime && takesEntries(sale, now)) return <Countdown label={t.line.drawIn} until={sale.drawTime} />;
  return <Countdown label={t.sale.endsIn} until={sale.endTime} />;
}
