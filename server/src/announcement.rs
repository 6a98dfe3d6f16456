//! Announces a server on its local network by mDNS, so that a handheld finds it with no typing.

use std::{
    net::{IpAddr, SocketAddr},
    time::Duration,
};

use mdns_sd::{DaemonEvent, DaemonStatus, IfKind, IfPredicate, Receiver, ServiceDaemon, ServiceInfo};
use tokio::{net::TcpListener, time};

const SERVICE_TYPE: &str = "_twenty48._tcp.local.";
const MAX_LABEL_BYTES: usize = 63;
/// A string of a TXT record holds 255 bytes, and this one starts with `name=`.
const MAX_NAME_BYTES: usize = 250;
const GOODBYE_TIME: Duration = Duration::from_millis(500);

/// A thread that answers questions about the server. Dropping this ends it without waiting.
pub(crate) struct Announcement(ServiceDaemon);

impl Announcement {
    /// `None` if only this machine can connect. A server works without an announcement, so a failure is only logged.
    pub(crate) fn start(listener: &TcpListener, address: SocketAddr, site_name: &str) -> Option<Self> {
        if address.ip().to_canonical().is_loopback() {
            return None;
        }
        let is_dual = address.is_ipv6() && socket2::SockRef::from(listener).only_v6().is_ok_and(|only| !only);
        Self::register(address, is_dual, site_name).inspect_err(|error| warn(error)).ok()
    }

    fn register(address: SocketAddr, is_dual: bool, site_name: &str) -> mdns_sd::Result<Self> {
        let announcement = Self(ServiceDaemon::new()?);
        let daemon = &announcement.0;
        let is_unserved = IfPredicate::new(move |interface| !is_served(address.ip(), is_dual, interface.ip()));
        daemon.disable_interface(IfKind::Predicate(is_unserved))?;

        // The random tag keeps the host name apart from the machine's own, which Avahi or Bonjour defends. It also spares
        // two sites of one name the library's renaming, after which it would still answer for a name that has capitals.
        let tag = format!("{:06x}", rand::random::<u32>() >> 8);
        let (instance, host) = (instance_name(site_name, &tag), format!("twenty48-{tag}.local."));
        let text = [("name", &site_name[..site_name.floor_char_boundary(MAX_NAME_BYTES)])];
        let service = ServiceInfo::new(SERVICE_TYPE, &instance, &host, (), address.port(), &text[..])?;
        let events = daemon.monitor()?;
        daemon.register(service.enable_addr_auto())?;
        tokio::spawn(report(daemon.status()?, events, instance));
        Ok(announcement)
    }

    /// Tells the network that the server has gone.
    pub(crate) async fn say_goodbye(&self) {
        if let Ok(ended) = self.0.shutdown() {
            drop(time::timeout(GOODBYE_TIME, ended.recv_async()).await);
        }
    }
}

impl Drop for Announcement {
    fn drop(&mut self) {
        drop(self.0.shutdown());
    }
}

/// Whether other machines reach a listener at one of this machine's addresses. A dual listener also takes IPv4.
fn is_served(listen: IpAddr, is_dual: bool, own: IpAddr) -> bool {
    let listen = listen.to_canonical();
    let has_family = own.is_ipv4() == listen.is_ipv4() || (is_dual && own.is_ipv4());
    !own.is_loopback() && if listen.is_unspecified() { has_family } else { own == listen }
}

/// One DNS label. It has no dots or backslashes, which not every program escapes.
fn instance_name(site_name: &str, tag: &str) -> String {
    let (name, suffix) = (site_name.replace(['.', '\\'], " "), format!(" ({tag})"));
    let name = name[..name.floor_char_boundary(MAX_LABEL_BYTES - suffix.len())].trim();
    format!("{name}{suffix}").trim_start().into()
}

/// Logs once that the announcement has been made, or why it cannot be.
async fn report(status: Receiver<DaemonStatus>, events: Receiver<DaemonEvent>, instance: String) {
    if let Ok(DaemonStatus::Running(state)) = status.recv_async().await {
        let memberships = state.enabled_intfs().iter().filter_map(|interface| interface.ipv4().or(interface.ipv6()));
        let failures: Option<Vec<_>> = memberships.map(|membership| membership.join_error()).collect();
        // Handhelds have only IPv4, so its socket must work.
        if let Some(error) = state.ipv4_socket().bind_error() {
            warn(&error);
        } else if let Some(failures) = failures {
            warn(failures.first().unwrap_or(&"it is not on a local network yet"));
        }
    }
    while let Ok(event) = events.recv_async().await {
        match event {
            DaemonEvent::Announce(..) => return tracing::info!("announced on the local network as \"{instance}\""),
            DaemonEvent::Error(error) => warn(&error),
            _ => {}
        }
    }
}

fn warn(cause: &dyn std::fmt::Display) {
    tracing::warn!("cannot announce this server by mDNS, so its address must be typed on a handheld: {cause}");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_instance_name_is_one_label_whatever_the_site_is_called() {
        let cut = format!("a{} (00beef)", "数".repeat(17));
        for (site, instance) in [
            ("Hill School", "Hill School (00beef)"),
            ("St. Ann\\s.", "St  Ann s (00beef)"),
            ("...", "(00beef)"),
            (&format!("a{}", "数".repeat(39)), &cut),
        ] {
            assert_eq!(instance_name(site, "00beef"), instance);
        }
        assert_eq!(instance_name(&"a".repeat(99), "00beef").len(), MAX_LABEL_BYTES);
    }

    #[test]
    fn only_the_addresses_that_are_listened_on_are_announced() {
        let own = ["127.0.0.1", "::1", "192.0.2.1", "192.0.2.2", "2001:db8::1"];
        for (listen, is_dual, served) in [
            ("0.0.0.0", false, &own[2..4]),
            ("::", true, &own[2..]),
            ("::", false, &own[4..]),
            ("192.0.2.2", false, &own[3..4]),
            ("::ffff:192.0.2.2", true, &own[3..4]),
            ("2001:db8::1", true, &own[4..]),
        ] {
            let found = own.into_iter().filter(|own| is_served(listen.parse().unwrap(), is_dual, own.parse().unwrap()));
            assert_eq!(found.collect::<Vec<_>>(), served, "{listen}");
        }
    }
}
