//! The simulator's TLS.

use embedded_io_async::{Read, Write};
use twenty48_handheld::hardware::{Tls, TlsError, UnixTime};

pub struct HostTls;

impl Tls for HostTls {
    type Session<'a, T: Read + Write + 'a> = T;

    async fn open<'a, T: Read + Write + 'a>(&'a self, _: T, _: &str, _: UnixTime) -> Result<(T, UnixTime), TlsError> {
        Err(TlsError::Protocol)
    }
}
