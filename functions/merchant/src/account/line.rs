//! One line of an account's export.

use payments::{
    Method,
    ledger::{Amounts, Movement},
};
use types::{
    ids::ShopId,
    text,
    text::{Language, Text},
    time::Time,
};

use super::entries::AccountEntry;
use crate::spreadsheet::{self, as_money, as_text, as_time};

/// A payout, or below zero its voiding.
#[derive(sqlx::FromRow)]
pub struct PayoutLine {
    time: Time,
    shop_id: ShopId,
    cents: i64,
    reference: String,
}

#[derive(Default)]
pub struct Line {
    time: String,
    shop: String,
    movement: String,
    order: String,
    title: String,
    method: String,
    intent: String,
    refund: String,
    payout_reference: String,
    here: Amounts,
    paid_out: i64,
    sku: String,
    store_reference: String,
    /// It has columns of its own, so that each of the others adds up to the account's figure.
    elsewhere: Amounts,
}

impl Line {
    pub fn titles() -> Text {
        text!(
            "时间,店铺编号,事项,订单号,名称,支付方式,Stripe 付款,Stripe 退款,打款流水号,收支,\
             实付,待使用,已退款,待退款,佣金,店铺收入,已打款,币种,时区,SKU,站外流水号,站外收支,站外佣金",
            "Time,Shop,Movement,Order,Title,Method,Stripe payment,Stripe refund,Payout reference,In or out,\
             Paid,Held,Refunded,Owed,Commission,Earned,Paid out,Currency,Time zone,\
             SKU,Reference elsewhere,In or out elsewhere,Commission elsewhere",
        )
    }

    pub fn of_entry(entry: &AccountEntry, language: Language) -> Self {
        let typed = |text: Option<&str>| as_text(text.unwrap_or_default());
        let (all, none) = (entry.amounts, Amounts::default());
        let (here, elsewhere) = if entry.method == Method::Elsewhere { (none, all) } else { (all, none) };
        Self {
            time: as_time(Some(entry.time)),
            shop: entry.shop_id.to_string(),
            movement: name_of(entry.movement).in_language(language).to_owned(),
            order: as_text(&entry.order_id.to_string()),
            title: as_text(&entry.title),
            method: name_of_method(entry.method).in_language(language).to_owned(),
            intent: entry.payment_intent.clone().unwrap_or_default(),
            refund: entry.refund_id.clone().unwrap_or_default(),
            here,
            sku: typed(entry.sku.as_deref()),
            store_reference: typed(entry.reference.as_deref()),
            elsewhere,
            ..Self::default()
        }
    }

    pub fn of_payout(payout: &PayoutLine, language: Language) -> Self {
        let movement =
            if payout.cents > 0 { text!("打款", "payout") } else { text!("打款作废", "payout voided") };
        Self {
            time: as_time(Some(payout.time)),
            shop: payout.shop_id.to_string(),
            movement: movement.in_language(language).to_owned(),
            payout_reference: as_text(&payout.reference),
            paid_out: payout.cents,
            ..Self::default()
        }
    }

    /// In the order of the titles.
    pub fn cells(self, currency: &str) -> Vec<String> {
        let Amounts { paid, held, refunded, owed, commission, earned, .. } = self.here;
        let mut cells = vec![self.time, self.shop, self.movement, self.order, self.title, self.method];
        cells.extend([self.intent, self.refund, self.payout_reference]);
        cells.extend([self.here.net(), paid, held, refunded, owed, commission, earned, self.paid_out].map(as_money));
        cells.extend([currency.to_owned(), spreadsheet::zone(), self.sku, self.store_reference]);
        cells.extend([self.elsewhere.net(), self.elsewhere.commission].map(as_money));
        cells
    }
}

/// The words of the console.
fn name_of(movement: Movement) -> Text {
    match movement {
        Movement::Payment => text!("付款", "payment"),
        Movement::Use => text!("核销或发货", "redeemed or shipped"),
        Movement::RefundDue => text!("发起退款", "refund begun"),
        Movement::Refund => text!("退款", "refund"),
        Movement::RefundAsCredit => text!("退为余额", "refund as credit"),
        Movement::RefundFailed => text!("退款失败", "refund failed"),
        Movement::Dispute => text!("拒付", "dispute"),
        Movement::DisputeWon => text!("拒付胜诉", "dispute won"),
        Movement::SecondReturn => text!("重复退回", "went back twice"),
        Movement::SecondReturnUndone => text!("重复退回已追回", "second return undone"),
    }
}

fn name_of_method(method: Method) -> Text {
    match method {
        Method::Balance => text!("余额", "store credit"),
        Method::Stripe => text!("Stripe", "Stripe"),
        Method::Elsewhere => text!("站外", "elsewhere"),
    }
}
