import { Copy } from "lucide-react";
import { t } from "@/i18n/console";
import { Button } from "@/ui/Button";
import { copy } from "@/ui/copy";
import { Input } from "@/ui/fields";
import { Notice } from "@/ui/Notice";

/** What the API gives only once. */
export function Secret({ label, secret }: { label: string; secret: string }) {
  const copyButton = (
    <Button icon={Copy} onClick={() => void copy(secret, { label, done: t.secret.copied })}>
      {t.secret.copy}
    </Button>
  );
  return (
    <Notice tone="warn">
      <Input
        label={label}
        hint={t.secret.shownOnce}
        value={secret}
        readOnly
        beside={copyButton}
        onFocus={({ target }) => target.select()}
      />
    </Notice>
  );
}
