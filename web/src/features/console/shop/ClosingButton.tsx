import { useQuery } from "@tanstack/react-query";
import { DoorClosed, DoorOpen } from "lucide-react";
import { api, call } from "@/api/client";
import { shopQuery } from "@/features/shops/queries";
import { t } from "@/i18n/console";
import { ReasonedButton } from "../ReasonedButton";

export function ClosingButton({ shopId: id }: { shopId: number }) {
  const closed = useQuery(shopQuery(id)).data?.closed;
  const path = closed ? "/admin/shops/{id}/reopen" : "/admin/shops/{id}/close";
  return (
    <ReasonedButton
      icon={closed ? DoorOpen : DoorClosed}
      label={closed ? t.closing.reopen : t.closing.close}
      warning={closed ? t.closing.reopenWarning : t.closing.closeWarning}
      send={(body) => call(api.POST(path, { params: { path: { id } }, body }))}
    />
  );
}
