//! Accounts that were made here before the import, such as the first admin's, and whose phone the source has too.
//! Each takes the source's id, with all that it owns, so that links to the user keep working.

use accounts::sessions;
use anyhow::Result;
use platform::App;
use sales::reservations;
use sqlx::{AssertSqlSafe, MySqlConnection};
use types::ids::UserId;

/// Every column that holds a user's id: those with a foreign key, and by their names those without.
const REFERENCES: &str = r"
    SELECT CONCAT('`', table_name, '`'), CONCAT('`', column_name, '`') FROM information_schema.key_column_usage
    WHERE table_schema = DATABASE() AND referenced_table_name = 'users'
    UNION
    SELECT CONCAT('`', table_name, '`'), CONCAT('`', column_name, '`') FROM information_schema.columns
    WHERE table_schema = DATABASE() AND table_name NOT LIKE 'tb\_%'
      AND (column_name = 'user_id' OR column_name LIKE '%\_by') AND data_type = 'bigint'";

/// Their present ids, from the table that `sql/phones.sql` makes.
pub async fn find(db: &mut MySqlConnection) -> Result<Vec<UserId>> {
    Ok(sqlx::query_scalar("SELECT old_id FROM early_accounts").fetch_all(db).await?)
}

/// A session or a queued order names the old id, so the one is ended and the other written.
pub async fn quieten(app: &App, accounts: &[UserId]) -> Result<()> {
    for &account in accounts {
        sessions::close_all(app, account).await?;
        reservations::store_reserved(app, account).await?;
    }
    Ok(())
}

/// After the commit: until then, a login still found the old id.
pub async fn close_late_sessions(app: &App, db: &mut MySqlConnection) -> Result<()> {
    for account in find(db).await? {
        sessions::close_all(app, account).await?;
    }
    Ok(())
}

/// Frees the ids that `sql/stand_ins.sql` found. What refers to them stays, for the users who take their place.
pub async fn remove_stand_ins(db: &mut MySqlConnection) -> Result<()> {
    let script =
        "SET foreign_key_checks = 0; DELETE users FROM users JOIN stand_ins USING (id); SET foreign_key_checks = 1";
    sqlx::raw_sql(script).execute(db).await?;
    Ok(())
}

pub async fn renumber(db: &mut MySqlConnection, accounts: &[UserId]) -> Result<()> {
    if accounts.is_empty() {
        return Ok(());
    }
    let references: Vec<(String, String)> = sqlx::query_as(REFERENCES).fetch_all(&mut *db).await?;
    let updates: String = [("users".into(), "id".into())]
        .into_iter()
        .chain(references)
        .map(|(table, column)| {
            format!("UPDATE {table} JOIN early_accounts ON {column} = old_id SET {column} = new_id;")
        })
        .collect();
    let acts = "UPDATE acts JOIN early_accounts ON subject = 'user' AND subject_id = old_id SET subject_id = new_id;";
    let script = format!("SET foreign_key_checks = 0; {updates} {acts} SET foreign_key_checks = 1");
    sqlx::raw_sql(AssertSqlSafe(script)).execute(db).await?;
    Ok(())
}
