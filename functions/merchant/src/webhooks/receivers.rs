//! Adding, listing and deleting webhooks.

use accounts::acts::Action;
use api::{Data, Done, Json, Path, Query, Reply, Staff};
use axum::extract::State;
use events::{
    Feed,
    webhooks::{is_suspended, schedule},
};
use platform::{App, queue::Queue};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use sqlx::MySqlConnection;
use types::{
    Code, Result,
    ids::{ShopId, UserId, WebhookId},
    text,
    time::Time,
};
use utoipa::{IntoParams, ToSchema};

use super::{
    access,
    address::{self, WebhookUrl},
    secrets::{self, WebhookSecret},
};

/// For each shop, and as many for the whole site.
const MAX_WEBHOOKS: usize = 5;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase")]
pub struct Whose {
    /// Without it, the whole site for an admin, and otherwise my only shop.
    shop_id: Option<ShopId>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct WebhookForm {
    url: WebhookUrl,
    /// Without it, the whole site for an admin, and otherwise my only shop.
    shop_id: Option<ShopId>,
}

#[skip_serializing_none]
#[derive(Serialize, ToSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct Webhook {
    id: WebhookId,
    url: String,
    create_time: Time,
    #[serde(skip)]
    made_by: UserId,
    /// The name of the person or key that was given the newest secret.
    maker: String,
    /// Its maker has lost the role to make it. Nothing is sent until somebody rolls the secret.
    #[sqlx(skip)]
    suspended: bool,
    /// The receiver took none of the last requests.
    failing: bool,
    /// Until when older secrets sign too.
    overlap_until: Option<Time>,
}

/// The webhooks of a shop, or of the whole site, newest first
#[utoipa::path(get, path = "/merchant/webhooks", security(("session" = ["owner"])), params(Whose),
    responses((status = OK, body = Vec<Webhook>)))]
pub async fn list_webhooks(State(app): State<App>, staff: Staff, Query(whose): Query<Whose>) -> Reply<Vec<Webhook>> {
    let feed = access::feed_of(&staff, whose.shop_id)?;
    let list = sqlx::query_as(
        "SELECT webhooks.id, url, webhooks.created_at AS create_time, made_by, nick_name AS maker, failed_rounds > 0 AS failing,
                (SELECT MAX(expires_at) FROM webhook_secrets WHERE webhook_id = webhooks.id AND expires_at > ?) AS overlap_until
         FROM webhooks JOIN users ON users.id = made_by WHERE webhooks.shop_id = ? ORDER BY webhooks.id DESC",
    );
    let mut webhooks: Vec<Webhook> = list.bind(app.now()).bind(feed).fetch_all(app.db()).await?;
    for webhook in &mut webhooks {
        webhook.suspended = is_suspended(app.db(), feed, webhook.made_by).await?;
    }
    Ok(Data(webhooks))
}

/// Have each event from now on sent to a public HTTPS address
///
/// The secret is shown only here. A shop can have 5 webhooks, and so can the whole site. A URL that is there already
/// is refused with `conflict`, whose `data` is the webhook's id: after a lost reply, roll its secret.
#[utoipa::path(post, path = "/merchant/webhooks", security(("session" = ["owner"])), request_body = WebhookForm,
    responses((status = OK, body = WebhookSecret)))]
pub async fn add_webhook(State(app): State<App>, staff: Staff, Json(form): Json<WebhookForm>) -> Reply<WebhookSecret> {
    let feed = access::feed_of(&staff, form.shop_id)?;
    let url = address::check(&app, &form.url).await?;
    Queue::Webhooks.ensure_configured(&app)?;
    events::number_all(&app, app.settings().service_timeout()).await?;
    let now = app.now();
    let add = async |db: &mut MySqlConnection| {
        // The lock also makes two requests take turns, so that they count each other.
        let newest = events::lock_cursors(db).await?;
        must_have_room(db, feed, url.as_str()).await?;
        let insert = sqlx::query(
            "INSERT INTO webhooks (shop_id, url, made_by, sent_cursor, created_at, paused_until, claimed_until)
             VALUES (?, ?, ?, ?, ?, ?, ?)",
        );
        let insert = insert.bind(feed).bind(url.as_str()).bind(staff.user).bind(newest);
        let id = WebhookId(insert.bind(now).bind(now).bind(now).execute(&mut *db).await?.last_insert_id());
        access::log(db, &staff, Action::AddWebhook, (feed, id), now).await?;
        secrets::add(db, id).await
    };
    let added = app.db().transaction(add).await?;
    if let Err(error) = schedule::plan_until_next_sweep(&app).await {
        tracing::warn!(%error, "a new webhook is left to the sweeper");
    }
    Ok(Data(added))
}

async fn must_have_room(db: &mut MySqlConnection, feed: Feed, url: &str) -> Result<()> {
    if let Some(shop) = feed.shop() {
        let found = sqlx::query("SELECT 1 FROM shops WHERE id = ?").bind(shop).fetch_optional(&mut *db).await?;
        found.ok_or_else(access::no_such_shop)?;
    }
    let others = sqlx::query_as("SELECT id, url FROM webhooks WHERE shop_id = ?");
    let others: Vec<(WebhookId, String)> = others.bind(feed).fetch_all(db).await?;
    if let Some((id, _)) = others.iter().find(|(_, other)| other == url) {
        let text = text!(
            "该网址已有 Webhook。如果没有保存密钥，请更换密钥",
            "That URL has a webhook already. If you lack its secret, roll it"
        );
        return Err(Code::Conflict.because(text).at_field("url").with_data(id));
    }
    if others.len() >= MAX_WEBHOOKS {
        return Err(Code::TooManyWebhooks.into());
    }
    Ok(())
}

/// Stop sending to a webhook, and forget it
#[utoipa::path(delete, path = "/merchant/webhooks/{id}", security(("session" = ["owner"])),
    params(("id" = WebhookId, Path)), responses((status = OK)))]
pub async fn delete_webhook(State(app): State<App>, staff: Staff, Path(id): Path<WebhookId>) -> Result<Done> {
    let delete = async |db: &mut MySqlConnection| {
        let feed = access::lock(db, &staff, id).await?;
        sqlx::query("DELETE FROM webhooks WHERE id = ?").bind(id).execute(&mut *db).await?;
        access::log(db, &staff, Action::DeleteWebhook, (feed, id), app.now()).await
    };
    match app.db().transaction(delete).await {
        // A repeat.
        Err(error) if error.code() == Code::NotFound => Ok(Done),
        deleted => deleted.map(|()| Done),
    }
}
