//! Everything that comes before a purchase, in one round trip: the session, both rate limits, the count of demand
//! and an order id.

use accounts::{
    address_limit::{self, Charge},
    sessions::{self, Limit, Token},
};
use platform::{App, limits, script};
use sales::{demand, orders, tried_sales_key};
use types::{
    Code, Result,
    address::Address,
    ids::{OrderId, UserId, VoucherId},
};

use crate::memory::Recalled;

script!(ADMIT, "admit.lua");

/// A buyer who is logged in and within the rate limits.
pub struct Admitted {
    pub buyer: UserId,
    /// The id of the order, should there be one.
    pub order: OrderId,
    /// Whether the buyer had already tried this sale, and so may hold an order in it.
    pub tried_before: bool,
}

pub async fn admit(app: &App, token: Token, address: Address, sale: VoucherId, known: Recalled) -> Result<Admitted> {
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
        let [buyer, wait_millis, tried_before, count] = match reply[..] {
            [buyer] => [buyer, 0, 0, 0],
            _ => reply.try_into().map_err(|_| Code::Unauthorized)?,
        };
        limits::refuse_if_told_to_wait(wait_millis)?;
        let order = OrderId::new(app.now(), user.lane(), count);
        Ok(Admitted { buyer: UserId(buyer), order, tried_before: tried_before == 1 })
    };
    address_limit::charge_during(app, address, charge, of_buyer).await
}
