//! Replies to an mDNS query, written out by RFC 1035. The emulator's tests use real responders.

use std::net::{Ipv4Addr, SocketAddr};

use twenty48_simulator::network::Air;

pub const SERVICE: [&str; 3] = ["_twenty48", "_tcp", "local"];
pub const PTR: u16 = 12;
pub const SRV: u16 = 33;
pub const TXT: u16 = 16;
pub const A: u16 = 1;

pub fn counted(bytes: &[u8]) -> Vec<u8> {
    [&[bytes.len() as u8], bytes].concat()
}

pub fn name(labels: &[&str]) -> Vec<u8> {
    labels.iter().chain(&[""]).flat_map(|label| counted(label.as_bytes())).collect()
}

pub fn record(owner: &[u8], kind: u16, seconds: u32, data: &[u8]) -> Vec<u8> {
    [owner, &kind.to_be_bytes(), &[0, 1], &seconds.to_be_bytes(), &(data.len() as u16).to_be_bytes(), data].concat()
}

/// The first record is the answer, and the others are additional.
pub fn reply(records: &[Vec<u8>]) -> Vec<u8> {
    [vec![0, 0, 0x84, 0, 0, 0, 0, 1, 0, 0, 0, records.len() as u8 - 1], records.concat()].concat()
}

/// A server's PTR, SRV and TXT records, and an A record for each address.
pub fn records(site: &str, addresses: &[Ipv4Addr], port: u16) -> Vec<Vec<u8>> {
    let (instance, host) = (name(&[&["An instance"][..], &SERVICE].concat()), name(&["den", "local"]));
    let service = [
        record(&name(&SERVICE), PTR, 10, &instance),
        record(&instance, SRV, 10, &[&[0; 4][..], &port.to_be_bytes(), &host].concat()),
        record(&instance, TXT, 10, &counted(format!("name={site}").as_bytes())),
    ];
    service.into_iter().chain(addresses.iter().map(|ip| record(&host, A, 10, &ip.octets()))).collect()
}

/// Has just these servers announce themselves.
pub fn announce(air: &Air, servers: &[(&str, SocketAddr)]) {
    let reply_of = |&(site, address): &(&str, SocketAddr)| {
        let SocketAddr::V4(address) = address else { panic!("the handheld has no IPv6") };
        (reply(&records(site, &[*address.ip()], address.port())), *address.ip())
    };
    air.set_announcements(servers.iter().map(reply_of).collect());
}
