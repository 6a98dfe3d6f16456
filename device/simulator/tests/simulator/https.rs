//! The whole handheld with an https:// address, against rustls in front of the real server.

#[allow(dead_code, reason = "the TLS client's tests use the rest")]
#[path = "../../../tls/tests/tls/certificates.rs"]
mod certificates;

use std::{
    io::{self, Read, Write},
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

use certificates::{Certificate, Key, YEAR, authority, server};
use rustls::{
    ServerConfig, ServerConnection, StreamOwned,
    pki_types::{PrivateKeyDer, pem::PemObject},
};
use twenty48_handheld::hardware::TlsError;
use twenty48_simulator::{Options, Simulator};

use crate::{
    hands::*,
    support::{proxy::read_request, server::TestServer},
};

const NAME: &str = "DNS:localhost";

/// How every TLS connection starts: a handshake record.
const TLS: [u8; 2] = [22, 3];

#[derive(Default)]
struct Front {
    /// Without one, it answers in plain HTTP.
    certificate: Option<Certificate>,
    /// The first bytes of each connection.
    openings: Vec<[u8; 2]>,
    /// What has been decrypted.
    requests: Vec<String>,
}

/// The real server, a TLS proxy in front of it, and a handheld that has synced one game through both.
struct Site {
    root: Certificate,
    front: Arc<Mutex<Front>>,
    server: TestServer,
    handheld: Simulator,
}

impl Site {
    fn new() -> Self {
        let (root, server) = (authority("Root", Key::p256()).self_signed(), TestServer::start());
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let url = format!("https://localhost:{}", listener.local_addr().unwrap().port());
        let front = Arc::new(Mutex::new(Front { certificate: Some(valid_from(YEAR, &root)), ..Front::default() }));
        let (shared, upstream) = (Arc::clone(&front), server.address());
        thread::spawn(move || listener.incoming().flatten().for_each(|client| drop(serve(client, &shared, upstream))));

        let handheld = Simulator::new(Options { server: Some(url), root: root.der.clone(), ..Options::default() });
        let mut site = Self { root, front, server, handheld };
        site.finish_game();
        site.handheld.wait_for_text("Everything is synced");
        site
    }

    /// Ends on the screen that shows how its upload goes.
    fn finish_game(&mut self) {
        self.handheld.power_cut();
        self.handheld.swipe_until_scored();
        self.handheld.press_each(&["New game", "Yes", "Menu", "Sync"]);
    }

    /// Changes the certificate while the handheld is away, and has it come back with one more game.
    fn present(&mut self, certificate: Option<Certificate>) {
        self.handheld.set_in_reach(false);
        self.finish_game();
        *self.front.lock().unwrap() = Front { certificate, ..Front::default() };
        self.handheld.set_in_reach(true);
    }

    fn games_stored(&self) -> usize {
        self.server.seeds_of(self.handheld.state().player_id.as_ref().unwrap()).len()
    }
}

fn valid_from(year: u32, root: &Certificate) -> Certificate {
    server(NAME, Key::p256()).valid_in(year..year + 1).signed_by(root)
}

fn serve(mut client: TcpStream, front: &Mutex<Front>, upstream: SocketAddr) -> io::Result<()> {
    let (mut front, mut opening) = (front.lock().unwrap(), [0; 2]);
    client.set_nodelay(true)?;
    client.peek(&mut opening)?;
    front.openings.push(opening);
    let Some(Certificate { der, key, .. }) = front.certificate.clone() else {
        client.write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n")?;
        return client.read_to_end(&mut Vec::new()).map(drop);
    };
    #[expect(deprecated, reason = "it has no post-quantum algorithms, and neither has the handheld")]
    let config = ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = config.with_single_cert(vec![der.into()], PrivateKeyDer::from_pem_slice(&key.0).unwrap()).unwrap();
    let mut client = StreamOwned::new(ServerConnection::new(config.into()).unwrap(), client);

    let (request, mut server) = (read_request(&mut client)?, TcpStream::connect(upstream)?);
    server.write_all(request.as_bytes())?;
    front.requests.push(request);
    io::copy(&mut server, &mut client)?;
    client.conn.send_close_notify();
    client.flush()
}

#[test]
fn games_are_synced_over_tls() {
    let site = Site::new();
    let front = site.front.lock().unwrap();
    assert_eq!(site.games_stored(), 1);
    assert!(front.requests.iter().any(|request| request.contains("Authorization: Bearer")));
    assert!(front.openings.iter().all(|&opening| opening == TLS));
}

#[test]
fn a_server_that_is_not_verified_gets_neither_the_token_nor_plain_http() {
    let mut site = Site::new();
    let unknown = authority("Unknown", Key::p256()).self_signed();
    for (certificate, cause) in [
        (Some(server("DNS:other.example", Key::p256()).signed_by(&site.root)), TlsError::WrongName),
        (Some(valid_from(YEAR, &unknown)), TlsError::UnknownIssuer),
        (None, TlsError::Protocol),
    ] {
        site.present(certificate);
        site.handheld.wait_for_text(&cause.to_string());
        site.handheld.wait(20 * SECOND);
        let front = site.front.lock().unwrap();
        assert!(front.openings.len() > 1 && front.openings.iter().all(|&opening| opening == TLS));
        assert_eq!(front.requests, [""; 0]);
    }
    site.present(Some(valid_from(YEAR, &site.root)));
    site.handheld.wait_for_text("Everything is synced");
    assert_eq!(site.games_stored(), 5);
}

#[test]
fn a_certificate_that_ended_before_one_that_was_seen_has_expired_even_after_a_power_cut() {
    let mut site = Site::new();
    site.present(Some(valid_from(YEAR - 2, &site.root)));
    site.handheld.wait_for_text(&TlsError::Expired.to_string());
}
