import { Ban, LockOpen } from "lucide-react";
import { api, call } from "@/api/client";
import type { Voucher } from "@/api/types";
import { useWorkplaces } from "@/features/account/session";
import { t } from "@/i18n/console";
import { Notice } from "@/ui/Notice";
import { ReasonedButton } from "../ReasonedButton";

/** Only an admin sees it. */
export function BlockButton({ voucher: { id, blockedBy } }: { voucher: Voucher }) {
  if (!useWorkplaces().data?.admin) return null;
  const path = blockedBy ? "/admin/vouchers/{id}/unblock" : "/admin/vouchers/{id}/block";
  return (
    <ReasonedButton
      icon={blockedBy ? LockOpen : Ban}
      label={blockedBy ? t.blocking.unblock : t.blocking.block}
      warning={blockedBy ? t.blocking.unblockWarning : t.blocking.blockWarning}
      send={(body) => call(api.POST(path, { params: { path: { id } }, body }))}
    />
  );
}

export function BlockNotice({ voucher: { blockedBy, blockReason = "" } }: { voucher: Voucher }) {
  if (!blockedBy) return null;
  return <Notice tone="warn">{blockedBy === "import" ? t.blocking.byImport : t.blocking.byAdmin(blockReason)}</Notice>;
}
