//! What may still change once a sale has begun: its wording, and how long it runs. Its price and value may not.

use accounts::acts::{Act, Action, Subject};
use api::{Done, Json, Path, Staff};
use axum::extract::State;
use platform::App;
use sales::{
    inventory::{self, Inventory},
    orders,
};
use serde::Deserialize;
use types::{
    Code, Result,
    ids::{ShopId, VoucherId},
    input::{Reason, Version},
    text,
    time::Time,
};
use utoipa::ToSchema;

use crate::{
    access::must_manage,
    form::{Description, Rules, SubTitle, VoucherTitle},
};

/// What is left out stays as it is.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Wording {
    title: Option<VoucherTitle>,
    sub_title: Option<SubTitle>,
    rules: Option<Rules>,
    description: Option<Description>,
    /// As it was read. If staff have changed anything since, the refusal is `conflict`.
    version: Option<Version>,
    /// For the log.
    reason: Option<Reason>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Extension {
    end_time: Time,
    /// For the log.
    reason: Option<Reason>,
}

/// Correct the wording of a sale, also while it runs. Orders that were made keep the wording that their buyers saw
#[utoipa::path(put, path = "/voucher/{id}/wording", security(("session" = ["staff"])), params(("id" = VoucherId, Path)),
    request_body = Wording, responses((status = OK)))]
pub async fn correct_wording(
    State(app): State<App>,
    staff: Staff,
    Path(id): Path<VoucherId>,
    Json(wording): Json<Wording>,
) -> Result<Done> {
    let shop = must_manage(&app, &staff, id).await?;
    let correct = async |inventory: &mut Inventory<'_>| {
        let version = inventory.sale().ok_or_else(sales::not_found)?.version_for_staff();
        // A repeat after a lost reply names the old version, and is no conflict.
        if wording.is_that_of(inventory, id).await? {
            return Ok(Done);
        }
        version.must_match(wording.version)?;
        wording.save(inventory, id).await?;
        act(&staff, Action::CorrectWording, id, shop, wording.reason.as_ref())
            .record(inventory.db, app.now())
            .await
            .map(|()| Done)
    };
    inventory::change(&app, app.db(), id, correct).await
}

/// Move the end of a sale that has not ended to a later time. Safe to repeat
#[utoipa::path(post, path = "/voucher/{id}/extend", security(("session" = ["staff"])), params(("id" = VoucherId, Path)),
    request_body = Extension, responses((status = OK)))]
pub async fn extend_sale(
    State(app): State<App>,
    staff: Staff,
    Path(id): Path<VoucherId>,
    Json(Extension { end_time, reason }): Json<Extension>,
) -> Result<Done> {
    let shop = must_manage(&app, &staff, id).await?;
    let extend = async |inventory: &mut Inventory<'_>| {
        let sale = inventory.sale().ok_or_else(sales::not_found)?;
        let ends_at = sale.ends_at;
        if inventory.now() >= ends_at || sale.called_off {
            return Err(Code::Ended.into());
        }
        if end_time < ends_at {
            let end = ends_at.to_the_minute();
            let text = text!("结束时间须晚于 {end}", "endTime must be after {end}");
            return Err(Code::InvalidInput.because(text).at_field("endTime"));
        }
        if let Some(until) = sale.valid_until.filter(|&until| until < end_time).map(Time::to_the_minute) {
            let text = text!(
                "券在 {until} 过期，活动不能晚于那时结束",
                "The voucher runs out at {until}, so the sale must end by then"
            );
            return Err(Code::InvalidInput.because(text).at_field("endTime"));
        }
        // Also for a repeat, whose first try may not have reached Redis.
        let db = inventory.edit_terms();
        if end_time > ends_at {
            let update = sqlx::query("UPDATE sales SET ends_at = ? WHERE voucher_id = ?");
            update.bind(end_time).bind(id).execute(&mut *db).await?;
            act(&staff, Action::ExtendSale, id, shop, reason.as_ref())
                .record_with(db, app.now(), &end_time.to_the_minute())
                .await?;
        }
        Ok(Done)
    };
    inventory::change(&app, app.db(), id, extend).await
}

impl Wording {
    async fn is_that_of(&self, inventory: &mut Inventory<'_>, id: VoucherId) -> Result<bool> {
        // Compared here, since to MySQL a correction of case or of an accent is no change.
        let stored = sqlx::query_as("SELECT title, sub_title, rules, description FROM vouchers WHERE id = ?");
        let (title, sub_title, rules, description): (String, Option<String>, Option<String>, Option<String>) =
            stored.bind(id).fetch_one(&mut *inventory.db).await?;
        Ok(self.title.as_ref().is_none_or(|new| new.0 == title)
            && self.sub_title.as_ref().is_none_or(|new| new.0 == sub_title.unwrap_or_default())
            && self.rules.as_ref().is_none_or(|new| new.0 == rules.unwrap_or_default())
            && self.description.as_ref().is_none_or(|new| new.0 == description.unwrap_or_default()))
    }

    async fn save(&self, inventory: &mut Inventory<'_>, id: VoucherId) -> Result<()> {
        let now = inventory.now();
        let db = inventory.edit_terms();
        orders::keep_terms(db, id, now).await?;
        let update = sqlx::query(
            "UPDATE vouchers SET title = IFNULL(?, title), sub_title = IFNULL(?, sub_title), rules = IFNULL(?, rules),
                                 description = IFNULL(?, description)
             WHERE id = ?",
        );
        let update = update.bind(&self.title).bind(&self.sub_title).bind(&self.rules).bind(&self.description);
        update.bind(id).execute(db).await?;
        Ok(())
    }
}

fn act<'a>(staff: &Staff, action: Action, sale: VoucherId, shop: ShopId, reason: Option<&'a Reason>) -> Act<'a> {
    Act { by: Some(staff.user), action, subject: Subject::Voucher(sale), shop: Some(shop), reason }
}
