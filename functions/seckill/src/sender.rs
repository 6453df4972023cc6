//! Sends wins to the order queue. Those that one process makes at the same moment share a message.
//!
//! Nobody waits for a timer. A full message leaves at once, and a partial one as soon as no other is on its way.
//! On Lambda an instance has one request at a time, so each order simply leaves alone.

use std::time::Duration;

use anyhow::anyhow;
use platform::{App, queue::Queue};
use sales::{
    orders::{Reservation, for_log},
    reservations::Wins,
};
use tokio::{
    sync::{Mutex, oneshot},
    time::timeout,
};
use tracing::Instrument;
use types::{Error, Result};

#[derive(Default)]
struct Batcher {
    pending: Mutex<Vec<PendingWin>>,
    sending_partial: Mutex<()>,
}

struct PendingWin {
    reservation: Reservation,
    acknowledge: oneshot::Sender<()>,
}

/// Returns once the queue has acknowledged the message.
pub async fn send_order(app: &App, reservation: Reservation) -> Result<()> {
    let (batcher, (acknowledge, acknowledged)) = (app.state::<Batcher>(), oneshot::channel());
    let mut pending = batcher.pending.lock().await;
    pending.push(PendingWin { reservation, acknowledge });
    // In a task, so that a caller who hangs up does not strand the others. The span gives its log the request's id.
    match pending.len() {
        Wins::MAX => drop(tokio::spawn(send(app.clone(), std::mem::take(&mut pending)).in_current_span())),
        1 => drop(tokio::spawn(send_partial(app.clone()).in_current_span())),
        _ => {}
    }
    drop(pending);
    match timeout(app.settings().service_timeout(), acknowledged).await {
        Ok(Ok(())) => Ok(()),
        _ => Err(Error::Unavailable(anyhow!("the queue did not acknowledge order {}", reservation.order_id))),
    }
}

async fn send_partial(app: App) {
    let batcher = app.state::<Batcher>();
    let _turn = batcher.sending_partial.lock().await;
    let batch = std::mem::take(&mut *batcher.pending.lock().await);
    // They may have left with a message that filled up meanwhile.
    if !batch.is_empty() {
        send(app, batch).await;
    }
}

async fn send(app: App, batch: Vec<PendingWin>) {
    let wins = Wins(batch.iter().map(|win| win.reservation).collect());
    let order_ids = for_log(batch.iter().map(|win| win.reservation.order_id));
    match Queue::Orders.send_all(&app, &[(wins, Duration::ZERO)]).await {
        Ok(()) => {
            tracing::info!(order_ids, "orders are queued");
            // A buyer who has given up is told by the next try.
            batch.into_iter().for_each(|win| win.acknowledge.send(()).unwrap_or_default());
        }
        Err(error) => tracing::error!(%error, order_ids, "orders stay in the outbox"),
    }
}
