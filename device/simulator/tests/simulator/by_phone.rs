//! Pairing by a code that the handheld shows, against the real server.

use serde_json::{Value, json};
use twenty48_handheld::sync::{Failure, Phone, Request, Status};

use crate::support::{
    proxy::Fault,
    server::{TestServer, text},
    world::World,
};

fn show_code(world: &mut World) -> String {
    world.rig.link.pair_by_phone();
    world.rig.run_until(|rig| rig.link.phone() != Phone::Asking);
    let Phone::Offered(offer) = world.rig.link.phone() else { panic!("{:?}", world.rig.link.phone()) };
    assert!(offer.url.ends_with(&format!("/pair/{}", offer.code)));
    offer.code.to_string()
}

pub fn pair_by_phone(world: &mut World, token: &str) {
    let code = show_code(world);
    world.server.confirm(&code, token);
    world.rig.run_until(|rig| rig.link.phone() == Phone::Paired);
}

#[test]
fn the_games_join_the_browser_s_player_however_early_the_code_is_asked_for() {
    for mut world in [World::new(), World::synced()] {
        world.rig.run_until(|rig| rig.link.is_online());
        let (ada, token) = world.server.player("Ada");
        pair_by_phone(&mut world, &token);
        world.assert_syncs();
        assert_eq!((world.player_id(), world.server.scopes(&token)), (ada, json!(["full", "sync"])));
    }
}

#[test]
fn a_confirmation_is_found_out_through_lost_replies_and_a_power_cut() {
    for cuts_power in [false, true] {
        let mut world = World::synced();
        let (code, (ada, token)) = (show_code(&mut world), world.server.player("Ada"));
        (0..2).for_each(|_| world.proxy.spoil("/players/me", Fault::LoseReply));
        world.server.confirm(&code, &token);
        if cuts_power {
            world.cut_power();
        }
        world.rig.run_until(|rig| rig.link.is_paired());
        world.assert_syncs();
        assert_eq!(world.player_id(), ada);
    }
}

#[test]
fn a_second_pairing_is_found_out_after_a_power_cut_and_long_after_its_code_ran_out() {
    let mut world = World::synced();
    let (_, token) = world.server.player("Ada");
    pair_by_phone(&mut world, &token);
    let (code, (bob, token)) = (show_code(&mut world), world.server.player("Bob"));
    world.rig.air.set_in_reach(false);
    world.cut_power();
    world.server.confirm(&code, &token);
    world.rig.run_for(800);
    world.proxy.spoil("/players/me", Fault::LoseReply);
    world.rig.air.set_in_reach(true);
    world.rig.run_until(|rig| rig.link.player().is_some_and(|player| *player.id == bob));
}

#[test]
fn a_second_pairing_moves_no_scores_and_gives_up_the_first_token() {
    let mut world = World::synced();
    let [(ada, adas), (bob, bobs)] = ["Ada", "Bob"].map(|name| world.server.player(name));
    pair_by_phone(&mut world, &adas);
    pair_by_phone(&mut world, &bobs);
    world.games.clear();
    world.finish_game(30);
    world.assert_syncs();
    assert_eq!((world.player_id(), world.server.seeds_of(&ada).len()), (bob, 3));
    assert_eq!([adas, bobs].map(|token| world.server.scopes(&token)), [json!(["full"]), json!(["full", "sync"])]);
}

#[test]
fn it_works_on_an_invite_only_site_and_after_a_ban() {
    let mut world = World::on(TestServer::with(|config| config.site.invite_code = Some("sesame".into())));
    world.rig.run_to(Status::Failed(Failure::InviteOnly));
    let member = world.server.call("POST", "/players", None, json!({"invite": "sesame"}));
    pair_by_phone(&mut world, &text(&member["token"]));
    world.assert_syncs();

    let mut world = World::synced();
    let (banned, (ada, token)) = (world.player_id(), world.server.player("Ada"));
    world.server.admin(async |admin| admin.ban(&admin.player(&banned).await?).await);
    pair_by_phone(&mut world, &token);
    assert_eq!((world.server.seeds_of(&ada).len(), world.player_id()), (0, ada));
}

#[test]
fn a_code_is_kept_until_it_runs_out_and_then_no_longer_asked_about() {
    let mut world = World::synced();
    let code = show_code(&mut world);
    assert_eq!(show_code(&mut world), code);
    let took = world.rig.run_until(|rig| rig.link.phone() == Phone::Failed(Failure::CodeExpired));
    assert!((600..620).contains(&took.as_secs()), "{took:?}");
    world.rig.run_for(5);
    let requests = world.proxy.requests_with("HTTP/1.1").len();
    world.rig.run_for(60);
    assert_eq!(world.proxy.requests_with("HTTP/1.1").len(), requests);
    assert_ne!(show_code(&mut world), code);
}

#[test]
fn a_request_that_fails_gives_its_cause() {
    let mut world = World::synced();
    let offer = |url: &str| json!({ "code": "ABCDEFGH", "token": "t48_x", "url": url }).to_string();
    for (fault, failure) in [
        (Fault::answer("404 Not Found", r#"{"code":"not_found","detail":"no such route"}"#), Failure::OldServer),
        (Fault::answer("201 Created", &offer("javascript:alert(1)")), Failure::NotTheApi(201)),
        (Fault::answer("201 Created", &offer(&format!("http://{}", "a".repeat(200)))), Failure::NotTheApi(201)),
        (Fault::LoseReply, Failure::Broken),
    ] {
        world.proxy.spoil("/pairing-requests", fault);
        world.rig.link.pair_by_phone();
        world.rig.run_until(|rig| rig.link.phone() != Phone::Asking);
        assert_eq!(world.rig.link.phone(), Phone::Failed(failure));
    }
}

#[test]
fn a_browser_s_code_is_refused_and_stays_good() {
    let mut world = World::synced();
    let (_, token) = world.server.player("Ada");
    let code = text(&world.server.call("POST", "/pairings", Some(&token), json!({ "scope": "full" }))["code"]);
    for is_paired in [false, true] {
        world.rig.link.pair(&code);
        assert_eq!(
            (world.rig.outcome(), world.rig.link.is_paired()),
            (Request::Failed(Failure::BrowserCode), is_paired)
        );
        pair_by_phone(&mut world, &token);
    }
    world.server.call("POST", &format!("/pairings/{code}/claim"), None, Value::Null);
}

#[test]
fn the_code_that_the_handheld_shows_is_not_for_its_own_keypad() {
    let mut world = World::synced();
    let code = show_code(&mut world);
    world.rig.link.pair(&code);
    assert_eq!(world.rig.outcome(), Request::Failed(Failure::HandheldCode));
}

#[test]
fn a_typed_code_still_pairs_with_the_first_release_s_server() {
    let mut world = World::synced();
    let refusal = json!({ "code": "invalid_request", "detail": "unknown key `scope`, expected `merge`" });
    world.proxy.spoil("/claim", Fault::answer("422 Unprocessable", &refusal.to_string()));
    world.rig.link.pair(&world.server.pairing_code(&world.server.player("Ada").1));
    assert_eq!(world.rig.outcome(), Request::Done);
    assert!(world.proxy.requests_with("/claim")[1].ends_with(r#"{"merge":true}"#));
}

#[test]
fn a_passing_rejection_does_not_make_the_handheld_s_own_player_look_paired() {
    let mut world = World::synced();
    show_code(&mut world);
    world.proxy.spoil("/replays", Fault::answer("401 Unauthorized", r#"{"code":"unauthorized","detail":"no"}"#));
    world.finish_game(20);
    world.rig.run_to(Status::Unauthorized);
    world.rig.run_for(20);
    assert!(!world.rig.link.is_paired());
}

#[test]
fn a_new_owner_does_not_inherit_a_code_that_was_out() {
    let mut world = World::on(TestServer::with(|config| config.site.invite_code = Some("sesame".into())));
    world.rig.run_to(Status::Failed(Failure::InviteOnly));
    let member = world.server.call("POST", "/players", None, json!({"invite": "sesame"}));
    let code = show_code(&mut world);
    world.server.confirm(&code, &text(&member["token"]));
    world.rig.link.start_as_new_owner();
    world.rig.run_for(20);
    assert_eq!(world.rig.link.player(), None);
}
