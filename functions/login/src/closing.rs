//! Closing one's own account. What identifies the person goes at once, and the sweeper deletes what they published.
//! Orders, payments and credit entries stay under the account's id, so the books do not change.

use accounts::{barred, sessions};
use api::{Caller, Done, OptionalJson, Peer, SessionCookie, SetCookie};
use axum::extract::State;
use platform::App;
use serde::Deserialize;
use sqlx::MySqlConnection;
use types::{Code, Result, ids::UserId, text, time::Time};
use utoipa::ToSchema;

use crate::{account::Account, password};

/// What shops and admins see in place of the nickname, whichever language they read.
const CLOSED_NAME: &str = "已注销 (closed)";

#[derive(Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Closing {
    /// Needed if the account has a password.
    #[serde(default)]
    old_password: String,
}

/// Close my account, for good
///
/// Store credit that is left can no longer be spent. The refusal is `account_in_use` for an admin or a shop's only
/// owner, and while an order is unpaid, unused or being refunded, or holds a unit of a running sale.
#[utoipa::path(delete, path = "/user/me", security(("session" = [])), request_body = Option<Closing>,
    responses((status = OK)))]
pub async fn close_account(
    State(app): State<App>,
    Caller(user): Caller,
    Peer(address): Peer,
    cookie: SessionCookie,
    OptionalJson(form): OptionalJson<Closing>,
) -> Result<(SetCookie, Done)> {
    let account = Account::of(&app, user).await?;
    password::confirm(&app, &account, address, form.old_password).await?;
    let close = async |db: &mut MySqlConnection| {
        barred::lock_unbarred(db, user).await?;
        password::lock_confirmed(db, &account).await?;
        must_be_idle(db, user, app.now()).await?;
        forget(db, user, app.now()).await?;
        sessions::close_locked(&app, db, user, None).await
    };
    app.db().transaction(close).await.map(|()| (cookie.clear(), Done))
}

#[derive(sqlx::FromRow)]
struct Ties {
    is_admin: bool,
    is_only_owner: bool,
    has_open_order: bool,
    is_in_running_sale: bool,
}

/// A new order refers to the user's row, so none is written while that is locked.
async fn must_be_idle(db: &mut MySqlConnection, user: UserId, now: Time) -> Result<()> {
    // An imported order has no payment here, so its buyer could never have it refunded.
    let ask = sqlx::query_as(
        "SELECT is_admin,
                EXISTS (SELECT 1 FROM shop_staff mine WHERE user_id = users.id AND role = 'owner'
                        AND (SELECT COUNT(*) FROM shop_staff WHERE shop_id = mine.shop_id AND role = 'owner') = 1
                ) AS is_only_owner,
                EXISTS (SELECT 1 FROM orders FORCE INDEX (of_buyer) LEFT JOIN payments ON paid_order_id = orders.id
                        WHERE user_id = users.id
                          AND (orders.status = 'unpaid' OR (orders.status IN ('paid', 'refunding') AND paid_order_id IS NOT NULL))
                ) AS has_open_order,
                EXISTS (SELECT 1 FROM orders FORCE INDEX (of_buyer) JOIN sales USING (voucher_id)
                        WHERE user_id = users.id AND holder_id IS NOT NULL AND ends_at > ?
                ) AS is_in_running_sale
         FROM users WHERE id = ?",
    );
    let ties: Ties = ask.bind(now).bind(user).fetch_one(db).await?;
    let why = match ties {
        Ties { is_admin: true, .. } => text!(
            "管理员不能注销账号，请先取消管理员身份",
            "An admin cannot close their account. Have the role revoked first"
        ),
        Ties { is_only_owner: true, .. } => {
            text!("您是一家店铺唯一的店主，请先任命另一位", "You are the only owner of a shop. Appoint another first")
        }
        Ties { has_open_order: true, .. } => text!(
            "您还有待付款、未使用或退款中的订单。请先使用、取消或退款，退款到账后再注销",
            "You have an order that is unpaid, unused or being refunded. Use it, cancel it or wait for its refund first"
        ),
        // A new account with the same phone could otherwise buy a second unit.
        Ties { is_in_running_sale: true, .. } => text!(
            "您参加的抢购还没有结束，请在结束后再注销",
            "A sale in which you bought is still running. You can close your account when it has ended"
        ),
        _ => return Ok(()),
    };
    Err(Code::AccountInUse.because(why))
}

async fn forget(db: &mut MySqlConnection, user: UserId, now: Time) -> Result<()> {
    let blank = sqlx::query(
        "UPDATE users SET closed_at = ?, nick_name = ?, icon = '', phone = NULL, login_email = NULL, password_hash = NULL,
                          external_id = NULL, city = NULL, introduce = NULL, gender = NULL, birthday = NULL
         WHERE id = ?",
    );
    blank.bind(now).bind(CLOSED_NAME).bind(user).execute(&mut *db).await?;
    for erase in [
        "DELETE FROM contacts WHERE user_id = ?",
        "DELETE FROM shop_staff WHERE user_id = ?",
        "DELETE deliveries FROM orders JOIN deliveries ON order_id = orders.id WHERE user_id = ?",
        // The entry stays, since its number is published. A closed account is skipped when its turn comes.
        "UPDATE draw_entries SET phone_hash = NULL WHERE user_id = ?",
    ] {
        sqlx::query(erase).bind(user).execute(&mut *db).await?;
    }
    sqlx::query("INSERT INTO erasures (user_id, closed_at) VALUES (?, ?)").bind(user).bind(now).execute(db).await?;
    Ok(())
}
