import { Eye, EyeOff, Pencil, Ticket } from "lucide-react";
import { api, call } from "@/api/client";
import type { Voucher } from "@/api/types";
import { t } from "@/i18n/console";
import { ActionButton } from "@/ui/ActionButton";
import { DialogButton } from "@/ui/DialogButton";
import { Input, TextArea } from "@/ui/fields";
import type { Typed } from "@/ui/Form";
import { PriceFields, readPrices } from "../MoneyInput";
import { readValidity, ValidityFields } from "../ValidityFields";
import { ReasonInput, whyIn } from "../ReasonInput";
import { SkuInput } from "../SkuInput";

export function NewVoucherButton({ shopId }: { shopId: number }) {
  const create = (typed: Typed, operationId: string) =>
    call(api.POST("/voucher", { body: { shopId, ...readVoucher(typed), ...readValidity(typed), operationId } }));
  return (
    <DialogButton
      size="small"
      icon={Ticket}
      label={t.vouchers.create}
      onSubmit={create}
      keepsDraft={`voucher of ${shopId}`}
    >
      <p className="muted">{t.vouchers.what}</p>
      <VoucherFields />
    </DialogButton>
  );
}

export function EditVoucherButton({ voucher }: { voucher: Voucher }) {
  async function save(typed: Typed) {
    // The API replaces every detail, also those that this form does not show.
    const { id, shopId, kind, subTitle, description, images, version } = voucher;
    const edits = { ...readVoucher(typed), ...readValidity(typed, voucher) };
    const body = { shopId, kind, subTitle, description, images, version, ...edits, ...whyIn(typed) };
    await call(api.PUT("/voucher/{id}", { params: { path: { id } }, body }));
  }

  return (
    <DialogButton
      size="small"
      icon={Pencil}
      label={t.vouchers.edit}
      submitLabel={t.common.save}
      onSubmit={save}
      version={voucher.version}
    >
      <VoucherFields voucher={voucher} />
      <ReasonInput />
    </DialogButton>
  );
}

export function ListingButton({ voucher: { id, listed, calledOff, blockedBy } }: { voucher: Voucher }) {
  if (blockedBy || (calledOff && !listed)) return null;
  const path = listed ? "/voucher/{id}/delist" : "/voucher/{id}/relist";
  const toggle = () => call(api.POST(path, { params: { path: { id } } }));
  return (
    <ActionButton size="small" icon={listed ? EyeOff : Eye} action={toggle}>
      {listed ? t.vouchers.delist : t.vouchers.relist}
    </ActionButton>
  );
}

function readVoucher(typed: Typed): Pick<Voucher, "title" | "rules" | "sku" | "payValue" | "actualValue"> {
  return { title: typed("title"), rules: typed("rules"), sku: typed("sku"), ...readPrices(typed) };
}

function VoucherFields({ voucher }: { voucher?: Voucher }) {
  return (
    <>
      <Input name="title" label={t.common.title} defaultValue={voucher?.title} maxLength={255} required />
      <PriceFields offer={voucher} />
      <ValidityFields validity={voucher} />
      <TextArea name="rules" label={t.saleForm.rules} defaultValue={voucher?.rules} maxLength={1024} />
      <SkuInput sku={voucher?.sku} />
    </>
  );
}
