import type { LucideIcon } from "lucide-react";
import { DialogButton } from "@/ui/DialogButton";
import { ReasonInput } from "./ReasonInput";

interface Props {
  icon: LucideIcon;
  label: string;
  warning: string;
  send: (body: { reason: string }) => Promise<unknown>;
}

/** An admin's act that needs a reason, or the act that undoes it. */
export function ReasonedButton({ icon, label, warning, send }: Props) {
  return (
    // A dialog that was opened for an act must not turn into one that undoes a colleague's.
    <DialogButton
      key={label}
      size="small"
      icon={icon}
      label={label}
      onSubmit={(typed) => send({ reason: typed("reason") })}
    >
      <p>{warning}</p>
      <ReasonInput required />
    </DialogButton>
  );
}
