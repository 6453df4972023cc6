//! Sends a login code by SMS or by mail. An SMS costs money, and either can pester a stranger, so each recipient and
//! each address has a daily quota.

mod recipient;

use std::time::Duration;

use accounts::{keys, login::Login};
use api::{Done, Peer, Routes, routes};
use axum::extract::{RawQuery, State};
use messaging::{
    codes::{self, Purpose},
    unsent::Unsent,
};
use platform::{App, limits::Quota, script};
use redis::AsyncCommands;
use types::{Code, Error, Result, text, text::Language};

script!(ISSUE_CODE, "issue_code.lua");
script!(WITHDRAW_CODE, "withdraw_code.lua");

/// hm-dianping's login page unlocks its button after 59 s.
const RESEND_AFTER: Duration = Duration::from_secs(55);
const DAY: Duration = Duration::from_hours(24);

pub fn routes() -> Routes {
    routes![send_code]
}

/// Send a six-digit login code: to a phone, valid for two minutes, or to a mail address, valid for ten
#[utoipa::path(post, path = "/user/code", responses((status = OK)),
    params(("phone" = Option<String>, Query), ("email" = Option<String>, Query)))]
async fn send_code(State(app): State<App>, Peer(address): Peer, language: Language, query: RawQuery) -> Result<Done> {
    let login = recipient::named_in(&query.0.unwrap_or_default(), app.settings())?;

    let limit = app.settings().codes_per_address_per_day;
    let quota = Quota { key: app.key(format_args!("address:{address}:codes")), limit, window: DAY };
    if !quota.take(&app).await? {
        return Err(Code::TooManyCodes.into());
    }
    let code = format!("{:06}", rand::random_range(0..1_000_000));
    if let Err(refusal) = issue(&app, &login, &code).await {
        quota.give_back(&app).await?;
        return Err(refusal);
    }
    if let Err(unsent) = deliver(&app, &login, &code, language).await {
        // Nobody should have to wait for a message that is not coming, nor be locked out for the day by an outage.
        app.redis().hdel::<_, _, ()>(keys::login_code(&app, &login), "sent_at").await?;
        if unsent.is_our_failure() && withdraw(&app, &login, &code).await? {
            quota.give_back(&app).await?;
        }
        return Err(refusal_for(&login, unsent));
    }
    Ok(Done)
}

async fn issue(app: &App, login: &Login, code: &str) -> Result<()> {
    let lifetime = match login {
        Login::Phone(_) => codes::SMS_LIFETIME,
        Login::Email(_) => Purpose::Login.mail_lifetime(),
    };
    let mut call = ISSUE_CODE.key(keys::login_code(app, login));
    call.key(keys::codes_sent(app, login)).arg(code).arg(app.now().millis());
    call.arg(&[lifetime, RESEND_AFTER, DAY].map(|span| span.as_millis() as u64));
    call.arg(app.settings().codes_per_phone_per_day);
    let (outcome, wait): (String, u64) = call.invoke_async(&mut app.redis()).await?;
    let refusal = match outcome.as_str() {
        "issued" => return Ok(()),
        "too_soon" => Code::CodeTooSoon,
        _ => Code::TooManyCodes,
    };
    Err(Error::from(refusal).retry_after(Duration::from_millis(wait)))
}

async fn withdraw(app: &App, login: &Login, code: &str) -> Result<bool> {
    let mut call = WITHDRAW_CODE.key(keys::login_code(app, login));
    Ok(call.key(keys::codes_sent(app, login)).arg(code).invoke_async(&mut app.redis()).await?)
}

async fn deliver(app: &App, login: &Login, code: &str, language: Language) -> Result<(), Unsent> {
    match login {
        Login::Phone(phone) => codes::by_sms(app, phone, code, language).await,
        Login::Email(email) => codes::by_mail(app, email, Purpose::Login, code, language).await,
    }
}

fn refusal_for(login: &Login, unsent: Unsent) -> Error {
    match (login, unsent) {
        (Login::Phone(_), Unsent::Undeliverable(..)) => {
            Code::InvalidPhone.because(text!("无法向该号码发送短信", "Text messages cannot be sent to that number"))
        }
        (Login::Email(_), Unsent::Undeliverable(..)) => {
            Code::InvalidEmail.because(text!("无法向该邮箱发送邮件", "Mail cannot be sent to that address"))
        }
        (_, unsent) => unsent.into(),
    }
}
