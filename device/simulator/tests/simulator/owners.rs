//! A handheld that changes hands or servers: unpairing, a new owner, a factory reset, and where the best game goes.

use serde_json::json;
use twenty48_handheld::{
    hardware::Credentials,
    save::{Contents, Settings},
    sync::{Defaults, Link, Scores, Status, WifiStatus},
};
use twenty48_simulator::{
    flash::Flash,
    network::{PASSWORD, SSID},
};

use crate::{
    by_phone::pair_by_phone,
    support::{
        games::{finish_game, mount, play},
        proxy::Proxy,
        rig::Rig,
        server::TestServer,
        world::World,
    },
};

fn holds(flash: &Flash, text: &str) -> bool {
    flash.image().windows(text.len()).any(|bytes| bytes == text.as_bytes())
}

#[test]
fn unpairing_leaves_the_sent_games_and_revokes_the_token() {
    let mut world = World::synced();
    let (ada, token) = world.server.player("Ada");
    pair_by_phone(&mut world, &token);
    world.assert_syncs();
    let best = world.rig.saves.best_score();
    world.games.clear();
    world.finish_game(10);
    world.rig.link.start_as_new_player();
    world.assert_syncs();
    assert_eq!((world.server.seeds_of(&ada).len(), world.server.scopes(&token)), (3, json!(["full"])));
    assert_eq!(
        (world.rig.link.is_paired(), world.rig.saves.best_score(), world.rig.link.best_to_offer()),
        (false, best, None)
    );
}

#[test]
fn a_revoked_handheld_offers_and_sends_no_game_that_the_server_has() {
    let mut world = World::synced();
    let (_, token) = world.server.player("Ada");
    pair_by_phone(&mut world, &token);
    world.server.revoke_handheld(&token);
    world.games.clear();
    world.finish_game(10);
    world.rig.run_to(Status::Unauthorized);
    world.rig.run_for(10);
    assert_eq!(world.rig.link.scores(), Scores { unsent: 1, has_best: true, ..Scores::default() });
    let uploads = world.proxy.requests_with("/replays").len();
    world.rig.link.start_as_new_player();
    assert_eq!(world.rig.link.best_to_offer(), None);
    world.assert_syncs();
    assert_eq!(world.proxy.requests_with("/replays").len(), uploads + 1);
}

#[test]
fn the_best_game_goes_to_another_server_only_if_that_is_wanted() {
    for is_wanted in [false, true] {
        let mut world = World::synced();
        world.server = TestServer::start();
        world.proxy = Proxy::to(world.server.address());
        world.rig.link.set_server(world.proxy.url.parse().unwrap(), false);
        let best = world.games.drain(..).next().unwrap();
        world.assert_syncs();
        assert_eq!(world.rig.link.best_to_offer(), Some(best.score()));
        world.rig.link.send_best_again(is_wanted);
        world.games.extend(is_wanted.then_some(best));
        world.assert_syncs();
        assert_eq!(world.rig.link.best_to_offer(), None);
    }
}

#[test]
fn a_best_game_that_was_played_on_the_new_server_is_not_offered_to_it() {
    let mut world = World::synced();
    world.server = TestServer::start();
    world.rig.link.set_server(world.server.url().parse().unwrap(), false);
    world.games.clear();
    world.finish_game(200);
    world.assert_syncs();
    assert_eq!(world.rig.link.best_to_offer(), None);
}

#[test]
fn a_new_owner_takes_nothing_of_the_last_one_s() {
    let mut world = World::new();
    assert_eq!(world.rig.link.scores(), Scores { unsent: 3, has_best: true, ..Scores::default() });
    world.assert_syncs();
    world.cut_power();
    assert_eq!(world.rig.link.scores().sent_as, Some(world.rig.link.player().unwrap().name));
    let last = world.player_id();
    play(world.rig.saves, 20);

    world.rig.link.start_as_new_owner();
    world.cut_power();
    let saves = world.rig.saves;
    assert_eq!((saves.best_score(), saves.game().turn(), world.rig.link.scores()), (0, 0, Scores::default()));
    world.games.clear();
    let own = world.finish_game(10);
    let (bob, token) = world.server.player("Bob");
    world.rig.run_until(|rig| rig.link.is_online());
    pair_by_phone(&mut world, &token);
    world.assert_syncs();
    assert_eq!((world.player_id(), world.server.seeds_of(&last).len()), (bob, 3));
    assert_eq!(
        (saves.best_games().len(), saves.best_score(), world.rig.link.scores()),
        (1, own.score(), Scores { has_best: true, ..Scores::default() })
    );
}

const SETTINGS: Settings =
    Settings { sound: false, brightness: 35, engine: 1, panel: Some(3), calibration: Some([7; 6]) };

/// A handheld on which everything was set by hand.
fn used(server: &TestServer) -> Rig {
    let mut rig = Rig::new(Defaults::default());
    rig.saves.set_settings(SETTINGS);
    finish_game(rig.saves, 50);
    rig.link.join(Credentials::new(SSID, PASSWORD).unwrap());
    rig.link.set_server(server.url().parse().unwrap(), false);
    rig.link.rename("Ada");
    rig.run_to(Status::Synced);
    finish_game(rig.saves, 20);
    play(rig.saves, 20);
    rig.saves.flush();
    rig
}

#[test]
fn a_factory_reset_leaves_the_network_and_no_secret_in_flash() {
    let mut rig = used(&TestServer::start());
    assert!(holds(&rig.flash, PASSWORD) && holds(&rig.flash, "t48_"));
    rig.link.factory_reset();
    assert!(!holds(&rig.flash, PASSWORD) && !holds(&rig.flash, "t48_"));
    rig.run_for(60);
    assert!(!rig.air.is_online(&rig.time));
    for _ in 0..2 {
        assert_eq!((rig.link.wifi(), rig.link.server(), rig.link.player()), (WifiStatus::Unset, None, None));
        let Contents { settings, leaderboard, game, unsynced } = Contents::read(&rig.flash.image());
        assert_eq!(
            settings,
            Settings { panel: SETTINGS.panel, calibration: SETTINGS.calibration, ..Settings::default() }
        );
        assert_eq!((leaderboard.top.len(), game.turn(), unsynced, rig.saves.best_score()), (0, 0, 0, 0));
        rig.cut_power(Defaults::default());
    }
}

#[test]
fn a_power_cut_in_a_reset_leaves_all_or_nothing() {
    let image = used(&TestServer::start()).flash.image();
    let kept = |flash: &Flash| {
        let saves = mount(flash);
        let link = Link::new(&saves, Defaults::default());
        [
            link.player().is_some(),
            link.ssid().is_some(),
            saves.best_score() > 0,
            saves.unsynced() > 0,
            saves.game().turn() > 0,
        ]
    };
    let mut outcomes = [0; 2];
    for (operations, seed) in (0..16).flat_map(|operations| (0..4).map(move |seed| (operations, seed))) {
        let flash = Flash::holding(&image);
        flash.cut_power_after(operations, operations * 4 + seed);
        let saves = mount(&flash);
        Link::new(&saves, Defaults::default()).factory_reset();
        saves.flush();
        flash.restore_power();
        let found = kept(&flash);
        assert_eq!(found, [found[0]; 5], "after {operations} operations");
        outcomes[usize::from(found[0])] += 1;

        let saves = mount(&flash);
        let game = finish_game(&saves, 200);
        assert_eq!(mount(&flash).best_score(), game.score());
    }
    assert!(!outcomes.contains(&0), "{outcomes:?}");
}
