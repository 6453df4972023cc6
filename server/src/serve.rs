//! `stampede serve`: the whole product in one process, for running without Lambda.

use std::{
    fs,
    net::SocketAddr,
    num::NonZeroU16,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use futures::future::{LocalBoxFuture, OptionFuture};
use platform::{App, settings::Settings};
use tokio::{
    net::{TcpListener, TcpSocket},
    signal::unix::{SignalKind, signal},
};
use tokio_util::sync::CancellationToken;

use crate::{
    connections, functions,
    prometheus::{self, Prometheus},
    site,
    triggers::{InProcess, Triggers},
};

/// Connections that may wait to be accepted. A sale's crowd arrives at once, and one that is dropped waits a second.
const BACKLOG: u32 = 4096;

#[derive(clap::Args)]
pub struct Args {
    /// The address of the API
    #[arg(long, env = "API_LISTEN", default_value = "127.0.0.1:8081")]
    listen: SocketAddr,

    /// The folder of the site's pages. Without it, only the API is served
    #[arg(long, env)]
    site_dir: Option<PathBuf>,

    /// The address of the site, which has the API under /api
    #[arg(long, env, default_value = "127.0.0.1:8080")]
    site_listen: SocketAddr,

    /// An address at which Prometheus can read /metrics
    #[arg(long, env)]
    metrics_listen: Option<SocketAddr>,

    /// How long a client may stay idle, take over a request's head, or pause in a body or a reply
    #[arg(long, env, default_value = "30")]
    client_timeout_seconds: NonZeroU16,

    #[command(flatten)]
    triggers: Triggers,
}

/// Serves until SIGTERM or SIGINT. Boxed, so that it is compiled with this crate, for speed, and not with its caller.
pub fn run(app: App, args: Args) -> LocalBoxFuture<'static, Result<()>> {
    Box::pin(async move {
        let stop = stop_signal()?;
        Server::open(app, args)?.run(&stop).await;
        Ok(())
    })
}

/// A server that has checked its folders and taken its addresses.
pub struct Server {
    pub api: TcpListener,
    pub site: Option<TcpListener>,
    pub metrics: Option<TcpListener>,
    app: App,
    /// The consumers have connections of their own, so that no backlog keeps a request waiting.
    background: App,
    args: Args,
}

impl Server {
    pub fn open(app: App, args: Args) -> Result<Self> {
        if let Some(folder) = &args.site_dir {
            ensure!(folder.join("index.html").is_file(), "SITE_DIR is {}, which has no index.html", folder.display());
        }
        if let Some(folder) = &app.settings().picture_dir {
            try_writing(folder)
                .with_context(|| format!("PICTURE_DIR is {}, which cannot be written", folder.display()))?;
        }
        let database_pool_size = args.triggers.connections();
        Ok(Self {
            api: listen(args.listen, "--listen or API_LISTEN")?,
            site: args.site_dir.as_ref().map(|_| listen(args.site_listen, "SITE_LISTEN")).transpose()?,
            metrics: args.metrics_listen.map(|address| listen(address, "METRICS_LISTEN")).transpose()?,
            background: App::new(Settings { database_pool_size, ..app.settings().clone() })?,
            app,
            args,
        })
    }

    /// Serves until `stop`, then finishes the requests and batches that it has begun.
    pub async fn run(self, stop: &CancellationToken) {
        let Self { api: api_listener, site, metrics, app, background, args } = self;
        let timeout = Duration::from_secs(args.client_timeout_seconds.get().into());
        let pictures = &app.settings().picture_dir;
        let prometheus = metrics.is_some().then(|| Prometheus::watching([&app, &background]));
        let api = prometheus::timed(api::service(app.clone(), functions::all_routes()), prometheus.clone());

        let site = site.zip(args.site_dir).map(|(listener, pages)| {
            connections::serve(listener, site::site(api.clone(), pages, pictures.clone()), timeout, stop)
        });
        let metrics = metrics.zip(prometheus).map(|(listener, prometheus)| {
            connections::serve(listener, prometheus.router(background.clone()), timeout, stop)
        });
        tokio::join!(
            connections::serve(api_listener, site::bare_api(api, pictures.clone()), timeout, stop),
            OptionFuture::from(site),
            OptionFuture::from(metrics),
            args.triggers.run(&background, InProcess, stop),
        );
    }
}

fn try_writing(folder: &Path) -> std::io::Result<()> {
    fs::create_dir_all(folder)?;
    tempfile::tempfile_in(folder).map(drop)
}

/// `setting` is what chooses the address, for the error.
pub fn listen(address: SocketAddr, setting: &str) -> Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    let listener = socket.bind(address).and_then(|()| socket.listen(BACKLOG));
    let listener = listener.with_context(|| format!("cannot listen on {address}; choose another with {setting}"))?;
    tracing::info!(address = %listener.local_addr()?, "listening");
    Ok(listener)
}

/// A token that SIGTERM or SIGINT cancels.
pub fn stop_signal() -> Result<CancellationToken> {
    let stop = CancellationToken::new();
    for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
        let (mut signal, stop) = (signal(kind)?, stop.clone());
        tokio::spawn(async move {
            signal.recv().await;
            stop.cancel();
        });
    }
    Ok(stop)
}
