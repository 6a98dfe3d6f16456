//! `twenty48 serve`.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs},
    path::PathBuf,
    pin::pin,
};

use anyhow::Context;
use clap::builder::BoolishValueParser;
use ipnet::IpNet;
use twenty48_engines::Engines;
use twenty48_server::{Config, Server};

use crate::{database::DatabaseOption, logs, output, signals, site};

const PORT: u16 = 2048;

#[derive(clap::Args)]
pub struct Arguments {
    /// The address and port. Phones and handhelds need 0.0.0.0:2048, and port 0 takes any free one
    #[arg(long, env = "TWENTY48_LISTEN", value_name = "ADDRESS", default_value = "127.0.0.1:2048", value_parser = address)]
    listen: SocketAddr,
    #[command(flatten)]
    database: DatabaseOption,
    /// Do not announce this server on the local network by mDNS, which is how handhelds find it
    #[arg(long, env = "TWENTY48_NO_ANNOUNCE", value_parser = BoolishValueParser::new())]
    no_announce: bool,
    /// Turn off the rate limits, for bots and benchmarks on your own server
    #[arg(long, env = "TWENTY48_NO_RATE_LIMITS", value_parser = BoolishValueParser::new())]
    no_rate_limits: bool,
    /// Do not compare people's games with the engines. They wait in the queue until the check is on again
    #[arg(long, env = "TWENTY48_NO_ENGINE_CHECK", value_parser = BoolishValueParser::new())]
    no_engine_check: bool,
    /// A proxy whose X-Forwarded- headers count, as an address or a network such as 10.0.0.0/8. May be repeated
    #[arg(long, env = "TWENTY48_TRUSTED_PROXY", value_name = "NETWORK", value_delimiter = ',', value_parser = network)]
    trusted_proxy: Vec<IpNet>,
    /// Serve Prometheus metrics at /metrics on this address
    #[arg(long, env = "TWENTY48_METRICS_LISTEN", value_name = "ADDRESS", value_parser = address)]
    metrics_listen: Option<SocketAddr>,
    /// The most WebSockets that may be open
    #[arg(long, env = "TWENTY48_MAX_SOCKETS", value_name = "N", default_value_t = Config::MAX_SOCKETS)]
    max_sockets: usize,
    /// The most that one address may have open
    #[arg(long, env = "TWENTY48_MAX_SOCKETS_PER_ADDRESS", value_name = "N", default_value_t = Config::MAX_SOCKETS_PER_ADDRESS)]
    max_sockets_per_address: usize,
    /// A weights file from `twenty48 ai train`, in place of the built-in network
    #[arg(long, env = "TWENTY48_WEIGHTS", value_name = "FILE")]
    weights: Option<PathBuf>,
    #[command(flatten)]
    logs: logs::Options,
    #[command(flatten)]
    site: site::Options,
}

/// Takes `HOST:PORT`, and either half alone.
fn address(text: &str) -> Result<SocketAddr, String> {
    let text = text.trim().trim_start_matches("http://").trim_end_matches('/');
    let found = match (text.parse::<u16>(), text.strip_prefix(':').map(str::parse::<u16>), text.parse::<IpAddr>()) {
        (Ok(port), ..) => Some((Ipv4Addr::LOCALHOST, port).into()),
        (_, Some(Ok(port)), _) => Some((Ipv4Addr::UNSPECIFIED, port).into()),
        (.., Ok(host)) => Some((host, PORT).into()),
        _ if text == "localhost" => Some((Ipv4Addr::LOCALHOST, PORT).into()),
        _ => text.to_socket_addrs().ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6)),
    };
    found.ok_or_else(|| "expected an address and a port, such as 127.0.0.1:2048".into())
}

fn network(text: &str) -> Result<IpNet, String> {
    let text = text.trim();
    let parsed = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
    parsed.map_err(|_| "expected an address such as 127.0.0.1, or a network such as 10.0.0.0/8".into())
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let _logs = arguments.logs.start();
    let mut config = Config::new(arguments.listen, arguments.database.parse()?);
    config.site = arguments.site.load()?;
    config.announce = !arguments.no_announce;
    config.rate_limits = !arguments.no_rate_limits;
    config.engine_check = !arguments.no_engine_check;
    config.trusted_proxies = arguments.trusted_proxy;
    config.metrics_listen = arguments.metrics_listen;
    config.max_sockets = arguments.max_sockets;
    config.max_sockets_per_address = arguments.max_sockets_per_address;
    if let Some(weights) = &arguments.weights {
        config.engines = Engines::with_weights(weights)?;
    }
    // Each socket takes a file descriptor, and the usual soft limit is 1,024.
    let descriptors = rlimit::increase_nofile_limit(u64::MAX).unwrap_or(u64::MAX);

    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(async {
        let mut stopped = pin!(signals::stop().context("cannot listen for signals")?);
        // With a handler, a write past `ulimit -f` fails like one to a full disk, and does not kill the process.
        #[cfg(unix)]
        drop(tokio::signal::unix::signal(signal_hook::consts::SIGXFSZ.into()).context("cannot listen for signals")?);
        let (database, max_sockets) = (config.database.clone(), config.max_sockets);
        // Starting can take long if it migrates the database. A migration that is cut short is rolled back.
        let server = tokio::select! {
            server = Server::start(config) => server?,
            () = &mut stopped => return Ok(()),
        };
        tracing::info!("the database is {database}");
        log_addresses(&server);
        if descriptors < max_sockets as u64 {
            tracing::warn!("this process may open {descriptors} files, too few for {max_sockets} sockets");
        }
        output::print(&format!("twenty48 is listening on http://{}", reachable(server.address())))?;
        let outcome = tokio::select! {
            () = stopped => Ok(()),
            newer_database = server.outdated() => Err(newer_database.into()),
        };
        tracing::info!("stopping");
        server.shutdown().await;
        outcome
    });
    runtime.shutdown_background();
    outcome
}

/// An address that a browser on this machine can open, which 0.0.0.0 is not everywhere.
fn reachable(mut address: SocketAddr) -> SocketAddr {
    match address.ip() {
        IpAddr::V4(host) if host.is_unspecified() => address.set_ip(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(host) if host.is_unspecified() => address.set_ip(std::net::Ipv6Addr::LOCALHOST.into()),
        _ => {}
    }
    address
}

fn log_addresses(server: &Server) {
    let address = server.address();
    if address.ip().is_loopback() {
        tracing::info!("only this machine can connect; phones and handhelds need --listen 0.0.0.0:{PORT}");
    } else {
        let hosts = server.network_addresses();
        if hosts.is_empty() {
            tracing::info!("this machine has no network address that others could use");
        }
        for host in hosts {
            tracing::info!("other machines can use http://{host}");
        }
    }
    if let Some(metrics) = server.metrics_address() {
        tracing::info!("metrics are at http://{}/metrics", reachable(metrics));
    }
}
