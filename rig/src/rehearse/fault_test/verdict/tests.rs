use std::time::Duration;

use sales::{line::TurnStatus, orders::Status};
use serde_json::json;
use sha2::{Digest, Sha256};
use types::{
    ids::{OrderId, ShopId, UserId, VoucherId},
    time::Time,
};

use super::check;
use crate::rehearse::fault_test::{
    history::{History, Stay, Told},
    promise::Promise::{self, *},
    sale::{Kind, Sale, Shop},
    snapshot::{Flow, Row, SaleState, Snapshot, Turn},
};

const SALE: VoucherId = VoucherId(0);
const SHOP: Shop = Shop { id: ShopId(1), commission_basis_points: 250 };
const BUYER: UserId = UserId(5);
const OTHER: UserId = UserId(6);

fn at(second: u64) -> Time {
    Time::from_millis(1_800_000_000_000) + Duration::from_secs(second)
}

fn order() -> OrderId {
    OrderId::new(at(20), 0, 0)
}

struct Scene {
    history: History,
    snapshot: Snapshot,
}

impl Scene {
    /// The one unit of a waiting list was won at second 20, and paid for with credit.
    fn new() -> Self {
        let (sale, order, mut history) = (Sale::new(Kind::WaitingList, SHOP, 1), order(), History::new());
        let (price, status) = (sale.price, Status::Paid);
        let row = Row {
            id: order,
            user_id: BUYER,
            voucher_id: SALE,
            status,
            price,
            debited: price,
            credited: 0,
            captured: price,
        };
        let (holders, buyers) = ([(order, BUYER)].into(), [(BUYER, order)].into());
        let state = SaleState { stock: 1, taken: 1, holders, buyers, left: Some(0), ..SaleState::default() };
        let figures =
            |paid: i64| json!({"paid": paid, "held": paid, "refunded": 0, "owed": 0, "commission": 0, "earned": 0});
        let mut account = figures(price);
        account["elsewhere"] = figures(0);
        let snapshot = Snapshot {
            sales: [(SALE, state)].into(),
            orders: [(order, row)].into(),
            accounts: [(SHOP.id, account)].into(),
            ..Snapshot::default()
        };
        let told = |status| Told { buyer: BUYER, order, status, at: at(21) };
        history.sales.insert(SALE, Sale { hours: at(0)..at(1000), ..sale });
        history.wins.insert(order, at(20)..at(21));
        history.told.push(told(status));
        history.feed.insert(order, vec![told(Status::Unpaid), told(status)]);
        history.asked_for.insert((order, status));
        Self { history, snapshot }
    }

    fn state(&mut self) -> &mut SaleState {
        self.snapshot.sales.get_mut(&SALE).unwrap()
    }

    /// Somebody takes the next turn, having heard from one second to another that they wait.
    fn join(&mut self, buyer: UserId, from: u64, until: u64, status: TurnStatus) -> &mut Stay {
        let (position, order_id) = (self.state().turns.len() as u32 + 1, (status == TurnStatus::Offered).then(order));
        self.state().turns.push(Turn { position, user_id: buyer, status, order_id });
        let (joining, waiting) = (at(from)..at(from), Some(at(from)..at(until)));
        let asked_to_leave = status == TurnStatus::Left;
        self.history.stays.push(Stay { sale: SALE, buyer, joining, number: None, waiting, asked_to_leave });
        self.history.stays.last_mut().unwrap()
    }

    /// An honest draw of two numbers, of which `OTHER` has this one and the first turn.
    fn draw(&mut self, number: &str) {
        let hash = |text: &str| hex::encode(Sha256::digest(text));
        let sale = self.history.sale(SALE);
        (sale.kind, sale.commitment) = (Kind::Draw, json!(hash("seed")));
        self.state().draw = json!({"seed": "seed", "digest": hash("a\nb\n")});
        self.state().numbers = "a\nb\n".into();
        self.join(OTHER, 1, 2, TurnStatus::Waiting).number = Some(number.into());
    }
}

fn broken_by<T>(spoil: impl FnOnce(&mut Scene) -> T) -> Vec<Promise> {
    let mut scene = Scene::new();
    spoil(&mut scene);
    let mut broken: Vec<Promise> =
        check(&scene.history, &scene.snapshot).into_iter().map(|(promise, _)| promise).collect();
    broken.dedup();
    broken
}

#[test]
fn each_promise_can_be_found_broken() {
    assert_eq!(broken_by(|_| {}), []);
    assert_eq!(broken_by(|it| it.history.sale(SALE).offered = 0), [NeverOversold]);
    let second = Row { id: OrderId(11), ..Scene::new().snapshot.orders[&order()].clone() };
    assert!(broken_by(|it| it.snapshot.orders.insert(second.id, second)).contains(&OneOrderEach));
    assert!(broken_by(|it| it.history.told[0].order = OrderId(11)).contains(&NoOrderVanishes));
    assert_eq!(broken_by(|it| it.history.told[0].buyer = OTHER), [NoOrderVanishes]);
    assert!(broken_by(|it| it.history.told[0].status = Status::Cancelled).contains(&NoOrderVanishes));
    assert_eq!(broken_by(|it| it.state().taken = 2), [NoUnitStranded]);
    assert_eq!(broken_by(|it| it.state().buyers.clear()), [RedisConverges]);
    assert_eq!(broken_by(|it| it.history.sale(SALE).stops.push(at(17)..at(30))), [StopsHold]);
    assert_eq!(broken_by(|it| it.history.sale(SALE).stops.push(at(18)..at(30))), []);
    assert_eq!(broken_by(|it| it.history.feed.get_mut(&order()).unwrap().remove(0)), [FeedIsWhole]);
    assert_eq!(broken_by(|it| it.snapshot.revived_sessions = 1), [SessionsLast]);
}

#[test]
fn money_that_goes_astray_is_found() {
    assert_eq!(broken_by(|it| it.snapshot.at_stripe.insert(order(), Flow { paid: 9, refunded: 0 })), [MoneyFollows]);
    assert_eq!(broken_by(|it| it.history.paid_elsewhere.insert(order())), [MoneyFollows]);
    assert_eq!(broken_by(|it| it.history.asked_for.clear()), [MoneyFollows]);
    assert_eq!(broken_by(|it| it.history.redeemed = vec![(order(), at(30)); 2]), [MoneyFollows]);
    assert_eq!(broken_by(|it| it.history.sale(SALE).is_called_off = true), [MoneyFollows]);
    assert_eq!(broken_by(|it| it.snapshot.accounts.get_mut(&SHOP.id).unwrap()["earned"] = json!(1)), [MoneyFollows]);
}

#[test]
fn each_way_of_passing_somebody_over_is_found() {
    use TurnStatus::{Left, Offered, Skipped, Waiting};
    let in_line = |turns: &[(UserId, u64, u64, TurnStatus)]| {
        broken_by(|it| turns.iter().for_each(|&(buyer, from, until, status)| _ = it.join(buyer, from, until, status)))
    };
    assert_eq!(in_line(&[(OTHER, 1, 5, Left), (BUYER, 2, 5, Offered)]), []);
    assert_eq!(in_line(&[(OTHER, 19, 22, Left), (BUYER, 19, 19, Offered)]), [NobodyPassedOver]);
    assert_eq!(in_line(&[(OTHER, 1, 5, Waiting), (BUYER, 2, 5, Offered)]), [NobodyPassedOver]);
    assert_eq!(in_line(&[(OTHER, 1, 5, Skipped)]), [NobodyPassedOver]);
    assert_eq!(in_line(&[(OTHER, 3, 5, Waiting), (UserId(7), 1, 5, Waiting)]), [NobodyPassedOver]);
    assert_eq!(in_line(&[(OTHER, 15, 19, Waiting), (UserId(7), 18, 25, Waiting)]), [NobodyPassedOver]);
    assert_eq!(broken_by(|it| it.join(OTHER, 1, 5, Left).asked_to_leave = false), [NobodyPassedOver]);

    let mut outcomes = ["a", "b", "c"].map(|number| broken_by(|it| it.draw(number)));
    outcomes.sort();
    assert_eq!(outcomes, [vec![], vec![NobodyPassedOver], vec![NobodyPassedOver]]);
}
