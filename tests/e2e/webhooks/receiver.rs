//! A receiver on loopback, which keeps what it is sent.

use std::sync::{Arc, Mutex};

use axum::{
    Router,
    extract::State,
    http::{HeaderMap, StatusCode},
    response::IntoResponse,
};
use serde_json::Value;
use standardwebhooks::Webhook;
use tokio::{net::TcpListener, sync::watch};

pub struct Receiver {
    pub url: String,
    shared: Arc<Shared>,
}

struct Shared {
    requests: Mutex<Vec<Request>>,
    /// `None` keeps each request waiting.
    status: watch::Sender<Option<u16>>,
}

#[derive(Debug)]
pub struct Request {
    pub headers: HeaderMap,
    pub text: String,
}

impl Receiver {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/hook", listener.local_addr().unwrap());
        let shared = Arc::new(Shared { requests: Mutex::default(), status: watch::Sender::new(Some(204)) });
        let router = Router::new().fallback(receive).with_state(shared.clone());
        tokio::spawn(async { axum::serve(listener, router).await });
        Self { url, shared }
    }

    pub fn answer(&self, status: u16) {
        self.shared.status.send_replace(Some(status));
    }

    pub fn hang(&self) {
        self.shared.status.send_replace(None);
    }

    /// Those since the last call.
    pub fn requests(&self) -> Vec<Request> {
        std::mem::take(&mut *self.shared.requests.lock().unwrap())
    }

    #[track_caller]
    pub fn only_request(&self) -> Request {
        let [request]: [Request; 1] = self.requests().try_into().unwrap();
        request
    }
}

async fn receive(State(shared): State<Arc<Shared>>, headers: HeaderMap, text: String) -> impl IntoResponse {
    shared.requests.lock().unwrap().push(Request { headers, text });
    let mut statuses = shared.status.subscribe();
    let status = statuses.wait_for(Option::is_some).await.unwrap().unwrap();
    (StatusCode::from_u16(status).unwrap(), [("location", "/elsewhere")], "the receiver's own words")
}

impl Request {
    pub fn body(&self) -> Value {
        serde_json::from_str(&self.text).unwrap()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    /// By the standard's own library, which also wants the request to be recent.
    pub fn verifies(&self, secret: &str) -> bool {
        Webhook::new(secret).unwrap().verify(self.text.as_bytes(), &self.headers).is_ok()
    }
}
