import { useQuery } from "@tanstack/react-query";
import { Share2 } from "lucide-react";
import { lazy, Suspense } from "react";
import { Link } from "wouter";
import type { Sale } from "@/api/types";
import { lineFacts } from "@/features/line/lineFacts";
import { validityFacts } from "@/features/orders/validity";
import { language, t } from "@/i18n";
import { moment, span } from "@/i18n/format";
import { usePathId, withQuery } from "@/lib/address";
import { Button } from "@/ui/Button";
import { copy } from "@/ui/copy";
import { Facts } from "@/ui/Facts";
import { Card, Row, Split, Stack } from "@/ui/layout";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Gallery } from "@/ui/Picture";
import { Price } from "@/ui/Price";
import { BuyBar } from "./BuyBar";
import { PhaseBadge } from "./PhaseBadge";
import { saleQuery } from "./queries";
import { ReminderButton } from "./ReminderButton";
import { SaleCountdown } from "./SaleCountdown";
import styles from "./SalePage.module.css";
import { useReadStanding } from "./standing";
import { StockMeter } from "./StockMeter";

// Only a draw needs the code that checks one.
const DrawCard = lazy(() => import("@/features/line/draw/DrawCard"));

export function SalePage() {
  const reading = useQuery(saleQuery(usePathId()));
  useReadStanding();
  return (
    <Page title={reading.data?.sale.title ?? t.nav.sales} parent={{ href: "/", label: t.nav.sales }} ownHeading>
      <Loaded query={reading}>
        {({ sale, serverTime }) => (
          <Split>
            <Gallery images={sale.images} />
            <Stack>
              <Card>
                <Offer sale={sale} />
                <BuyBar sale={sale} readAt={Date.parse(serverTime)} />
              </Card>
              <Suspense>{sale.drawTime && <DrawCard sale={sale} />}</Suspense>
              <Terms sale={sale} />
            </Stack>
          </Split>
        )}
      </Loaded>
    </Page>
  );
}

function Offer({ sale }: { sale: Sale }) {
  return (
    <>
      <Stack gap="small">
        <Row spread>
          <Link href={`/shops/${sale.shopId}`} className="link">
            {sale.shopName}
          </Link>
          <PhaseBadge sale={sale} />
        </Row>
        <h1>{sale.title}</h1>
        {sale.subTitle && <p className="muted">{sale.subTitle}</p>}
      </Stack>
      <div className={styles.figures}>
        <Row spread>
          <Price cents={sale.payValue} usual={sale.actualValue} large />
          <SaleCountdown sale={sale} />
        </Row>
        <StockMeter sale={sale} />
      </div>
    </>
  );
}

function Terms({ sale }: { sale: Sale }) {
  function share() {
    const link = location.origin + withQuery(`/s/${sale.id}`, { lang: language === "en" ? "en" : undefined });
    void copy(link, { label: t.sale.share, done: t.sale.linkCopied });
  }

  return (
    <Card title={t.sale.about}>
      {sale.description && <p className="prose">{sale.description}</p>}
      <Facts
        facts={[
          [t.sale.youGet, t.sale.kind[sale.kind]],
          [t.sale.begins, moment(sale.beginTime)],
          [t.sale.ends, moment(sale.endTime)],
          ...lineFacts(sale),
          [t.sale.payWithin, sale.payWithinSeconds && span(sale.payWithinSeconds)],
          ...validityFacts(sale),
        ]}
      />
      {sale.rules && <p className="prose muted">{sale.rules}</p>}
      <Row>
        {sale.state === "coming" && <ReminderButton saleId={sale.id} />}
        <Button size="small" icon={Share2} onClick={share}>
          {t.sale.share}
        </Button>
      </Row>
    </Card>
  );
}
