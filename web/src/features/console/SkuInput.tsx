import { t } from "@/i18n/console";
import { Input } from "@/ui/fields";

export function SkuInput({ sku }: { sku?: string }) {
  return <Input name="sku" label={t.saleForm.sku} hint={t.saleForm.skuHint} defaultValue={sku} maxLength={64} />;
}
