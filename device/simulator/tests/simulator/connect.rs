//! The guided set-up, by touch, against the real server.

use serde_json::json;
use twenty48_simulator::{Options, Simulator, network::PASSWORD};

use crate::{
    hands::*,
    online::wait_for_sync,
    support::{
        announce::announce,
        phone::{code_in, scan},
        proxy::{Fault, Proxy},
        server::TestServer,
    },
};

/// A handheld that has sent one game to `server`, at an address that it was built with.
fn with_a_score(server: &TestServer) -> Simulator {
    let mut handheld = Simulator::new(Options { server: Some(server.url()), ..Options::default() });
    handheld.swipe_until_scored();
    handheld.press_each(&["New game", "Yes"]);
    wait_for_sync(&mut handheld);
    handheld
}

#[test]
fn from_blank_flash_to_a_score_under_a_browser_s_player_takes_at_most_8_taps() {
    let (server, other) = (TestServer::start(), TestServer::start());
    let (ada, token) = server.player("Ada");
    let mut handheld = fresh();
    announce(&handheld.options.air, &[("Chess club", other.address()), ("Den", server.address())]);
    let taps = handheld.connect_after_a_game("Den", |handheld| server.confirm(code_in(&scan(handheld)), &token));
    assert!(taps <= 8, "{taps} taps");

    handheld.wait_for_text("Your rank is 1");
    let entry = &server.get("/leaderboard")["entries"][0];
    assert_eq!((&entry["player"]["id"], &entry["score"]), (&json!(ada), &json!(handheld.state().score)));
    assert_eq!((server.scopes(&token), &other.get("/leaderboard")["total"]), (json!(["full", "sync"]), &json!(0)));
}

#[test]
fn connect_is_offered_where_it_is_missed_and_never_stands_in_the_way() {
    let mut handheld = fresh();
    assert_eq!(handheld.screen(), "game");
    for way in [&["Menu"][..], &["Menu", "Leaderboard"], &["Menu", "Sync"]] {
        handheld.press_each(way);
        handheld.press_each(&["Connect"]);
        assert!(handheld.shows("step 1 of 3"));
        handheld.press_each(&["Back", "Back"]);
    }

    let mut handheld = with_a_score(&TestServer::start());
    handheld.swipe_until_over();
    assert_eq!(handheld.state().button("Connect"), None);
}

#[test]
fn it_starts_at_the_step_that_is_missing_and_a_name_is_enough() {
    let server = TestServer::start();
    let mut handheld = fresh();
    handheld.press_each(&["Menu", "Wi-Fi"]);
    handheld.wait_for_text("Home");
    handheld.press_each(&["Home"]);
    handheld.enter(PASSWORD);
    handheld.wait_for_text("Connected");
    handheld.press_each(&["Back", "Connect"]);
    handheld.wait_for_text("No server announces itself");
    handheld.press_each(&["Type"]);
    handheld.enter("127.0.0.1:1");
    handheld.wait_for_text("Cannot reach the server");
    handheld.press_each(&["Server", "Type"]);
    handheld.enter(&server.address().to_string());
    handheld.wait_for_text("Scan this");
    handheld.press_each(&["Just a name"]);
    handheld.enter("Ann’s");
    handheld.wait_for_text("You play as Ann’s");
}

#[test]
fn the_longest_address_can_be_scanned_and_the_screen_stays_lit_for_it() {
    let server = TestServer::start();
    let proxy = Proxy::to(server.address());
    for url in ["http://a/pair/ABCDEFGH".to_owned(), format!("https://{}/pair/ABCDEFGH", "w.".repeat(69))] {
        let reply = json!({ "code": "ABCDEFGH", "token": "t48_x", "url": url });
        proxy.spoil("/pairing-requests", Fault::answer("201 Created", &reply.to_string()));
        let mut handheld = Simulator::new(Options { server: Some(proxy.url.clone()), ..Options::default() });
        wait_for_sync(&mut handheld);
        handheld.press_each(&["Menu", "Connect"]);
        handheld.wait_for_text("ABCD EFGH");
        handheld.wait(125 * SECOND);
        assert_eq!(scan(&handheld), url);
        assert!(handheld.state().dims_at > handheld.now());
    }
}

#[test]
fn the_keypad_has_just_a_code_s_characters() {
    let mut handheld = with_a_score(&TestServer::start());
    handheld.press_each(&["Menu", "Connect", "They are mine", "Type a code"]);
    let keys: String = handheld.state().buttons.iter().map(|(label, _)| label.as_str()).collect();
    assert_eq!(keys, "BackClear23456789ABCDEFGHJKMNPQRSTUVWXYZDeleteOK");
}

#[test]
fn the_next_person_is_warned_before_a_name_or_a_pairing_and_can_start_afresh() {
    for (item, warning) in [("Name", "under the name"), ("Connect", "for good")] {
        let server = TestServer::start();
        let mut handheld = with_a_score(&server);
        let last = server.get("/leaderboard")["entries"].clone();
        handheld.press_each(&["Menu", item]);
        assert!(handheld.shows(warning));
        handheld.press_each(&["Start as a new player", "No"]);
        assert!(handheld.shows(warning) && handheld.state().best > 0);
        handheld.press_each(&["Start as a new player", "Yes"]);
        if item == "Name" {
            handheld.enter("Bob");
        } else {
            handheld.wait_for_text("Scan this");
            server.confirm(code_in(&scan(&handheld)), &server.player("Bob").1);
        }
        handheld.wait_for_text("You play as Bob");
        assert_eq!((&server.get("/leaderboard")["entries"], handheld.state().best), (&last, 0));
    }
}

#[test]
fn a_game_in_play_is_warned_of_too() {
    let mut handheld = fresh();
    handheld.swipe_until_scored();
    handheld.press_each(&["Menu", "Name"]);
    assert!(handheld.shows("under the name that you type: The game in play"));
}

#[test]
fn games_played_offline_do_not_go_to_the_last_owner_while_the_next_one_connects() {
    let server = TestServer::start();
    let (mut handheld, [(ada, adas), (bob, bobs)]) =
        (with_a_score(&server), ["Ada", "Bob"].map(|name| server.player(name)));
    handheld.press_each(&["Menu", "Connect", "They are mine"]);
    handheld.wait_for_text("Scan this");
    server.confirm(code_in(&scan(&handheld)), &adas);
    handheld.wait_for_text("You play as Ada");
    handheld.set_in_reach(false);
    handheld.press_each(&["Play"]);
    handheld.swipe_until_scored();
    handheld.press_each(&["New game", "Yes", "Menu", "Connect"]);
    // The screen dims while the password is looked for.
    handheld.wait(130 * SECOND);
    handheld.press_each(&["Scan"]);
    handheld.set_in_reach(true);
    handheld.wait_for_text("You play as Ada");
    handheld.wait(5 * SECOND);
    handheld.press_each(&["Pair again"]);
    assert!(handheld.shows("for good: 1 game not yet sent They are mine"));
    handheld.press_each(&["They are mine"]);
    handheld.wait_for_text("Scan this");
    server.confirm(code_in(&scan(&handheld)), &bobs);
    wait_for_sync(&mut handheld);
    assert_eq!([ada, bob].map(|player| server.seeds_of(&player).len()), [1, 1]);
}

#[test]
fn a_server_from_the_list_is_asked_about_only_if_it_gives_no_proof() {
    let (server, other) = (TestServer::start(), TestServer::start());
    let mut handheld = with_a_score(&server);
    let (player, server) = (handheld.state().player_id.clone(), server.moved());
    announce(&handheld.options.air, &[("Den", server.address()), ("Club", other.address())]);
    handheld.press_each(&["Menu", "Server"]);
    handheld.wait_for_text("Den");
    handheld.press_each(&["Den"]);
    handheld.wait_for_text("Everything is synced");
    assert_eq!(handheld.state().player_id, player);

    handheld.press_each(&["Back", "Server", "Club"]);
    handheld.wait_for_text("Start there as a new player?");
    handheld.press_each(&["Yes"]);
    assert!(handheld.shows("played today"));
    handheld.press_each(&["No"]);
    handheld.wait_for_text("Everything is synced");
    assert!(handheld.state().player_id != player && other.get("/leaderboard")["total"] == 0);
}

#[test]
fn unpairing_and_a_factory_reset_ask_first() {
    let server = TestServer::start();
    let (mut handheld, (ada, token)) = (with_a_score(&server), server.player("Ada"));
    handheld.press_each(&["Menu", "Connect", "They are mine"]);
    handheld.wait_for_text("Scan this");
    server.confirm(code_in(&scan(&handheld)), &token);
    handheld.wait_for_text("You play as Ada");
    handheld.press_each(&["Back", "About"]);
    assert!(handheld.shows(concat!("Version ", env!("CARGO_PKG_VERSION"))));
    handheld.press_each(&["Unpair", "No", "Factory reset", "No"]);
    assert_eq!(handheld.state().player_id, Some(ada.clone()));

    handheld.press_each(&["Unpair", "Yes"]);
    handheld.wait_for_text("Everything is synced");
    assert!(handheld.state().player_id != Some(ada) && handheld.state().best > 0);
    handheld.press_each(&["Back", "About", "Factory reset", "Yes"]);
    assert_eq!((handheld.screen(), handheld.state().best), ("game", 0));
}
