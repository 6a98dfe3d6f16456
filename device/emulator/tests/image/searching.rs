//! Uploads during auto-play. No other task can run during a search, so HTTP and TCP then run on top of its stack.

use std::{cell::Cell, rc::Rc};

use twenty48_ai::{Entry, Settings, network};
use twenty48_emulator::{Network, Options, SERVER_NAME, Way};
use twenty48_handheld::save;
use twenty48_simulator::{
    flash::Flash,
    network::{PASSWORD, SSID},
};

use crate::{
    games::{finish_game, mount},
    hands::*,
    support::*,
};

const GAMES: u32 = 40;
/// From about this turn, a game is crowded for some 200 moves, until it makes its 4096.
const CROWDED_TURN: u32 = 1650;

/// Flash with games to upload, and a game in play whose crowded board makes for long searches.
fn games_to_upload(engine: u8) -> Flash {
    let flash = Flash::blank();
    let saves = mount(&flash);
    saves.set_settings(save::Settings { engine, ..saves.settings() });
    for _ in 0..GAMES {
        finish_game(&saves, 100);
    }
    let mut table = vec![Entry::EMPTY; Settings::HANDHELD_TABLE_ENTRIES];
    while saves.game().turn() < CROWDED_TURN || saves.game().board().empty_cells().count() > 1 {
        saves.play(network::Network::handheld_move(saves.game().board(), &mut table, &mut |_| false).unwrap());
        saves.flush();
    }
    flash
}

/// `engine` is the engine's number in the saves.
fn upload_during_auto_play(network: &Network, name: &str, engine: u8) {
    let mut device = switch_on(Options { flash: games_to_upload(engine), ..Options::default() }, Some(network));
    device.settle().unwrap();
    device.press_each(&["Keep going", "Menu", "Server", "Type"]);
    device.enter(SERVER_NAME);
    device.power_cut().unwrap();
    assert_eq!(device.state().unsynced, GAMES as usize);

    let (frames, uploads) = (Rc::new(Cell::new(0)), Rc::new(Cell::new(0)));
    let (frame_count, upload_count) = (Rc::clone(&frames), Rc::clone(&uploads));
    let watch = move |way, frame: &[u8]| {
        upload_count.update(|count| count + u32::from(holds(frame, b"POST /api/v1/replays")));
        frame_count.update(|count| count + u32::from(way == Way::FromDevice && upload_count.get() > 0));
        false
    };
    device.lose_frames(watch).unwrap();
    device.chips.serial.send(&improv::command(improv::SET_WIFI, &[SSID, PASSWORD]));
    wait_for_serial(&mut device, improv::PROVISIONED, 30 * SECOND, pass_a_millisecond);
    // The server's frames wait until the tiles come to rest, which is when a search starts. They pass for only that turn,
    // so the uploads meet many searches however quickly the server answers.
    let is_held = Rc::new(Cell::new(true));
    let flag = Rc::clone(&is_held);
    device.hold_frames(move |_, _| flag.get()).unwrap();
    device.press_each(&["Auto", "Yes"]);

    // A frame is on the air for far less than a turn, so one that is heard between two turns of a search came from it.
    let (limit, mut was_searching, mut from_searches) = (device.now() + 120 * SECOND, false, 0);
    let mut was_settled = false;
    while uploads.get() < GAMES {
        let (turn, sent) = (device.next_turn().unwrap(), frames.take());
        assert!(turn.at < limit, "only {} games were uploaded", uploads.get());
        from_searches += if was_searching && turn.is_searching { sent } else { 0 };
        was_searching = turn.is_searching;
        is_held.set(was_settled || !turn.is_settled);
        was_settled = turn.is_settled;
    }
    is_held.set(false);
    device.wait_until("the last reply", |device| device.state().unsynced == 0);
    assert!(device.state().is_auto_playing);
    let player = device.state().player_id.clone().unwrap();
    let page = get(network, &format!("/players/{player}/games?limit=100"));
    assert_eq!(page["games"].as_array().unwrap().len(), GAMES as usize);
    println!("{name}: {from_searches} frames of {GAMES} uploads were sent from inside a search");
    assert!(from_searches > 0, "the network stood still during every search");
    check_budgets(&mut device, name);
}

#[test]
#[ignore = "needs the firmware, and a network namespace"]
fn games_are_uploaded_while_the_network_engine_searches() {
    on_a_network(|network| upload_during_auto_play(&network, "searching, network", 0));
}

#[test]
#[ignore = "needs the firmware, and a network namespace"]
fn games_are_uploaded_while_the_heuristic_searches() {
    on_a_network(|network| upload_during_auto_play(&network, "searching, heuristic", 1));
}
