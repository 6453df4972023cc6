//! Looks at MySQL and Redis while the sales run, for wrongs that would be gone by the end.

use std::{collections::HashSet, time::Duration};

use anyhow::Result;
use futures::future::try_join_all;
use platform::queue::Queue;
use redis::{AsyncCommands, aio::MultiplexedConnection};
use sales::SaleKeys;
use tokio::time::sleep;
use types::ids::{OrderId, VoucherId};

use super::{deployment::Deployment, promise::Promise, sale::Kind, services::connect_to_redis};

const BETWEEN_LOOKS: Duration = Duration::from_millis(100);

/// Never returns. A service that is down is looked at again later.
pub async fn watch(deployment: &Deployment) {
    let sales: Vec<VoucherId> =
        deployment.history().sales.values().filter(|sale| sale.kind != Kind::Probes).map(|sale| sale.id).collect();
    let holders = async {
        loop {
            sleep(BETWEEN_LOOKS).await;
            drop(watch_holders(deployment, &sales).await);
        }
    };
    tokio::join!(watch_mysql(deployment), holders, watch_dead_letters(deployment));
}

async fn watch_mysql(deployment: &Deployment) {
    const COUNTS: &str = "SELECT sales.voucher_id, CAST(stock AS SIGNED), COUNT(id), COUNT(DISTINCT user_id) FROM sales
        JOIN orders ON orders.voucher_id = sales.voucher_id AND status NOT IN ('rejected', 'cancelled', 'expired', 'refunded')
        GROUP BY sales.voucher_id";
    loop {
        sleep(BETWEEN_LOOKS * 3).await;
        let counts = sqlx::query_as::<_, (VoucherId, i64, i64, i64)>(COUNTS).fetch_all(deployment.app.db()).await;
        for (sale, stock, live, buyers) in counts.unwrap_or_default() {
            if live > stock {
                deployment
                    .breach(Promise::NeverOversold, format!("sale {sale} had {live} live orders and {stock} units"));
            }
            if live > buyers {
                deployment
                    .breach(Promise::OneOrderEach, format!("sale {sale} had {live} live orders of {buyers} buyers"));
            }
        }
    }
}

/// Until Redis next loses data, an order that has given its unit back never holds one again.
async fn watch_holders(deployment: &Deployment, sales: &[VoucherId]) -> Result<()> {
    let epoch = deployment.history().redis_epoch;
    if epoch % 2 == 1 {
        return Ok(());
    }
    let mut shards = try_join_all(deployment.platform.services.primaries().into_iter().map(connect_to_redis)).await?;
    let (mut held, mut released) = (HashSet::<OrderId>::new(), HashSet::<OrderId>::new());
    loop {
        let mut holders = HashSet::new();
        for &sale in sales {
            holders.extend(orders_in(&mut shards, &SaleKeys::of(&deployment.app, sale).holders).await?);
        }
        if deployment.history().redis_epoch != epoch {
            return Ok(());
        }
        for order in holders.intersection(&released) {
            deployment
                .breach(Promise::NoUnitStranded, format!("order {order} gave its unit back, and then held it again"));
        }
        released.extend(held.difference(&holders));
        held = holders;
        sleep(BETWEEN_LOOKS).await;
    }
}

/// From whichever shard has the key. The other refuses.
async fn orders_in(shards: &mut [MultiplexedConnection], key: &str) -> Result<Vec<OrderId>> {
    let mut orders = shards[0].hkeys(key).await;
    if let (Err(_), [_, second]) = (&orders, shards) {
        orders = second.hkeys(key).await;
    }
    Ok(orders?)
}

async fn watch_dead_letters(deployment: &Deployment) {
    loop {
        sleep(BETWEEN_LOOKS * 5).await;
        let count = Queue::DeadOrders.backlog(&deployment.app).await.unwrap_or(0);
        let mut history = deployment.history();
        history.max_dead_letters = history.max_dead_letters.max(count);
    }
}
