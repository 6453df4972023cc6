import { useInfiniteQuery } from "@tanstack/react-query";
import { ReceiptText } from "lucide-react";
import type { AccountEntry } from "@/api/types";
import { t } from "@/i18n/console";
import { moment, money } from "@/i18n/format";
import { Card, List, Stack } from "@/ui/layout";
import { Paged } from "@/ui/Loaded";
import { Empty } from "@/ui/states";
import type { Period } from "./period";
import { PLACES } from "./places";
import { entriesQuery } from "./queries";

export function EntriesCard({ shopId, period }: { shopId: number; period: Period }) {
  const entries = useInfiniteQuery(entriesQuery(shopId, period));
  return (
    <Card title={t.books.entries}>
      <Paged query={entries} empty={<Empty icon={ReceiptText} text={t.books.noEntries} />}>
        {(items) => (
          <List>
            {items.map((entry) => (
              <EntryLine key={entry.id} entry={entry} />
            ))}
          </List>
        )}
      </Paged>
    </Card>
  );
}

function EntryLine({ entry }: { entry: AccountEntry }) {
  const { movement, title, time, orderId, method, paymentIntent, refundId, reference } = entry;
  const changes = PLACES.filter((place) => entry[place] !== 0).map(
    (place) => `${t.books.places[place]}\u00a0${entry[place] > 0 ? "+" : ""}${money(entry[place])}`,
  );
  if (entry.lost !== 0) changes.push(money(Math.abs(entry.lost)));
  return (
    <li>
      <Stack gap="small">
        <strong>
          {t.books.movements[movement]} · {title}
        </strong>
        <p>{changes.join(" · ")}</p>
        <p className="muted">
          {[moment(time), orderId, t.books.methods[method], refundId ?? paymentIntent ?? reference]
            .filter(Boolean)
            .join(" · ")}
        </p>
      </Stack>
    </li>
  );
}
