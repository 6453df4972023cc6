//! `stampede admin`, `link` and `tokens`: what only somebody with the database's credentials may do to accounts.

use accounts::{
    acts::{Act, Action, Subject},
    barred, links,
    login::Login,
    sessions::{self, Token},
    users,
};
use anyhow::{Context, Result};
use platform::App;
use sqlx::{MySqlConnection, QueryBuilder};
use types::{ids::UserId, input::Reason};

const BUYERS_PER_INSERT: usize = 1000;

/// Creates the account if it does not exist, so that the first admin can be named before they log in.
pub async fn grant_admin(app: &App, login: &str, reason: Option<&Reason>) -> Result<UserId> {
    let user = users::find_or_register(app, Login::parse(app.settings(), login)?).await?;
    set_admin(app, user, true, reason).await
}

pub async fn revoke_admin(app: &App, login: &str, reason: Option<&Reason>) -> Result<UserId> {
    set_admin(app, account_of(app, login).await?, false, reason).await
}

async fn set_admin(app: &App, user: UserId, is_admin: bool, reason: Option<&Reason>) -> Result<UserId> {
    let set = async |db: &mut MySqlConnection| {
        barred::lock_unbarred(db, user).await?;
        let update = sqlx::query("UPDATE users SET is_admin = ? WHERE id = ? AND is_admin <> ?");
        if update.bind(is_admin).bind(user).bind(is_admin).execute(&mut *db).await?.rows_affected() > 0 {
            let action = if is_admin { Action::GrantAdmin } else { Action::RevokeAdmin };
            act(action, user, reason).record(db, app.now()).await?;
        }
        Ok(user)
    };
    let user = app.db().transaction(set).await?;
    sales::viewer::forget(app, user).await;
    Ok(user)
}

pub async fn token_for(app: &App, login: &str, reason: Option<&Reason>) -> Result<Token> {
    let user = account_of(app, login).await?;
    let open = async |db: &mut MySqlConnection| {
        act(Action::OpenSession, user, reason).record(db, app.now()).await?;
        barred::log_in(app, db, user).await
    };
    Ok(app.db().transaction(open).await?)
}

pub async fn link_for(app: &App, user: UserId, reason: Option<&Reason>) -> Result<String> {
    let create = async |db: &mut MySqlConnection| {
        act(Action::MakeLoginLink, user, reason).record(db, app.now()).await?;
        links::create(app, user).await
    };
    Ok(app.db().transaction(create).await?)
}

fn act(action: Action, user: UserId, reason: Option<&Reason>) -> Act<'_> {
    Act { by: None, action, subject: Subject::User(user), shop: None, reason }
}

/// New accounts without a phone, each with a session.
pub async fn new_buyers(app: &App, count: usize) -> Result<Vec<(UserId, Token)>> {
    let mut buyers = Vec::with_capacity(count);
    while buyers.len() < count {
        let users = insert_buyers(app, BUYERS_PER_INSERT.min(count - buyers.len())).await?;
        buyers.extend(sessions::open_first(app, &users).await?);
    }
    Ok(buyers)
}

async fn insert_buyers(app: &App, count: usize) -> Result<Vec<UserId>> {
    let mut insert = QueryBuilder::new("INSERT INTO users (nick_name, created_at) ");
    insert.push_values(0..count, |mut row, _| {
        row.push_bind(users::new_nick_name()).push_bind(app.now());
    });
    let first = insert.build().persistent(false).execute(&app.db().with_long_timeout()).await?.last_insert_id();
    // InnoDB gives consecutive ids to an insert whose number of rows it knows beforehand.
    Ok((first..).take(count).map(UserId).collect())
}

pub async fn account_of(app: &App, login: &str) -> Result<UserId> {
    let login = Login::parse(app.settings(), login)?;
    users::find_by_login(app.db(), &login).await?.context("no account has that phone or mail address")
}
