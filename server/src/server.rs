//! Starting and stopping a server.

use std::{io, net::SocketAddr, sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use tokio::{
    net::{TcpListener, TcpSocket},
    task::JoinHandle,
    time,
};

use crate::{
    announcement::Announcement,
    config::Config,
    router,
    services::Services,
    store::OpenError,
    web::{app::App, connection, public_address},
};

/// How long a shutdown waits for requests and sockets, and then for the database. Together they stay under 10 s.
const DRAIN_TIME: Duration = Duration::from_secs(5);
const CLOSE_TIME: Duration = Duration::from_secs(3);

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
    announcement: Option<Announcement>,
    background: JoinHandle<()>,
}

impl Server {
    /// The future is boxed so that the server is compiled in this crate. An `async fn` is compiled in its caller's.
    pub fn start(mut config: Config) -> BoxFuture<'static, Result<Self, StartError>> {
        Box::pin(async move {
            // The ports come first, so that a failure there leaves no new database behind.
            let (listener, address) = listen(config.listen)?;
            config.listen = address;
            let (metrics_listener, metrics_address) = config.metrics_listen.map(listen).transpose()?.unzip();
            let services = Services::open(&config).await?;
            let announcement =
                config.announce.then(|| Announcement::start(&listener, address, &config.site.name)).flatten();
            let app = Arc::new(App::new(config, services));
            app.tasks.spawn(connection::accept(listener, router::site(&app), app.clone()));
            if let Some(listener) = metrics_listener {
                app.tasks.spawn(connection::accept(listener, router::metrics(&app), app.clone()));
            }
            let background = tokio::spawn({
                let app = app.clone();
                async move { app.services.run_in_background().await }
            });
            Ok(Self { app, address, metrics_address, announcement, background })
        })
    }

    /// Resolves if a newer release migrates the database, which it can do only while this server is cut off from it.
    /// The server cannot use the database after that, and should be shut down.
    pub async fn outdated(&self) -> OpenError {
        self.app.services.outdated().await
    }

    /// It has the real port, if port 0 was asked for.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The addresses at which other machines may reach it, the likeliest first.
    pub fn network_addresses(&self) -> Vec<SocketAddr> {
        public_address::network_addresses(self.address)
    }

    pub fn metrics_address(&self) -> Option<SocketAddr> {
        self.metrics_address
    }

    /// Answers the requests in flight, closes the sockets with code 1001, and closes the database. A request that is
    /// waiting for a review gets a 503 at once.
    pub async fn shutdown(self) {
        self.app.stopping.cancel();
        self.app.services.reviews.stop();
        self.app.tasks.close();
        if let Some(announcement) = &self.announcement {
            announcement.say_goodbye().await;
        }
        if time::timeout(DRAIN_TIME, self.app.tasks.wait()).await.is_err() {
            tracing::warn!(connections = self.app.tasks.len(), "stopping without the clients that are still busy");
        }
        self.background.abort();
        if time::timeout(CLOSE_TIME, self.app.services.close()).await.is_err() {
            tracing::warn!("stopping without waiting for the database to close; every acknowledged change is saved");
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.app.stopping.cancel();
        self.app.services.reviews.stop();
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
