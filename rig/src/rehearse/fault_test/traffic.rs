//! What the proxies between one instance and MySQL or Redis do to its traffic.

use std::{
    borrow::Cow,
    future::pending,
    io,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU16, Ordering},
    },
    time::Duration,
};

use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::{
    injector::{Point, Target},
    queue_table,
    services::{HOST, Services},
};
use crate::proxy::{self, Filter};

/// Long enough for a buyer to cancel an order before Redis hears that it was written.
const SLOW_BY: Duration = Duration::from_secs(1);
/// MySQL's COM_QUERY, and the statement.
const COMMIT: &[u8] = b"\x03COMMIT";
/// In the facts that a loader gives to `sync.lua`.
const CHUNK: &[u8] = br#""chunk":{"#;

#[derive(Clone, Copy, PartialEq)]
enum Protocol {
    MySql,
    Redis,
}

#[derive(Clone)]
struct Traffic {
    protocol: Protocol,
    /// The service's, which changes in a failover.
    port: Arc<AtomicU16>,
    /// The port of each node of a cluster, and that of this instance's proxy to it.
    nodes: Arc<OnceLock<Vec<(u16, u16)>>>,
    target: Arc<Target>,
}

/// Relays until `end`. Returns the instance's `DATABASE_URL`.
pub async fn relay_mysql(services: &Services, target: &Arc<Target>, end: &CancellationToken) -> io::Result<String> {
    let port = Arc::new(AtomicU16::new(services.description.mysql_port));
    let traffic = Traffic { protocol: Protocol::MySql, port, nodes: Arc::default(), target: target.clone() };
    Ok(format!("mysql://root@{HOST}:{}/stampede", proxy::open(Arc::new(traffic), end.clone()).await?))
}

/// Relays until `end`. Returns the instance's `REDIS_URL`.
pub async fn relay_redis(services: &Services, target: &Arc<Target>, end: &CancellationToken) -> io::Result<String> {
    let port = services.primary.clone();
    let traffic = Traffic { protocol: Protocol::Redis, port, nodes: Arc::default(), target: target.clone() };
    if !services.description.setup.is_cluster {
        return Ok(format!("redis://{HOST}:{}", proxy::open(Arc::new(traffic), end.clone()).await?));
    }
    let mut nodes = Vec::new();
    for node in services.description.redis_ports {
        let to_node = Traffic { port: Arc::new(AtomicU16::new(node)), ..traffic.clone() };
        nodes.push((node, proxy::open(Arc::new(to_node), end.clone()).await?));
    }
    let (_, first) = traffic.nodes.get_or_init(|| nodes)[0];
    Ok(format!("redis://{HOST}:{first}"))
}

impl Traffic {
    async fn passes(&self, point: Option<Point>) -> bool {
        if let Some(point) = point { self.target.passes(point).await } else { true }
    }
}

impl Filter for Traffic {
    fn port(&self) -> u16 {
        self.port.load(Ordering::Relaxed)
    }

    async fn passes_request(&self, request: &[u8]) -> bool {
        if self.protocol == Protocol::MySql
            && self.target.injector.sqs_refuses.is_on()
            && queue_table::names_a_queue(request)
        {
            return false;
        }
        let tells_redis = self.protocol == Protocol::Redis && self.target.function == Some("order-writer");
        if tells_redis && self.target.injector.redis_is_slow.is_on() {
            sleep(SLOW_BY).await;
        }
        self.passes(point_before(self.protocol, request)).await
    }

    async fn passes_reply(&self, request: &[u8], reply: &[u8]) -> bool {
        self.passes(point_after(self.protocol, request, reply)).await
    }

    /// A cluster names its nodes, and the instance would then go to them past its proxies.
    fn edit_reply<'a>(&self, request: &[u8], reply: &'a [u8]) -> Cow<'a, [u8]> {
        let Some(nodes) = self.nodes.get().filter(|_| contains(request, b"SLOTS") || contains(reply, b"-MOVED "))
        else {
            return reply.into();
        };
        let mut reply = String::from_utf8_lossy(reply).into_owned();
        for (node, proxy) in nodes {
            reply = reply.replace(&format!(":{node}\r\n"), &format!(":{proxy}\r\n"));
        }
        reply.into_bytes().into()
    }

    async fn cut(&self) {
        if self.target.function.is_some() { self.target.injector.cut.notified().await } else { pending().await }
    }
}

fn contains(bytes: &[u8], part: &[u8]) -> bool {
    bytes.windows(part.len()).any(|window| window[0] == part[0] && window == part)
}

fn point_before(protocol: Protocol, request: &[u8]) -> Option<Point> {
    match protocol {
        Protocol::MySql if queue_table::is_send(request) => Some(Point::Sending),
        Protocol::MySql => request.ends_with(COMMIT).then_some(Point::Committing),
        Protocol::Redis => contains(request, CHUNK).then_some(Point::Loading),
    }
}

fn point_after(protocol: Protocol, request: &[u8], reply: &[u8]) -> Option<Point> {
    match protocol {
        Protocol::MySql => request.ends_with(COMMIT).then_some(Point::Committed),
        Protocol::Redis => reply.starts_with(b"*2\r\n$3\r\nwon\r\n").then_some(Point::Won),
    }
}
