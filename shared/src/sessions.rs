//! Sessions. Redis holds only the digest of a token, so a copy of Redis logs nobody in.

use std::{fmt, str::FromStr};

use redis::AsyncCommands;
use sha2::{Digest, Sha256};

use crate::{
    App, Code, Result, address_limit,
    http::Address,
    ids::{OrderId, UserId, VoucherId},
    keys::UserTag,
    limits, script,
};

script!(OPEN_SESSION, "../../lua/open_session.lua");
script!(CLOSE_SESSIONS, "../../lua/close_sessions.lua");
script!(ADMIT, "../../lua/admit.lua");

/// A login beyond this many ends the session that was used longest ago.
const SESSIONS_PER_USER: u32 = 20;

/// 32 hex digits: 8 that name the user's keys, and 24 (96 bits) that are random.
#[derive(Clone, Copy)]
pub struct Token(u128);

impl Token {
    const RANDOM_BITS: u32 = 96;

    fn new(user: UserTag) -> Self {
        Self((u128::from(user.0) << Self::RANDOM_BITS) | (rand::random::<u128>() >> u32::BITS))
    }

    fn user_tag(self) -> UserTag {
        UserTag((self.0 >> Self::RANDOM_BITS) as u32)
    }

    fn digest(self) -> String {
        hex::encode(&Sha256::digest(self.0.to_be_bytes())[..16])
    }
}

impl FromStr for Token {
    type Err = hex::FromHexError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        hex::FromHex::from_hex(text).map(|bytes| Self(u128::from_be_bytes(bytes)))
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

pub async fn open(app: &App, user: UserId) -> Result<Token> {
    let token = Token::new(user.into());
    call(&OPEN_SESSION, app, token).arg(user).arg(SESSIONS_PER_USER).invoke_async::<()>(&mut app.redis()).await?;
    Ok(token)
}

/// Whose session this is, if it is still open. Its expiry slides.
pub async fn resume(app: &App, token: Token) -> Result<Option<UserId>> {
    Ok(call(&ADMIT, app, token).invoke_async(&mut app.redis()).await?)
}

pub async fn close(app: &App, token: Token) -> Result<()> {
    Ok(app.redis().hdel(app.keys().sessions(token.user_tag()), token.digest()).await?)
}

/// Ends every session of a user, except the one to `keep`.
pub async fn close_all(app: &App, user: UserId, keep: Option<Token>) -> Result<()> {
    let mut call = CLOSE_SESSIONS.key(app.keys().sessions(user.into()));
    Ok(call.arg(user).arg(keep.map(Token::digest).unwrap_or_default()).invoke_async(&mut app.redis()).await?)
}

/// A buyer who is logged in and within the rate limits.
pub struct Admitted {
    pub buyer: UserId,
    /// The id of the order, should there be one.
    pub order: OrderId,
    /// Whether the buyer had already tried this sale, and so may hold an order in it.
    pub tried_before: bool,
}

/// What a purchase attempt is about to do, as far as the buyer's list of tried sales is concerned.
pub enum Attempt {
    /// It will run `reserve.lua`, so the sale is noted as tried.
    Reserve(VoucherId),
    /// It will be refused from the instance's memory, unless the sale was tried before.
    Refuse(VoucherId),
    /// It does not concern a sale.
    Other,
}

/// Everything that comes before a purchase, in one round trip: the session, both buckets, the note and an order id.
pub async fn admit(app: &App, token: Token, address: Address, attempt: Attempt) -> Result<Admitted> {
    let (keys, user) = (app.keys(), token.user_tag());
    let (sale, kind) = match attempt {
        Attempt::Reserve(sale) => (sale, "reserve"),
        Attempt::Refuse(sale) => (sale, "refuse"),
        Attempt::Other => (VoucherId(0), "other"),
    };
    let mut admit = call(&ADMIT, app, token);
    admit.key(keys.buyer_bucket(user)).key(keys.tried_sales(user)).key(keys.order_counter(user));
    admit.arg(app.settings().buyer_limit()).arg(sale).arg(kind);
    admit.arg(rand::random_range(0..OrderId::COUNTER_VALUES));
    let of_buyer = async {
        let reply: Vec<u64> = admit.invoke_async(&mut app.redis()).await?;
        let [buyer, wait_millis, tried_before, counter] = match reply[..] {
            [buyer] => [buyer, 0, 0, 0],
            _ => reply.try_into().map_err(|_| Code::Unauthorized)?,
        };
        limits::refuse_if_told_to_wait(wait_millis)?;
        let order = OrderId::new(app.now(), user.lane(), counter);
        Ok(Admitted { buyer: UserId(buyer), order, tried_before: tried_before == 1 })
    };
    let of_address = async {
        match attempt {
            Attempt::Refuse(_) => address_limit::take_later(app, address).await,
            _ => address_limit::take(app, address).await,
        }
    };
    match tokio::join!(of_buyer, of_address) {
        (Err(refusal), Ok(())) => {
            address_limit::give_back(app, address);
            Err(refusal)
        }
        (admitted, within_limit) => admitted.and_then(|admitted| within_limit.map(|()| admitted)),
    }
}

/// The sales that a buyer has lately tried, newest first. An order that has no row yet is found through these.
pub async fn tried_sales(app: &App, buyer: UserId) -> Result<Vec<VoucherId>> {
    Ok(app.redis().zrevrange(app.keys().tried_sales(buyer.into()), 0, -1).await?)
}

/// The key and the arguments with which both session scripts begin.
fn call<'a>(script: &'a redis::Script, app: &App, token: Token) -> redis::ScriptInvocation<'a> {
    let mut call = script.key(app.keys().sessions(token.user_tag()));
    call.arg(token.digest()).arg(app.now().millis()).arg(app.settings().session_lifetime().as_millis() as u64);
    call
}
