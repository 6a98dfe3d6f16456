//! Starting and stopping a server.

use std::{io, net::SocketAddr, sync::Arc, time::Duration};

use ipnet::IpNet;
use tokio::{
    net::{TcpListener, TcpSocket},
    task::JoinHandle,
    time,
};
use twenty48_engines::Engines;

use crate::{
    app::App,
    clock::Clock,
    http,
    store::{Database, OpenError},
};

/// How long a shutdown waits for requests and sockets, and then for the database. Together they stay under 10 s.
const DRAIN_TIME: Duration = Duration::from_secs(5);
const CLOSE_TIME: Duration = Duration::from_secs(3);
const HOUSEKEEPING: Duration = Duration::from_secs(60);

#[derive(Clone, Debug)]
pub struct Config {
    pub listen: SocketAddr,
    pub metrics_listen: Option<SocketAddr>,
    pub database: Database,
    /// False lifts every 429, the cap on an address's sockets included.
    pub rate_limits: bool,
    /// The peers whose `X-Forwarded-For` counts.
    pub trusted_proxies: Vec<IpNet>,
    pub max_sockets: usize,
    pub max_sockets_per_address: usize,
    /// How many games are kept ready for their next write.
    pub cached_games: usize,
    /// For a request's head, and then again for its body.
    pub request_timeout: Duration,
    /// A socket that is silent for this long is pinged, and dropped if it stays so for as long again.
    pub ping_interval: Duration,
    pub engines: Engines,
    pub clock: Clock,
}

impl Config {
    pub const MAX_SOCKETS: usize = 16_000;
    pub const MAX_SOCKETS_PER_ADDRESS: usize = 1_000;

    pub fn new(listen: SocketAddr, database: Database) -> Self {
        Self {
            listen,
            metrics_listen: None,
            database,
            rate_limits: true,
            trusted_proxies: Vec::new(),
            max_sockets: Self::MAX_SOCKETS,
            max_sockets_per_address: Self::MAX_SOCKETS_PER_ADDRESS,
            cached_games: 20_000,
            request_timeout: Duration::from_secs(10),
            ping_interval: Duration::from_secs(20),
            engines: Engines::built_in(),
            clock: Clock::default(),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("cannot listen on {0}: another program is using that port")]
    PortInUse(SocketAddr),
    #[error("cannot listen on {0}: {1}")]
    Listen(SocketAddr, io::Error),
    #[error(transparent)]
    Database(#[from] OpenError),
}

/// A server that accepts connections. Dropping it stops it without waiting.
pub struct Server {
    app: Arc<App>,
    address: SocketAddr,
    metrics_address: Option<SocketAddr>,
    background: JoinHandle<()>,
}

impl Server {
    pub async fn start(config: Config) -> Result<Self, StartError> {
        // The ports come first, so that a failure there leaves no new database behind.
        let (listener, address) = listen(config.listen)?;
        let (metrics_listener, metrics_address) = config.metrics_listen.map(listen).transpose()?.unzip();
        let app = App::open(config).await?;
        app.tasks.spawn(http::accept(listener, http::router(&app), app.clone()));
        if let Some(listener) = metrics_listener {
            app.tasks.spawn(http::accept(listener, http::metrics_router(&app), app.clone()));
        }
        let background = tokio::spawn(run_background(app.clone()));
        Ok(Self { app, address, metrics_address, background })
    }

    /// With the real port, if port 0 was asked for.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn metrics_address(&self) -> Option<SocketAddr> {
        self.metrics_address
    }

    /// Answers the requests in flight, closes the sockets with code 1001, and closes the database.
    pub async fn shutdown(self) {
        self.app.stopping.cancel();
        self.app.tasks.close();
        if time::timeout(DRAIN_TIME, self.app.tasks.wait()).await.is_err() {
            tracing::warn!(connections = self.app.tasks.len(), "stopping without the clients that are still busy");
        }
        self.background.abort();
        if time::timeout(CLOSE_TIME, self.app.store.close()).await.is_err() {
            tracing::warn!("stopping without the database's goodbye; every acknowledged change is saved");
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.app.stopping.cancel();
        self.background.abort();
    }
}

fn listen(address: SocketAddr) -> Result<(TcpListener, SocketAddr), StartError> {
    let bind = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        // On Windows this option would let two servers share a port.
        socket.set_reuseaddr(cfg!(not(windows)))?;
        socket.bind(address)?;
        let listener = socket.listen(4096)?;
        listener.local_addr().map(|address| (listener, address))
    };
    bind().map_err(|error| match error.kind() {
        io::ErrorKind::AddrInUse => StartError::PortInUse(address),
        _ => StartError::Listen(address, error),
    })
}

async fn run_background(app: Arc<App>) {
    let housekeeping = async {
        loop {
            time::sleep(HOUSEKEEPING).await;
            app.limits.forget_idle();
            if let Err(error) = app.store.prune().await {
                tracing::warn!(%error, "cannot delete what has expired");
            }
        }
    };
    tokio::join!(app.store.follow(), app.hub.refresh(&app.store), app.feeds.run(), housekeeping);
}
