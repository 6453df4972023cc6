import { Clock } from "lucide-react";
import type { Sale } from "@/api/types";
import { t } from "@/i18n";
import { moment } from "@/i18n/format";
import { Badge } from "@/ui/Badge";
import { Stack } from "@/ui/layout";
import { LinkCard } from "@/ui/LinkCard";
import { Price } from "@/ui/Price";
import { percentOff } from "./discount";
import { PhaseBadge } from "./PhaseBadge";
import { StockMeter } from "./StockMeter";

export function SaleCard({ sale }: { sale: Sale }) {
  return (
    <LinkCard
      shape="tile"
      href={`/sale/${sale.id}`}
      title={sale.title}
      images={sale.images}
      flag={<Flag sale={sale} />}
    >
      <p className="muted">{sale.shopName}</p>
      <Stack gap="small">
        <Price cents={sale.payValue} usual={sale.actualValue} />
        <StockMeter sale={sale} />
      </Stack>
    </LinkCard>
  );
}

function Flag({ sale }: { sale: Sale }) {
  if (sale.state === "coming") {
    return (
      <Badge tone="good">
        <Clock size={12} />
        {moment(sale.beginTime)}
      </Badge>
    );
  }
  const discounted = sale.state === "running" && sale.stock > 0 && !sale.awaitsDraw && percentOff(sale) > 0;
  return discounted ? <Badge tone="hot">{t.sale.discount(percentOff(sale))}</Badge> : <PhaseBadge sale={sale} />;
}
