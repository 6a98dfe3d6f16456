//! Opens a TCP connection to the server, and writes to it.

use core::{net::SocketAddr, time::Duration};

use embedded_io_async::Write;
use embedded_nal_async::{AddrType, Dns, TcpConnect};

use super::{address::ServerAddress, timing::within};
use crate::hardware::Clock;

/// The DNS lookup and the connection each get this long.
const CONNECT_LIMIT: Duration = Duration::from_secs(10);

pub(crate) enum ConnectError {
    UnknownHost,
    Unreachable,
}

/// Dropping the result closes the connection.
pub(crate) async fn connect<'a, T: TcpConnect + Dns>(
    clock: &impl Clock,
    stack: &'a T,
    server: &ServerAddress,
) -> Result<T::Connection<'a>, ConnectError> {
    let ip = match server.host().parse() {
        Ok(ip) => ip,
        Err(_) => {
            let found = within(clock, CONNECT_LIMIT, stack.get_host_by_name(server.host(), AddrType::IPv4)).await;
            found.and_then(Result::ok).ok_or(ConnectError::UnknownHost)?
        }
    };
    let connected = within(clock, CONNECT_LIMIT, stack.connect(SocketAddr::new(ip, server.port()))).await;
    connected.and_then(Result::ok).ok_or(ConnectError::Unreachable)
}

/// Returns whether all of `bytes` were sent. If they were not, there may still be a reply to read, since a server may
/// refuse a request before it has received all of it.
pub(crate) async fn send(connection: &mut impl Write, bytes: &[u8]) -> bool {
    connection.write_all(bytes).await.is_ok()
}
