//! One seed's own MySQL, Valkeys and AWS emulator.
//!
//! `infra/local/stack/scratch.py` starts them, runs this command again with their addresses and nothing else in its
//! environment, and clears up however the command ends. It takes orders on the socket that is our standard input.

use std::{
    env,
    os::fd::AsFd,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicU16, Ordering},
    },
};

use anyhow::{Result, ensure};
use redis::{FromRedisValue, aio::MultiplexedConnection};
use serde::{Deserialize, Serialize};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::UnixStream,
    sync::Mutex,
};

pub const HOST: &str = "127.0.0.1";
const DESCRIPTION: &str = "STAMPEDE_SCRATCH";

/// What one run is made on.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Setup {
    pub seed: u64,
    /// Otherwise the queues are in MySQL.
    pub has_sqs: bool,
    pub is_cluster: bool,
}

#[derive(Deserialize)]
pub struct Description {
    pub setup: Setup,
    pub mysql_port: u16,
    /// A primary and its replica, which change places, and the second shard of a cluster.
    pub redis_ports: [u16; 3],
    /// libfaketime, where there is a build of it.
    pub clock_library: Option<PathBuf>,
}

pub struct Services {
    pub description: Description,
    /// The port of whichever Valkey is the primary. It does what DNS does on AWS.
    pub primary: Arc<AtomicU16>,
    supervisor: Mutex<BufReader<UnixStream>>,
}

impl Setup {
    pub fn name(self) -> String {
        let queue = if self.has_sqs { "SQS" } else { "the queue table" };
        format!("{queue} with {}", if self.is_cluster { "a Redis cluster" } else { "one Redis" })
    }
}

impl Description {
    /// `None` for the command that was typed, which has no services.
    pub fn of_this_process() -> Result<Option<Self>> {
        Ok(env::var(DESCRIPTION).ok().map(|description| serde_json::from_str(&description)).transpose()?)
    }
}

impl Services {
    pub fn new(description: Description) -> Result<Self> {
        let supervisor = std::os::unix::net::UnixStream::from(std::io::stdin().as_fd().try_clone_to_owned()?);
        supervisor.set_nonblocking(true)?;
        let supervisor = Mutex::new(BufReader::new(UnixStream::from_std(supervisor)?));
        Ok(Self { primary: Arc::new(description.redis_ports[0].into()), description, supervisor })
    }

    /// Returns when it is done. The orders are `pause`, `kill` or `start` with a service's name.
    pub async fn order(&self, order: &str) -> Result<()> {
        let (mut supervisor, mut answer) = (self.supervisor.lock().await, String::new());
        supervisor.write_all(format!("{order}\n").as_bytes()).await?;
        supervisor.read_line(&mut answer).await?;
        ensure!(answer.trim() == "done", "the stack could not {order}");
        Ok(())
    }

    /// The ports of the primary and of the replica.
    pub fn redis_ports(&self) -> (u16, u16) {
        let [first, second, _] = self.description.redis_ports;
        if self.primary.load(Ordering::Relaxed) == first { (first, second) } else { (second, first) }
    }

    /// The port of each shard's primary.
    pub fn primaries(&self) -> Vec<u16> {
        let second_shard = self.description.setup.is_cluster.then_some(self.description.redis_ports[2]);
        [self.redis_ports().0].into_iter().chain(second_shard).collect()
    }

    pub async fn tell_primaries(&self, command: &str) -> Result<()> {
        for port in self.primaries() {
            tell_redis::<()>(port, command).await?;
        }
        Ok(())
    }

    pub async fn order_primaries(&self, verb: &str) -> Result<()> {
        for port in self.primaries() {
            self.order(&format!("{verb} redis-{port}")).await?;
        }
        Ok(())
    }
}

/// Straight to one Valkey.
pub async fn connect_to_redis(port: u16) -> Result<MultiplexedConnection> {
    let config = redis::AsyncConnectionConfig::new().set_connection_timeout(None).set_response_timeout(None);
    Ok(redis::Client::open((HOST, port))?.get_multiplexed_async_connection_with_config(&config).await?)
}

pub async fn tell_redis<T: FromRedisValue>(port: u16, command: &str) -> Result<T> {
    let mut connection = connect_to_redis(port).await?;
    let words: Vec<&str> = command.split(' ').collect();
    Ok(redis::cmd(words[0]).arg(&words[1..]).query_async(&mut connection).await?)
}
