//! A webhook's secrets. While several are valid, a request carries a signature by each.

use std::time::Duration;

use accounts::acts::Action;
use api::{Data, OptionalJson, Path, Reply, Staff};
use axum::extract::State;
use platform::App;
use serde::{Deserialize, Serialize};
use sqlx::MySqlConnection;
use types::{Code, Result, ids::WebhookId, text, time::Time, webhook::new_secret, whole_number};
use utoipa::ToSchema;

use super::access;

const MAX_SECRETS: u64 = 5;
const USUAL_OVERLAP: OverlapHours = OverlapHours(24);

whole_number!(pub OverlapHours(u32), 0..=168);

#[derive(Serialize, ToSchema)]
pub struct WebhookSecret {
    id: WebhookId,
    /// It is never shown again.
    secret: String,
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SecretRoll {
    /// For how long the older secrets sign too, at most. 24 unless it is given. Give 0 if one has leaked.
    overlap_hours: Option<OverlapHours>,
}

/// Give a webhook a new secret
///
/// The caller becomes its maker, so this also resumes a webhook that is suspended.
#[utoipa::path(post, path = "/merchant/webhooks/{id}/secret", security(("session" = ["owner"])),
    params(("id" = WebhookId, Path)), request_body = Option<SecretRoll>, responses((status = OK, body = WebhookSecret)))]
pub async fn roll_webhook_secret(
    State(app): State<App>,
    staff: Staff,
    Path(id): Path<WebhookId>,
    OptionalJson(roll): OptionalJson<SecretRoll>,
) -> Reply<WebhookSecret> {
    let (now, OverlapHours(hours)) = (app.now(), roll.overlap_hours.unwrap_or(USUAL_OVERLAP));
    let roll = async |db: &mut MySqlConnection| {
        let feed = access::lock(db, &staff, id).await?;
        expire_all(db, id, now + Duration::from_hours(hours.into()), now).await?;
        sqlx::query("UPDATE webhooks SET made_by = ? WHERE id = ?").bind(staff.user).bind(id).execute(&mut *db).await?;
        access::log(db, &staff, Action::RollWebhookSecret, (feed, id), now).await?;
        add(db, id).await
    };
    app.db().transaction(roll).await.map(Data)
}

pub async fn add(db: &mut MySqlConnection, id: WebhookId) -> Result<WebhookSecret> {
    let (insert, secret) = ("INSERT INTO webhook_secrets (webhook_id, secret) VALUES (?, ?)", new_secret());
    sqlx::query(insert).bind(id).bind(&secret).execute(db).await?;
    Ok(WebhookSecret { id, secret })
}

/// Every older secret keeps its overlap, so a roll that is repeated after a lost reply does not end the one in use.
async fn expire_all(db: &mut MySqlConnection, id: WebhookId, at: Time, now: Time) -> Result<()> {
    let expire = "UPDATE webhook_secrets SET expires_at = ? WHERE webhook_id = ? AND IFNULL(expires_at > ?, TRUE)";
    sqlx::query(expire).bind(at).bind(id).bind(at).execute(&mut *db).await?;
    let delete = sqlx::query("DELETE FROM webhook_secrets WHERE webhook_id = ? AND expires_at <= ?");
    delete.bind(id).bind(now).execute(&mut *db).await?;
    let left = sqlx::query_scalar("SELECT CAST(COUNT(*) AS UNSIGNED) FROM webhook_secrets WHERE webhook_id = ?");
    let left: u64 = left.bind(id).fetch_one(db).await?;
    if left >= MAX_SECRETS {
        let text = text!(
            "同时有效的密钥最多 {MAX_SECRETS} 个。请等旧密钥过期，或更换时不保留旧密钥",
            "At most {MAX_SECRETS} secrets can sign at once. Wait for one to expire, or roll without an overlap"
        );
        return Err(Code::InvalidInput.because(text).at_field("overlapHours"));
    }
    Ok(())
}
