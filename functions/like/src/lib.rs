//! Likes. MySQL holds every one, so Redis can be lost without any being forgotten or counted twice.

use accounts::users::User;
use api::{Caller, Data, Done, Path, Reply, Routes, routes};
use axum::extract::State;
use platform::App;
use serde::Serialize;
use shops::blogs;
use sqlx::MySqlConnection;
use types::{
    Result,
    ids::{BlogId, UserId},
    input::Switch,
};
use utoipa::ToSchema;

const LIKERS_SHOWN: u32 = 5;

pub fn routes() -> Routes {
    routes![toggle_like, set_like, first_likers]
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct LikeState {
    is_like: bool,
    liked: u32,
}

/// Like a blog, or take the like back
#[utoipa::path(put, path = "/blog/like/{id}", params(("id" = BlogId, Path)), security(("session" = [])),
    responses((status = OK)))]
async fn toggle_like(State(app): State<App>, Caller(user): Caller, Path(blog): Path<BlogId>) -> Result<Done> {
    change(&app, user, blog, |likes| !likes).await.map(|_| Done)
}

/// Set or unset a like. Unlike the toggle, this is safe to repeat
#[utoipa::path(put, path = "/blog/like/{id}/{isLike}", params(("id" = BlogId, Path), ("isLike" = bool, Path)),
    security(("session" = [])), responses((status = OK, body = LikeState)))]
async fn set_like(
    State(app): State<App>,
    Caller(user): Caller,
    Path((blog, wanted)): Path<(BlogId, Switch)>,
) -> Reply<LikeState> {
    change(&app, user, blog, |_| wanted.0).await.map(Data)
}

/// The first five who liked a blog, earliest first
#[utoipa::path(get, path = "/blog/likes/{id}", params(("id" = BlogId, Path)),
    responses((status = OK, body = Vec<User>)))]
async fn first_likers(State(app): State<App>, Path(blog): Path<BlogId>) -> Reply<Vec<User>> {
    if !blogs::may_exist(&app, blog).await {
        return Ok(Data(Vec::new()));
    }
    let likers = sqlx::query_as(
        "SELECT u.id, u.nick_name, u.icon
         FROM blog_likes l STRAIGHT_JOIN users u ON u.id = l.user_id
         WHERE l.blog_id = ? ORDER BY l.created_at, l.id LIMIT ?",
    );
    Ok(Data(likers.bind(blog).bind(LIKERS_SHOWN).fetch_all(app.db()).await?))
}

/// `decide` is told whether the user likes the blog, and says whether they should.
async fn change(app: &App, user: UserId, blog: BlogId, decide: impl FnOnce(bool) -> bool) -> Result<LikeState> {
    let change = async |db: &mut MySqlConnection| {
        let before = blogs::lock(db, blog).await?.liked;
        let like = sqlx::query("SELECT 1 FROM blog_likes WHERE user_id = ? AND blog_id = ?");
        let was_like = like.bind(user).bind(blog).fetch_optional(&mut *db).await?.is_some();
        let is_like = decide(was_like);
        if is_like == was_like {
            return Ok(LikeState { is_like, liked: before });
        }
        let liked = if is_like {
            let insert = sqlx::query("INSERT INTO blog_likes (user_id, blog_id, created_at) VALUES (?, ?, ?)");
            insert.bind(user).bind(blog).bind(app.now()).execute(&mut *db).await?;
            before.saturating_add(1)
        } else {
            let delete = sqlx::query("DELETE FROM blog_likes WHERE user_id = ? AND blog_id = ?");
            delete.bind(user).bind(blog).execute(&mut *db).await?;
            before.saturating_sub(1)
        };
        sqlx::query("UPDATE blogs SET liked = ? WHERE id = ?").bind(liked).bind(blog).execute(db).await?;
        Ok(LikeState { is_like, liked })
    };
    let outcome = app.db().transaction(change).await;
    // After an error too, since a commit that timed out may have happened.
    blogs::changed_by(app, user).await;
    outcome
}
