//! One game's way from offline play to the real server, with a real DHCP server and much going wrong.

use std::{cell::Cell, rc::Rc};

use serde_json::{Value, json};
use twenty48_core::Game;
use twenty48_emulator::{Emulator, Network, Options, SERVER_NAME, Way};
use twenty48_simulator::network::{PASSWORD, SSID};

use crate::{games::mount, hands::*, support::*};

const TORN_WRITES: u64 = 8;

#[test]
#[ignore = "needs the firmware, and a network namespace"]
fn an_offline_game_survives_power_cuts_and_arrives_once_through_network_faults() {
    on_a_network(play_offline_and_sync);
}

fn play_offline_and_sync(mut network: Network) {
    let mut device = switch_on(Options::default(), Some(&network));
    device.set_in_reach(false);
    device.settle().unwrap();

    let game = play_through_power_cuts(&mut device);
    device.set_in_reach(true);
    find_the_network_and_mistype_its_password(&mut device);
    join_though_dhcp_frames_are_lost(&mut device);

    // The server stores the game, but the device never hears so, and must send it again.
    let uploads = lose_the_first_upload_s_reply(&mut device);
    device.settle().unwrap();
    device.press_each(&["Back", "Server", "Type"]);
    device.enter(SERVER_NAME);
    device.wait_until("the upload", |_| get(&network, "/leaderboard?board=device")["total"] == 1);
    device.set_in_reach(false);
    network.kill_server();
    let first_uploads = uploads.get();
    assert_eq!((device.state().unsynced, device.screen()), (1, "sync"));
    device.wait_for_text("No Wi-Fi");

    device.set_in_reach(true);
    device.wait_for_text("Cannot reach the server");
    network.start_server().unwrap();
    device.wait_for_text("Everything is synced");
    assert!(uploads.get() > first_uploads, "the game was not sent again");

    device.wait(SECOND).unwrap();
    device.power_cut().unwrap();
    assert_eq!(device.state().unsynced, 0);
    let page = get(&network, &format!("/players/{}/games", device.state().player_id.clone().unwrap()));
    let facts = |game: &Value| json!([game["seed"], game["score"], game["turn"], game["board"], game["status"]]);
    let stored: Vec<_> = page["games"].as_array().unwrap().iter().map(facts).collect();
    assert_eq!(stored, [json!([game.seed(), game.score(), game.turn(), game.board(), "over"])]);
    assert_eq!(get(&network, "/leaderboard?board=device")["total"], 1);
    println!("sync: a game of {} moves was sent {} times and stored once", game.turn(), uploads.get());
    check_budgets(&mut device, "sync");
}

/// Plays a whole game, and returns it as the rules on this computer have it.
fn play_through_power_cuts(device: &mut Emulator) -> Game {
    let flash = device.options.flash.clone();
    let mut game = mount(&flash).game();
    let mut outcomes = [0; 2];
    for seed in 0..TORN_WRITES {
        let (before, direction) = (game, device.legal_move());
        game.play(direction);
        flash.cut_power_after(0, seed);
        device.swipe_toward(direction);
        assert!(!flash.has_power(), "the move was not written");
        device.power_cut().unwrap();

        // The move that was being written is there or not, and nothing else has changed.
        let is_kept = device.state().turn == game.turn();
        outcomes[usize::from(is_kept)] += 1;
        game = if is_kept { game } else { before };
        assert_shows(device, game);
    }
    assert!(!outcomes.contains(&0), "torn moves should be both lost and kept, not {outcomes:?}");

    while !game.is_over() {
        let direction = device.legal_move();
        game.play(direction);
        device.swipe_toward(direction);
        if game.turn() == 30 {
            device.power_cut().unwrap();
        }
        assert_shows(device, game);
    }

    flash.cut_power_in_erase(1);
    device.press_each(&["Try again"]);
    assert!(!flash.has_power(), "the next game's sector was not erased");
    device.power_cut().unwrap();
    assert_eq!((device.state().unsynced, device.state().best), (1, game.score()));
    game
}

#[track_caller]
fn assert_shows(device: &Emulator, game: Game) {
    let state = device.state();
    assert_eq!((state.turn, state.score, state.board), (game.turn(), game.score(), game.board()));
}

fn find_the_network_and_mistype_its_password(device: &mut Emulator) {
    device.chips.serial.send(&improv::command(improv::SCAN, &[]));
    // Its name, its signal, and that it has a password.
    wait_for_serial(device, b"\x04Home\x03-48\x03YES", 10 * SECOND, pass_a_millisecond);
    device.chips.serial.send(&improv::command(improv::SET_WIFI, &[SSID, "mistyped"]));
    wait_for_serial(device, improv::CANNOT_CONNECT, 10 * SECOND, pass_a_millisecond);
}

/// A network that gives no address in time is refused and forgotten, so the device must ask again soon enough.
fn join_though_dhcp_frames_are_lost(device: &mut Emulator) {
    // From the device and to it. The device starts with two DISCOVERs at once.
    let to_lose = Rc::new([Cell::new(2), Cell::new(1)]);
    let left = Rc::clone(&to_lose);
    let lose = move |way: Way, frame: &[u8]| {
        let left = &left[way as usize];
        is_dhcp(frame) && left.replace(u32::saturating_sub(left.get(), 1)) > 0
    };
    device.lose_frames(lose).unwrap();
    device.chips.serial.send(&improv::command(improv::SET_WIFI, &[SSID, PASSWORD]));
    let time = wait_for_serial(device, improv::PROVISIONED, 30 * SECOND, pass_a_millisecond);
    assert_eq!(to_lose.each_ref().map(Cell::get), [0, 0]);
    println!("sync: joined in {time:.1?}, with two DHCP frames lost on the way out and one on the way in");
}

/// Returns the count of uploads.
fn lose_the_first_upload_s_reply(device: &mut Emulator) -> Rc<Cell<u32>> {
    let uploads = Rc::new(Cell::new(0));
    let (count, mut has_lost_link) = (Rc::clone(&uploads), false);
    let lose = move |way: Way, frame: &[u8]| {
        count.set(count.get() + u32::from(holds(frame, b"POST /api/v1/replays")));
        has_lost_link |= count.get() > 0 && is_dhcp(frame);
        way == Way::ToDevice && count.get() > 0 && !has_lost_link && holds(frame, b"HTTP/1.")
    };
    device.lose_frames(lose).unwrap();
    uploads
}
