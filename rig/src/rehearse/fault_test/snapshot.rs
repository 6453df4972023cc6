//! What MySQL, Redis, the queue and Stripe hold once a fault test is over, and what the site then publishes. Read with
//! queries of its own, so that a mistake in the product's statement cannot hide another.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use platform::queue::Queue;
use redis::AsyncCommands;
use sales::{SaleKeys, line::TurnStatus, orders::Status};
use serde_json::Value;
use types::ids::{OrderId, ShopId, UserId, VoucherId};

use super::{
    deployment::{Deployment, Person},
    sale::{Kind, Sale},
};
use crate::stripe::Account;

const ORDERS: &str = "SELECT id, user_id, voucher_id, status, CAST(price AS SIGNED) AS price,
    (SELECT CAST(IFNULL(-SUM(amount), 0) AS SIGNED) FROM credit_entries WHERE order_id = orders.id AND amount < 0) AS debited,
    (SELECT CAST(IFNULL(SUM(amount), 0) AS SIGNED) FROM credit_entries WHERE order_id = orders.id AND amount > 0) AS credited,
    (SELECT CAST(IFNULL(SUM(amount), 0) AS SIGNED) FROM payments WHERE order_id = orders.id AND payments.status = 'captured') AS captured
    FROM orders";
const TURNS: &str = "SELECT position, user_id, status, order_id FROM line_turns WHERE voucher_id = ? ORDER BY position";
const WRONG_BALANCES: &str = "SELECT user_id FROM credit_balances
    WHERE balance <> (SELECT IFNULL(SUM(amount), 0) FROM credit_entries WHERE user_id = credit_balances.user_id)";

#[derive(Clone, sqlx::FromRow)]
pub struct Row {
    pub id: OrderId,
    pub user_id: UserId,
    pub voucher_id: VoucherId,
    pub status: Status,
    pub price: i64,
    /// What was taken from its buyer's store credit, and what was put back.
    pub debited: i64,
    pub credited: i64,
    pub captured: i64,
}

#[derive(Clone, Copy, sqlx::FromRow)]
pub struct Turn {
    pub position: u32,
    pub user_id: UserId,
    pub status: TurnStatus,
    pub order_id: Option<OrderId>,
}

/// Cents that came in for an order, and those that went back.
#[derive(Clone, Copy, Default)]
pub struct Flow {
    pub paid: i64,
    pub refunded: i64,
}

#[derive(Default)]
pub struct SaleState {
    pub stock: i64,
    pub taken: i64,
    /// In the order of the line.
    pub turns: Vec<Turn>,
    /// What is published of its draw, and the frozen numbers.
    pub draw: Value,
    pub numbers: String,
    /// Redis's side.
    pub holders: HashMap<OrderId, UserId>,
    pub buyers: HashMap<UserId, OrderId>,
    pub left: Option<i64>,
}

#[derive(Default)]
pub struct Snapshot {
    pub sales: BTreeMap<VoucherId, SaleState>,
    pub orders: BTreeMap<OrderId, Row>,
    /// By Stripe's own books.
    pub at_stripe: HashMap<OrderId, Flow>,
    /// As the shops' owners see them.
    pub accounts: BTreeMap<ShopId, Value>,
    pub wrong_balances: Vec<UserId>,
    /// In an outbox, the order queue or its dead-letter queue.
    pub on_their_way: u64,
    /// Sessions that were ended, and work.
    pub revived_sessions: usize,
}

impl Snapshot {
    pub async fn read(deployment: &Deployment, admin: &Person) -> Result<Self> {
        let (app, mut snapshot) = (&deployment.app, Self::default());
        let sales: Vec<Sale> = deployment.history().sales.values().cloned().collect();
        // In the direction in which orders travel, so that none is missed.
        for sale in &sales {
            let outbox: u64 = app.redis().zcard(SaleKeys::of(app, sale.id).outbox).await?;
            snapshot.on_their_way += outbox;
        }
        snapshot.on_their_way += Queue::Orders.backlog(app).await? + Queue::DeadOrders.backlog(app).await?;
        let orders: Vec<Row> = sqlx::query_as(ORDERS).fetch_all(app.db()).await?;
        snapshot.orders = orders.into_iter().map(|row| (row.id, row)).collect();
        snapshot.wrong_balances = sqlx::query_scalar(WRONG_BALANCES).fetch_all(app.db()).await?;
        snapshot.at_stripe = flows_in(&deployment.stripe.account());
        for sale in &sales {
            snapshot.sales.insert(sale.id, SaleState::read(deployment, admin, sale).await?);
        }
        for shop in sales.iter().map(|sale| sale.shop.id).collect::<BTreeSet<_>>() {
            let request = format!("GET /merchant/shops/{shop}/account");
            snapshot.accounts.insert(shop, deployment.ask_for_data(admin, "merchant", &request, &Value::Null).await?);
        }
        let ended_sessions = deployment.history().ended_sessions.clone();
        for token in &ended_sessions {
            snapshot.revived_sessions += usize::from(!deployment.refuses(token, "payment", "GET /credit").await);
        }
        Ok(snapshot)
    }

    pub fn orders_of(&self, sale: VoucherId) -> impl Iterator<Item = &Row> {
        self.orders.values().filter(move |row| row.voucher_id == sale)
    }

    pub fn live(&self, sale: VoucherId) -> impl Iterator<Item = &Row> {
        self.orders_of(sale).filter(|row| row.status.is_live())
    }
}

impl SaleState {
    async fn read(deployment: &Deployment, admin: &Person, sale: &Sale) -> Result<Self> {
        let app = &deployment.app;
        let (keys, mut redis) = (SaleKeys::of(app, sale.id), app.redis());
        let counts = sqlx::query_as("SELECT stock, taken FROM sales WHERE voucher_id = ?").bind(sale.id);
        let (stock, taken): (u32, u32) = counts.fetch_one(app.db()).await?;
        let mut state = Self {
            stock: stock.into(),
            taken: taken.into(),
            turns: sqlx::query_as(TURNS).bind(sale.id).fetch_all(app.db()).await?,
            holders: redis.hgetall(&keys.holders).await?,
            buyers: redis.hgetall(&keys.buyers).await?,
            left: sales::survey(app, sale.id).await?.map(|survey| survey.left),
            ..Self::default()
        };
        if sale.kind == Kind::Draw {
            let get = async |path: &str| {
                let request = format!("GET /sales/{}/{path}", sale.id);
                deployment.ask_until_answered(admin, "voucher", &request, &Value::Null).await
            };
            state.draw = get("draw").await?.data;
            state.numbers = get("draw/numbers").await?.data.as_str().unwrap_or_default().to_owned();
        }
        Ok(state)
    }
}

fn flows_in(stripe: &Account) -> HashMap<OrderId, Flow> {
    let mut flows = HashMap::<OrderId, Flow>::new();
    for session in stripe.sessions.iter().filter(|session| session["payment_status"] == "paid") {
        // The reference is the order's id, a dash and the payment's.
        let order = session["client_reference_id"].as_str().and_then(|it| it.split('-').next()?.parse().ok());
        let flow = flows.entry(OrderId(order.unwrap_or_default())).or_default();
        let refunds = stripe.refunds.iter().filter(|refund| refund["payment_intent"] == session["payment_intent"]);
        flow.paid += session["amount_total"].as_i64().unwrap_or_default();
        flow.refunded += refunds.filter_map(|refund| refund["amount"].as_i64()).sum::<i64>();
    }
    flows
}
