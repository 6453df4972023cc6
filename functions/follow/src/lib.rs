//! Who follows whom.

use accounts::users::{self, User};
use api::{Caller, Data, Done, Path, Reply, Routes, routes};
use axum::extract::State;
use platform::{App, db::is_duplicate};
use sqlx::MySqlConnection;
use types::{Code, Result, ids::UserId, input::Switch, text, time::Time};

/// A page of the feed looks at each author whom its reader follows, so this bounds its cost.
const MAX_FOLLOWED: u32 = 5000;

pub fn routes() -> Routes {
    routes![set_follow, is_following, common_follows]
}

/// Follow or unfollow a user. Safe to repeat
#[utoipa::path(put, path = "/follow/{id}/{isFollow}", params(("id" = UserId, Path), ("isFollow" = bool, Path)),
    security(("session" = [])), responses((status = OK)))]
async fn set_follow(
    State(app): State<App>,
    Caller(follower): Caller,
    Path((followee, wanted)): Path<(UserId, Switch)>,
) -> Result<Done> {
    let follow = Follow { follower, followee };
    if wanted.0 {
        app.db().transaction(async |db| follow.begin(db, app.now()).await).await?;
    } else {
        app.db().transaction(async |db| follow.end(db).await).await?;
    }
    Ok(Done)
}

/// Whether I follow a user
#[utoipa::path(get, path = "/follow/or/not/{id}", params(("id" = UserId, Path)), security(("session" = [])),
    responses((status = OK, body = bool)))]
async fn is_following(State(app): State<App>, Caller(me): Caller, Path(other): Path<UserId>) -> Reply<bool> {
    let follow = sqlx::query("SELECT 1 FROM follows WHERE follower_id = ? AND followee_id = ?");
    Ok(Data(follow.bind(me).bind(other).fetch_optional(app.db()).await?.is_some()))
}

/// Those whom both I and another user follow
#[utoipa::path(get, path = "/follow/common/{id}", params(("id" = UserId, Path)), security(("session" = [])),
    responses((status = OK, body = Vec<User>)))]
async fn common_follows(State(app): State<App>, Caller(me): Caller, Path(other): Path<UserId>) -> Reply<Vec<User>> {
    let common = sqlx::query_as(
        "SELECT u.id, u.nick_name, u.icon
         FROM follows mine
         JOIN follows theirs ON theirs.followee_id = mine.followee_id
         JOIN users u ON u.id = mine.followee_id
         WHERE mine.follower_id = ? AND theirs.follower_id = ? ORDER BY u.id",
    );
    Ok(Data(common.bind(me).bind(other).fetch_all(app.db()).await?))
}

#[derive(Clone, Copy)]
struct Follow {
    follower: UserId,
    followee: UserId,
}

impl Follow {
    async fn begin(self, db: &mut MySqlConnection, now: Time) -> Result<()> {
        if self.follower == self.followee {
            return Err(Code::InvalidInput.because(text!("不能关注自己", "You cannot follow yourself")));
        }
        let users = self.lock_both(db).await?;
        if users.len() < 2 {
            return Err(users::not_found());
        }
        let insert = sqlx::query("INSERT INTO follows (follower_id, followee_id, created_at) VALUES (?, ?, ?)");
        match insert.bind(self.follower).bind(self.followee).bind(now).execute(&mut *db).await {
            Err(error) if is_duplicate(&error) => return Ok(()),
            inserted => inserted?,
        };
        if users.iter().any(|&(user, followed)| user == self.follower && followed >= MAX_FOLLOWED) {
            let text = text!("最多关注 {MAX_FOLLOWED} 人", "You can follow at most {MAX_FOLLOWED} people");
            return Err(Code::TooManyFollows.because(text));
        }
        self.count(db, 1).await
    }

    async fn end(self, db: &mut MySqlConnection) -> Result<()> {
        self.lock_both(db).await?;
        let delete = sqlx::query("DELETE FROM follows WHERE follower_id = ? AND followee_id = ?");
        match delete.bind(self.follower).bind(self.followee).execute(&mut *db).await?.rows_affected() {
            0 => Ok(()),
            _ => self.count(db, -1).await,
        }
    }

    /// Each user that exists, with how many they follow. In the order of ids, so that two people who follow each
    /// other at the same moment do not deadlock.
    async fn lock_both(self, db: &mut MySqlConnection) -> Result<Vec<(UserId, u32)>> {
        let lock = sqlx::query_as(
            "SELECT id, followee FROM users WHERE id IN (?, ?) AND closed_at IS NULL ORDER BY id FOR UPDATE",
        );
        Ok(lock.bind(self.follower).bind(self.followee).fetch_all(db).await?)
    }

    async fn count(self, db: &mut MySqlConnection, change: i8) -> Result<()> {
        let followed = sqlx::query("UPDATE users SET followee = followee + ? WHERE id = ?");
        followed.bind(change).bind(self.follower).execute(&mut *db).await?;
        let fans = sqlx::query("UPDATE users SET fans = fans + ? WHERE id = ?");
        fans.bind(change).bind(self.followee).execute(db).await?;
        Ok(())
    }
}
