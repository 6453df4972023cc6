//! Everything that comes before a purchase, in one round trip: the session, both rate limits, the count of demand
//! and an order id.

use accounts::{
    address_limit::{self, Charge},
    sessions::{self, Limit, Token},
};
use platform::{App, limits, script};
use sales::{
    demand,
    orders::{self, Reservation},
    tried_sales_key,
};
use types::{
    Code, Result,
    address::Address,
    ids::{OrderId, UserId, VoucherId},
};

use crate::memory::Recalled;

script!(ADMIT, "admit.lua");

/// The order that the buyer may try for. What the instance knows against the sale is the answer instead, unless the
/// buyer has tried it before: that may be a winner whose reply was lost, and only the sale's own keys can tell.
pub async fn admit(app: &App, token: Token, address: Address, sale: VoucherId, known: Recalled) -> Result<Reservation> {
    let (user, limit) = (token.user_tag(), Limit::on_buying(app));
    let (kind, charge) = match known.refusal {
        // It will run `reserve.lua`, so the sale is noted as tried.
        None => ("reserve", Charge::Now),
        // It will be refused from the instance's memory, unless the sale was tried before.
        Some(_) => ("refuse", Charge::InBatches),
    };
    let mut call = sessions::script_call(&ADMIT, app, token);
    call.key(user.key(app, limit.bucket)).key(tried_sales_key(app, user)).key(orders::counter_key(app, user));
    if known.may_be_running {
        call.key(&demand::keys(app, sale, user));
    }
    call.arg(limit.rate).arg(sale).arg(kind).arg(OrderId::random_count()).arg(demand::UNSEEN_FOR.as_secs());
    let of_buyer = async {
        let reply: Vec<u64> = sessions::run(app, token, &call).await?.ok_or(Code::Unauthorized)?;
        match (&reply[..], known.refusal) {
            (&[buyer, 0, count], _) => {
                let order_id = OrderId::new(app.now(), user.lane(), count);
                Ok(Ok(Reservation { order_id, user_id: UserId(buyer), voucher_id: sale }))
            }
            (&[_, wait_millis], _) => Err(limits::told_to_wait(wait_millis)),
            (&[_], Some(closed)) => Ok(Err(closed)),
            _ => Err(anyhow::anyhow!("admit.lua answered {reply:?}").into()),
        }
    };
    address_limit::charge_during(app, address, charge, of_buyer).await?.map_err(Into::into)
}
