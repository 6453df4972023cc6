//! A round: a few retries and the next events of one webhook, sent at the same time.
//!
//! Nothing is stored until the answers are in. If the sender dies before that, its claim expires and the round is repeated.

use std::time::Duration;

use events::{
    Event, Feed,
    webhooks::{AttemptOutcome, TEST_TYPE, WebhookBody, is_suspended},
};
use futures::future::join_all;
use platform::App;
use sqlx::{MySqlConnection, QueryBuilder};
use tokio::time::Instant;
use types::{
    Result,
    ids::{DeliveryId, EventCursor, UserId, WebhookId},
    time::Time,
};

use crate::{
    pauses,
    request::{Answer, Receiver},
};

/// Half of them at most are retries.
const REQUESTS: u32 = 20;
const CLAIM_FOR: Duration = Duration::from_secs(30);
const SLOW: Duration = Duration::from_secs(2);
/// How often the maker of a suspended webhook is looked up again.
const RECHECK_AFTER: Duration = Duration::from_mins(1);

#[derive(sqlx::FromRow)]
struct Webhook {
    id: WebhookId,
    shop_id: Feed,
    url: String,
    made_by: UserId,
    sent_cursor: EventCursor,
    newest_cursor: Option<EventCursor>,
    failed_rounds: u32,
    paused_until: Time,
}

#[derive(sqlx::FromRow)]
struct Delivery {
    /// Absent until its first attempt is stored.
    id: Option<DeliveryId>,
    /// Absent for a test.
    event_id: Option<EventCursor>,
    created_at: Time,
    attempts: u32,
}

/// A delivery with what is sent for it.
struct Message {
    delivery: Delivery,
    id: String,
    body: String,
}

/// False if another sender was quicker.
pub async fn claim(app: &App, id: WebhookId) -> Result<bool> {
    let (claim, now) = ("UPDATE webhooks SET claimed_until = ? WHERE id = ? AND claimed_until <= ?", app.now());
    Ok(sqlx::query(claim).bind(now + CLAIM_FOR).bind(id).bind(now).execute(app.db()).await?.rows_affected() == 1)
}

/// For a webhook that the caller has claimed.
pub async fn run(app: App, id: WebhookId) -> Result<()> {
    let (app, db) = (&app, app.db());
    let find = sqlx::query_as::<_, Webhook>("SELECT * FROM webhooks LEFT JOIN feeds USING (shop_id) WHERE id = ?");
    let Some(mut webhook) = find.bind(id).fetch_optional(db).await? else { return Ok(()) };
    if is_suspended(db, webhook.shop_id, webhook.made_by).await? {
        let hold = sqlx::query("UPDATE webhooks SET claimed_until = ? WHERE id = ?");
        hold.bind(app.now() + RECHECK_AFTER).bind(id).execute(db).await?;
        return Ok(());
    }
    let receiver = Receiver::new(app, &webhook.url, &webhook.secrets(app).await?).await?;
    let messages = webhook.next_messages(app).await?;
    let began = Instant::now();
    let requests: Vec<_> = messages.iter().map(|message| receiver.post(app, &message.id, &message.body)).collect();
    let answers = join_all(requests).await;
    let is_slow = began.elapsed() > SLOW;

    let attempts: Vec<_> = messages.into_iter().map(|message| message.delivery).zip(answers).collect();
    webhook.judge_receiver(&attempts, app.now());
    db.transaction(async |db| webhook.store(db, &attempts, is_slow, app.now()).await).await
}

impl Webhook {
    async fn secrets(&self, app: &App) -> Result<Vec<String>> {
        let secrets = "SELECT secret FROM webhook_secrets WHERE webhook_id = ? AND IFNULL(expires_at > ?, TRUE)";
        Ok(sqlx::query_scalar(secrets).bind(self.id).bind(app.now()).fetch_all(app.db()).await?)
    }

    async fn next_messages(&mut self, app: &App) -> Result<Vec<Message>> {
        let (db, now) = (app.db(), app.now());
        let retries = sqlx::query_as(
            "SELECT id, event_id, created_at, attempts FROM webhook_deliveries FORCE INDEX (due)
             WHERE webhook_id = ? AND due_at <= ? ORDER BY due_at LIMIT ?",
        );
        let retries: Vec<Delivery> = retries.bind(self.id).bind(now).bind(REQUESTS / 2).fetch_all(db).await?;
        let new = self.take_new_events(app, REQUESTS - retries.len() as u32).await?;

        let cursors: Vec<EventCursor> = retries.iter().filter_map(|retry| retry.event_id).collect();
        let retried = events::by_cursors(db, cursors).await?;
        let mut messages = Vec::new();
        for retry in retries {
            let event = retried.iter().find(|event| Some(event.cursor) == retry.event_id);
            if event.is_some() || retry.event_id.is_none() {
                messages.push(Message::new(retry, event.cloned())?);
            }
        }
        for event in new {
            let first = Delivery { id: None, event_id: Some(event.cursor), created_at: now, attempts: 0 };
            messages.push(Message::new(first, Some(event))?);
        }
        Ok(messages)
    }

    /// Moves `sent_cursor` past them. A receiver that is down gets one after each pause, and the rest when it is back.
    async fn take_new_events(&mut self, app: &App, room: u32) -> Result<Vec<Event>> {
        if app.now() < self.paused_until {
            return Ok(Vec::new());
        }
        let limit = if self.failed_rounds < pauses::DOWN_AFTER { room } else { 1 };
        let new = Feed::page(app.db(), &[self.shop_id], self.sent_cursor, limit).await?;
        // With an empty page, any events that were still to be sent have expired.
        let reached = new.last().map(|event| event.cursor).or(self.newest_cursor);
        self.sent_cursor = self.sent_cursor.max(reached.unwrap_or(self.sent_cursor));
        Ok(new)
    }

    /// Retries that fail earn no pause, or an event that is always refused would delay the later ones.
    fn judge_receiver(&mut self, attempts: &[(Delivery, Answer)], now: Time) {
        if attempts.iter().any(|(_, answer)| answer.outcome == AttemptOutcome::Delivered) {
            self.failed_rounds = 0;
            self.paused_until = now;
            return;
        }
        let Some(&(_, Answer { outcome, http_status })) = attempts.first() else { return };
        tracing::warn!(webhook = self.id.0, ?outcome, http_status, "a receiver took nothing");
        if attempts.iter().any(|(delivery, _)| delivery.id.is_none()) {
            self.failed_rounds += 1;
            self.paused_until = now + pauses::of_receiver(self.failed_rounds);
        } else {
            // The console still shows it as failing.
            self.failed_rounds = self.failed_rounds.max(1);
        }
    }

    /// Ends the claim.
    async fn store(
        &self,
        db: &mut MySqlConnection,
        attempts: &[(Delivery, Answer)],
        is_slow: bool,
        now: Time,
    ) -> Result<()> {
        // First, since the console too locks a webhook before its deliveries.
        let release = sqlx::query(
            "UPDATE webhooks SET sent_cursor = GREATEST(sent_cursor, ?), failed_rounds = ?, paused_until = ?, is_slow = ?,
                                 claimed_until = ? WHERE id = ?",
        );
        let release = release.bind(self.sent_cursor).bind(self.failed_rounds).bind(self.paused_until);
        release.bind(is_slow).bind(now).bind(self.id).execute(&mut *db).await?;

        if !attempts.is_empty() {
            let mut upsert = QueryBuilder::new(
                "INSERT INTO webhook_deliveries
                   (id, webhook_id, event_id, created_at, attempts, attempted_at, outcome, http_status, due_at) ",
            );
            upsert.push_values(attempts, |mut row, (delivery, answer)| {
                row.push_bind(delivery.id).push_bind(self.id).push_bind(delivery.event_id);
                row.push_bind(delivery.created_at).push_bind(delivery.attempts + 1).push_bind(now);
                row.push_bind(answer.outcome).push_bind(answer.http_status).push_bind(delivery.retry_at(answer, now));
            });
            upsert.push(
                " AS new ON DUPLICATE KEY UPDATE attempts = new.attempts, attempted_at = new.attempted_at,
                    outcome = new.outcome, http_status = new.http_status, due_at = new.due_at",
            );
            upsert.build().execute(&mut *db).await?;
        }
        let earliest = sqlx::query_scalar("SELECT MIN(due_at) FROM webhook_deliveries WHERE webhook_id = ?");
        let earliest: Option<Time> = earliest.bind(self.id).fetch_one(&mut *db).await?;
        sqlx::query("UPDATE webhooks SET retry_at = ? WHERE id = ?").bind(earliest).bind(self.id).execute(db).await?;
        Ok(())
    }
}

impl Delivery {
    /// A test is tried once.
    fn retry_at(&self, answer: &Answer, now: Time) -> Option<Time> {
        let is_owed = answer.outcome != AttemptOutcome::Delivered && self.event_id.is_some();
        pauses::next_attempt(self.attempts + 1, self.created_at, now).filter(|_| is_owed)
    }
}

impl Message {
    /// Without an event, it is a test.
    fn new(delivery: Delivery, data: Option<Event>) -> Result<Self> {
        let (id, kind, timestamp) = match &data {
            Some(event) => (event.id.clone(), event.kind.clone(), event.time),
            None => (format!("test_{}", delivery.id.map_or(0, u64::from)), TEST_TYPE.to_owned(), delivery.created_at),
        };
        Ok(Self { delivery, id, body: serde_json::to_string(&WebhookBody { kind, timestamp, data })? })
    }
}
