import { Pause, Pencil, Play, Square } from "lucide-react";
import { api, call } from "@/api/client";
import type { Sale } from "@/api/types";
import { t } from "@/i18n/console";
import { ActionButton } from "@/ui/ActionButton";
import { ButtonLink } from "@/ui/Button";
import { DialogButton } from "@/ui/DialogButton";
import type { Typed } from "@/ui/Form";
import { ExtendButton, WordingButton } from "../support/saleCorrections";
import { ReasonInput, whyIn } from "../ReasonInput";
import { RestockButton } from "./RestockButton";

export function SaleControls({ sale }: { sale: Sale }) {
  const { id, state } = sale;
  const params = { path: { id } };
  const isPaused = state === "paused";

  const pauseOrResume = () => call(api.POST(isPaused ? "/voucher/{id}/resume" : "/voucher/{id}/pause", { params }));
  const end = (typed: Typed) => call(api.POST("/voucher/{id}/end", { params, body: whyIn(typed) }));

  return (
    <>
      {state === "coming" ? (
        <ButtonLink href={`/console/sales/${id}/edit`} size="small" icon={Pencil}>
          {t.saleForm.edit}
        </ButtonLink>
      ) : (
        <>
          <WordingButton sale={sale} />
          <ExtendButton sale={sale} />
          <ActionButton size="small" icon={isPaused ? Play : Pause} action={pauseOrResume}>
            {isPaused ? t.manage.resume : t.manage.pause}
          </ActionButton>
        </>
      )}
      <RestockButton id={id} />
      <DialogButton size="small" icon={Square} label={t.manage.end} onSubmit={end}>
        <p>{t.manage.endWarning}</p>
        <ReasonInput />
      </DialogButton>
    </>
  );
}
