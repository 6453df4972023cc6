import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, call } from "@/api/client";
import type { Order, OrderDetail, PaymentMethod } from "@/api/types";
import { t } from "@/i18n";
import { money } from "@/i18n/format";
import { Button } from "@/ui/Button";
import { Choice, Fieldset } from "@/ui/fields";
import { Form, type Typed } from "@/ui/Form";
import { Card } from "@/ui/layout";
import { Loaded } from "@/ui/Loaded";
import { Notice } from "@/ui/Notice";
import { Loading } from "@/ui/states";
import { AddressFields, readAddress } from "./address";
import { creditQuery, paymentMethodsQuery } from "./queries";

export function Payment({ order }: { order: OrderDetail }) {
  const methods = useQuery(paymentMethodsQuery);
  const credit = useQuery(creditQuery);
  const [hasNotPaid, setHasNotPaid] = useState(false);
  if (order.hasOpenCheckout && !hasNotPaid) {
    return (
      <Card title={t.pay.confirming}>
        <p>{t.pay.confirmingNote}</p>
        <Button onClick={() => setHasNotPaid(true)}>{t.pay.notPaidYet}</Button>
      </Card>
    );
  }
  // The balance decides which way is proposed. If it cannot be read, the buyer can still pay.
  if (!credit.isFetched) return <Loading />;
  return (
    <Card>
      <Loaded query={methods}>
        {({ methods }) => (
          <Form
            submitLabel={t.pay.submit(money(order.price))}
            onSubmit={(typed) => pay(order, typed)}
            waitsOutThrottle
            keepsDraft={`payment of ${order.id}`}
          >
            {order.kind === "goods" && <AddressFields known={order.address} />}
            <MethodField order={order} methods={methods} balance={credit.data?.balance} />
          </Form>
        )}
      </Loaded>
    </Card>
  );
}

function MethodField({ order, methods, balance }: { order: OrderDetail; methods: PaymentMethod[]; balance?: number }) {
  const shortBy = balance === undefined ? 0 : order.price - balance;
  const hasStripe = methods.includes("stripe");
  // An open checkout is resumed, which cannot charge twice.
  const proposed = hasStripe && (shortBy > 0 || order.hasOpenCheckout) ? "stripe" : "balance";
  const hints: Partial<Record<PaymentMethod, string>> = {
    balance: balance === undefined ? undefined : t.pay.balance(money(balance)),
    stripe: t.pay.byStripe,
  };
  return (
    <Fieldset label={t.pay.with}>
      {methods.map((method) => (
        <Choice
          key={method}
          type="radio"
          name="method"
          value={method}
          defaultChecked={method === proposed}
          label={t.pay.methods[method]}
          hint={hints[method]}
          required
        />
      ))}
      {shortBy > 0 && !hasStripe && <Notice tone="warn">{t.pay.short(money(shortBy))}</Notice>}
    </Fieldset>
  );
}

async function pay({ id, kind }: Order, typed: Typed): Promise<void> {
  const body = { method: typed("method") as PaymentMethod, address: kind === "goods" ? readAddress(typed) : undefined };
  const { checkoutUrl } = await call(api.POST("/voucher-order/{id}/pay", { params: { path: { id } }, body }));
  if (checkoutUrl) location.assign(checkoutUrl);
  else scrollTo(0, 0);
}
