//! Sends events to the receivers of webhooks, at least once each.
//!
//! A receiver is served in rounds of a few requests, each in a task of its own. While any round is under way, the
//! sender goes on looking for other receivers that have something due, so none waits for a slow one.

mod pauses;
mod request;
mod round;

use std::time::Duration;

use aws_lambda_events::sqs::{SqsBatchResponse, SqsEvent};
use platform::App;
use tokio::{
    task::JoinSet,
    time::{Instant, timeout},
};
use types::{Result, ids::WebhookId};

/// Leaves the last round time to end within the function's 30 s.
const START_WITHIN: Duration = Duration::from_secs(16);
/// A slow receiver's last round thus ends while those of others can still start.
const START_SLOW_WITHIN: Duration = START_WITHIN.saturating_sub(request::TIMEOUT);
const LOOK_EVERY: Duration = Duration::from_secs(1);
/// Keeps the sockets below Lambda's 1,024. Slow receivers cannot fill more than half.
const ROUNDS_AT_ONCE: usize = 40;

type Rounds = JoinSet<Result<()>>;

/// No message fails, since the next one asks for the same.
pub async fn handle(app: &App, _: SqsEvent) -> SqsBatchResponse {
    if let Err(error) = send_due(app).await {
        tracing::error!(%error, "webhooks are left to the next look");
    }
    SqsBatchResponse::default()
}

/// Returns when nothing is due or its time is up, and always after the rounds that it began.
pub async fn send_due(app: &App) -> Result<()> {
    let mut rounds = Rounds::new();
    let mut outcome = keep_starting(app, &mut rounds).await;
    for ended in rounds.join_all().await {
        outcome = outcome.and(ended);
    }
    outcome
}

async fn keep_starting(app: &App, rounds: &mut Rounds) -> Result<()> {
    let began = Instant::now();
    while began.elapsed() < START_WITHIN {
        let has_more = events::number_some(app).await?;
        for (webhook, is_slow) in due(app).await? {
            let (time, room) =
                if is_slow { (START_SLOW_WITHIN, ROUNDS_AT_ONCE / 2) } else { (START_WITHIN, ROUNDS_AT_ONCE) };
            if began.elapsed() < time && rounds.len() < room && round::claim(app, webhook).await? {
                rounds.spawn(round::run(app.clone(), webhook));
            }
        }
        if rounds.is_empty() && !has_more {
            break;
        }
        let mut ended = timeout(LOOK_EVERY, rounds.join_next()).await.ok().flatten();
        while let Some(round) = ended {
            round.map_err(anyhow::Error::new)??;
            ended = rounds.try_join_next();
        }
    }
    Ok(())
}

/// The webhooks that have something to send now, and whether each is slow. Who has waited longest comes first.
async fn due(app: &App) -> Result<Vec<(WebhookId, bool)>> {
    let due = sqlx::query_as(
        "SELECT id, is_slow FROM webhooks LEFT JOIN feeds USING (shop_id)
         WHERE claimed_until <= ? AND (retry_at <= ? OR (paused_until <= ? AND newest_cursor > sent_cursor))
         ORDER BY is_slow, claimed_until LIMIT ?",
    );
    let now = app.now();
    Ok(due.bind(now).bind(now).bind(now).bind(ROUNDS_AT_ONCE as u32).fetch_all(app.db()).await?)
}
