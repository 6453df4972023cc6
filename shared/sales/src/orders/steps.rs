//! Moving a stored order from one status to the next.

use platform::db::push_list;
use sqlx::{MySqlConnection, QueryBuilder};
use types::{
    Result,
    ids::{OrderId, UserId, VoucherId},
    time::Time,
};

use super::{
    cause::{Cause, CauseKind},
    changes::record_change,
    order::{Order, OrderState, for_log},
    status::Status,
};

/// A step after which the order still holds its unit.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    Pay,
    Redeem,
    Ship,
}

impl Step {
    /// False if the order is not in the status that the step starts from, or can no longer be paid.
    pub async fn take(self, db: &mut MySqlConnection, order: &Order, by: Option<UserId>, now: Time) -> Result<bool> {
        let (from, to) = match self {
            Self::Pay if order.called_off || order.closed_down => return Ok(false),
            Self::Pay => (Status::Unpaid, Status::Paid),
            Self::Redeem => (Status::Paid, Status::Redeemed),
            Self::Ship => (Status::Paid, Status::Shipped),
        };
        order.must_not_be_called_off()?;
        Ok(!Transition { from, to, by, cause: None, now }.apply(db, order.voucher_id, &[order.id]).await?.is_empty())
    }
}

/// Makes `refunding` those of the orders that are in the status `from`, and returns them. Their payments are the caller's.
pub async fn begin_refunds(
    db: &mut MySqlConnection,
    voucher: VoucherId,
    orders: &[OrderId],
    from: Status,
    cause: Cause<'_>,
    now: Time,
) -> Result<Vec<OrderId>> {
    let transition = Transition { from, to: Status::Refunding, by: cause.by(), cause: Some(cause), now };
    Ok(transition.apply(db, voucher, orders).await?.into_iter().map(|order| order.id).collect())
}

/// How many of the orders were ever redeemed or shipped.
pub(crate) async fn count_used(db: &mut MySqlConnection, orders: &[OrderState]) -> Result<u32> {
    let mut count =
        QueryBuilder::new("SELECT COUNT(*) FROM order_steps WHERE status IN ('redeemed', 'shipped') AND order_id IN ");
    push_list(&mut count, orders.iter().map(|order| order.id));
    let count: i64 = count.build_query_scalar().fetch_one(db).await?;
    Ok(count as u32)
}

pub(crate) struct Transition<'a> {
    pub from: Status,
    pub to: Status,
    /// Absent if it is the clock or the payment provider.
    pub by: Option<UserId>,
    pub cause: Option<Cause<'a>>,
    pub now: Time,
}

impl Transition<'_> {
    /// Moves those orders of a voucher that are in the first status, records it in their history and for the feed, and returns them.
    /// Of two transitions that race from one status, exactly one finds the order there.
    pub async fn apply(
        self,
        db: &mut MySqlConnection,
        voucher: VoucherId,
        orders: &[OrderId],
    ) -> Result<Vec<OrderState>> {
        let Self { from, to, by, cause, now } = self;
        let mut select = QueryBuilder::new("SELECT id, user_id, status FROM orders FORCE INDEX (PRIMARY) WHERE id IN ");
        push_list(&mut select, orders.iter().copied());
        select.push(" AND voucher_id = ").push_bind(voucher).push(" AND status = ").push_bind(from).push(" FOR UPDATE");
        let ready: Vec<OrderState> = select.build_query_as().fetch_all(&mut *db).await?;
        if ready.is_empty() {
            return Ok(ready);
        }
        tracing::info!(order_ids = for_log(ready.iter().map(|order| order.id)), ?to, "orders take a step");

        let mut update = QueryBuilder::new("UPDATE orders SET status = ");
        push_list(update.push_bind(to).push(" WHERE id IN "), ready.iter().map(|order| order.id));
        update.build().execute(&mut *db).await?;

        let mut history =
            QueryBuilder::new("INSERT INTO order_steps (order_id, status, taken_at, taken_by, cause, reason) ");
        history.push_values(&ready, |mut values, order| {
            values.push_bind(order.id).push_bind(to).push_bind(now).push_bind(by);
            values.push_bind(cause.map(CauseKind::from)).push_bind(cause.and_then(Cause::reason));
        });
        history.build().execute(&mut *db).await?;
        let changed: Vec<_> = ready.iter().map(|order| (order.id, to)).collect();
        record_change(db, voucher, &changed, now).await?;
        Ok(ready.into_iter().map(|order| OrderState { status: to, ..order }).collect())
    }
}
