import { PackagePlus } from "lucide-react";
import { api, call } from "@/api/client";
import { t } from "@/i18n/console";
import { DialogButton } from "@/ui/DialogButton";
import { Input } from "@/ui/fields";
import type { Typed } from "@/ui/Form";
import { ReasonInput, whyIn } from "../ReasonInput";

interface Props {
  id: number;
  label?: string;
  hint?: string;
  proposed?: number;
}

export function RestockButton({ id, label = t.manage.restock, hint = t.manage.restockHint, proposed }: Props) {
  function restock(typed: Typed, operationId: string) {
    const body = { delta: Number(typed("delta")), operationId, ...whyIn(typed) };
    return call(api.POST("/voucher/{id}/stock", { params: { path: { id } }, body }));
  }

  return (
    <DialogButton size="small" icon={PackagePlus} label={label} onSubmit={restock}>
      <Input name="delta" label={t.manage.unitsToAdd} hint={hint} type="number" defaultValue={proposed} required />
      <ReasonInput />
    </DialogButton>
  );
}
