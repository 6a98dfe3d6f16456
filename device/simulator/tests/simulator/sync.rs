//! Games reach the real server exactly once, whatever the network does.

use std::time::Duration;

use serde_json::json;
use twenty48_core::{Board, Game};
use twenty48_handheld::{
    hardware::{Clock, Key},
    save::{Refusal, SetAside},
    sync::{Failure, Period, Status},
};
use twenty48_simulator::{Device, Options, Simulator};

use crate::support::{
    games::{LONG_GAME, outbox, play},
    proxy::{Fault, Proxy},
    rig::{Rig, at_home},
    server::TestServer,
    world::World,
};

const REGISTER: &str = "POST /api/v1/players";
const UPLOAD: &str = "POST /api/v1/replays";
const STEPS: [&str; 4] = [REGISTER, UPLOAD, "GET /api/v1/players/me", "GET /api/v1/leaderboard"];

/// Runs all the requests that follow a boot, and has each of them meet the fault once.
fn assert_survives_at_each_step(fault: &Fault) {
    let mut world = World::new();
    for step in [REGISTER, UPLOAD, UPLOAD, STEPS[3]] {
        world.proxy.spoil(step, fault.clone());
    }
    world.assert_syncs();
    world.cut_power();
    world.proxy.spoil(STEPS[2], fault.clone());
    world.assert_syncs();
    assert_eq!(world.rig.link.leaderboard(Period::All, |copy| copy.top[0].score), world.games[0].score());
}

#[test]
fn games_go_best_first_and_only_once() {
    let mut world = World::synced();
    let best_first: Vec<_> = world.games.iter().map(|game| game.seed().to_string()).collect();
    assert_eq!(world.server.seeds_of(&world.player_id()), best_first);
    world.cut_power();
    world.assert_syncs();
    world.rig.run_for(600);
    assert_eq!((world.proxy.requests_with(REGISTER).len(), world.proxy.requests_with(UPLOAD).len()), (1, 3));
}

#[test]
fn a_game_that_is_over_gets_its_rank_on_its_own_board() {
    let mut world = World::synced();
    world.rig.saves.mark_assisted();
    play(world.rig.saves, usize::MAX);
    assert_eq!(world.rig.link.rank(), None);
    world.rig.run_to(Status::Synced);
    assert_eq!(world.rig.link.rank(), Some(1));
    assert_eq!(world.server.get("/leaderboard?board=assisted")["entries"][0]["score"], world.rig.saves.game().score());
    world.rig.saves.new_game();
    assert_eq!(world.rig.link.rank(), None);
}

#[test]
fn a_game_of_several_sectors_is_sent_whole() {
    let server = TestServer::start();
    let mut rig = Rig::new(at_home(&server.url().replace("127.0.0.1", "localhost")));
    LONG_GAME.iter().for_each(|&direction| _ = rig.saves.play(direction));
    let game = rig.saves.game();
    rig.saves.new_game();
    rig.run_to(Status::Synced);
    let entry = &server.get("/leaderboard")["entries"][0];
    assert_eq!((&entry["score"], &entry["turn"]), (&json!(game.score()), &json!(LONG_GAME.len())));
}

#[test]
fn a_lost_or_cut_reply_at_any_step_loses_and_doubles_nothing() {
    assert_survives_at_each_step(&Fault::LoseReply);
    assert_survives_at_each_step(&Fault::CutReply);
}

#[test]
fn a_reply_is_read_however_it_is_framed() {
    for framing in [Fault::Pieces, Fault::Chunked, Fault::UntilClose] {
        let mut world = World::new();
        [REGISTER, UPLOAD, STEPS[3]].into_iter().for_each(|step| world.proxy.spoil(step, framing.clone()));
        world.assert_syncs();
        assert_eq!(world.proxy.requests_with("HTTP/1.1").len(), 5, "{framing:?} took a retry");
    }
}

#[test]
fn a_login_page_at_any_step_is_not_a_success() {
    assert_survives_at_each_step(&Fault::answer("200 OK", "<html>Welcome to the hotel</html>"));
}

#[test]
fn no_other_answer_takes_a_game_out_of_the_outbox() {
    let another_game = json!({ "game": { "seed": "00".repeat(32) }, "rank": 1 }).to_string();
    let mut world = World::synced();
    for (fault, failure) in [
        (Fault::answer("200 OK", "<html>Log in</html>"), Failure::NotTheApi(200)),
        (Fault::answer("200 OK", &"<p>Log in</p>".repeat(400)), Failure::NotTheApi(200)),
        (Fault::answer("200 OK", r#"{"ok":true}"#), Failure::NotTheApi(200)),
        (Fault::answer("200 OK", &format!(r#"{{"x":{}"#, "[".repeat(4000))), Failure::NotTheApi(200)),
        (Fault::answer("201 Created", &another_game), Failure::NotTheApi(201)),
        (Fault::answer("302 Found\r\nLocation: /login", ""), Failure::Redirected),
        (Fault::answer("401 Unauthorized", "Log in"), Failure::NotTheApi(401)),
        (Fault::answer("422 Unprocessable", "invalid_request"), Failure::NotTheApi(422)),
        (Fault::answer("502 Bad Gateway", ""), Failure::ServerTrouble(502)),
        (Fault::Answer("SSH-2.0-OpenSSH\r\n".into()), Failure::NotHttp),
    ] {
        world.proxy.spoil(UPLOAD, fault);
        world.finish_game(30);
        world.rig.run_until(|rig| matches!(rig.link.status(), Status::Failed(_)) || rig.saves.unsynced() == 0);
        assert_eq!((world.rig.link.status(), world.rig.saves.unsynced()), (Status::Failed(failure), 1));
        world.assert_syncs();
    }
}

#[test]
fn a_stalled_connection_times_out_at_any_step() {
    let mut world = World::new();
    for (stalls, step) in (1..).zip([REGISTER, UPLOAD, STEPS[3]]) {
        world.proxy.spoil(step, Fault::Stall);
        world.rig.run_until(|_| world.proxy.stalls() == stalls);
        world.rig.air.set_paced(false);
        assert!(world.rig.run_to(Status::Failed(Failure::TimedOut)) <= Duration::from_secs(16));
        world.rig.air.set_paced(true);
    }
    world.assert_syncs();
}

#[test]
fn a_move_takes_no_longer_while_a_request_hangs() {
    let server = TestServer::start();
    let proxy = Proxy::to(server.address());
    proxy.spoil(REGISTER, Fault::Stall);
    let time_of_moves = |server: Option<String>| {
        let is_online = server.is_some();
        let mut handheld = Simulator::new(Options { server, ..Options::default() });
        while is_online && proxy.stalls() == 0 {
            handheld.wait(Duration::from_millis(100));
        }
        handheld.options.air.set_paced(false);
        let start = handheld.chips.time.now();
        for _ in 0..10 {
            let direction = handheld.state().board.legal_moves().next().unwrap();
            handheld.key(Key::Arrow(direction));
        }
        assert_eq!((handheld.state().turn, &handheld.state().player_id), (10, &None));
        handheld.chips.time.now() - start
    };
    let (alone, stalled) = (time_of_moves(None), time_of_moves(Some(proxy.url.clone())));
    assert!(stalled < alone + Duration::from_millis(50), "{stalled:?} against {alone:?}");
}

#[test]
fn retry_after_is_honoured_even_by_sync_now() {
    for (status, failure) in
        [("429 Too Many Requests", Failure::RateLimited), ("503 Unavailable", Failure::ServerTrouble(503))]
    {
        let mut world = World::new();
        world.proxy.spoil(UPLOAD, Fault::answer(&format!("{status}\r\nretry-after: 90"), ""));
        world.rig.run_to(Status::Failed(failure.clone()));
        world.rig.link.sync_now();
        world.rig.run_for(89);
        assert_eq!((world.proxy.requests_with(UPLOAD).len(), world.rig.link.status()), (1, Status::Failed(failure)));
        world.assert_syncs();
    }
}

#[test]
fn delays_grow_with_jitter_up_to_five_minutes() {
    let mut world = World::new();
    (0..11).for_each(|_| world.proxy.spoil(UPLOAD, Fault::answer("500 Oops", "")));
    let mut wait_for_try = |tries| {
        world
            .rig
            .run_until(|rig| world.proxy.requests_with(UPLOAD).len() > tries && rig.link.status() != Status::Working)
    };
    let delays: Vec<_> = (0..11).map(&mut wait_for_try).skip(1).map(|delay| delay.as_secs_f64()).collect();
    for (delay, full) in delays.iter().zip([2., 4., 8., 16., 32., 64., 128., 256., 300., 300.]) {
        // The time that the proxy's thread takes counts too, which is why only the lower bound is close.
        assert!((full * 0.6..full + 15.).contains(delay), "{delays:?}");
    }
    assert!((delays[8] - delays[9]).abs() > 1., "{delays:?}");
    world.assert_syncs();
}

#[test]
fn a_token_is_not_used_before_it_is_saved() {
    let mut world = World::new();
    world.rig.flushes = false;
    world.rig.run_until(|rig| rig.link.player().is_some());
    world.rig.run_for(60);
    assert_eq!(world.proxy.requests_with("Bearer"), [""; 0]);
    world.cut_power();
    world.assert_syncs();
}

#[test]
fn a_power_cut_at_any_write_of_a_sync_doubles_nothing() {
    let mut world = World::new();
    let mut cuts = 0;
    while world.rig.link.status() != Status::Synced {
        world.rig.flash.cut_power_after(cuts / 2, cuts);
        world.rig.run_until(|rig| !rig.flash.has_power() || rig.link.status() == Status::Synced);
        if !world.rig.flash.has_power() {
            world.rig.flash.restore_power();
            world.cut_power();
            cuts += 1;
        }
    }
    world.rig.flash.restore_power();
    assert!(cuts > 5);
    world.assert_syncs();
}

#[test]
fn wifi_that_drops_in_the_middle_of_a_request_loses_nothing() {
    let mut world = World::new();
    world.proxy.spoil(UPLOAD, Fault::Stall);
    world.rig.run_until(|_| world.proxy.stalls() == 1);
    world.rig.air.set_in_reach(false);
    world.rig.run_to(Status::Offline);
    world.rig.air.set_in_reach(true);
    world.assert_syncs();
}

#[test]
fn a_refused_game_is_set_aside_and_the_rest_go_on() {
    let mut world = World::new();
    let (_, thief) = world.server.player("Mallory");
    let stolen = outbox(&world.rig.flash).remove(0);
    world.server.upload(&thief, stolen.game.seed, &stolen.moves);
    world.games.remove(0);
    world.assert_syncs();
    assert_eq!(world.rig.link.set_aside(), Some(SetAside { games: 1, latest: Refusal::SeedTaken }));

    // The moves of a staged board do not fit its seed.
    let board = Board::from_values([[0; 4], [0, 512, 64, 0], [0, 256, 128, 0], [0; 4]]).unwrap();
    world.rig.saves.stage(Game::resume(world.rig.saves.game().seed(), board, 0, 0));
    play(world.rig.saves, 300);
    world.rig.saves.new_game();
    world.assert_syncs();
    assert_eq!(world.rig.link.set_aside(), Some(SetAside { games: 2, latest: Refusal::IllegalMove }));

    let problem = json!({ "code": "invalid_request", "detail": "version is 2" }).to_string();
    world.proxy.spoil(UPLOAD, Fault::answer("422 Unprocessable", &problem));
    play(world.rig.saves, 30);
    world.rig.saves.new_game();
    world.assert_syncs();
    assert_eq!(world.rig.link.set_aside(), Some(SetAside { games: 3, latest: Refusal::InvalidRequest }));
}

#[test]
fn after_a_wipe_the_games_stay_and_a_new_player_gets_them_and_is_offered_the_best() {
    let mut world = World::synced();
    world.server = TestServer::start();
    world.proxy.set_upstream(world.server.address());
    world.games.truncate(1);
    world.finish_game(25);
    world.rig.run_to(Status::Unauthorized);
    world.rig.run_for(600);
    assert_eq!((world.rig.saves.unsynced(), world.proxy.requests_with(UPLOAD).len()), (1, 4));

    world.rig.link.start_as_new_player();
    assert_eq!(world.rig.link.best_to_offer(), Some(world.games[0].score()));
    world.rig.link.send_best_again(true);
    world.rig.run_until(|rig| rig.link.player().is_some());
    world.cut_power();
    world.assert_syncs();
}

#[test]
fn a_token_goes_only_to_the_server_that_gave_it() {
    let mut world = World::synced();
    let player_id = world.player_id();
    let moved = Proxy::to(world.server.address());
    world.rig.cut_power(at_home(&moved.url));
    world.finish_game(25);
    world.rig.run_for(30);
    assert_eq!((world.rig.link.status(), moved.requests_with("Bearer").len()), (Status::ServerChanged, 0));
    world.rig.link.set_server(moved.url.parse().unwrap(), true);
    world.assert_syncs();
    assert_eq!(world.player_id(), player_id);

    let token = moved.requests_with(UPLOAD)[0].lines().find(|line| line.contains("Bearer")).unwrap().to_owned();
    world.server = TestServer::start();
    world.proxy = Proxy::to(world.server.address());
    let address = world.proxy.url.parse().unwrap();
    assert!(world.rig.link.must_ask_same_server(&address));
    world.rig.link.set_server(address, false);
    world.rig.link.send_best_again(true);
    world.games.truncate(1);
    world.assert_syncs();
    assert_eq!(world.proxy.requests_with(&token), [""; 0]);
    assert_eq!(world.server.get("/leaderboard")["total"], 1);
}

#[test]
fn a_typed_address_is_tried_at_once_however_long_the_last_one_failed() {
    let mut world = World::new();
    world.rig.link.set_server("den.invalid".parse().unwrap(), false);
    world.rig.run_for(800);
    assert_eq!(world.rig.link.status(), Status::Failed(Failure::UnknownHost));
    world.rig.link.set_server(world.proxy.url.parse().unwrap(), false);
    assert!(world.rig.run_until(|_| !world.proxy.requests_with(REGISTER).is_empty()) < Duration::from_secs(15));
    world.assert_syncs();
}

#[test]
fn a_site_under_a_path_is_used_there() {
    let server = TestServer::with(|config| config.site.public_address = Some("http://games.example/2048".into()));
    let mut world = World::on(server);
    world.rig.link.set_server(format!("{}/2048/", world.proxy.url).parse().unwrap(), false);
    world.assert_syncs();
    assert_eq!(world.proxy.requests_with(" /2048/api/v1/"), world.proxy.requests_with("HTTP/1.1"));
}
