//! The network stack: TCP and DNS by the standard traits, and the datagrams that find servers.

use core::net::{Ipv4Addr, SocketAddrV4};

use embedded_nal_async::{Dns, TcpConnect};

/// Where mDNS queries go.
pub const MDNS_GROUP: SocketAddrV4 = SocketAddrV4::new(Ipv4Addr::new(224, 0, 0, 251), 5353);

/// The game opens one TCP connection at a time, and abandons any call that takes too long by dropping its future.
pub trait Stack: TcpConnect + Dns {
    /// Sends a datagram to [`MDNS_GROUP`], from a port other than 5353. Responders then answer that port directly, so
    /// the radio need not receive multicast. A datagram may be lost, so there is no error.
    async fn send_query(&self, query: &[u8]);

    /// Waits for a datagram at that port, and returns its length and its sender.
    async fn receive_reply(&self, buffer: &mut [u8]) -> (usize, Ipv4Addr);
}
