//! What a merchant sends to create or edit a voucher or a sale.

use platform::App;
use sales::orders::{Kind, Validity};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use types::{
    Code, Result, bounded_text,
    ids::ShopId,
    input::{Cents, OperationId, Reason, Version},
    text,
    text::Text,
    time::Time,
    whole_number,
};
use utoipa::ToSchema;

use crate::line::{Frame, LineTerms};

bounded_text!(pub VoucherTitle, 1..=255);
bounded_text!(pub SubTitle, 0..=255);
bounded_text!(pub Rules, 0..=1024);
bounded_text!(pub Sku, 0..=64);
bounded_text!(pub Description, 0..=5000);
bounded_text!(pub VoucherImages, 0..=2048);
whole_number!(pub VoucherType(u8), 0..=1);
whole_number!(pub VoucherStatus(u8), 1..=3);
whole_number!(pub Stock(u32), 0..=10_000_000);
whole_number!(pub PayWithinSeconds(u32), 1..=604_800);
whole_number!(pub WinsPerSecond(u32), 1..=1_000_000);

#[skip_serializing_none]
#[derive(Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct VoucherForm {
    pub shop_id: ShopId,
    #[serde(default)]
    pub kind: Kind,
    pub title: VoucherTitle,
    pub sub_title: Option<SubTitle>,
    pub rules: Option<Rules>,
    /// What your own systems call it. Its orders and their events carry it. An edit that leaves it out keeps it, and
    /// the empty text removes it.
    pub sku: Option<Sku>,
    pub description: Option<Description>,
    /// Paths or http(s) addresses of pictures, joined by commas.
    images: Option<VoucherImages>,
    pub pay_value: Cents,
    /// What the voucher is worth, or the list price of the goods.
    pub actual_value: Cents,
    /// The till refuses the voucher before this. Goods have no validity.
    valid_from: Option<Time>,
    /// From this instant on the till refuses the voucher, and an unused one is refunded. It is sold no longer than
    /// this: a later `endTime` is brought forward, and the envelope's `warning` says so.
    valid_until: Option<Time>,
    /// 0 for a plain voucher, 1 for a flash sale. The route decides, so it can be left out.
    pub r#type: Option<VoucherType>,
    /// 1 (the default) is listed. 2 and 3 are not.
    status: Option<VoucherStatus>,
    /// Needed for a sale, as are both times.
    stock: Option<Stock>,
    begin_time: Option<Time>,
    end_time: Option<Time>,
    /// Without it, no order of the sale expires.
    pay_within_seconds: Option<PayWithinSeconds>,
    wins_per_second: Option<WinsPerSecond>,
    #[serde(default)]
    needs_ticket: bool,
    /// Once the race is sold out, people can join a line. Needs `payWithinSeconds`.
    waiting_list: Option<bool>,
    /// Makes the sale a draw, which people enter from its start until this time. Needs `payWithinSeconds`.
    draw_time: Option<Time>,
    /// The draw also takes a value from drand, a minute after its time. Needs the setting `DRAND_URL`.
    uses_beacon: Option<bool>,
    /// Only an account with a phone may enter.
    needs_phone: Option<bool>,
    /// Only an account that was made before this time may enter.
    registered_before: Option<Time>,
    /// For the log.
    pub reason: Option<Reason>,
    /// Makes a creation safe to repeat: a repeat gives the first id, and other content is `operation_reused`.
    pub operation_id: Option<OperationId>,
    /// For an edit: as it was read. If staff have changed anything since, the refusal is `conflict`.
    pub version: Option<Version>,
}

pub struct SaleTerms {
    pub stock: Stock,
    pub begins: Time,
    pub ends: Time,
    pub pay_within_seconds: Option<PayWithinSeconds>,
    pub wins_per_second: Option<WinsPerSecond>,
    pub ticket_key: Option<String>,
    pub line: LineTerms,
}

impl VoucherForm {
    /// `None` if the form does not say.
    pub fn listed(&self) -> Option<bool> {
        self.status.map(|status| status.0 == 1)
    }

    pub fn images(&self) -> Result<String> {
        let all = self.images.as_ref().map_or("", |images| &images.0);
        let images: Vec<&str> = all.split([',', '，', '\n']).map(str::trim).filter(|image| !image.is_empty()).collect();
        let is_address = |image: &&str| ["/", "https://", "http://"].iter().any(|start| image.starts_with(start));
        if !images.iter().all(is_address) {
            let text = text!(
                "images 须为以 / 或 https:// 开头的地址",
                "images must be addresses that start with / or https://"
            );
            return Err(Code::InvalidInput.because(text).at_field("images"));
        }
        Ok(images.join(","))
    }

    /// Names the given fields that only a sale has. hm-dianping's clients send them for any voucher, so they are not refused.
    pub fn warning_if_plain(&self) -> Option<Text> {
        let fields = [
            ("stock", self.stock.is_some()),
            ("beginTime", self.begin_time.is_some()),
            ("endTime", self.end_time.is_some()),
            ("payWithinSeconds", self.pay_within_seconds.is_some()),
            ("winsPerSecond", self.wins_per_second.is_some()),
            ("needsTicket", self.needs_ticket),
        ];
        let given: Vec<&str> = fields
            .into_iter()
            .chain(self.line().fields())
            .filter_map(|(name, is_given)| is_given.then_some(name))
            .collect();
        let names = Some(given.join(", ")).filter(|names| !names.is_empty())?;
        Some(text!(
            "以下字段对普通券无效，已忽略：{names}。如需限量或限时，请通过 /voucher/seckill 创建秒杀券",
            "Ignored for a plain voucher: {names}. To set such limits, create a flash sale with /voucher/seckill",
        ))
    }

    pub fn warning_if_sale(&self) -> Option<Text> {
        let until = self.valid_until.filter(|&until| Some(until) < self.end_time)?.to_the_minute();
        Some(text!(
            "券在 {until} 过期，活动也将在那时结束",
            "The voucher runs out at {until}, so the sale ends then too"
        ))
    }

    /// `kind` is the one that is stored, which an edit may be unable to change.
    pub fn validity(&self, kind: Kind, now: Time) -> Result<Validity> {
        let Self { valid_from, valid_until, .. } = *self;
        let is_over_by = |time: Option<Time>| valid_until.is_some_and(|until| Some(until) <= time);
        let fault = if kind == Kind::Goods && valid_from.or(valid_until).is_some() {
            text!("实物商品没有有效期", "Only a voucher has a validity. Goods have none")
        } else if is_over_by(valid_from) {
            text!("有效期的结束须晚于开始", "validUntil must be after validFrom")
        } else if is_over_by(Some(now)) {
            text!("有效期的结束时间已过", "validUntil has passed")
        } else {
            return Ok(Validity { valid_from, valid_until });
        };
        Err(Code::InvalidInput.because(fault).at_field("validUntil"))
    }

    pub fn line(&self) -> LineTerms {
        LineTerms {
            waiting_list: self.waiting_list == Some(true),
            draw_time: self.draw_time,
            uses_beacon: self.uses_beacon == Some(true),
            needs_phone: self.needs_phone == Some(true),
            registered_before: self.registered_before,
        }
    }

    pub fn sale_terms(&self, app: &App) -> Result<SaleTerms> {
        let missing =
            |field: &str| Code::InvalidInput.because(text!("缺少 {field}", "{field} is missing")).at_field(field);
        let stock = self.stock.ok_or_else(|| missing("stock"))?;
        let begins = self.begin_time.ok_or_else(|| missing("beginTime"))?;
        let ends = self.end_time.ok_or_else(|| missing("endTime"))?;
        if ends <= begins {
            return Err(Code::InvalidInput
                .because(text!("结束时间须晚于开始时间", "endTime must be after beginTime"))
                .at_field("endTime"));
        }
        if self.valid_until.is_some_and(|until| until <= begins) {
            return Err(Code::InvalidInput
                .because(text!("有效期的结束须晚于活动开始", "validUntil must be after beginTime"))
                .at_field("validUntil"));
        }
        let ends = self.valid_until.map_or(ends, |until| until.min(ends));
        self.line().check(app, &Frame { begins, ends, has_time_to_pay: self.pay_within_seconds.is_some() })?;
        Ok(SaleTerms {
            stock,
            begins,
            ends,
            pay_within_seconds: self.pay_within_seconds,
            wins_per_second: self.wins_per_second,
            ticket_key: self.needs_ticket.then(|| uuid::Uuid::new_v4().simple().to_string()),
            line: self.line(),
        })
    }
}
