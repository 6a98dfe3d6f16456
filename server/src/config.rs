//! A server's settings.

use std::{net::SocketAddr, time::Duration};

use ipnet::IpNet;
use twenty48_engines::Engines;

use crate::{clock::Clock, domain::site::SiteOptions, store::Database};

#[derive(Clone, Debug)]
pub struct Config {
    pub listen: SocketAddr,
    pub metrics_listen: Option<SocketAddr>,
    /// Whether a server that listens beyond loopback announces itself by mDNS.
    pub announce: bool,
    pub database: Database,
    pub site: SiteOptions,
    /// False turns off every limit that gives a 429, including the cap on an address's sockets.
    pub rate_limits: bool,
    /// The peers whose `X-Forwarded-` headers count.
    pub trusted_proxies: Vec<IpNet>,
    pub max_sockets: usize,
    pub max_sockets_per_address: usize,
    /// How many games in play are cached for their next write.
    pub cached_games: usize,
    /// The time allowed for a request's head, and then again for its body.
    pub request_timeout: Duration,
    /// How long a connection may wait for its next request. A proxy must give it up sooner, or it could send a request
    /// just as the connection closes. Caddy takes two minutes.
    pub idle_timeout: Duration,
    /// Past this many connections that wait for a request, the one that has waited longest is closed.
    pub max_idle_connections: usize,
    /// A socket that is silent for this long is pinged, and it is dropped if it stays silent for as long again.
    pub ping_interval: Duration,
    /// How long a request waits for a review before it gets a 503.
    pub review_wait: Duration,
    /// The memory that finished reviews may take.
    pub review_cache_bytes: u64,
    /// Whether this server compares games with the engines. If not, they wait in the queue for one that does.
    pub engine_check: bool,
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
            announce: false,
            database,
            site: SiteOptions::default(),
            rate_limits: true,
            trusted_proxies: Vec::new(),
            max_sockets: Self::MAX_SOCKETS,
            max_sockets_per_address: Self::MAX_SOCKETS_PER_ADDRESS,
            cached_games: 20_000,
            request_timeout: Duration::from_secs(10),
            idle_timeout: Duration::from_secs(180),
            max_idle_connections: 10_000,
            ping_interval: Duration::from_secs(20),
            review_wait: Duration::from_secs(10),
            review_cache_bytes: 32 << 20,
            engine_check: true,
            engines: Engines::built_in(),
            clock: Clock::default(),
        }
    }
}
