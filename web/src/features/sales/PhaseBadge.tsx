import { useServerNow } from "@/api/useServerNow";
import { linePhaseOf, type LinePhase, type LineTerms } from "@/features/line/linePhase";
import { t } from "@/i18n";
import { Badge, type Tone } from "@/ui/Badge";
import { phaseOf, type Phase } from "./phase";

const TONES: Record<Phase | LinePhase, Tone> = {
  running: "hot",
  entering: "hot",
  drawing: "warn",
  joining: "warn",
  coming: "good",
  paused: "warn",
  soldOut: "neutral",
  ended: "neutral",
};

export function PhaseBadge({ sale }: { sale: LineTerms & { listed: boolean } }) {
  const now = useServerNow();
  const phase = linePhaseOf(sale, now) ?? phaseOf(sale, now);
  if (!sale.listed) return <Badge tone="neutral">{t.sale.unlisted}</Badge>;
  return <Badge tone={TONES[phase]}>{t.sale.phase[phase]}</Badge>;
}
