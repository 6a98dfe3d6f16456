//! https:// through nginx: uploads, refusals, and play while the TLS thread works.

use std::{cell::RefCell, fs, rc::Rc, time::Duration};

use twenty48_emulator::{Emulator, Firmware, Network, Options, SERVER_NAME, Site, Way};
use twenty48_handheld::{
    hardware::TlsError,
    sync::{Defaults, Link},
};
use twenty48_simulator::{
    flash::Flash,
    network::{PASSWORD, SSID},
};

use crate::{
    certificates::{Certificate, Key, authority, server},
    games::{finish_game, mount, play},
    hands::*,
    program::{ELF, IMAGE, offset_of},
    support::*,
    swipes::{check_answers, watch_swipe},
};

/// The handheld gives a handshake 30 s, and the emulator's times are lower bounds.
const IDLE_BUDGET: Duration = Duration::from_secs(4);
const BUSY_BUDGET: Duration = Duration::from_secs(15);

const HTTPS_PORT: u16 = 443;

/// The root, and then what the server sends.
type Chain = (Certificate, Vec<Certificate>);

fn names() -> String {
    format!("DNS:{SERVER_NAME}")
}

/// It has the keys of Let's Encrypt's chain under ISRG Root X1.
fn rsa_chain() -> Chain {
    let root = authority("Root", Key::rsa(4096)).self_signed();
    let issuer = authority("Issuer", Key::rsa(2048)).signed_by(&root);
    (root, vec![server(&names(), Key::rsa(2048)).signed_by(&issuer), issuer])
}

/// Likewise, under ISRG Root X2.
fn ecdsa_chain() -> Chain {
    let root = authority("Root", Key::p384()).self_signed();
    let issuer = authority("Issuer", Key::p384()).signing("-md sha384").signed_by(&root);
    (root, vec![server(&names(), Key::p256()).signing("-md sha384").signed_by(&issuer), issuer])
}

/// What the frames from the device have shown.
#[derive(Default)]
struct Traffic {
    /// From the opening of a connection to the device's first encrypted record.
    is_in_handshake: bool,
    /// The TCP ports that it has called.
    ports: Vec<u16>,
}

impl Traffic {
    fn note(&mut self, frame: &[u8]) {
        const SYN: u8 = 2;
        let ([8, 0, _, _, _, _, _, _, _, _, _, 6, ..], Some(segment)) = (&frame[12..], frame.get(34..)) else { return };
        if segment[13] == SYN {
            self.ports.push(u16::from_be_bytes([segment[2], segment[3]]));
            self.is_in_handshake = true;
        }
        self.is_in_handshake &= !segment[usize::from(segment[12] >> 4) * 4..].starts_with(&[23, 3, 3]);
    }
}

/// A device with a game to upload to an https:// address.
struct Visit {
    device: Emulator,
    traffic: Rc<RefCell<Traffic>>,
    heap_at_rest: u32,
    started_at: Option<Duration>,
    handshakes: Vec<Duration>,
}

impl Visit {
    /// Has nginx send `chain` for `host`, and boots an image that trusts `root`. It has yet to join the Wi-Fi.
    fn prepare(network: &mut Network, host: &str, (root, chain): &Chain) -> Self {
        let pem = chain.iter().flat_map(|certificate| certificate.pem.clone()).collect();
        network.start_proxy(&[Site { name: host.into(), chain: pem, key: chain[0].key.0.clone() }]).unwrap();

        let [mut image, elf] = [IMAGE, ELF].map(|name| fs::read(firmware_folder().join(name)).unwrap());
        let slot = offset_of(&image, address_of("twenty48_firmware::tls::ROOT") as usize);
        let contents = [&(root.der.len() as u16).to_le_bytes(), &*root.der].concat();
        image[slot..][..contents.len()].copy_from_slice(&contents);

        let options = Options { flash: flash_for(host), ..Options::default() };
        let mut device = Emulator::new(Firmware::parse(&image, &elf).unwrap(), options, Some(network)).unwrap();
        device.settle().unwrap();
        let traffic = Rc::new(RefCell::new(Traffic::default()));
        let seen = Rc::clone(&traffic);
        let watch = move |way, frame: &[u8]| {
            if way == Way::FromDevice {
                seen.borrow_mut().note(frame);
            }
            false
        };
        device.lose_frames(watch).unwrap();
        let heap_at_rest = device.usage().unwrap().heap.used;
        Self { device, traffic, heap_at_rest, started_at: None, handshakes: Vec::new() }
    }

    fn is_in_handshake(&self) -> bool {
        self.traffic.borrow().is_in_handshake
    }

    fn join(&mut self) {
        self.device.chips.serial.send(&improv::command(improv::SET_WIFI, &[SSID, PASSWORD]));
    }

    /// Repeats `meanwhile` until `is_done`. The handshakes are timed as often.
    #[track_caller]
    fn run_until(&mut self, is_done: impl Fn(&Self) -> bool, mut meanwhile: impl FnMut(&mut Self)) {
        let limit = self.device.now() + 90 * SECOND;
        while !is_done(self) {
            meanwhile(self);
            let now = self.device.now();
            if self.is_in_handshake() {
                self.started_at.get_or_insert(now);
            } else {
                self.handshakes.extend(self.started_at.take().map(|start| now - start));
            }
            assert!(now < limit, "after {:?}, the screen has {:?}", self.handshakes, self.device.state().texts);
        }
    }

    fn take_a_turn(&mut self) {
        self.device.next_turn().unwrap();
    }

    /// Joins, and runs until the player is registered and the game is stored, which takes two handshakes.
    #[track_caller]
    fn upload(&mut self, network: &Network, meanwhile: impl FnMut(&mut Self)) {
        let is_stored = |_: &Self| network.proxied_requests().unwrap().contains("POST /api/v1/replays 201");
        self.join();
        self.run_until(is_stored, meanwhile);
        self.device.wait_until("the reply", |device| device.state().unsynced == 0);
        let player = self.device.state().player_id.clone().unwrap();
        assert_eq!(get(network, &format!("/players/{player}/games"))["games"].as_array().unwrap().len(), 1);
    }

    /// Prints the figures, and holds them to their budgets.
    #[track_caller]
    fn check(mut self, name: &str, budget: Duration) {
        let (count, longest) = (self.handshakes.len(), *self.handshakes.iter().max().unwrap());
        let heap = self.device.usage().unwrap().heap.used - self.heap_at_rest;
        println!("{name}: the longest of {count} handshakes took {longest:.2?}, and the heap grew by {heap} bytes");
        check_budgets_with(&mut self.device, name, heap);
        assert!((50 * MS..budget).contains(&longest) && (1..=TLS_HEAP_BUDGET).contains(&heap));
        assert!(self.traffic.borrow().ports.iter().all(|&port| port == HTTPS_PORT));
    }
}

/// Flash with the server, a finished game, and the middle of another.
fn flash_for(host: &str) -> Flash {
    let flash = Flash::blank();
    let saves = mount(&flash);
    let link = Link::new(&saves, Defaults::default());
    link.set_server(format!("https://{host}").parse().unwrap(), true);
    finish_game(&saves, 100);
    play(&saves, 150);
    saves.flush();
    flash
}

fn upload_with(name: &str, host: &str, chain: fn() -> Chain) {
    on_a_network(|mut network| {
        let mut visit = Visit::prepare(&mut network, host, &chain());
        visit.upload(&network, Visit::take_a_turn);
        visit.check(name, IDLE_BUDGET);
    });
}

#[test]
#[ignore = "needs the firmware, and a network namespace"]
fn a_game_is_uploaded_under_an_rsa_chain() {
    upload_with("tls, RSA", SERVER_NAME, rsa_chain);
}

#[test]
#[ignore = "needs the firmware, and a network namespace"]
fn a_game_is_uploaded_under_an_ecdsa_chain() {
    upload_with("tls, ECDSA", SERVER_NAME, ecdsa_chain);
}

/// It is as long as a chain may be, and has the largest keys, so it takes the most stack and heap.
#[test]
#[ignore = "needs the firmware, and a network namespace"]
fn a_cross_signed_chain_and_a_fifth_name_are_accepted() {
    upload_with("tls, cross-signed", &format!("e.{SERVER_NAME}"), || {
        let (old_root, new) = (authority("Old", Key::rsa(4096)).self_signed(), authority("New", Key::p384()));
        let (mut issuer, mut chain) = (new.clone().self_signed(), vec![new.signed_by(&old_root)]);
        for (name, key) in [("A", Key::p256()), ("B", Key::rsa(2048)), ("C", Key::rsa(2048)), ("D", Key::rsa(2048))] {
            issuer = authority(name, key).signing("-md sha384").signed_by(&issuer);
            chain.insert(0, issuer.clone());
        }
        let names = ["a", "b", "c", "d", "e"].map(|label| format!("DNS:{label}.{SERVER_NAME}")).join(",");
        chain.insert(0, server(&names, Key::rsa(4096)).signing("-md sha512").signed_by(&issuer));
        (old_root, chain)
    });
}

#[test]
#[ignore = "needs the firmware, and a network namespace"]
fn a_bad_certificate_is_refused_with_its_cause_and_no_request_is_sent() {
    on_a_network(|mut network| {
        let [root, unknown] = ["Root", "Unknown"].map(|name| authority(name, Key::p256()).self_signed());
        let neighbour = server("DNS:neighbour.lan", Key::p256()).signed_by(&root);
        let from = |issuer: &Certificate| vec![server(&names(), Key::p256()).signed_by(issuer), issuer.clone()];
        for (chain, cause) in [
            (vec![neighbour.clone()], TlsError::WrongName),
            (from(&unknown), TlsError::UnknownIssuer),
            (from(&neighbour), TlsError::NotAnIssuer),
        ] {
            let mut visit = Visit::prepare(&mut network, SERVER_NAME, &(root.clone(), chain));
            visit.device.press_each(&["Menu", "Sync"]);
            visit.join();
            let wait = |visit: &mut Visit| visit.device.wait(SECOND / 10).unwrap();
            visit.run_until(|visit| visit.device.shows(&cause.to_string()), wait);
            // Whatever it would fall back to comes before its next try.
            visit.run_until(|visit| visit.traffic.borrow().ports.len() > 1, wait);
            assert!(visit.traffic.borrow().ports.iter().all(|&port| port == HTTPS_PORT));
            assert_eq!((&*network.proxied_requests().unwrap(), visit.device.state().unsynced), ("", 1));
            check_budgets_with(&mut visit.device, &format!("tls, {cause:?}"), TLS_HEAP_BUDGET);
        }
    });
}

#[test]
#[ignore = "needs the firmware, and a network namespace"]
fn swipes_are_answered_at_once_during_a_handshake() {
    on_a_network(|mut network| {
        let (mut visit, mut answers) = (Visit::prepare(&mut network, SERVER_NAME, &ecdsa_chain()), Vec::new());
        visit.upload(&network, |visit| {
            visit.take_a_turn();
            if visit.started_at.is_some() {
                let direction = visit.device.legal_move();
                answers.push(watch_swipe(&mut visit.device, direction));
            }
        });
        assert!(answers.len() >= 8, "only {} swipes met a handshake", answers.len());
        check_answers("tls, swipes", &answers);
        visit.check("tls, swipes", BUSY_BUDGET);
    });
}

#[test]
#[ignore = "needs the firmware, and a network namespace"]
fn a_game_is_uploaded_during_auto_play() {
    on_a_network(|mut network| {
        let mut visit = Visit::prepare(&mut network, SERVER_NAME, &ecdsa_chain());
        visit.device.press_each(&["Auto", "Yes"]);
        visit.upload(&network, Visit::take_a_turn);
        assert!(visit.device.state().is_auto_playing);
        visit.check("tls, auto-play", BUSY_BUDGET);
    });
}

/// The thread finishes its step after the game has stopped waiting, and that reply must not reach the next session.
#[test]
#[ignore = "needs the firmware, and a network namespace"]
fn a_handshake_that_is_abandoned_leaves_the_next_one_whole() {
    on_a_network(|mut network| {
        let mut visit = Visit::prepare(&mut network, SERVER_NAME, &ecdsa_chain());
        let is_verifying = |visit: &Visit| visit.started_at.is_some_and(|start| visit.device.now() > start + 600 * MS);
        visit.join();
        visit.run_until(is_verifying, Visit::take_a_turn);
        visit.device.set_in_reach(false);
        visit.device.press_each(&["Menu", "Sync"]);
        visit.device.wait_for_text("No Wi-Fi");
        visit.device.set_in_reach(true);
        visit.run_until(|visit| !visit.is_in_handshake(), Visit::take_a_turn);
        assert_eq!(visit.traffic.borrow().ports, [HTTPS_PORT; 2], "the second handshake is the one that succeeds");
        visit.run_until(|_| !network.proxied_requests().unwrap().is_empty(), Visit::take_a_turn);
    });
}
