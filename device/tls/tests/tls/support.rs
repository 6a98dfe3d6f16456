//! A client, and rustls as a server at the other end of a connection in memory.

use std::{cell::RefCell, io, sync::Arc};

pub use embassy_futures::block_on;
use embedded_io_async::{ErrorKind, ErrorType, Read, Write};
use rustls::{
    ServerConfig, ServerConnection, SupportedProtocolVersion,
    crypto::{
        CryptoProvider,
        ring::{self, sign::any_supported_type},
    },
    pki_types::{PrivateKeyDer, pem::PemObject},
    sign::{CertifiedKey, SingleCertAndKey},
};
use twenty48_handheld::hardware::{Tls, TlsError, UnixTime};
use twenty48_tls::{Buffers, Client, Engine};

use crate::certificates::{Certificate, Key, authority, server};

pub const HOST: &str = "games.example";
pub const NAME: &str = "DNS:games.example";

#[expect(deprecated, reason = "it has no post-quantum algorithms, and neither has the handheld")]
pub fn provider() -> Arc<CryptoProvider> {
    ring::default_provider().into()
}

/// A client that trusts `root` beside the built-in roots.
pub fn client(root: &[u8]) -> Client<RefCell<Engine>> {
    let random = |bytes: &mut [u8]| provider().secure_random.fill(bytes).unwrap();
    Client::new(Engine::new(Box::new(Buffers::new()), Vec::from(root), random).into())
}

pub fn root() -> Certificate {
    authority("Root", Key::p256()).self_signed()
}

/// A root, and a certificate from it for [`HOST`].
pub fn root_and_leaf() -> (Certificate, Certificate) {
    let root = root();
    let leaf = server(NAME, Key::p256()).signed_by(&root);
    (root, leaf)
}

/// A server that sends `chain`, and signs with the key of its first.
pub fn config(chain: &[&Certificate]) -> ServerConfig {
    config_for(rustls::ALL_VERSIONS, chain)
}

pub fn config_for(versions: &[&'static SupportedProtocolVersion], chain: &[&Certificate]) -> ServerConfig {
    let key = any_supported_type(&PrivateKeyDer::from_pem_slice(&chain[0].key.0).unwrap()).unwrap();
    let certified = CertifiedKey::new(chain.iter().map(|certificate| certificate.der.clone().into()).collect(), key);
    let builder = ServerConfig::builder_with_provider(provider()).with_protocol_versions(versions);
    builder.unwrap().with_no_client_auth().with_cert_resolver(Arc::new(SingleCertAndKey::from(certified)))
}

/// Makes a handshake for [`HOST`].
pub fn open(root: &Certificate, chain: &[&Certificate]) -> Result<(), TlsError> {
    open_as(HOST, 0, root, chain).map(drop)
}

pub fn open_as(host: &str, passed: UnixTime, root: &Certificate, chain: &[&Certificate]) -> Result<UnixTime, TlsError> {
    block_on(client(&root.der).open(Echo::new(config(chain)), host, passed)).map(|(_, passed)| passed)
}

/// A connection to a server that sends back what it gets, and closes the session once it has sent a full stop.
pub struct Echo(pub ServerConnection);

impl Echo {
    pub fn new(config: ServerConfig) -> Self {
        let mut connection = ServerConnection::new(config.into()).unwrap();
        connection.set_buffer_limit(None);
        Self(connection)
    }
}

impl ErrorType for Echo {
    type Error = ErrorKind;
}

impl Read for Echo {
    async fn read(&mut self, mut buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        let mut received = Vec::new();
        let _ = io::Read::read_to_end(&mut self.0.reader(), &mut received);
        io::Write::write_all(&mut self.0.writer(), &received).unwrap();
        if received.ends_with(b".") {
            self.0.send_close_notify();
        }
        Ok(self.0.write_tls(&mut buffer).unwrap())
    }
}

impl Write for Echo {
    async fn write(&mut self, mut bytes: &[u8]) -> Result<usize, ErrorKind> {
        let count = self.0.read_tls(&mut bytes).or(Err(ErrorKind::BrokenPipe))?;
        // If rustls refuses, it has an alert to send.
        let _ = self.0.process_new_packets();
        Ok(count)
    }

    async fn flush(&mut self) -> Result<(), ErrorKind> {
        Ok(())
    }
}

/// What arrives before the session ends, and whether it ends properly.
pub fn read_to_end(session: &mut impl Read) -> (Vec<u8>, bool) {
    let (mut all, mut buffer) = (Vec::new(), [0; 1500]);
    loop {
        match block_on(session.read(&mut buffer)) {
            Ok(count @ 1..) => all.extend(&buffer[..count]),
            end => return (all, end.is_ok()),
        }
    }
}

#[track_caller]
pub fn assert_echoes(session: &mut (impl Read + Write), text: &[u8]) {
    block_on(session.write_all(text)).unwrap();
    block_on(session.flush()).unwrap();
    assert!(read_to_end(session) == (text.into(), true));
}
