//! Joining a line and going from it.

use sqlx::{Executor, MySql, MySqlConnection, QueryBuilder};
use types::{
    Result,
    ids::{OrderId, UserId, VoucherId},
    stored_as_word,
    time::Time,
};

use super::departures;
use crate::sale;

/// A line whose lock is held. Nobody joins it or goes from it without that lock.
#[derive(sqlx::FromRow)]
pub struct Line {
    #[sqlx(rename = "voucher_id")]
    sale: VoucherId,
    last_position: u32,
    served_through: u32,
    pub waiting: u32,
}

/// One stay in a line. Somebody who joins again has another.
#[derive(Clone, Copy, Debug, PartialEq, sqlx::FromRow)]
pub struct Turn {
    pub position: u32,
    pub user_id: UserId,
    joined_at: Time,
    pub status: TurnStatus,
    /// The offer.
    pub order_id: Option<OrderId>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum TurnStatus {
    Waiting,
    Offered,
    /// It came while its owner could not have an order.
    Skipped,
    Left,
}

stored_as_word!(TurnStatus);

/// Somebody near the head of a line.
#[derive(sqlx::FromRow)]
pub(crate) struct Candidate {
    #[sqlx(flatten)]
    pub turn: Turn,
    pub may_order: bool,
}

impl Turn {
    pub async fn latest(db: impl Executor<'_, Database = MySql>, sale: VoucherId, of: UserId) -> Result<Option<Self>> {
        let latest = sqlx::query_as(
            "SELECT * FROM line_turns FORCE INDEX (of_person) WHERE voucher_id = ? AND user_id = ?
             ORDER BY position DESC LIMIT 1",
        );
        Ok(latest.bind(sale).bind(of).fetch_optional(db).await?)
    }

    pub fn is_waiting(&self) -> bool {
        self.status == TurnStatus::Waiting
    }

    pub(crate) fn offered(self, order: OrderId) -> Self {
        Self { status: TurnStatus::Offered, order_id: Some(order), ..self }
    }

    pub(crate) fn skipped(self) -> Self {
        Self { status: TurnStatus::Skipped, ..self }
    }
}

impl Line {
    pub async fn lock(db: &mut MySqlConnection, sale: VoucherId) -> Result<Self> {
        let lock = sqlx::query_as("SELECT * FROM sale_lines WHERE voucher_id = ? FOR UPDATE").bind(sale);
        lock.fetch_optional(db).await?.ok_or_else(sale::not_found)
    }

    /// Puts somebody who is not waiting at the end.
    pub async fn join(mut self, db: &mut MySqlConnection, user: UserId, now: Time) -> Result<()> {
        (self.last_position, self.waiting) = (self.last_position + 1, self.waiting + 1);
        let join = sqlx::query("INSERT INTO line_turns (voucher_id, position, user_id, joined_at) VALUES (?, ?, ?, ?)");
        join.bind(self.sale).bind(self.last_position).bind(user).bind(now).execute(&mut *db).await?;
        self.save(db).await
    }

    /// Keeps the first positions for a draw's entries, so that latecomers can join before it is made.
    pub(super) async fn keep_for_draw(mut self, db: &mut MySqlConnection, entries: u32) -> Result<()> {
        (self.last_position, self.waiting) = (entries, entries);
        self.save(db).await
    }

    /// For a turn that is waiting.
    pub async fn leave(self, db: &mut MySqlConnection, turn: Turn, now: Time) -> Result<()> {
        self.end_turns(db, &[Turn { status: TurnStatus::Left, ..turn }], now).await
    }

    /// The first who wait, in their order. None of them can be banned or close their account until the commit.
    pub(crate) async fn head(&self, db: &mut MySqlConnection, count: u32) -> Result<Vec<Candidate>> {
        let head = sqlx::query_as(
            "SELECT turns.*,
                    banned_at IS NULL AND closed_at IS NULL AND NOT EXISTS (
                      SELECT * FROM orders WHERE orders.voucher_id = turns.voucher_id AND holder_id = turns.user_id
                    ) AS may_order
             FROM line_turns AS turns FORCE INDEX (PRIMARY) STRAIGHT_JOIN users ON users.id = user_id
             WHERE voucher_id = ? AND position > ? AND status = 'waiting' ORDER BY position LIMIT ? FOR SHARE OF users",
        );
        Ok(head.bind(self.sale).bind(self.served_through).bind(count).fetch_all(db).await?)
    }

    /// Records what became of the first turns of [`Self::head`].
    pub(crate) async fn advance(mut self, db: &mut MySqlConnection, served: &[Turn], now: Time) -> Result<()> {
        let Some(last) = served.last() else { return Ok(()) };
        self.served_through = last.position;
        self.end_turns(db, served, now).await
    }

    async fn end_turns(mut self, db: &mut MySqlConnection, turns: &[Turn], now: Time) -> Result<()> {
        // The rows exist. This is how one statement gives each of them other values.
        let mut end = QueryBuilder::new(
            "INSERT INTO line_turns (voucher_id, position, user_id, joined_at, status, order_id, ended_at) ",
        );
        end.push_values(turns, |mut row, turn| {
            row.push_bind(self.sale).push_bind(turn.position).push_bind(turn.user_id).push_bind(turn.joined_at);
            row.push_bind(turn.status).push_bind(turn.order_id).push_bind(now);
        });
        end.push(
            " AS new ON DUPLICATE KEY UPDATE status = new.status, order_id = new.order_id, ended_at = new.ended_at",
        );
        end.build().execute(&mut *db).await?;
        departures::record(db, self.sale, turns.iter().map(|turn| turn.position).collect()).await?;
        self.waiting -= turns.len() as u32;
        self.save(db).await
    }

    async fn save(self, db: &mut MySqlConnection) -> Result<()> {
        let save = sqlx::query(
            "UPDATE sale_lines SET last_position = ?, served_through = ?, waiting = ? WHERE voucher_id = ?",
        );
        save.bind(self.last_position).bind(self.served_through).bind(self.waiting).bind(self.sale).execute(db).await?;
        Ok(())
    }
}
