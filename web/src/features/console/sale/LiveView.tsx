import { useQuery } from "@tanstack/react-query";
import { ChartLine } from "lucide-react";
import type { Voucher } from "@/api/types";
import { SaleCountdown } from "@/features/sales/SaleCountdown";
import { StockMeter } from "@/features/sales/StockMeter";
import { isSale } from "@/features/shops/vouchers";
import { t } from "@/i18n/console";
import { count } from "@/i18n/format";
import { Facts } from "@/ui/Facts";
import { Card } from "@/ui/layout";
import { Loaded } from "@/ui/Loaded";
import { Empty } from "@/ui/states";
import { figuresQuery } from "../queries";
import { DemandCards } from "./DemandCards";
import { SalesChart } from "./SalesChart";

export function LiveView({ offer }: { offer: Voucher }) {
  const sale = isSale(offer) ? offer : undefined;
  const query = useQuery(figuresQuery(offer.id));
  const names = t.manage.figures;
  return (
    <Loaded query={query}>
      {(figures) => (
        <>
          <Card>
            <Facts
              as="figures"
              facts={[
                [names.left, sale && count(figures.left)],
                [names.reserved, sale && count(figures.reserved)],
                [names.held, count(figures.unpaid)],
                [names.paid, count(figures.paid)],
                [names.handedOver[offer.kind], count(figures.redeemed)],
                [names.backlog, sale && (figures.backlog === undefined ? t.common.unknown : count(figures.backlog))],
              ]}
            />
            {sale && <StockMeter sale={{ stock: figures.left, totalStock: figures.stock }} />}
          </Card>
          {sale && sale.state !== "coming" && <DemandCards sale={sale} />}
          <Card title={t.manage.chart} action={sale && <SaleCountdown sale={sale} />}>
            {figures.timeline.length > 0 ? (
              <SalesChart figures={figures} endTime={sale?.endTime ?? figures.serverTime} />
            ) : (
              <Empty icon={ChartLine} text={t.manage.noOrders} />
            )}
          </Card>
        </>
      )}
    </Loaded>
  );
}
