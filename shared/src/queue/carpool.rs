//! Lets the winners that one process serves at the same moment share a message.
//!
//! Nobody waits for a timer. A full message leaves at once, and a part of one as soon as no other part is on its way.
//! On Lambda an instance has one request at a time, so each order simply leaves alone.

use std::time::Duration;

use anyhow::anyhow;
use tokio::{
    sync::{Mutex, oneshot},
    time::timeout,
};

use super::Queue;
use crate::{
    App, Error, Result,
    orders::{Reservation, Wins, for_log},
};

#[derive(Default)]
pub(crate) struct Carpool {
    waiting: Mutex<Vec<Rider>>,
    part_on_its_way: Mutex<()>,
}

struct Rider {
    reservation: Reservation,
    acknowledge: oneshot::Sender<()>,
}

/// Returns once SQS has acknowledged the message.
pub async fn send_order(app: &App, reservation: Reservation) -> Result<()> {
    let (acknowledge, acknowledged) = oneshot::channel();
    let mut waiting = app.memory().carpool.waiting.lock().await;
    waiting.push(Rider { reservation, acknowledge });
    // In a task, so that a caller who hangs up does not strand the others.
    match waiting.len() {
        Wins::MOST => drop(tokio::spawn(send(app.clone(), std::mem::take(&mut waiting)))),
        1 => drop(tokio::spawn(send_part(app.clone()))),
        _ => {}
    }
    drop(waiting);
    match timeout(app.settings().service_timeout(), acknowledged).await {
        Ok(Ok(())) => Ok(()),
        _ => Err(Error::Unavailable(anyhow!("SQS did not acknowledge order {}", reservation.order_id))),
    }
}

async fn send_part(app: App) {
    let carpool = &app.memory().carpool;
    let _turn = carpool.part_on_its_way.lock().await;
    let riders = std::mem::take(&mut *carpool.waiting.lock().await);
    // They may have left with a message that filled up meanwhile.
    if !riders.is_empty() {
        send(app.clone(), riders).await;
    }
}

async fn send(app: App, riders: Vec<Rider>) {
    let wins = Wins(riders.iter().map(|rider| rider.reservation).collect());
    match Queue::Orders.send_all(&app, &[(wins, Duration::ZERO)]).await {
        // A rider who has given up is told by the next try.
        Ok(()) => riders.into_iter().for_each(|rider| rider.acknowledge.send(()).unwrap_or_default()),
        Err(error) => {
            let order_ids = for_log(riders.iter().map(|rider| rider.reservation.order_id));
            tracing::error!(%error, order_ids, "orders stay in the outbox");
        }
    }
}
