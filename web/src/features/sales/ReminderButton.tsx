import { useQueryClient } from "@tanstack/react-query";
import { Bell, BellRing } from "lucide-react";
import { api, call } from "@/api/client";
import { useSinglePress } from "@/api/useSinglePress";
import { useMe } from "@/features/account/session";
import { useAfterLogin } from "@/features/account/useAfterLogin";
import { t } from "@/i18n";
import { Button } from "@/ui/Button";
import { showToast } from "@/ui/toasts";
import { noteStanding, useStanding } from "./standing";

const PATH = "/sales/{id}/reminder";

export function ReminderButton({ saleId }: { saleId: number }) {
  const [me, client] = [useMe(), useQueryClient()];
  const params = { path: { id: saleId } };
  const isSet = useStanding(saleId)?.hasReminder;
  const logInFirst = useAfterLogin(`remind of ${saleId}`, () => call(api.PUT(PATH, { params })));
  const { press, isPending } = useSinglePress({
    mutationFn: (wanted: boolean) => call(wanted ? api.PUT(PATH, { params }) : api.DELETE(PATH, { params })),
    meta: { leavesPageAsItIs: true },
    onSuccess: (_, hasReminder) => noteStanding(client, { id: saleId, hasReminder }),
    onError: (error) => showToast(error.message),
  });
  return (
    <Button
      size="small"
      icon={isSet ? BellRing : Bell}
      busy={isPending}
      onClick={me ? () => press(!isSet) : logInFirst}
    >
      {isSet ? t.sale.cancelReminder : t.sale.remind}
    </Button>
  );
}
