//! Entries in a draw. Each is made and taken back under a shared lock on the draw's row, which the freeze waits for.

use draws::rule;
use platform::{
    App,
    db::{Db, is_duplicate},
};
use sales::line::draw;
use sqlx::MySqlConnection;
use types::{
    Code, Result,
    ids::{UserId, VoucherId},
    text,
};

#[derive(sqlx::FromRow)]
pub struct DrawEntry {
    pub number: String,
    /// That of the person's first turn, which is the one that the draw gave them.
    pub position: Option<u32>,
}

pub async fn entry_of(db: &Db, sale: VoucherId, user: UserId) -> Result<Option<DrawEntry>> {
    let entry = sqlx::query_as(
        "SELECT number,
                (SELECT position FROM line_turns AS turns FORCE INDEX (of_person)
                 WHERE turns.voucher_id = entries.voucher_id AND turns.user_id = entries.user_id
                 ORDER BY position LIMIT 1) AS position
         FROM draw_entries AS entries WHERE voucher_id = ? AND user_id = ?",
    );
    Ok(entry.bind(sale).bind(user).fetch_optional(db).await?)
}

/// False for a latecomer. The entries are frozen by then, so the end of the line is known.
pub async fn enter(app: &App, sale: VoucherId, user: UserId) -> Result<bool> {
    let enter = sqlx::query(
        "INSERT INTO draw_entries (voucher_id, number, user_id, phone_hash)
         SELECT voucher_id, ?, users.id, IF(needs_phone, UNHEX(LEFT(SHA2(CONCAT(seed, phone), 256), 32)), NULL)
         FROM draws JOIN sale_lines USING (voucher_id) JOIN users ON users.id = ?
         WHERE voucher_id = ? AND entries IS NULL AND draw_at > ? FOR SHARE OF draws",
    );
    match enter.bind(rule::new_number()).bind(user).bind(sale).bind(app.now()).execute(app.db()).await {
        Ok(done) if done.rows_affected() > 0 => Ok(true),
        Ok(_) => {
            draw::freeze(app.db(), sale).await?;
            // A second press may have got in just before.
            Ok(entry_of(app.db(), sale, user).await?.is_some())
        }
        Err(error) if is_duplicate(&error) => match entry_of(app.db(), sale, user).await? {
            Some(_) => Ok(true),
            None => Err(Code::PhoneRequired
                .because(text!("这个手机号已用另一个账号报名", "This phone has entered with another account"))),
        },
        Err(error) => Err(error.into()),
    }
}

pub async fn leave(app: &App, sale: VoucherId, user: UserId) -> Result<()> {
    let leave = async |db: &mut MySqlConnection| {
        let is_open =
            sqlx::query_scalar("SELECT entries IS NULL AND draw_at > ? FROM draws WHERE voucher_id = ? FOR SHARE");
        let is_open: bool = is_open.bind(app.now()).bind(sale).fetch_one(&mut *db).await?;
        let delete = sqlx::query("DELETE FROM draw_entries WHERE voucher_id = ? AND user_id = ?").bind(sale).bind(user);
        let had_entered = delete.execute(db).await?.rows_affected() > 0;
        // The refusal rolls the deletion back.
        if had_entered && !is_open { Err(Code::Drawing.into()) } else { Ok(()) }
    };
    app.db().transaction(leave).await
}
