//! Holds what each buyer was told against MySQL.

use std::{collections::HashMap, fmt};

use anyhow::Result;
use platform::App;
use sales::orders::{OrderState, Status};
use types::ids::{OrderId, VoucherId};

use super::{Args, buyer::Buyer, crowd::Crowd};

const FAULTS_SHOWN: usize = 20;

pub struct Findings {
    winners: usize,
    orders: usize,
    returned: usize,
    /// How many winners paid, cancelled and let their order expire.
    fates: [usize; 3],
    pub faults: Vec<String>,
}

pub async fn check(app: &App, sale: VoucherId, crowd: &Crowd, args: &Args) -> Result<Findings> {
    let rows = sqlx::query_as("SELECT id, user_id, status FROM orders WHERE voucher_id = ?").bind(sale);
    Ok(compare(&crowd.buyers, rows.fetch_all(&app.db().with_long_timeout()).await?, args.units as usize))
}

fn compare(buyers: &[Buyer], rows: Vec<OrderState>, units: usize) -> Findings {
    let (orders, live) = (rows.len(), rows.iter().filter(|row| row.status.is_live()).count());
    let fates = [Status::Paid, Status::Cancelled, Status::Expired];
    let fates = fates.map(|status| rows.iter().filter(|row| row.status == status).count());
    let mut untold: HashMap<OrderId, OrderState> = rows.into_iter().map(|row| (row.id, row)).collect();
    let mut faults = Vec::new();
    for buyer in buyers {
        if buyer.told.len() > 1 || buyer.wins > 1 {
            faults.push(format!("buyer {} was told of more than one win", buyer.id));
        }
        faults.extend(buyer.told.iter().filter_map(|&id| fault_of(buyer, id, untold.remove(&id))));
    }
    faults.extend(untold.keys().map(|id| format!("order {id} is in MySQL, but nobody was told of it")));
    let winners = buyers.iter().filter(|buyer| !buyer.told.is_empty()).count();
    if live > units || (live < units && winners < buyers.len()) {
        faults.push(format!("{live} of {units} units are sold, and {} buyers got none", buyers.len() - winners));
    }
    Findings { winners, orders, returned: orders - live, fates, faults }
}

fn fault_of(buyer: &Buyer, id: OrderId, row: Option<OrderState>) -> Option<String> {
    let word = |status: Status| <&str>::from(status);
    match (row, buyer.expects) {
        (None, _) => Some(format!("order {id} was promised to buyer {}, and is not in MySQL", buyer.id)),
        (Some(row), _) if row.user_id != buyer.id => Some(format!("order {id} went to the wrong buyer")),
        (Some(row), _) if row.status == Status::Rejected => Some(format!("order {id} was rejected")),
        (Some(row), Some(expected)) if row.status != expected => {
            Some(format!("order {id} should be {}, and is {}", word(expected), word(row.status)))
        }
        _ => None,
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { winners, orders, returned, fates: [paid, cancelled, expired], faults } = self;
        write!(f, "{winners} buyers were told that they won, and MySQL has {orders} orders")?;
        match (faults.len(), returned) {
            (0, 0) => write!(f, ": theirs, and no other."),
            (0, _) => write!(
                f,
                ": theirs, and no other.\n{paid} paid, {cancelled} cancelled and {expired} let the time run out.\n\
                 {returned} units came back, and none stayed unsold while anybody wanted it."
            ),
            (count, _) => write!(f, ". FAULTS: {count}\n  {}", faults[..count.min(FAULTS_SHOWN)].join("\n  ")),
        }
    }
}

#[cfg(test)]
mod tests {
    use types::ids::UserId;

    use super::*;

    fn buyer(id: u64, told: &[u64]) -> Buyer {
        let told = told.iter().copied().map(OrderId).collect();
        Buyer { told, wins: 1, expects: Some(Status::Paid), ..Buyer::new(UserId(id), String::new(), false) }
    }

    fn row(id: u64, user: u64, status: Status) -> OrderState {
        OrderState { id: OrderId(id), user_id: UserId(user), status }
    }

    #[test]
    fn each_way_to_let_a_buyer_down_is_found() {
        let buyers = [buyer(1, &[10]), buyer(2, &[])];
        let faults = |rows: &[OrderState], units| compare(&buyers, rows.to_vec(), units).faults.join("; ");
        assert_eq!(faults(&[row(10, 1, Status::Paid)], 1), "");
        assert!(faults(&[], 0).contains("is not in MySQL"));
        assert!(faults(&[row(10, 2, Status::Paid)], 1).contains("wrong buyer"));
        assert!(faults(&[row(10, 1, Status::Rejected)], 1).contains("was rejected"));
        assert!(faults(&[row(10, 1, Status::Unpaid)], 1).contains("should be paid"));
        assert!(faults(&[row(10, 1, Status::Paid), row(11, 2, Status::Paid)], 2).contains("nobody was told"));
        assert!(faults(&[row(10, 1, Status::Paid)], 2).contains("1 of 2 units"));
        assert!(faults(&[row(10, 1, Status::Paid)], 0).contains("1 of 0 units"));
    }
}
