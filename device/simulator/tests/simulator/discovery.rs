//! Reading announcements, and giving the token only to the server that proves itself.

use std::net::{Ipv4Addr, SocketAddr};

use twenty48_handheld::{
    net::{
        ServerAddress,
        discovery::{Servers, read_reply},
    },
    sync::{Failure, Period, Request, Status},
};

use crate::support::{
    announce::*,
    games::finish_game,
    proxy::{Fault, Proxy},
    rig::{Rig, at_home},
    server::TestServer,
    world::World,
};

const DEN: Ipv4Addr = Ipv4Addr::new(192, 168, 1, 5);
const DOCKER: Ipv4Addr = Ipv4Addr::new(172, 17, 0, 1);

fn read(reply: &[u8]) -> Vec<String> {
    let mut servers = Servers::new();
    read_reply(reply, DEN, &mut servers);
    read_reply(reply, DEN, &mut servers);
    servers.iter().map(|found| format!("{} at {}", found.name, found.address)).collect()
}

fn address(socket: SocketAddr) -> ServerAddress {
    socket.to_string().parse().unwrap()
}

/// A handheld that found `server`, and has sent it one game.
fn found(server: &TestServer) -> Rig {
    let mut rig = Rig::new(at_home(""));
    finish_game(rig.saves, 30);
    rig.link.choose_server(address(server.address()));
    rig.run_to(Status::Synced);
    rig
}

fn games_on(server: &TestServer, rig: &Rig) -> usize {
    server.seeds_of(&rig.link.player().unwrap().id).len()
}

#[test]
fn a_reply_gives_the_site_s_name_and_the_address_that_is_in_reach() {
    for (site, addresses, expected) in [
        ("Café ☕", &[DOCKER, DEN][..], "Café ☕ at 192.168.1.5:2048"),
        ("Behind a reflector", &[DOCKER], "Behind a reflector at 172.17.0.1:2048"),
        ("No\naddress\x1b", &[], "Noaddress at 192.168.1.5:2048"),
        ("", &[DEN], "An instance at 192.168.1.5:2048"),
        (&"é".repeat(100), &[DEN], &format!("{} at 192.168.1.5:2048", "é".repeat(32))),
    ] {
        assert_eq!(read(&reply(&records(site, addresses, 2048))), [expected]);
    }
}

#[test]
fn what_announces_no_server_is_ignored() {
    let whole = records("Den", &[DEN], 2048);
    let instance = name(&[&["An instance"][..], &SERVICE].concat());
    let with_pointer = |pointer| reply(&[&[pointer], &whole[1..]].concat());
    let mut query = reply(&whole);
    query[2] = 0;
    for ignored in [
        with_pointer(record(&name(&SERVICE), PTR, 0, &instance)),
        with_pointer(record(&name(&["_printer", "_tcp", "local"]), PTR, 10, &instance)),
        // A compressed name that points at itself.
        with_pointer(record(&[0xC0, 12], PTR, 10, &instance)),
        reply(&records("Den", &[DEN], 0)),
        reply(&whole[..1]),
        query,
    ] {
        assert_eq!(read(&ignored), [""; 0]);
    }
    let whole = reply(&whole);
    (0..whole.len()).for_each(|length| assert!(read(&whole[..length]).len() <= 1));
}

#[test]
fn a_server_that_moves_is_found_again_among_others_with_no_question() {
    let (server, other) = (TestServer::start(), TestServer::start());
    let mut rig = found(&server);
    let player = rig.link.player();
    let (server, spy) = (server.moved(), Proxy::to(other.address()));
    announce(&rig.air, &[("A stranger", spy.address), ("Den", server.address())]);
    finish_game(rig.saves, 30);
    rig.run_to(Status::Synced);
    assert_eq!((rig.link.server(), rig.link.player()), (Some(address(server.address())), player));
    assert_eq!((spy.requests_with("/proofs").len(), spy.requests_with("Bearer").len()), (1, 0));

    announce(&rig.air, &[]);
    rig.cut_power(at_home(""));
    finish_game(rig.saves, 30);
    rig.run_to(Status::Synced);
    assert_eq!(games_on(&server, &rig), 3);
}

#[test]
fn a_relay_to_the_real_server_gets_no_token() {
    let server = TestServer::start();
    let mut rig = found(&server);
    let server = server.moved();
    let relay = Proxy::to(server.address());
    announce(&rig.air, &[("Den", relay.address)]);
    finish_game(rig.saves, 30);
    rig.run_until(|_| relay.requests_with("/proofs").len() == 3);
    assert_eq!(rig.link.status(), Status::Failed(Failure::Unreachable));
    let [first, second, _] = &relay.requests_with("HTTP/1.1")[..] else { panic!("it was asked for more than proofs") };
    assert_ne!(first, second, "a nonce came twice");

    rig.link.choose_server(address(relay.address));
    assert_eq!(rig.outcome(), Request::Failed(Failure::Unproven));
    assert_eq!(relay.requests_with("Bearer"), [""; 0]);
}

#[test]
fn a_stranger_at_the_old_address_gets_no_token_and_the_server_is_found_when_it_is_back() {
    let server = TestServer::start();
    let mut rig = found(&server);
    let (old_address, player) = (server.address(), rig.link.player());
    let (server, other) = (server.moved(), TestServer::start());
    let stranger = Proxy::to(other.address());
    let (SocketAddr::V4(old_address), SocketAddr::V4(real)) = (old_address, stranger.address) else { unreachable!() };
    rig.air.forward(old_address, real);
    finish_game(rig.saves, 30);
    rig.run_to(Status::Unauthorized);
    rig.run_for(200);

    announce(&rig.air, &[("Den", server.address())]);
    rig.run_to(Status::Synced);
    assert_eq!((games_on(&server, &rig), rig.link.player()), (2, player));
    assert_eq!(stranger.requests_with("Bearer"), [""; 0]);
}

#[test]
fn no_answer_to_a_proof_lets_the_token_out_or_sets_a_game_aside() {
    let mut world = World::new();
    world.rig.cut_power(at_home(""));
    // The proxy's address is not the server's, so even the real proof fails.
    world.rig.link.choose_server(address(world.proxy.address));
    for fault in [
        Fault::answer("200 OK", r#"{"mac":""}"#),
        Fault::answer("200 OK", &format!(r#"{{"mac":"{}"}}"#, "0".repeat(64))),
        Fault::answer("404 Not Found", r#"{"code":"not_found","detail":"no such route"}"#),
        Fault::answer("409 Conflict", r#"{"code":"seed_taken","detail":"taken"}"#),
    ] {
        world.proxy.spoil("/proofs", fault);
    }
    world.rig.run_until(|rig| {
        world.proxy.requests_with("/proofs").len() > 4 && rig.link.status() == Status::Failed(Failure::Unproven)
    });
    assert_eq!((world.proxy.requests_with("Bearer").len(), world.rig.saves.unsynced()), (0, 3));

    // Typing an address vouches for it.
    world.rig.link.set_server(address(world.proxy.address), true);
    world.assert_syncs();
}

#[test]
fn a_typed_ip_address_is_followed_too_but_a_name_is_not() {
    for (host, is_followed) in [("127.0.0.1", true), ("localhost", false)] {
        let server = TestServer::start();
        let mut rig = Rig::new(at_home(&format!("{host}:{}", server.address().port())));
        rig.run_to(Status::Synced);
        let server = server.moved();
        announce(&rig.air, &[("Den", server.address())]);
        finish_game(rig.saves, 30);
        rig.run_to(Status::Failed(Failure::Unreachable));
        rig.run_for(20);
        assert_eq!(rig.link.server() == Some(address(server.address())), is_followed);
    }
}

#[test]
fn a_move_is_also_noticed_by_a_pairing_and_drops_nothing_that_was_asked_for() {
    let server = TestServer::start();
    let mut rig = found(&server);
    let server = server.moved();
    announce(&rig.air, &[("Den", server.address())]);
    rig.link.pair_by_phone();
    rig.run_until(|rig| rig.link.is_looking());
    rig.link.refresh_leaderboard(Period::Day);
    rig.link.pair(&server.pairing_code(&server.player("Ada").1));
    assert_eq!(rig.outcome(), Request::Done);
    rig.run_until(|rig| rig.link.leaderboard_is_fresh(Period::Day));
}

#[test]
fn a_slow_server_s_answer_is_not_taken_for_that_of_the_next_one_chosen() {
    let (server, other) = (TestServer::start(), TestServer::start());
    let mut rig = found(&server);
    let (server, slow) = (server.moved(), Proxy::to(other.address()));
    slow.spoil("/proofs", Fault::Stall);
    rig.link.choose_server(address(slow.address));
    rig.run_until(|_| slow.stalls() == 1);
    rig.link.choose_server(address(server.address()));
    rig.air.set_paced(false);
    rig.run_for(14);
    rig.air.set_paced(true);
    assert_eq!((rig.outcome(), rig.link.server()), (Request::Done, Some(address(server.address()))));
}

#[test]
fn a_token_from_https_is_never_led_to_an_announced_address() {
    let server = TestServer::start();
    let mut rig = found(&server);
    rig.link.set_server("https://localhost:1".parse().unwrap(), true);
    announce(&rig.air, &[("Den", server.address())]);
    rig.link.choose_server(address(server.address()));
    assert_eq!(rig.outcome(), Request::Failed(Failure::Unauthorized));
    rig.run_for(60);
    assert_eq!(rig.link.server().unwrap().to_string(), "https://localhost:1");
}

#[test]
fn a_paired_handheld_sends_no_code_to_a_stranger_at_its_server_s_address() {
    let (server, other) = (TestServer::start(), TestServer::start());
    let (mut rig, (_, token), stranger) = (found(&server), server.player("Ada"), Proxy::to(other.address()));
    rig.link.pair(&server.pairing_code(&token));
    rig.run_until(|rig| rig.link.is_paired() && rig.link.status() == Status::Synced);
    let (SocketAddr::V4(usual), SocketAddr::V4(real)) = (server.address(), stranger.address) else { unreachable!() };
    rig.air.forward(usual, real);
    rig.link.pair(&server.pairing_code(&token));
    assert_eq!((rig.outcome(), stranger.requests_with("/claim").len()), (Request::Failed(Failure::Unauthorized), 0));
}
