//! Asking to be told before a sale starts. The sweeper queues the reminders, and `notifier` sends them.

use accounts::users;
use api::{Caller, Data, Done, Path, Reply};
use axum::extract::State;
use platform::{App, db::is_duplicate};
use sales::viewer;
use types::{Code, Result, ids::VoucherId, text, text::Language};

/// Whether I have asked to be reminded of a sale
#[utoipa::path(get, path = "/sales/{id}/reminder", security(("session" = [])), params(("id" = VoucherId, Path)),
    responses((status = OK, body = bool)))]
pub async fn has_reminder(State(app): State<App>, Caller(user): Caller, Path(id): Path<VoucherId>) -> Reply<bool> {
    let find = sqlx::query_scalar("SELECT EXISTS (SELECT * FROM reminders WHERE voucher_id = ? AND user_id = ?)");
    Ok(Data(find.bind(id).bind(user).fetch_one(app.db()).await?))
}

/// Remind me about ten minutes before a sale starts
#[utoipa::path(put, path = "/sales/{id}/reminder", security(("session" = [])), params(("id" = VoucherId, Path)),
    responses((status = OK)))]
pub async fn set_reminder(
    State(app): State<App>,
    Caller(user): Caller,
    language: Language,
    Path(id): Path<VoucherId>,
) -> Result<Done> {
    let sale = sales::find(app.db(), id).await?.filter(|sale| sale.listed).ok_or_else(sales::not_found)?;
    match app.now() {
        now if now >= sale.ends_at => return Err(Code::Ended.into()),
        now if now >= sale.begins_at => {
            return Err(Code::AlreadyStarted.because(text!("活动已经开始", "The sale has already begun")));
        }
        _ => users::remember_language(&app, user, language).await,
    }
    let insert = sqlx::query("INSERT INTO reminders (voucher_id, user_id) VALUES (?, ?)").bind(id).bind(user);
    if let Err(error) = insert.execute(app.db()).await
        && !is_duplicate(&error)
    {
        return Err(error.into());
    }
    viewer::forget(&app, user).await;
    Ok(Done)
}

/// Do not remind me of a sale
#[utoipa::path(delete, path = "/sales/{id}/reminder", security(("session" = [])), params(("id" = VoucherId, Path)),
    responses((status = OK)))]
pub async fn cancel_reminder(State(app): State<App>, Caller(user): Caller, Path(id): Path<VoucherId>) -> Result<Done> {
    let cancel = sqlx::query("DELETE FROM reminders WHERE voucher_id = ? AND user_id = ?");
    cancel.bind(id).bind(user).execute(app.db()).await?;
    viewer::forget(&app, user).await;
    Ok(Done)
}
