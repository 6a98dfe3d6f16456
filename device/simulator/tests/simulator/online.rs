//! The whole handheld, by touch, against the real server.

use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4, TcpListener};

use serde_json::{Value, json};
use twenty48_handheld::hardware::Clock;
use twenty48_simulator::{Options, Simulator};

use crate::{
    hands::*,
    support::{
        proxy::{Fault, Proxy},
        server::{TestServer, text},
    },
};

/// What is typed for the server. The model of the network sends it on to loopback.
pub const HOME_SERVER: &str = "192.168.1.5";

pub fn lead_to(options: &Options, server: SocketAddr) {
    let real = SocketAddrV4::new(Ipv4Addr::LOCALHOST, server.port());
    options.air.forward(SocketAddrV4::new(HOME_SERVER.parse().unwrap(), 2048), real);
}

pub fn wait_for_sync(handheld: &mut Simulator) {
    handheld.wait_until("sync", |handheld| {
        handheld.state().unsynced == 0 && handheld.state().player_id.is_some() && handheld.chips.led() == [false; 3]
    });
}

fn player_id(handheld: &Simulator) -> String {
    handheld.state().player_id.clone().unwrap()
}

#[test]
fn games_played_offline_reach_the_server_exactly_once_after_power_cuts() {
    let server = TestServer::start();
    let options = Options { server: Some(server.url()), ..Options::default() };
    options.air.set_in_reach(false);
    let mut handheld = Simulator::new(options);

    let mut played = Vec::new();
    let mut note = |handheld: &Simulator, status: &str| {
        let state = handheld.state();
        played.push(json!([state.score, state.turn, state.board, state.assisted, status]));
    };
    for _ in 0..3 {
        handheld.swipe_until_scored();
        handheld.power_cut();
        handheld.swipe_until_over();
        note(&handheld, "over");
        handheld.power_cut();
        handheld.press_each(&["Try again"]);
    }
    for taps in [&[][..], &["Hint", "Yes"]] {
        handheld.swipe_until_scored();
        handheld.press_each(taps);
        note(&handheld, "resigned");
        handheld.press_each(&["New game", "Yes"]);
    }
    handheld.power_cut();
    assert_eq!((handheld.state().unsynced, handheld.state().player_id.clone()), (5, None));

    handheld.options.air.set_in_reach(true);
    handheld.wait_until("the first upload", |handheld| handheld.state().unsynced < 5);
    handheld.power_cut();
    wait_for_sync(&mut handheld);
    handheld.power_cut();
    wait_for_sync(&mut handheld);

    let games = server.get(&format!("/players/{}/games", player_id(&handheld)));
    let facts = |game: &Value| json!([game["score"], game["turn"], game["board"], game["assisted"], game["status"]]);
    let mut stored: Vec<_> = games["games"].as_array().unwrap().iter().map(facts).collect();
    [&mut stored, &mut played].into_iter().for_each(|games| games.sort_by_key(Value::to_string));
    assert_eq!(stored, played);

    let (leaderboard, best) = (server.get("/leaderboard"), handheld.state().best);
    assert_eq!(played.iter().filter_map(|game| game[0].as_u64()).max(), Some(best.into()));
    let top = &leaderboard["entries"][0];
    assert_eq!(
        (&leaderboard["total"], &top["score"], text(&top["player"]["id"])),
        (&json!(1), &json!(best), player_id(&handheld))
    );
    handheld.press_each(&["Menu", "Leaderboard"]);
    handheld.wait_for_text(&best.to_string());
}

#[test]
fn play_is_just_as_quick_while_a_request_hangs() {
    let silent = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    silent.set_nonblocking(true).unwrap();
    let mut handheld =
        Simulator::new(Options { server: Some(silent.local_addr().unwrap().to_string()), ..Options::default() });
    let _connection = loop {
        match silent.accept() {
            Ok(connection) => break connection,
            Err(_) => handheld.wait(SECOND / 100).unwrap(),
        }
        assert!(handheld.chips.time.now() < 60 * SECOND, "the handheld never called");
    };
    handheld.options.air.set_paced(false);

    let mut offline = fresh();
    for _ in 0..10 {
        let [(time, frames), (usual_time, usual_frames)] = [&mut handheld, &mut offline].map(|handheld| {
            let (start, frames) = (handheld.chips.time.now(), handheld.state().frames);
            handheld.swipe_toward(handheld.legal_move());
            (handheld.chips.time.now() - start, handheld.state().frames - frames)
        });
        assert!(time < usual_time + SECOND / 50 && frames + 1 >= usual_frames, "{frames} frames in {time:?}");
    }
    assert_eq!((handheld.state().turn, handheld.state().board), (10, offline.state().board));
    assert_eq!(handheld.chips.led(), [false, false, true], "the request should still be out");
}

#[test]
fn a_fresh_device_is_set_up_named_and_paired_on_its_own_screen() {
    let server = TestServer::start();
    let mut handheld = fresh();
    lead_to(&handheld.options, server.address());
    handheld.swipe_until_scored();
    handheld.press_each(&["New game", "Yes", "Menu", "Name", "They are mine"]);
    handheld.enter("Zoé");
    handheld.wait_for_text("as soon as that can be reached");

    handheld.press_each(&["OK", "Wi-Fi"]);
    handheld.wait_for_text("Home");
    handheld.press_each(&["Home"]);
    handheld.enter("short");
    assert_eq!(handheld.screen(), "notice");
    handheld.press_each(&["OK"]);
    handheld.enter("not the one");
    handheld.wait_for_text("password");
    handheld.press_each(&["Other"]);
    handheld.enter("Home");
    handheld.enter("twenty48");
    handheld.wait_for_text("Connected");

    handheld.press_each(&["Back", "Server", "Type"]);
    handheld.enter(HOME_SERVER);
    handheld.wait_for_text("Everything is synced");
    assert_eq!(server.get(&format!("/players/{}", player_id(&handheld)))["name"], "Zoé");

    let (ada, token) = server.player("Ada");
    handheld.press_each(&["Back", "Name", "They are mine"]);
    handheld.enter("ada");
    handheld.wait_for_text("That name is taken");
    handheld.press_each(&["Close", "Connect", "They are mine", "Type a code"]);
    handheld.enter(&server.pairing_code(&token));
    handheld.wait_for_text("You play as Ada");
    assert_eq!((player_id(&handheld), server.seeds_of(&ada).len()), (ada, 1));

    handheld.press_each(&["Back", "Name"]);
    assert!(handheld.shows("changed in the browser"));
    handheld.press_each(&["OK", "Connect", "Pair again"]);
    assert!(handheld.shows("They stay with the player"), "a later pairing merges nothing");
}

#[test]
fn a_changed_address_keeps_the_player_only_on_the_same_server() {
    let [first, second] = [(); 2].map(|()| TestServer::start());
    let mut handheld = Simulator::new(Options { server: Some(first.url()), ..Options::default() });
    handheld.swipe_until_scored();
    handheld.press_each(&["New game", "Yes"]);
    wait_for_sync(&mut handheld);
    let player = player_id(&handheld);

    handheld.options.server = Some(format!("localhost:{}", first.address().port()));
    handheld.power_cut();
    handheld.press_each(&["Menu", "Sync"]);
    handheld.wait_for_text("address has changed");
    handheld.press_each(&["Check the address", "OK", "Yes"]);
    handheld.wait_for_text("Everything is synced");
    assert_eq!(player_id(&handheld), player);

    handheld.press_each(&["Back", "Server", "Type"]);
    handheld.enter(&second.url());
    handheld.press_each(&["No", "Yes"]);
    handheld.wait_for_text("Everything is synced");
    assert_eq!(second.seeds_of(&player_id(&handheld)), first.seeds_of(&player));
}

#[test]
fn pairing_asks_about_a_changed_address_first_and_strands_no_score() {
    let server = TestServer::start();
    let mut handheld = Simulator::new(Options { server: Some(server.url()), ..Options::default() });
    for _ in 0..2 {
        handheld.swipe_until_scored();
        handheld.press_each(&["New game", "Yes"]);
    }
    wait_for_sync(&mut handheld);

    handheld.options.server = Some(format!("localhost:{}", server.address().port()));
    handheld.power_cut();
    handheld.press_each(&["Menu"]);
    handheld.wait_for_text("New address");
    handheld.press_each(&["Connect"]);
    assert!(handheld.shows("Same server?"));
    handheld.press_each(&["Yes"]);
    assert!(handheld.shows("for good"));
    handheld.press_each(&["They are mine", "Type a code"]);
    wait_for_sync(&mut handheld);
    let (ada, token) = server.player("Ada");
    handheld.enter(&server.pairing_code(&token));
    handheld.wait_for_text("You play as Ada");
    assert_eq!(server.seeds_of(&ada).len(), 2);
}

#[test]
fn a_game_that_is_set_aside_puts_a_dot_on_the_menu_until_sync_is_read() {
    let server = TestServer::start();
    let proxy = Proxy::to(server.address());
    let mut handheld = Simulator::new(Options { server: Some(proxy.url.clone()), ..Options::default() });
    let menu_button = |handheld: &Simulator| {
        let (area, picture) = (handheld.state().button("Menu").unwrap(), handheld.chips.panel.picture());
        let places = (area.y..area.bottom()).flat_map(|y| (area.x..area.x + area.width).map(move |x| (x, y)));
        places.map(|(x, y)| picture.pixel(x as usize, y as usize)).collect::<Vec<_>>()
    };
    let plain = menu_button(&handheld);
    for games in 1..=2 {
        proxy.spoil("/replays", Fault::answer("409 Conflict", r#"{"code":"seed_taken","detail":"taken"}"#));
        handheld.swipe_until_scored();
        handheld.press_each(&["New game", "Yes"]);
        handheld.wait_until("the refusal", |handheld| handheld.state().unsynced == 0);
        assert!(menu_button(&handheld) != plain && handheld.chips.led()[0]);
        handheld.press_each(&["Menu"]);
        assert!(handheld.shows(&format!("Sync {games} set aside")));
        handheld.press_each(&["Sync", "Back", "Back"]);
        assert!(menu_button(&handheld) == plain && !handheld.chips.led()[0]);
    }
}
