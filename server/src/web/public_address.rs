//! Finds an address at which other people can open the site.

use std::net::{IpAddr, SocketAddr};

use axum::http::{HeaderMap, header, uri::Authority};

use crate::config::Config;

/// The operator's choice, or else the address that a visitor on another machine has used, or else this machine's own on
/// its network. `None` if only this machine can connect.
///
/// What a request claims is told only to its own sender, so a false `Host` misleads nobody else.
pub(crate) fn for_request(config: &Config, peer: IpAddr, headers: &HeaderMap) -> Option<String> {
    let on_network = || network_addresses(config.listen).first().map(|address| format!("http://{address}"));
    let from_afar =
        || as_requested(config, peer, headers).and_then(|(address, is_local)| (!is_local).then_some(address));
    config.site.public_address.clone().or_else(from_afar).or_else(on_network)
}

/// The same, but if only this machine can connect, it is an address that works there.
pub(crate) fn for_link(config: &Config, peer: IpAddr, headers: &HeaderMap) -> String {
    let found = for_request(config, peer, headers).or_else(|| Some(as_requested(config, peer, headers)?.0));
    found.unwrap_or_else(|| format!("http://{}", config.listen))
}

/// The address that a request was sent to, and whether it may work only on this machine.
fn as_requested(config: &Config, peer: IpAddr, headers: &HeaderMap) -> Option<(String, bool)> {
    let peer = peer.to_canonical();
    let is_proxy = config.trusted_proxies.iter().any(|proxies| proxies.contains(&peer));
    // In a chain of proxies, the first value is the visitor's.
    let first = |name: &str| Some(headers.get(name)?.to_str().ok()?.split(',').next()?.trim().to_ascii_lowercase());
    let forwarded = |name| first(name).filter(|_| is_proxy);
    let host: Authority = forwarded("x-forwarded-host").or_else(|| first(header::HOST.as_str()))?.parse().ok()?;
    let scheme = forwarded("x-forwarded-proto").filter(|scheme| scheme == "https").unwrap_or("http".into());
    let prefix = headers.get("x-forwarded-prefix").filter(|_| is_proxy).and_then(|prefix| prefix.to_str().ok());
    let path = prefix.filter(|prefix| prefix.starts_with('/')).unwrap_or_default().trim_end_matches('/');
    // A name that works on this machine may work nowhere else.
    let is_local = (peer.is_loopback() && !is_proxy) || is_own_machine(host.host());
    (!host.as_str().contains('@')).then(|| (format!("{scheme}://{host}{path}"), is_local))
}

/// Whether a host means "this machine" to whoever opens it.
fn is_own_machine(host: &str) -> bool {
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => host.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
    }
}

/// The addresses at which other machines may reach a listener, the likeliest first.
pub(crate) fn network_addresses(listen: SocketAddr) -> Vec<SocketAddr> {
    if !listen.ip().is_unspecified() {
        return Vec::from_iter((!listen.ip().to_canonical().is_loopback()).then_some(listen));
    }
    let mut interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    interfaces.retain(|interface| {
        let is_served = interface.ip().is_ipv4() || listen.is_ipv6();
        is_served && interface.is_oper_up() && !interface.is_loopback() && !interface.is_link_local()
    });
    interfaces.sort_by_key(|interface| unlikeliness(interface.ip(), interface.is_p2p()));
    interfaces.iter().map(|interface| SocketAddr::new(interface.ip(), listen.port())).collect()
}

/// A machine takes the address that ends in 1 on each network that it makes for its own containers and virtual machines.
fn unlikeliness(address: IpAddr, is_tunnel: bool) -> impl Ord {
    (address.is_ipv6(), is_tunnel, matches!(address, IpAddr::V4(address) if address.octets()[3] == 1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Database;

    fn address(listen: &str, peer: &str, headers: &[(&'static str, &str)]) -> Option<String> {
        let config = Config::new(listen.parse().unwrap(), Database::file("unused.db"));
        let headers = headers.iter().map(|&(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
        for_request(&config, peer.parse().unwrap(), &headers.collect())
    }

    #[test]
    fn a_visitor_on_another_machine_is_told_the_address_that_it_used() {
        let headers = [("host", "Den.local:8080"), ("x-forwarded-host", "other"), ("x-forwarded-proto", "https")];
        assert_eq!(address("192.0.2.5:2048", "192.0.2.9", &headers).unwrap(), "http://den.local:8080");
    }

    #[test]
    fn an_address_that_others_could_not_open_gives_way_to_the_one_that_is_listened_on() {
        for host in ["localhost:80", "a.localhost.", "127.0.0.2", "[::1]:80", "0.0.0.0:2048", "a@b", "a/b", ""] {
            assert_eq!(address("192.0.2.5:2048", "192.0.2.9", &[("host", host)]).unwrap(), "http://192.0.2.5:2048");
        }
        let named = [("host", "den")];
        assert_eq!(address("[2001:db8::5]:80", "::ffff:127.0.0.1", &named).unwrap(), "http://[2001:db8::5]:80");
        assert_eq!(address("[::1]:2048", "::1", &named), None);
    }

    #[test]
    fn the_local_network_comes_before_containers_tunnels_and_ipv6() {
        let best_first = [("10.1.2.3", false), ("172.17.0.1", false), ("100.64.0.7", true), ("2001:db8::5", false)];
        let keys = best_first.map(|(address, is_tunnel)| unlikeliness(address.parse().unwrap(), is_tunnel));
        assert!(keys.is_sorted_by(|better, worse| better < worse));
    }
}
