import { invalidField } from "@/api/errors";
import { t } from "@/i18n/console";
import { toLocalInput } from "@/lib/typed";
import type { Typed } from "@/ui/Form";

/** @param saved The field shows no seconds, so a time that was left alone is not taken from it. */
export function readTime(typed: Typed, name: string, saved?: string): number {
  if (saved && toLocalInput(Date.parse(saved)) === typed(name)) return Date.parse(saved);
  // Typed in the browser's zone, which need not be the deployment's.
  const time = Date.parse(typed(name));
  if (Number.isNaN(time)) throw invalidField(name, t.saleForm.notATime);
  return time;
}
