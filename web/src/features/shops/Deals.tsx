import { useQuery } from "@tanstack/react-query";
import { Ticket, Zap } from "lucide-react";
import { useLocation } from "wouter";
import { api, call } from "@/api/client";
import type { Voucher } from "@/api/types";
import { loginAddress, useMe } from "@/features/account/session";
import { validityFacts } from "@/features/orders/validity";
import { t } from "@/i18n";
import { ActionButton } from "@/ui/ActionButton";
import { ButtonLink } from "@/ui/Button";
import { Facts } from "@/ui/Facts";
import { Card, List } from "@/ui/layout";
import { Loaded } from "@/ui/Loaded";
import { Media } from "@/ui/Media";
import { Price } from "@/ui/Price";
import { Empty } from "@/ui/states";
import { vouchersQuery } from "./queries";
import { isSale } from "./vouchers";

function stillOn(vouchers: Voucher[]): Voucher[] {
  return vouchers.filter((voucher) => !isSale(voucher) || voucher.state !== "ended");
}

export function Deals({ shopId }: { shopId: number }) {
  const deals = useQuery({ ...vouchersQuery(shopId), select: stillOn });
  return (
    <Card title={t.shop.deals}>
      <Loaded query={deals}>
        {(vouchers) =>
          vouchers.length === 0 ? (
            <Empty icon={Ticket} text={t.shop.noDeals} />
          ) : (
            <List>
              {vouchers.map((voucher) => (
                <Deal key={voucher.id} voucher={voucher} />
              ))}
            </List>
          )
        }
      </Loaded>
    </Card>
  );
}

function Deal({ voucher }: { voucher: Voucher }) {
  const action = isSale(voucher) ? (
    <ButtonLink href={`/sale/${voucher.id}`} size="small" tone="primary" icon={voucher.drawTime ? Ticket : Zap}>
      {voucher.drawTime ? t.line.ways.draw : t.shop.flashSale}
    </ButtonLink>
  ) : (
    <BuyVoucherButton voucherId={voucher.id} />
  );
  return (
    <li>
      <Media end={action}>
        <h3>{voucher.title}</h3>
        {voucher.subTitle && <p className="muted">{voucher.subTitle}</p>}
        <Price cents={voucher.payValue} usual={voucher.actualValue} />
        {!isSale(voucher) && <Facts facts={validityFacts(voucher)} />}
        {!isSale(voucher) && voucher.rules && <p className="prose muted">{voucher.rules}</p>}
      </Media>
    </li>
  );
}

function BuyVoucherButton({ voucherId }: { voucherId: number }) {
  const [, navigate] = useLocation();
  const me = useMe();

  async function buy(operationId: string) {
    const orderId = await call(api.POST("/voucher-order", { body: { voucherId, operationId } }));
    navigate(`/orders/${orderId}`);
  }

  if (!me)
    return (
      <ButtonLink href={loginAddress()} size="small">
        {t.shop.buy}
      </ButtonLink>
    );
  return (
    <ActionButton size="small" action={buy}>
      {t.shop.buy}
    </ActionButton>
  );
}
