//! The name, pairing and the leaderboard, against the real server.

use twenty48_core::{Game, Seed};
use twenty48_handheld::{
    save::Leaderboard,
    sync::{Failure, Period, Request, Status},
};

use crate::support::{
    games::engine_move,
    proxy::{Fault, Proxy},
    rig::at_home,
    server::{TestServer, text},
    world::World,
};

const RENAME: &str = "PATCH /api/v1/players/me";
const CLAIM: &str = "/claim";

fn name_on_server(world: &World) -> String {
    text(&world.server.get(&format!("/players/{}", world.player_id()))["name"])
}

fn rename(world: &mut World, name: &str) -> Request {
    world.rig.link.rename(name);
    world.rig.outcome()
}

fn pair(world: &mut World, code: &str) -> Request {
    world.rig.link.pair(code);
    world.rig.outcome()
}

#[test]
fn a_name_reaches_the_server_as_typed_or_is_refused_with_its_cause() {
    let mut world = World::synced();
    for name in [r#"Zoë "Z" \o/"#, &"\"".repeat(24), &"𠮷".repeat(24)] {
        assert_eq!(rename(&mut world, &format!(" {name} ")), Request::Done);
        assert_eq!((name_on_server(&world).as_str(), world.rig.link.player().unwrap().name.as_str()), (name, name));
    }
    world.server.player("Ada");
    assert_eq!(rename(&mut world, "ADA"), Request::Failed(Failure::NameTaken));
    assert_eq!(rename(&mut world, " "), Request::Failed(Failure::NameLength));
    assert_eq!(rename(&mut world, &"a".repeat(25)), Request::Failed(Failure::NameLength));
    assert!(matches!(rename(&mut world, &"\u{1}".repeat(24)), Request::Failed(Failure::Refused(_))));
    world.assert_syncs();
}

#[test]
fn a_name_chosen_offline_outlives_a_power_cut_and_a_lost_reply() {
    let mut world = World::new();
    world.rig.air.set_in_reach(false);
    assert_eq!(rename(&mut world, "Ada"), Request::Queued);
    world.cut_power();
    world.rig.air.set_in_reach(true);
    world.proxy.spoil("POST /api/v1/players", Fault::LoseReply);
    world.proxy.spoil(RENAME, Fault::LoseReply);
    world.assert_syncs();
    assert_eq!(name_on_server(&world), "Ada");
}

#[test]
fn a_name_that_is_refused_later_shows_in_the_status() {
    let mut world = World::new();
    world.server.player("Ada");
    assert_eq!(rename(&mut world, "Ada"), Request::Queued);
    world.rig.run_to(Status::Failed(Failure::NameTaken));
    assert_eq!(world.rig.saves.unsynced(), 0);
}

#[test]
fn pairing_merges_the_scores_once_even_if_the_reply_is_lost() {
    let mut world = World::synced();
    let (ada, token) = world.server.player("Ada");
    assert_eq!(pair(&mut world, "ABC"), Request::Failed(Failure::CodeShape));
    assert_eq!(pair(&mut world, "ABCD-EFGH"), Request::Failed(Failure::UnknownCode));

    let code = world.server.pairing_code(&token).to_lowercase();
    world.proxy.spoil(CLAIM, Fault::LoseReply);
    assert!(!world.rig.link.is_paired());
    assert_eq!(pair(&mut world, &format!(" {} {}", &code[..4], &code[4..])), Request::Done);
    world.finish_game(25);
    world.assert_syncs();
    assert_eq!((world.player_id(), world.rig.link.player().unwrap().name.as_str()), (ada.clone(), "Ada"));
    assert_eq!(rename(&mut world, "Bob"), Request::Failed(Failure::Paired));

    let (bob, token) = world.server.player("Bob");
    assert!(world.rig.link.is_paired());
    let code = world.server.pairing_code(&token);
    assert_eq!(pair(&mut world, &code), Request::Done);
    world.rig.run_to(Status::Synced);
    assert_eq!((world.player_id(), world.server.seeds_of(&ada).len()), (bob, 4));
}

#[test]
fn a_merge_that_was_never_heard_of_is_found_out() {
    let mut world = World::synced();
    let (ada, token) = world.server.player("Ada");
    world.proxy.spoil(CLAIM, Fault::Stall);
    world.rig.link.pair(&world.server.pairing_code(&token));
    world.rig.run_until(|_| world.proxy.stalls() == 1);
    world.cut_power();
    world.assert_syncs();
    assert_eq!((world.player_id(), world.rig.link.player().unwrap().paired), (ada, true));
}

/// Ada's server merges, and then the Wi-Fi or the power goes and comes back. Returns her id and code.
fn merge_unheard(world: &mut World, cuts_power: bool) -> (String, String) {
    let (ada, token) = world.server.player("Ada");
    let code = world.server.pairing_code(&token);
    world.proxy.spoil(CLAIM, Fault::Stall);
    world.rig.link.pair(&code);
    world.rig.run_until(|_| world.proxy.stalls() == 1);
    if cuts_power {
        world.cut_power();
    } else {
        world.rig.air.set_in_reach(false);
        assert_eq!(world.rig.outcome(), Request::Failed(Failure::Offline));
        world.rig.air.set_in_reach(true);
    }
    // The handheld's first attempt to learn the outcome fails.
    world.proxy.spoil("GET /api/v1/players/me", Fault::LoseReply);
    world.rig.run_to(Status::Failed(Failure::Broken));
    assert!(!world.rig.link.is_paired());
    (ada, code)
}

#[test]
fn a_merge_that_the_wifi_cut_short_is_found_out_and_its_code_still_works() {
    let mut world = World::synced();
    let (ada, code) = merge_unheard(&mut world, false);
    world.assert_syncs();
    assert_eq!((world.player_id(), world.rig.link.is_paired()), (ada.clone(), true));
    assert!(world.rig.link.leaderboard(Period::All, |copy| copy.top[0].is_own && copy.top[0].name == "Ada"));
    assert_eq!((pair(&mut world, &code), world.player_id()), (Request::Done, ada));
}

#[test]
fn an_unheard_merge_is_followed_by_no_second_merge_and_no_rename() {
    for cuts_power in [false, true] {
        let mut world = World::synced();
        let (ada, _) = merge_unheard(&mut world, cuts_power);
        let (bob, token) = world.server.player("Bob");
        let code = world.server.pairing_code(&token);
        assert_eq!(pair(&mut world, &code), Request::Done);
        assert_eq!((world.player_id(), world.server.seeds_of(&ada).len()), (bob, 3));

        let mut world = World::synced();
        merge_unheard(&mut world, cuts_power);
        assert_eq!(rename(&mut world, "Eve"), Request::Failed(Failure::Paired));
        world.assert_syncs();
        assert_eq!(name_on_server(&world), "Ada");
    }
}

#[test]
fn no_code_is_claimed_while_a_changed_address_is_in_question() {
    let mut world = World::synced();
    let (player_id, moved) = (world.player_id(), Proxy::to(world.server.address()));
    world.rig.cut_power(at_home(&moved.url));
    world.rig.run_to(Status::ServerChanged);
    let code = world.server.pairing_code(&world.server.player("Ada").1);
    assert_eq!(pair(&mut world, &code), Request::Failed(Failure::ServerChanged));
    assert_eq!((world.player_id(), moved.requests_with(CLAIM).len()), (player_id, 0));
}

#[test]
fn a_claim_records_and_obeys_retry_after() {
    let mut world = World::synced();
    let code = world.server.pairing_code(&world.server.player("Ada").1);
    world.proxy.spoil(CLAIM, Fault::answer("429 Too Many Requests\r\nRetry-After: 90", ""));
    assert_eq!(pair(&mut world, &code), Request::Failed(Failure::RateLimited));
    let requests = world.proxy.requests_with("HTTP/1.1").len();
    world.finish_game(25);
    world.rig.run_for(80);
    assert_eq!(pair(&mut world, &code), Request::Failed(Failure::RateLimited));
    world.rig.run_for(5);
    assert_eq!(world.proxy.requests_with("HTTP/1.1").len(), requests);
    world.rig.run_for(6);
    assert_eq!(pair(&mut world, &code), Request::Done);
    world.assert_syncs();
}

#[test]
fn after_a_revoked_token_the_games_wait_for_a_new_pairing() {
    let mut world = World::synced();
    let (_, token) = world.server.player("Ada");
    let code = world.server.pairing_code(&token);
    assert_eq!(pair(&mut world, &code), Request::Done);
    world.server.revoke_handheld(&token);

    world.finish_game(25);
    world.rig.run_to(Status::Unauthorized);
    assert_eq!(world.rig.saves.unsynced(), 1);
    world.proxy.spoil(CLAIM, Fault::LoseReply);
    let code = world.server.pairing_code(&token);
    assert_eq!(pair(&mut world, &code), Request::Failed(Failure::Broken));
    let code = world.server.pairing_code(&token);
    assert_eq!(pair(&mut world, &code), Request::Done);
    world.assert_syncs();
}

#[test]
fn the_leaderboard_has_the_top_ten_and_the_own_place_and_is_kept_for_offline() {
    let mut world = World::on(TestServer::with(|config| config.engine_check = false));
    for rival in 0..12 {
        let (_, token) = world.server.player(&char::from_u32(0x20BB7 + rival).unwrap().to_string().repeat(24));
        let mut game = Game::new(Seed::new([rival as u8; 32]));
        let play = || engine_move(game).inspect(|&direction| _ = game.play(direction));
        let moves: String = std::iter::from_fn(play).take(150).map(|direction| direction.letter()).collect();
        world.server.upload(&token, game.seed(), &moves);
    }
    world.assert_syncs();
    let copy = world.rig.link.leaderboard(Period::All, Leaderboard::clone);
    let page = world.server.get("/leaderboard?limit=10");
    let expected = page["entries"].as_array().unwrap().iter().map(|entry| text(&entry["player"]["name"]));
    assert_eq!(copy.top.iter().map(|entry| entry.name.to_string()).collect::<Vec<_>>(), expected.collect::<Vec<_>>());
    assert_eq!(copy.own.as_ref().map(|own| (own.rank, own.score)), Some((13, world.games[0].score())));
    assert!(world.rig.link.leaderboard_is_fresh(Period::All));

    world.rig.air.set_in_reach(false);
    world.cut_power();
    assert_eq!(
        (world.rig.link.leaderboard(Period::All, Leaderboard::clone), world.rig.link.leaderboard_is_fresh(Period::All)),
        (copy, false)
    );

    world.rig.air.set_in_reach(true);
    world.finish_game(400);
    world.assert_syncs();
    assert!(
        world.rig.link.leaderboard(Period::All, |copy| copy.top[0].is_own && copy.own.as_ref() == Some(&copy.top[0]))
    );
}

#[test]
fn the_day_and_the_week_have_lists_of_their_own_which_are_not_kept() {
    let clock = twenty48_server::Clock::manual("2026-03-04T12:00:00Z".parse().unwrap());
    let mut world = World::on(TestServer::with(|config| config.clock = clock.clone()));
    world.assert_syncs();
    let best = world.games[0].score();
    let scores = |world: &mut World| {
        [Period::Day, Period::Week, Period::All].map(|period| {
            world.rig.link.refresh_leaderboard(period);
            world.rig.run_until(|rig| rig.link.leaderboard_is_fresh(period));
            world.rig.link.leaderboard(period, |copy| copy.own.as_ref().map(|own| own.score))
        })
    };
    assert_eq!(scores(&mut world), [Some(best); 3]);
    clock.advance(std::time::Duration::from_secs(8 * 24 * 3600));
    assert_eq!(scores(&mut world), [None, None, Some(best)]);
    let latest = world.finish_game(12).score();
    world.assert_syncs();
    assert_eq!(scores(&mut world), [Some(latest), Some(latest), Some(best)]);
    assert!(["period=day", "period=week"].iter().all(|query| !world.proxy.requests_with(query).is_empty()));

    world.cut_power();
    assert_eq!(
        [Period::Day, Period::All].map(|period| world.rig.link.leaderboard(period, |copy| copy.top.len())),
        [0, 1]
    );
}
