//! Opens a connection to the server, with TLS if its address asks for that, and writes to it.

use core::{net::SocketAddr, time::Duration};

use embedded_io_async::{Error, ErrorKind, ErrorType, Read, Write};
use embedded_nal_async::AddrType;

use super::{address::ServerAddress, timing::within};
use crate::hardware::{Clock, Stack, Tls, TlsError, UnixTime};

/// The DNS lookup and the connection each get this long.
const CONNECT_LIMIT: Duration = Duration::from_secs(10);
/// The handshake has only the processor time that the game leaves over.
const HANDSHAKE_LIMIT: Duration = Duration::from_secs(30);

pub(crate) enum ConnectError {
    UnknownHost,
    Unreachable,
    SlowHandshake,
    Tls(TlsError),
}

/// Dropping it closes the connection.
pub(crate) enum Connection<P, S> {
    Plain(P),
    Secure(S),
}

/// A handshake may move on the time that is known to have `passed`.
pub(crate) async fn connect<'a, T: Stack, S: Tls>(
    clock: &impl Clock,
    stack: &'a T,
    tls: &'a S,
    server: &ServerAddress,
    passed: &mut UnixTime,
) -> Result<Connection<T::Connection<'a>, S::Session<'a, T::Connection<'a>>>, ConnectError> {
    let ip = match server.host().parse() {
        Ok(ip) => ip,
        Err(_) => {
            let found = within(clock, CONNECT_LIMIT, stack.get_host_by_name(server.host(), AddrType::IPv4)).await;
            found.and_then(Result::ok).ok_or(ConnectError::UnknownHost)?
        }
    };
    let connected = within(clock, CONNECT_LIMIT, stack.connect(SocketAddr::new(ip, server.port()))).await;
    let plain = connected.and_then(Result::ok).ok_or(ConnectError::Unreachable)?;
    if !server.is_secure() {
        return Ok(Connection::Plain(plain));
    }
    let opened = within(clock, HANDSHAKE_LIMIT, tls.open(plain, server.host(), *passed)).await;
    let session;
    (session, *passed) = opened.ok_or(ConnectError::SlowHandshake)?.map_err(ConnectError::Tls)?;
    Ok(Connection::Secure(session))
}

impl<P: Write, S: Write> Connection<P, S> {
    /// Returns whether all of `bytes` were taken. If they were not, there may still be a reply to read, since a server
    /// may refuse a request before it has received all of it.
    pub(crate) async fn send(&mut self, bytes: &[u8]) -> bool {
        match self {
            Self::Plain(plain) => plain.write_all(bytes).await.is_ok(),
            Self::Secure(session) => session.write_all(bytes).await.is_ok(),
        }
    }

    /// Sends what TLS has held back. A failure shows when the reply is read.
    pub(crate) async fn end_request(&mut self) {
        if let Self::Secure(session) = self {
            session.flush().await.ok();
        }
    }
}

impl<P, S> ErrorType for Connection<P, S> {
    type Error = ErrorKind;
}

impl<P: Read, S: Read> Read for Connection<P, S> {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        match self {
            Self::Plain(plain) => plain.read(buffer).await.map_err(|error| error.kind()),
            Self::Secure(session) => session.read(buffer).await.map_err(|error| error.kind()),
        }
    }
}
