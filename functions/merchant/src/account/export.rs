//! Accounts as a CSV file, with a line for each movement at Stripe, under Stripe's own ids.

use accounts::acts::{Act, Action, Subject};
use anyhow::Context;
use api::{Admin, Path, Query, Staff};
use axum::{
    extract::State,
    response::{AppendHeaders, IntoResponse, Response},
};
use payments::ledger::Period;
use platform::App;
use serde::Deserialize;
use sqlx::MySqlConnection;
use types::{
    Result,
    ids::{EntryId, ShopId, UserId},
    text::Language,
};
use utoipa::IntoParams;

use super::{
    entries::{AccountEntry, Direction, Page},
    line::{Line, PayoutLine},
    period::Bounds,
};
use crate::spreadsheet;

/// Even of the longest lines, this many fit in the 6 MB that a Lambda function may answer.
const ENTRIES_PER_PART: u32 = 3000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Part {
    /// The `X-Next` of the previous part.
    after: Option<EntryId>,
}

/// Export a shop's account, oldest first
///
/// A long one comes in parts. Each but the last has the header `X-Next`, and the last ends with the payouts.
#[utoipa::path(get, path = "/merchant/shops/{id}/account.csv", security(("session" = ["owner"])),
    params(("id" = ShopId, Path), Bounds, Part), responses((status = OK, body = String, content_type = "text/csv")))]
pub async fn export_account(
    State(app): State<App>,
    staff: Staff,
    language: Language,
    Path(shop): Path<ShopId>,
    Query(bounds): Query<Bounds>,
    Query(part): Query<Part>,
) -> Result<Response> {
    staff.must_own(shop)?;
    Export { by: staff.user, shop: Some(shop), period: bounds.period()?, language }.part(&app, part).await
}

/// Export the accounts of all shops as one, to hold against Stripe's own export
///
/// It comes in parts, as that of one shop does.
#[utoipa::path(get, path = "/merchant/accounts.csv", security(("session" = ["admin"])), params(Bounds, Part),
    responses((status = OK, body = String, content_type = "text/csv")))]
pub async fn export_accounts(
    State(app): State<App>,
    Admin(admin): Admin,
    language: Language,
    Query(bounds): Query<Bounds>,
    Query(part): Query<Part>,
) -> Result<Response> {
    Export { by: admin, shop: None, period: bounds.period()?, language }.part(&app, part).await
}

#[derive(Clone, Copy)]
struct Export {
    by: UserId,
    shop: Option<ShopId>,
    period: Period,
    language: Language,
}

impl Export {
    async fn part(self, app: &App, Part { after }: Part) -> Result<Response> {
        let (Self { shop, period, .. }, direction) = (self, Direction::OldestFirst);
        let page = Page { shop, period, direction, last_seen: after, size: ENTRIES_PER_PART };
        let entries = app.db().report(async |db| page.read(db).await).await?;
        let next = entries.get(ENTRIES_PER_PART as usize - 1).map(|last| ("x-next", last.id.to_string()));
        let payouts = if next.is_none() { self.payouts(app).await? } else { Vec::new() };
        if after.is_none() {
            let subject = shop.map_or(Subject::Site, Subject::Shop);
            let act = Act { by: Some(self.by), action: Action::ExportAccount, subject, shop, reason: None };
            app.db().transaction(async |db: &mut MySqlConnection| act.record(db, app.now()).await).await?;
        }
        let file = self.write(&entries, &payouts, &app.settings().currency).context("writing a CSV file")?;
        let name = shop.map_or("accounts".to_owned(), |shop| format!("account-{shop}"));
        Ok((spreadsheet::headers(&name), AppendHeaders(next), file).into_response())
    }

    async fn payouts(&self, app: &App) -> Result<Vec<PayoutLine>> {
        let select = sqlx::query_as(
            "SELECT * FROM (SELECT recorded_at AS time, shop_id, CAST(amount AS SIGNED) AS cents, reference FROM payouts
                            UNION ALL SELECT voided_at, shop_id, -CAST(amount AS SIGNED), reference FROM payouts) AS changes
             WHERE shop_id BETWEEN ? AND ? AND time >= ? AND time < ? ORDER BY time, cents DESC",
        );
        let (first, last) = self.shop.map_or((0, u64::MAX), |shop| (shop.0, shop.0));
        Ok(select.bind(first).bind(last).bind(self.period.from).bind(self.period.to).fetch_all(app.db()).await?)
    }

    fn write(&self, entries: &[AccountEntry], payouts: &[PayoutLine], currency: &str) -> anyhow::Result<Vec<u8>> {
        let mut file = spreadsheet::begin(Line::titles().in_language(self.language))?;
        let entries = entries.iter().map(|entry| Line::of_entry(entry, self.language));
        for line in entries.chain(payouts.iter().map(|payout| Line::of_payout(payout, self.language))) {
            file.write_record(line.cells(currency))?;
        }
        Ok(file.into_inner()?)
    }
}
