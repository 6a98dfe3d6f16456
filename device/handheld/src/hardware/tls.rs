//! TLS over a connection that is already open. It is apart from this crate because checking RSA needs an allocator.

use embedded_io_async::{Read, Write};

/// A moment, in seconds since 1970.
pub type UnixTime = u64;

/// A TLS client. The game has one session at a time, and abandons it at any point by dropping it or its future.
pub trait Tls {
    /// What is written to it is sent by `flush` at the latest. A read gives 0 once the server has closed it properly.
    type Session<'a, T: Read + Write + 'a>: Read + Write
    where
        Self: 'a;

    /// Makes the handshake, and verifies that the server's certificate is for `host`, a name or an IPv4 address.
    ///
    /// The handheld has no clock, so it gives a time that is known to have `passed`, or 0. With the session comes the
    /// latest such time, which the certificates may have moved on.
    async fn open<'a, T: Read + Write + 'a>(
        &'a self,
        connection: T,
        host: &str,
        passed: UnixTime,
    ) -> Result<(Self::Session<'a, T>, UnixTime), TlsError>;
}

/// Why there is no secure connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum TlsError {
    #[error("The connection broke before it was secure.")]
    Broken,
    #[error("The address answers, but not with TLS 1.3, which the handheld needs for https://.")]
    Protocol,
    #[error("The server's certificate is for another name.")]
    WrongName,
    #[error("The server's certificate is from an issuer that the handheld does not trust.")]
    UnknownIssuer,
    #[error("The server's certificate has expired.")]
    Expired,
    #[error("The server's certificate was signed by one that may not sign certificates.")]
    NotAnIssuer,
    #[error("The server's certificate is damaged or forged.")]
    Invalid,
    #[error("The server's certificates are too large, or of a kind that the handheld cannot check.")]
    Unsupported,
}
