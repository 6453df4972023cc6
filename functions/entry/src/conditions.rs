//! When a sale takes entries, and from whom.

use platform::App;
use sales::Sale;
use types::{Code, Result, ids::UserId, text, time::Time};

#[derive(sqlx::FromRow)]
struct Facts {
    is_full: bool,
    needs_phone: bool,
    has_phone: bool,
    registered_before: Option<Time>,
    registered_at: Time,
}

pub async fn check(app: &App, sale: &Sale, user: UserId) -> Result<()> {
    match app.now() {
        _ if !sale.listed => Err(sales::not_found()),
        _ if !sale.has_line => Err(Code::NoLine.into()),
        now if now >= sale.ends_at => Err(Code::Ended.into()),
        now if now < sale.begins_at => Err(Code::NotStarted.into()),
        _ if sale.paused => Err(Code::Paused.into()),
        _ => check_terms(app, sale, user).await,
    }
}

async fn check_terms(app: &App, sale: &Sale, user: UserId) -> Result<()> {
    let facts = sqlx::query_as(
        "SELECT IFNULL(is_full AND draw_at > ?, FALSE) AS is_full, needs_phone, phone IS NOT NULL AS has_phone,
                registered_before, created_at AS registered_at
         FROM users, sale_lines LEFT JOIN draws USING (voucher_id) WHERE voucher_id = ? AND users.id = ?",
    );
    let facts: Facts = facts.bind(app.now()).bind(sale.id).bind(user).fetch_one(app.db()).await?;
    if facts.is_full {
        return Err(Code::DrawFull.into());
    }
    if let Some(limit) = facts.registered_before.filter(|&limit| facts.registered_at >= limit) {
        let limit = limit.to_the_minute();
        let text =
            text!("只有在 {limit} 之前注册的账号才能报名", "Only accounts that were made before {limit} may enter");
        return Err(Code::AccountTooNew.because(text));
    }
    if facts.needs_phone && !facts.has_phone { Err(Code::PhoneRequired.into()) } else { Ok(()) }
}
