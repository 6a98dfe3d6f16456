//! A flash that the first release wrote, which every later one must read in full. Never write the file again.

use serde_json::json;
use twenty48_core::{Board, Game};
use twenty48_handheld::{
    save::{Contents, Entry, Refusal, SetAside, Settings},
    sync::{Defaults, Link},
};
use twenty48_simulator::{Options, Simulator, flash::Flash, panel::PanelModel, touch::TouchModel};

use crate::{
    hands::*,
    online::lead_to,
    support::{
        games::{Waiting, mount, outbox, replay},
        proxy::Proxy,
        server::TestServer,
    },
};

const IMAGE: &[u8] = include_bytes!("../format-1.flash");

/// Both came from a test's server, whose database is gone.
const PLAYER_ID: &str = "01a2ac7f-3715-707b-bcf1-913ae61a6132";
const TOKEN: &str = "t48_iL2mrl2v8czM7BcCfEeMZPxy8cUcvSp-NnN9";

#[test]
fn its_settings_and_leaderboard_are_all_there() {
    let Contents { settings, leaderboard, .. } = Contents::read(IMAGE);
    let calibration = Some([1, 4495, -1449117, -5989, 0, 22879668]);
    assert_eq!(settings, Settings { sound: false, brightness: 60, engine: 1, panel: Some(1), calibration });

    let top = [(1, "Наташа", 3776), (2, "李明", 2444), (3, "Ada", 976)].map(|(rank, name, score)| Entry {
        rank,
        name: name.try_into().unwrap(),
        score,
        is_own: name == "Ada",
    });
    assert_eq!((leaderboard.top.as_slice(), leaderboard.own.as_ref()), (&top[..], top.last()));
}

#[test]
fn its_games_are_all_there() {
    let flash = Flash::holding(IMAGE);
    let saves = mount(&flash);
    // The game in play is long enough to span two sectors.
    let seed = "4c94485579508451b9c8295ec2a7d2f247be4ce17885ee7c8db2598232a6296b".parse().unwrap();
    let board = Board::from_exponents([0, 0, 2, 3, 0, 0, 3, 3, 2, 5, 3, 1, 8, 10, 11, 14]).unwrap();
    assert_eq!(saves.game(), Game::resume(seed, board, 241116, 9000));
    assert_eq!((saves.assisted(), saves.win_seen(), saves.best_score()), (true, true, 976));
    assert_eq!(saves.set_aside(), Some(SetAside { games: 1, latest: Refusal::SeedTaken }));

    let waiting = outbox(&flash);
    let expected = [
        (
            "9b2f1c51bc4bc0f398843a62ef4b059b21fdd56c7d2f60b1b42692f399cb7cfd",
            "RRRLURLRDDRRDDRDRRDDDDDRDDUDUDUUDDUDRRDDDDDDDDDDDRDDRDRDDDDR",
            500,
            false,
        ),
        (
            "37f0c3403c7759898ea3040fd8780917028073863c5cfc71c754dd1976584fc3",
            "UUUDRDLUUUUULLLLULDUULLLLLLULLUUUUUUUULU",
            244,
            true,
        ),
    ];
    assert_eq!(waiting.len(), expected.len());
    for (found, (seed, moves, score, assisted)) in waiting.iter().zip(expected) {
        assert_eq!((found.game.seed, found.moves.as_str()), (seed.parse().unwrap(), moves));
        assert_eq!((found.game.score, found.game.assisted), (score, assisted));
        assert_eq!(replay(found.game.seed, moves).score(), score);
    }
}

#[test]
fn a_device_boots_from_it_with_its_panel_touch_network_and_player() {
    let touch = TouchModel { swaps_axes: true, ..TouchModel::default() };
    let options = Options { flash: Flash::holding(IMAGE), panel: PanelModel::ST7789, touch, ..Options::default() };
    let server = TestServer::start();
    let proxy = Proxy::to(server.address());
    lead_to(&options, proxy.address);
    let mut handheld = Simulator::new(options);
    assert_eq!(handheld.chips.panel.picture().pixel(0, 0), fresh().chips.panel.picture().pixel(0, 0));
    assert_eq!((handheld.screen(), handheld.state().player_id.as_deref()), ("game", Some(PLAYER_ID)));

    handheld.press_each(&["Menu"]);
    for setting in ["Name Ada", "Wi-Fi Home", "Engine Heuristic", "Sound Off", "Brightness 60%", "Panel ST7789"] {
        assert!(handheld.shows(setting), "{setting}");
    }
    handheld.press_each(&["Sync"]);
    handheld.wait_for_text("no longer knows");
    assert!(handheld.shows("http://192.168.1.5:2048") && handheld.shows("1 game set aside"));
    assert!(!proxy.requests_with(&format!("Bearer {TOKEN}\r\n")).is_empty());

    // This server does not know the player, so it may lack the best game, which the old one had.
    handheld.wait_until("the question about the player", |_| !proxy.requests_with(PLAYER_ID).is_empty());
    handheld.wait(SECOND);
    handheld.press_each(&["New player", "Yes"]);
    assert!(handheld.shows("Your 976 would count as played today"));
    handheld.press_each(&["Yes"]);
    handheld.wait_for_text("Everything is synced");
    let best = &server.get("/leaderboard")["entries"][0];
    assert_eq!((best["score"].as_u64(), best["turn"].as_u64()), (Some(976), Some(100)));
    assert_eq!(best["player"]["name"], "Ada L", "the new name was still to be sent");
}

#[test]
fn no_power_cut_while_its_profile_is_first_rewritten_loses_anything() {
    let facts = |flash: &Flash| {
        let (saves, mut contents) = (mount(flash), Contents::read(&flash.image()));
        let link = Link::new(&saves, Defaults::default());
        contents.settings.brightness = 0;
        (link.ssid().unwrap(), link.server().unwrap(), link.player().unwrap(), saves.best_games(), contents)
    };
    let expected = facts(&Flash::holding(IMAGE));
    // Enough records are written to fill both sectors, so the last cuts come after the old version is gone.
    for operations in 0..200 {
        let flash = Flash::holding(IMAGE);
        flash.cut_power_after(operations, operations);
        let saves = mount(&flash);
        for brightness in (0..=u8::MAX).take_while(|_| flash.has_power()) {
            saves.set_settings(Settings { brightness, ..saves.settings() });
            saves.flush();
        }
        flash.restore_power();
        assert_eq!(facts(&flash), expected, "after {operations} operations");
        if operations % 199 == 0 {
            let has_old_version = flash.image()[..2 * 4096].windows(4).any(|tag| tag == b"48R\x01");
            assert_eq!(has_old_version, operations == 0);
            assert_signs_in(flash);
        }
    }
}

/// The handheld joins its network with its password, and sends its server its token.
fn assert_signs_in(flash: Flash) {
    let (options, server) = (Options { flash, ..Options::default() }, TestServer::start());
    let proxy = Proxy::to(server.address());
    lead_to(&options, proxy.address);
    Simulator::new(options)
        .wait_until("the token", |_| !proxy.requests_with(&format!("Bearer {TOKEN}\r\n")).is_empty());
}

/// These are the requests of the first release's handheld, byte for byte, and the keys that it reads from each reply.
#[test]
fn the_first_release_s_handheld_is_still_served() {
    let server = TestServer::start();
    let call = |line: &str, token: Option<&str>, body: &str| {
        let token = token.map(|token| format!("Authorization: Bearer {token}\r\n")).unwrap_or_default();
        let kind = format!("Content-Type: application/json\r\nContent-Length: {}\r\n", body.len());
        let kind = if body.is_empty() { "" } else { &kind };
        let reply = server.exchange(&format!(
            "{line} HTTP/1.1\r\nHost: 192.168.1.5:2048\r\nConnection: close\r\n{token}{kind}\r\n{body}"
        ));
        assert!(reply.to_string().len() < 4608, "its buffer is no larger");
        reply
    };
    let player = call("POST /api/v1/players", None, "{}");
    let token = player["token"].as_str();
    assert_eq!(call("PATCH /api/v1/players/me", token, r#"{"name":"Ada L"}"#)["name"], "Ada L");
    let Waiting { game, moves } = outbox(&Flash::holding(IMAGE)).remove(0);
    let replay = format!(r#"{{"version":1,"seed":"{}","assisted":false,"moves":"{moves}"}}"#, game.seed);
    let uploaded = call("POST /api/v1/replays", token, &replay);
    assert_eq!((&uploaded["game"]["seed"], &uploaded["rank"]), (&json!(game.seed), &json!(1)));

    let (ada, browser) = server.player("Ada");
    let paired =
        call(&format!("POST /api/v1/pairings/{}/claim", server.pairing_code(&browser)), token, r#"{"merge":true}"#);
    assert_eq!((&paired["id"], paired["token"].as_str()), (&json!(ada), token));
    assert_eq!(call("GET /api/v1/players/me", token, "")["name"], "Ada");
    for query in ["limit=10".to_owned(), format!("limit=1&around={ada}")] {
        let entry = &call(&format!("GET /api/v1/leaderboard?{query}"), None, "")["entries"][0];
        assert_eq!(json!([entry["rank"], entry["player"]["id"], entry["score"]]), json!([1, ada, game.score]));
    }
}
