//! Reading, writing and giving up, with a proper server.

use std::{cell::Cell, future::pending};

use embassy_futures::poll_once;
use embedded_io_async::{ErrorKind, ErrorType, Read, Write};
use rustls::{crypto::ring, version::TLS12};
use twenty48_handheld::hardware::{Tls, TlsError};

use crate::{certificates::*, support::*};

#[test]
fn the_longest_records_pass_both_ways_after_session_tickets() {
    let (root, leaf) = root_and_leaf();
    let mut config = config(&[&leaf]);
    (config.ticketer, config.send_tls13_tickets) = (ring::Ticketer::new().unwrap(), 4);
    let client = client(&root.der);
    let (mut session, _) = block_on(client.open(Echo::new(config), HOST, 0)).unwrap();
    // rustls holds no more than this before it is read.
    let text: Vec<u8> = (0..16_383).map(|index| index as u8).chain(*b".").collect();
    assert_echoes(&mut session, &text);
    assert_eq!(read_to_end(&mut session), (Vec::new(), true));
}

#[test]
fn a_name_is_sent_to_the_server_and_an_address_is_not() {
    let root = root();
    let leaf = server("DNS:games.example, IP:192.0.2.1", Key::p256()).signed_by(&root);
    for (host, sent) in [(HOST, Some(HOST)), ("games.example.", Some(HOST)), ("192.0.2.1", None)] {
        let (client, mut server) = (client(&root.der), Echo::new(config(&[&leaf])));
        let mut tapped = Tapped { server: &mut server, sent: Vec::new() };
        assert!(block_on(client.open(&mut tapped, host, 0)).is_ok());
        // rustls would pass over an address.
        assert!(!tapped.sent.windows(7).any(|part| part == b"192.0.2"));
        assert_eq!(server.0.server_name(), sent);
    }
}

#[test]
fn a_server_that_asks_for_a_certificate_gets_none() {
    let (root, leaf) = root_and_leaf();
    let mut roots = rustls::RootCertStore::empty();
    roots.add(root.der.clone().into()).unwrap();
    let asks = rustls::server::WebPkiClientVerifier::builder_with_provider(roots.into(), provider());
    let config =
        (rustls::ServerConfig::builder_with_provider(provider()).with_safe_default_protocol_versions().unwrap())
            .with_client_cert_verifier(asks.allow_unauthenticated().build().unwrap())
            .with_cert_resolver(config(&[&leaf]).cert_resolver);
    let client = client(&root.der);
    assert_echoes(&mut block_on(client.open(Echo::new(config), HOST, 0)).unwrap().0, b"Hello.");
}

#[test]
fn a_server_with_only_tls_1_2_is_refused() {
    let (root, leaf) = root_and_leaf();
    let server = Echo::new(config_for(&[&TLS12], &[&leaf]));
    assert_eq!(block_on(client(&root.der).open(server, HOST, 0)).err(), Some(TlsError::Protocol));
}

#[test]
fn certificates_that_span_records_are_unsupported() {
    let (root, leaf) = root_and_leaf();
    let mut config = config(&[&leaf]);
    config.max_fragment_size = Some(256);
    assert_eq!(block_on(client(&root.der).open(Echo::new(config), HOST, 0)).err(), Some(TlsError::Unsupported));
}

#[test]
fn a_session_that_is_dropped_or_cut_at_any_point_leaves_the_next_one_whole() {
    let (root, leaf) = root_and_leaf();
    let (client, config) = (client(&root.der), config(&[&leaf]));
    for stalls in [true, false] {
        for calls in 0.. {
            let calls_left = Cell::new(calls);
            let failing = Failing { server: Echo::new(config.clone()), calls_left: &calls_left, stalls };
            let _ = poll_once(async {
                let (mut session, _) = client.open(failing, HOST, 0).await.inspect_err(|&error| {
                    assert_eq!(error, TlsError::Broken);
                })?;
                let _ = session.write_all(b"Never finished").await;
                let _ = session.flush().await;
                let _ = session.read(&mut [0; 5]).await;
                Ok::<_, TlsError>(())
            });
            assert_echoes(&mut block_on(client.open(Echo::new(config.clone()), HOST, 0)).unwrap().0, b"Hello.");
            if calls_left.get() > 0 {
                assert!(calls > 10, "the session took {calls} calls");
                break;
            }
        }
    }
}

#[test]
fn a_session_ends_when_the_next_is_opened() {
    let (root, leaf) = root_and_leaf();
    let client = client(&root.der);
    let [mut first, mut second] =
        [(); 2].map(|()| block_on(client.open(Echo::new(config(&[&leaf])), HOST, 0)).unwrap().0);
    assert!(block_on(first.write(b"A secret")).is_err());
    assert_echoes(&mut second, b"Hello.");
}

/// A server may refuse a long request, and close, before it has all of it.
#[test]
fn a_reply_is_read_after_the_connection_has_refused_bytes() {
    let (root, leaf) = root_and_leaf();
    let (client, calls_left) = (client(&root.der), Cell::new(u32::MAX));
    let failing = Failing { server: Echo::new(config(&[&leaf])), calls_left: &calls_left, stalls: false };
    let (mut session, _) = block_on(client.open(failing, HOST, 0)).unwrap();
    block_on(session.write_all(b"Hello.")).unwrap();
    block_on(session.flush()).unwrap();
    calls_left.set(0);
    assert!(block_on(session.write_all(&[0; 4000])).is_err());
    calls_left.set(u32::MAX);
    assert!(block_on(session.flush()).is_err());
    assert_eq!(read_to_end(&mut session), (b"Hello.".into(), true));
}

/// A connection that keeps what the client sends.
struct Tapped<'a> {
    server: &'a mut Echo,
    sent: Vec<u8>,
}

impl ErrorType for Tapped<'_> {
    type Error = ErrorKind;
}

impl Read for Tapped<'_> {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        self.server.read(buffer).await
    }
}

impl Write for Tapped<'_> {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        self.server.write(bytes).await.inspect(|&count| self.sent.extend(&bytes[..count]))
    }

    async fn flush(&mut self) -> Result<(), ErrorKind> {
        Ok(())
    }
}

/// A connection that stalls or fails after so many calls.
struct Failing<'a> {
    server: Echo,
    calls_left: &'a Cell<u32>,
    stalls: bool,
}

impl Failing<'_> {
    async fn count(&self) -> Result<(), ErrorKind> {
        match self.calls_left.replace(self.calls_left.get().saturating_sub(1)) {
            0 if self.stalls => pending().await,
            0 => Err(ErrorKind::ConnectionReset),
            _ => Ok(()),
        }
    }
}

impl ErrorType for Failing<'_> {
    type Error = ErrorKind;
}

impl Read for Failing<'_> {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        self.count().await?;
        self.server.read(buffer).await
    }
}

impl Write for Failing<'_> {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        self.count().await?;
        self.server.write(bytes).await
    }

    async fn flush(&mut self) -> Result<(), ErrorKind> {
        self.count().await
    }
}
