//! MySQL, as a function that may be frozen at any moment has to use it.

mod reports;

use std::{io, net::IpAddr, sync::Arc, time::Duration};

use anyhow::Context;
use futures::{
    FutureExt, StreamExt, TryFutureExt, TryStreamExt,
    future::BoxFuture,
    stream::{self, BoxStream},
};
use secrecy::ExposeSecret;
use sqlx::{
    ConnectOptions, Connection, Either, Execute, Executor, MySql, MySqlConnection, MySqlPool, QueryBuilder, SqlStr,
    mysql::{
        MySqlConnectOptions, MySqlPoolOptions, MySqlQueryResult, MySqlRow, MySqlSslMode, MySqlStatement, MySqlTypeInfo,
    },
    pool::PoolConnection,
};
use tokio::sync::OnceCell;
use types::Result;
use url::Url;

use self::reports::Reports;
use crate::{
    aws::Aws,
    secrets::{Login, Secret},
    settings::Settings,
};

/// Read committed takes no gap locks, so inserts do not deadlock each other. The short `wait_timeout` frees the
/// connections, and the locks, of instances that are frozen.
const SESSION: &str = "SET SESSION transaction_isolation = 'READ-COMMITTED', wait_timeout = 30";
/// An SQLSTATE.
const ACCESS_DENIED: &str = "28000";
const TRUSTED_IDLE: Duration = Duration::from_secs(1);
const MAX_IDLE: Duration = Duration::from_secs(25);
const CLOSE_WITHIN: Duration = Duration::from_secs(1);
const MAX_PADDED_LIST: usize = 1024;

/// A lazy pool on which every call has a deadline. Pass `&Db` to sqlx as the executor of a single statement.
#[derive(Clone, Debug)]
pub struct Db {
    pool: MySqlPool,
    deadline: Duration,
    stored_login: Option<Arc<StoredLogin>>,
    reports: Arc<Reports>,
}

#[derive(Debug)]
struct StoredLogin {
    secret: Arc<Secret<Login>>,
    given_to_pool: OnceCell<()>,
}

impl StoredLogin {
    fn new(secret: Arc<Secret<Login>>) -> Arc<Self> {
        Arc::new(Self { secret, given_to_pool: OnceCell::new() })
    }
}

impl Db {
    pub(crate) fn new(settings: &Settings, aws: &Arc<Aws>) -> anyhow::Result<Self> {
        let options =
            connect_options(settings.database_url.expose_secret()).context("DATABASE_URL is not a MySQL URL")?;
        let secret = settings.database_secret_arn.as_ref().map(|arn| Secret::new(aws, arn));
        let stored_login = secret.map(Arc::new).map(StoredLogin::new);
        let pool = MySqlPoolOptions::new()
            .max_connections(settings.database_pool_size.get())
            .acquire_timeout(settings.service_timeout())
            .after_connect(|connection, _| connection.execute(SESSION).map_ok(drop).boxed())
            .test_before_acquire(false)
            .before_acquire(|connection, usage| match usage.idle_for {
                idle if idle < TRUSTED_IDLE => async { Ok(true) }.boxed(),
                idle if idle < MAX_IDLE => connection.ping().map_ok(|()| true).boxed(),
                _ => async { Ok(false) }.boxed(),
            })
            .connect_lazy_with(options.disable_statement_logging());
        Ok(Self { pool, deadline: settings.service_timeout(), stored_login, reports: Arc::new(Reports::new(settings)) })
    }

    /// The same database, through a new pool. Call [`Self::close`] when its work is done.
    pub(crate) fn with_own_pool(&self, connections: u32) -> Self {
        let options = MySqlConnectOptions::clone(&self.pool.connect_options());
        Self {
            pool: self.pool.options().clone().max_connections(connections).connect_lazy_with(options),
            stored_login: self.stored_login.as_ref().map(|stored| StoredLogin::new(stored.secret.clone())),
            ..self.clone()
        }
    }

    /// Closes the pool before the instance can freeze. A connection that is still busy closes when it is done.
    pub async fn close(&self) {
        let _ = tokio::time::timeout(CLOSE_WITHIN, self.pool.close()).await;
    }

    /// The same pool, for work that nobody is waiting for and that may take longer.
    pub fn with_long_timeout(&self) -> Self {
        Self { deadline: self.deadline * 10, ..self.clone() }
    }

    /// For tests. The pool does not know a password from Secrets Manager, so other code calls [`Self::acquire`].
    #[doc(hidden)]
    pub fn pool(&self) -> &MySqlPool {
        &self.pool
    }

    /// A connection without deadlines. A password that is refused has probably been rotated, and is read again.
    pub fn acquire(&self) -> BoxFuture<'_, sqlx::Result<PoolConnection<MySql>>> {
        Box::pin(async move {
            let Some(stored) = &self.stored_login else {
                return self.pool.acquire().await;
            };
            stored.given_to_pool.get_or_try_init(|| async { self.log_in_with(stored.secret.known().await) }).await?;
            match self.pool.acquire().await {
                Err(sqlx::Error::Database(error)) if error.code().as_deref() == Some(ACCESS_DENIED) => {
                    self.log_in_with(stored.secret.rechecked().await)?;
                    self.pool.acquire().await
                }
                outcome => outcome,
            }
        })
    }

    fn log_in_with(&self, login: anyhow::Result<Arc<Login>>) -> sqlx::Result<()> {
        let login = login.map_err(|error| io::Error::other(format!("{error:#}")))?;
        let mut options = MySqlConnectOptions::clone(&self.pool.connect_options()).password(&login.password);
        if let Some(username) = &login.username {
            options = options.username(username);
        }
        self.pool.set_connect_options(options);
        Ok(())
    }

    /// Commits if `work` succeeds, and otherwise rolls back before returning: a rollback left to `Drop` would
    /// hold its locks for as long as the instance is frozen.
    pub async fn transaction<T>(&self, work: impl AsyncFnOnce(&mut MySqlConnection) -> Result<T>) -> Result<T> {
        self.run("BEGIN", work).await
    }

    /// Reads everything as of one instant.
    pub async fn snapshot<T>(&self, work: impl AsyncFnOnce(&mut MySqlConnection) -> Result<T>) -> Result<T> {
        self.run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; START TRANSACTION READ ONLY", work).await
    }

    async fn run<T>(
        &self,
        begin: &'static str,
        work: impl AsyncFnOnce(&mut MySqlConnection) -> Result<T>,
    ) -> Result<T> {
        let mut connection = self.acquire().await?;
        let attempt = async {
            let mut transaction = connection.begin_with(begin).await?;
            let outcome = work(&mut transaction).await;
            if outcome.is_ok() {
                transaction.commit().await?
            } else {
                transaction.rollback().await?
            }
            outcome
        };
        match tokio::time::timeout(self.deadline, attempt).await {
            Ok(outcome) => outcome,
            Err(_) => Err(abandon(connection).into()),
        }
    }

    async fn rows<'q>(
        &self,
        query: impl Execute<'q, MySql> + 'q,
    ) -> sqlx::Result<Vec<Either<MySqlQueryResult, MySqlRow>>> {
        let mut connection = self.acquire().await?;
        let rows = tokio::time::timeout(self.deadline, connection.fetch_many(query).try_collect()).await;
        rows.unwrap_or_else(|_| Err(abandon(connection)))
    }
}

/// sqlx by itself accepts any certificate, or none.
fn connect_options(url: &str) -> anyhow::Result<MySqlConnectOptions> {
    let url = Url::parse(url)?;
    let options = MySqlConnectOptions::from_url(&url)?;
    let host = options.get_host().trim_matches(['[', ']']);
    let is_local = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    let is_chosen = url.query_pairs().any(|(name, _)| name == "ssl-mode" || name == "sslmode");
    Ok(if is_local || is_chosen { options } else { options.ssl_mode(MySqlSslMode::VerifyIdentity) })
}

/// Closes the socket of a connection whose state is unknown, which makes MySQL roll back.
fn abandon(connection: PoolConnection<MySql>) -> sqlx::Error {
    drop(connection.detach());
    io::Error::new(io::ErrorKind::TimedOut, "MySQL did not answer in time").into()
}

impl<'c> Executor<'c> for &'c Db {
    type Database = MySql;

    fn fetch_many<'e, 'q: 'e, E>(self, query: E) -> BoxStream<'e, sqlx::Result<Either<MySqlQueryResult, MySqlRow>>>
    where
        'c: 'e,
        E: 'q + Execute<'q, MySql>,
    {
        self.rows(query).map_ok(|rows| stream::iter(rows).map(Ok)).try_flatten_stream().boxed()
    }

    fn fetch_optional<'e, 'q: 'e, E>(self, query: E) -> BoxFuture<'e, sqlx::Result<Option<MySqlRow>>>
    where
        'c: 'e,
        E: 'q + Execute<'q, MySql>,
    {
        self.rows(query).map_ok(|rows| rows.into_iter().find_map(Either::right)).boxed()
    }

    fn prepare_with<'e>(self, sql: SqlStr, types: &'e [MySqlTypeInfo]) -> BoxFuture<'e, sqlx::Result<MySqlStatement>>
    where
        'c: 'e,
    {
        self.pool.prepare_with(sql, types)
    }

    fn describe<'e>(self, sql: SqlStr) -> BoxFuture<'e, sqlx::Result<sqlx::Describe<MySql>>>
    where
        'c: 'e,
    {
        self.pool.describe(sql)
    }
}

/// Whether a unique key turned the row away.
pub fn is_duplicate(error: &sqlx::Error) -> bool {
    error.as_database_error().is_some_and(|error| error.is_unique_violation())
}

/// Whether the row refers to one that does not exist.
pub fn is_dangling(error: &sqlx::Error) -> bool {
    error.as_database_error().is_some_and(|error| error.is_foreign_key_violation())
}

/// Appends `(?, ?, …)` for an `IN`. An empty list matches nothing.
///
/// Each length is another statement, which every connection has to prepare and keep. So the last value is repeated up
/// to a power of two.
pub fn push_list<T>(query: &mut QueryBuilder<MySql>, values: impl IntoIterator<Item = T>)
where
    T: Clone + for<'q> sqlx::Encode<'q, MySql> + sqlx::Type<MySql>,
{
    let mut values: Vec<T> = values.into_iter().collect();
    let Some(last) = values.last().cloned() else {
        query.push("(NULL)");
        return;
    };
    if values.len() < MAX_PADDED_LIST {
        values.resize(values.len().next_power_of_two(), last);
    }
    let mut list = query.push("(").separated(", ");
    for value in values {
        list.push_bind(value);
    }
    query.push(")");
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn lists_of_any_length_make_few_statements() {
        let statement = |length: u32| {
            let mut query = QueryBuilder::new("");
            push_list(&mut query, 0..length);
            query.into_string()
        };
        assert_eq!([0, 1, 3].map(statement), ["(NULL)", "(?)", "(?, ?, ?, ?)"]);
        assert_eq!((1..=1024).map(statement).collect::<HashSet<_>>().len(), 11);
        assert_eq!(statement(40_000).matches('?').count(), 40_000, "MySQL takes 65,535 values at most");
    }

    #[test]
    fn beyond_loopback_the_certificate_is_verified_unless_the_url_says_otherwise() {
        let mode = |url| connect_options(url).unwrap().get_ssl_mode();
        assert!(matches!(mode("mysql://db.example.com/shop"), MySqlSslMode::VerifyIdentity));
        assert!(matches!(mode("mysql://192.0.2.1/shop?ssl-ca=ca.pem"), MySqlSslMode::VerifyIdentity));
        assert!(matches!(mode("mysql://db.example.com/shop?ssl-mode=disabled"), MySqlSslMode::Disabled));
        for local in ["mysql://localhost/shop", "mysql://root@127.0.0.1:3307/shop", "mysql://[::1]/shop"] {
            assert!(matches!(mode(local), MySqlSslMode::Preferred), "{local}");
        }
    }
}
