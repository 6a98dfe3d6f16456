//! Improv serial, spoken as a browser speaks it.

use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use twenty48_handheld::{
    improv::{self, Command},
    sync::{Defaults, Phone, WifiStatus},
};
use twenty48_simulator::{
    network::{PASSWORD, SSID},
    serial::SerialPort,
    time::Time,
};

use crate::support::{announce::announce, games::finish_game, rig::Rig, server::TestServer};

const STATE: u8 = 1;
const ERROR: u8 = 2;
const RESULT: u8 = 4;

fn counted(fields: &[&str]) -> Vec<u8> {
    fields.iter().flat_map(|field| [&[field.len() as u8], field.as_bytes()].concat()).collect()
}

fn packet(kind: u8, data: &[u8]) -> Vec<u8> {
    let body = [b"IMPROV\x01", &[kind, data.len() as u8][..], data].concat();
    let sum = body.iter().map(|&byte| u32::from(byte)).sum::<u32>() as u8;
    [&body[..], &[sum, b'\n']].concat()
}

fn with_fields(kind: u8, code: u8, fields: &[&str]) -> Vec<u8> {
    packet(kind, &[&[code, counted(fields).len() as u8][..], &counted(fields)].concat())
}

fn command(code: u8, fields: &[&str]) -> Vec<u8> {
    with_fields(3, code, fields)
}

#[track_caller]
fn assert_answer(rig: &mut Rig, sent: &[u8], expected: &[Vec<u8>]) {
    rig.serial.send(sent);
    rig.run_for(4);
    let expected: Vec<u8> = expected.iter().flat_map(|packet| [b"\n", &packet[..]].concat()).collect();
    assert_eq!(rig.serial.take_received().escape_ascii().to_string(), expected.escape_ascii().to_string());
}

#[test]
fn a_browser_finds_the_device_lists_networks_and_sets_one() {
    let defaults = Defaults { server: "den.invalid", ..Defaults::default() };
    let mut rig = Rig::new(defaults);
    let fine = || packet(ERROR, &[0]);
    assert_answer(&mut rig, b"IMPROV\x01\x03\x02\x02\x00\xe5\n", &[fine(), packet(STATE, &[2])]);
    let info = ["twenty48", env!("CARGO_PKG_VERSION"), "ESP32", "twenty48 handheld"];
    assert_answer(&mut rig, &command(3, &[]), &[fine(), with_fields(RESULT, 3, &info)]);
    let list = [fine(), with_fields(RESULT, 4, &[SSID, "-48", "YES"]), with_fields(RESULT, 4, &[])];
    assert_answer(&mut rig, &command(4, &[]), &list);

    let refused = [fine(), packet(STATE, &[3]), packet(ERROR, &[3]), packet(STATE, &[2])];
    assert_answer(&mut rig, &command(1, &[SSID, "mistyped"]), &refused);
    let page = |code| with_fields(RESULT, code, &["http://den.invalid:2048/leaderboard"]);
    assert_answer(
        &mut rig,
        &command(1, &[SSID, PASSWORD]),
        &[fine(), packet(STATE, &[3]), packet(STATE, &[4]), page(1)],
    );

    rig.cut_power(defaults);
    rig.run_until(|rig| rig.link.wifi() == WifiStatus::Online);
    assert_answer(&mut rig, &command(2, &[]), &[fine(), packet(STATE, &[4]), page(2)]);
}

#[test]
fn the_announcement_at_boot_is_the_ready_state_on_a_line_of_its_own() {
    let mut serial = SerialPort::new();
    Time::default().block_on(improv::announce(&mut serial));
    assert_eq!(serial.take_received(), [b"\n", &packet(STATE, &[2])[..]].concat());
}

#[test]
fn success_is_not_reported_before_the_network_is_saved() {
    let mut rig = Rig::new(Defaults::default());
    rig.flushes = false;
    assert_answer(&mut rig, &command(1, &[SSID, PASSWORD]), &[packet(ERROR, &[0]), packet(STATE, &[3])]);
    rig.flushes = true;
    assert_answer(&mut rig, &[], &[packet(STATE, &[4]), with_fields(RESULT, 1, &[])]);
}

#[test]
fn a_bad_packet_gets_its_error_and_the_next_one_is_heard() {
    let mut rig = Rig::new(Defaults::default());
    assert_answer(&mut rig, b"IMPROV\x01\x03\x02\x02\x00\x00\n", &[packet(ERROR, &[1])]);
    assert_answer(&mut rig, &packet(3, &[1, 2, 9, b'x']), &[packet(ERROR, &[1])]);
    assert_answer(&mut rig, &command(99, &[]), &[packet(ERROR, &[2])]);
    assert_answer(&mut rig, &command(1, &[&"x".repeat(33), ""]), &[packet(ERROR, &[3])]);
    assert_answer(&mut rig, b"IMPROV\x01\x03\xff cut short", &[]);
    let after_noise = [b"hello IMP", &command(2, &[])[..]].concat();
    assert_answer(&mut rig, &after_noise, &[packet(ERROR, &[0]), packet(STATE, &[2])]);
}

#[test]
fn no_packet_keeps_the_parser_from_the_next() {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    for length in (0..=255).cycle().take(2_000) {
        let mut data = vec![0; length];
        random.fill_bytes(&mut data);
        if let [code, inner, ..] = &mut data[..] {
            (*code, *inner) = (*code % 5, length as u8 - 2);
        }
        let commands: Vec<_> = improv::parse(&[packet(3, &data), command(3, &[])].concat()).collect();
        assert!(commands.len() == 2 && commands[1] == Ok(Command::Info));
    }
}

/// What the browser has been sent by the time that it is told of success.
fn set_wifi(rig: &mut Rig) -> Vec<u8> {
    let mut received = Vec::new();
    rig.serial.send(&command(1, &[SSID, PASSWORD]));
    rig.run_until(|rig| {
        received.extend(rig.serial.take_received());
        received.windows(8).any(|bytes| bytes == b"IMPROV\x01\x04")
    });
    received
}

#[test]
fn a_new_handheld_sends_the_browser_on_to_pair_with_the_only_server() {
    let server = TestServer::start();
    let mut rig = Rig::new(Defaults::default());
    announce(&rig.air, &[("Den", server.address())]);
    let received = set_wifi(&mut rig);
    let Phone::Offered(offer) = rig.link.phone() else { panic!("{:?}", rig.link.phone()) };
    assert!(received.ends_with(&with_fields(RESULT, 1, &[&format!("{}/pair/{}", server.url(), offer.code)])));
    server.confirm(&offer.code, &server.player("Ada").1);
    rig.run_until(|rig| rig.link.is_paired());
}

#[test]
fn a_choice_of_servers_or_somebody_s_scores_are_left_to_the_screen() {
    let servers = [TestServer::start(), TestServer::start()];
    for (count, has_scores) in [(2, false), (1, true)] {
        let mut rig = Rig::new(Defaults::default());
        announce(&rig.air, &servers.each_ref().map(|server| ("Den", server.address()))[..count]);
        has_scores.then(|| finish_game(rig.saves, 20));
        assert!(set_wifi(&mut rig).ends_with(&with_fields(RESULT, 1, &[])));
        assert_eq!(rig.link.server(), None);
    }
}
