//! One signed request to a receiver.

use std::{error::Error, iter::successors, time::Duration};

use events::webhooks::{
    AttemptOutcome,
    reach::{Reach, literal_address},
};
use platform::App;
use reqwest::{
    Client, Url,
    dns::{Addrs, Name, Resolve, Resolving},
    header::CONTENT_TYPE,
    redirect::Policy,
};
use tokio::sync::OnceCell;
use types::{
    Result,
    webhook::{self, SigningKey},
};

/// From resolving the name to the headers of the answer.
pub const TIMEOUT: Duration = Duration::from_secs(10);
/// Short, since a connection may be dead after a thaw.
const KEEP_CONNECTIONS: Duration = Duration::from_secs(3);

pub struct Receiver {
    url: Url,
    keys: Vec<SigningKey>,
    reach: Reach,
    client: Client,
}

#[derive(Clone, Copy)]
pub struct Answer {
    pub outcome: AttemptOutcome,
    pub http_status: Option<u16>,
}

/// One for each scheme, since a resolver is not told which it resolves for.
#[derive(Default)]
struct Clients {
    https: OnceCell<Client>,
    http: OnceCell<Client>,
}

impl Receiver {
    pub async fn new(app: &App, url: &str, secrets: &[String]) -> Result<Self> {
        let url = Url::parse(url).map_err(anyhow::Error::new)?;
        let keys: std::result::Result<Vec<SigningKey>, _> = secrets.iter().map(|secret| secret.parse()).collect();
        let keys = keys.map_err(anyhow::Error::msg)?;
        let reach = Reach::of(&url, app.settings());
        let clients = app.state::<Clients>();
        let client = if reach.is_https { &clients.https } else { &clients.http };
        let client = client.get_or_try_init(|| async { new_client(reach.clone()) }).await;
        Ok(Self { client: client.map_err(anyhow::Error::new)?.clone(), url, keys, reach })
    }

    /// The answer's body is never read.
    pub async fn post(&self, app: &App, id: &str, body: &str) -> Answer {
        let unanswered = |outcome| Answer { outcome, http_status: None };
        // The client connects to such an address without asking its resolver.
        if literal_address(&self.url).is_some_and(|address| !self.reach.includes(address)) {
            return unanswered(AttemptOutcome::NotAllowed);
        }
        let mut request = self.client.post(self.url.clone()).header(CONTENT_TYPE, "application/json");
        for (name, value) in webhook::headers(&self.keys, id, app.now(), body) {
            request = request.header(name, value);
        }
        match request.body(body.to_owned()).send().await.map(|response| response.status()) {
            Ok(status) => Answer {
                outcome: if status.is_success() { AttemptOutcome::Delivered } else { AttemptOutcome::Refused },
                http_status: Some(status.as_u16()),
            },
            Err(error) if error.is_timeout() => unanswered(AttemptOutcome::TimedOut),
            Err(error) if is_out_of_reach(&error) => unanswered(AttemptOutcome::NotAllowed),
            Err(_) => unanswered(AttemptOutcome::Unreachable),
        }
    }
}

/// A proxy or a redirect would lead to an address that nobody has judged.
fn new_client(reach: Reach) -> reqwest::Result<Client> {
    let client = Client::builder().dns_resolver(Guard(reach)).no_proxy().redirect(Policy::none());
    client.timeout(TIMEOUT).pool_idle_timeout(KEEP_CONNECTIONS).user_agent("Stampede").build()
}

/// The client's own resolver, so that the address which is judged is the one that is connected to.
struct Guard(Reach);

impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let reach = self.0.clone();
        Box::pin(async move {
            let addresses = reach.resolve(name.as_str()).await?;
            if addresses.is_empty() {
                return Err(OutOfReach.into());
            }
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the name has no address that webhooks may be sent to")]
struct OutOfReach;

fn is_out_of_reach(error: &reqwest::Error) -> bool {
    successors(error.source(), |&cause| cause.source()).any(|cause| cause.is::<OutOfReach>())
}
