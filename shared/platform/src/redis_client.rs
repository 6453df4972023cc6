//! One handle for a single Redis node or a cluster, that connects lazily and gets over a dead connection.

use std::{
    fs, io,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Context;
use futures::FutureExt;
use redis::{
    AsyncConnectionConfig, Client, Cmd, ConnectionAddr, ConnectionInfo, IntoConnectionInfo, Pipeline, RedisError,
    RedisFuture, RedisResult, TlsCertificates, Value,
    aio::{ConnectionLike, MultiplexedConnection},
    cluster::ClusterClient,
    cluster_async::ClusterConnection,
    io::tcp::TcpSettings,
};
use secrecy::ExposeSecret;
use tokio::sync::RwLock;

use crate::{
    aws::Aws,
    secrets::{Login, Secret},
    settings::Settings,
};

/// After a failure to connect, calls fail at once for this long, instead of each waiting for its own timeout.
const REST_AFTER_FAILURE: Duration = Duration::from_millis(500);

/// Defines a static `redis::Script` from a file in `lua/`, for a crate in `functions/` or `shared/`.
#[macro_export]
macro_rules! script {
    ($name:ident, $file:literal) => {
        static $name: ::std::sync::LazyLock<::redis::Script> = ::std::sync::LazyLock::new(|| {
            ::redis::Script::new(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../lua/", $file)))
        });
    };
}

/// A command may run twice: it is sent again when its connection turns out to be dead.
#[derive(Clone)]
pub struct Redis(Arc<Inner>);

struct Inner {
    server: Server,
    timeout: Duration,
    state: RwLock<State>,
}

struct Server {
    address: ConnectionInfo,
    is_cluster: bool,
    authorities: Option<TlsCertificates>,
    stored_login: Option<Secret<Login>>,
}

enum State {
    Disconnected,
    Connected(Arc<Connection>),
    Unreachable { since: Instant, cause: RedisError },
}

enum Connection {
    Node(MultiplexedConnection),
    Cluster(ClusterConnection),
}

#[derive(Clone, Copy)]
enum Request<'a> {
    Command(&'a Cmd),
    Pipeline(&'a Pipeline, usize, usize),
}

impl Redis {
    pub(crate) fn new(settings: &Settings, aws: &Arc<Aws>) -> anyhow::Result<Self> {
        let (server, timeout) = (Server::new(settings, aws)?, settings.service_timeout());
        Ok(Self(Arc::new(Inner { server, timeout, state: RwLock::new(State::Disconnected) })))
    }

    async fn send(&self, request: Request<'_>) -> RedisResult<Value> {
        let reply = self.send_once(request).await;
        // Being dropped is the usual fate of a connection that sat idle in a frozen instance.
        if reply.as_ref().is_err_and(RedisError::is_connection_dropped) || is_from_replica(&reply) {
            return self.send_once(request).await;
        }
        reply
    }

    async fn send_once(&self, request: Request<'_>) -> RedisResult<Value> {
        let connection = self.connection().await?;
        let reply = self.in_time(connection.send(request)).await;
        if reply.as_ref().is_err_and(spoils_connection) || is_from_replica(&reply) {
            let mut state = self.0.state.write().await;
            if matches!(&*state, State::Connected(current) if Arc::ptr_eq(current, &connection)) {
                *state = State::Disconnected;
            }
        }
        reply
    }

    async fn connection(&self) -> RedisResult<Arc<Connection>> {
        if let State::Connected(connection) = &*self.0.state.read().await {
            return Ok(connection.clone());
        }
        self.reconnect().boxed().await
    }

    /// One caller connects, and those that come meanwhile get its outcome.
    async fn reconnect(&self) -> RedisResult<Arc<Connection>> {
        let mut state = self.0.state.write().await;
        match &*state {
            State::Connected(connection) => return Ok(connection.clone()),
            State::Unreachable { since, cause } if since.elapsed() < REST_AFTER_FAILURE => return Err(cause.clone()),
            _ => {}
        }
        let deadline = Instant::now() + self.0.timeout;
        let connection = self.connect().await.map(Arc::new);
        // An attempt that timed out while the instance was frozen says nothing about now.
        let since = Instant::now().min(deadline);
        *state = connection.clone().map_or_else(|cause| State::Unreachable { since, cause }, State::Connected);
        connection
    }

    /// A cluster does not say why it could not be reached, so after any failure the password may have been rotated.
    async fn connect(&self) -> RedisResult<Connection> {
        let Inner { server, timeout, .. } = &*self.0;
        let Some(secret) = &server.stored_login else {
            return self.in_time(server.connect(None, *timeout)).await;
        };
        let known = secret.known().await.map_err(|error| io::Error::other(format!("{error:#}")))?;
        match self.in_time(server.connect(Some(&known), *timeout)).await {
            Err(error) => match secret.rechecked().await {
                Ok(current) if current != known => self.in_time(server.connect(Some(&current), *timeout)).await,
                _ => Err(error),
            },
            connected => connected,
        }
    }

    fn in_time<T>(&self, call: impl Future<Output = RedisResult<T>>) -> impl Future<Output = RedisResult<T>> {
        tokio::time::timeout(self.0.timeout, call).map(|reply| reply.map_err(io::Error::from)?)
    }
}

fn spoils_connection(error: &RedisError) -> bool {
    error.is_io_error() || error.is_unrecoverable_error() || error.is_cluster_error() || has_code(error, "NOAUTH")
}

/// After a failover, the old primary answers as a replica until the address is resolved again.
fn is_from_replica(reply: &RedisResult<Value>) -> bool {
    match reply {
        Ok(Value::ServerError(error)) => error.code() == "READONLY",
        Ok(_) => false,
        Err(error) => has_code(error, "READONLY"),
    }
}

/// A transaction's error has a code for each of its commands.
fn has_code(error: &RedisError, code: &str) -> bool {
    error.clone().into_server_errors().is_some_and(|errors| errors.iter().any(|(_, error)| error.code() == code))
}

impl Server {
    fn new(settings: &Settings, aws: &Arc<Aws>) -> anyhow::Result<Self> {
        let address = settings.redis_url.expose_secret().into_connection_info().context("REDIS_URL is not valid")?;
        let root_cert = settings.redis_ca_file.as_ref().map(fs::read).transpose().context("reading REDIS_CA_FILE")?;
        let uses_tls = matches!(address.addr(), ConnectionAddr::TcpTls { .. });
        anyhow::ensure!(uses_tls || root_cert.is_none(), "REDIS_CA_FILE is set, but REDIS_URL is not rediss://");
        Ok(Self {
            address,
            is_cluster: settings.redis_cluster,
            authorities: root_cert.map(|pem| TlsCertificates { client_tls: None, root_cert: Some(pem) }),
            stored_login: settings.redis_secret_arn.as_ref().map(|arn| Secret::new(aws, arn)),
        })
    }

    async fn connect(&self, login: Option<&Login>, timeout: Duration) -> RedisResult<Connection> {
        let (address, tcp) = (self.address_with(login), TcpSettings::default().set_nodelay(true));
        if self.is_cluster {
            let mut builder = ClusterClient::builder([address]).tcp_settings(tcp).connection_timeout(timeout);
            if let Some(authorities) = &self.authorities {
                builder = builder.certs(authorities.clone());
            }
            let client = builder.retries(3).min_retry_wait(10).max_retry_wait(100).build()?;
            return client.get_async_connection().await.map(Connection::Cluster);
        }
        let client = match &self.authorities {
            Some(authorities) => Client::build_with_tls(address.set_tcp_settings(tcp), authorities.clone())?,
            None => Client::open(address.set_tcp_settings(tcp))?,
        };
        let config = AsyncConnectionConfig::new().set_connection_timeout(None).set_response_timeout(None);
        client.get_multiplexed_async_connection_with_config(&config).await.map(Connection::Node)
    }

    fn address_with(&self, login: Option<&Login>) -> ConnectionInfo {
        let mut settings = self.address.redis_settings().clone();
        if let Some(login) = login {
            settings = settings.set_password(&login.password);
            if let Some(username) = &login.username {
                settings = settings.set_username(username);
            }
        }
        self.address.clone().set_redis_settings(settings)
    }
}

impl Connection {
    async fn send(&self, request: Request<'_>) -> RedisResult<Value> {
        match self {
            Self::Node(connection) => request.send_on(connection.clone()).await,
            Self::Cluster(connection) => request.send_on(connection.clone()).await,
        }
    }
}

impl Request<'_> {
    async fn send_on(self, mut connection: impl ConnectionLike) -> RedisResult<Value> {
        match self {
            Self::Command(command) => connection.req_packed_command(command).await,
            Self::Pipeline(pipeline, offset, count) => {
                connection.req_packed_commands(pipeline, offset, count).await.map(Value::Array)
            }
        }
    }
}

impl ConnectionLike for Redis {
    fn req_packed_command<'a>(&'a mut self, command: &'a Cmd) -> RedisFuture<'a, Value> {
        self.send(Request::Command(command)).boxed()
    }

    fn req_packed_commands<'a>(
        &'a mut self,
        pipeline: &'a Pipeline,
        offset: usize,
        count: usize,
    ) -> RedisFuture<'a, Vec<Value>> {
        let replies = self.send(Request::Pipeline(pipeline, offset, count));
        async move { Ok(replies.await?.into_sequence().unwrap_or_default()) }.boxed()
    }

    fn get_db(&self) -> i64 {
        0
    }
}
