//! What the handheld says when a site's operator stands in its way, against the real server.

use twenty48_handheld::sync::{Failure, Request, Status};
use twenty48_server::BlockedWords;

use crate::support::{
    server::{TestServer, text},
    world::World,
};

#[test]
fn on_an_invite_only_site_the_games_wait_until_it_is_paired() {
    let mut world = World::on(TestServer::with(|config| config.site.invite_code = Some("sesame".into())));
    world.rig.run_to(Status::Failed(Failure::InviteOnly));
    let member = world.server.call("POST", "/players", None, serde_json::json!({"invite": "sesame"}));
    world.rig.link.pair(&world.server.pairing_code(&text(&member["token"])));
    assert_eq!(world.rig.outcome(), Request::Done);
    world.assert_syncs();
    assert_eq!(world.player_id(), text(&member["id"]));
}

#[test]
fn a_blocked_word_and_a_locked_name_are_explained_and_a_lock_is_not_paired_away() {
    let words = BlockedWords::parse("blimey").unwrap();
    let mut world = World::on(TestServer::with(|config| config.site.blocked_words = words));
    world.assert_syncs();
    world.rig.link.rename("Blimey");
    assert_eq!(world.rig.outcome(), Request::Failed(Failure::BlockedWord));

    let id = world.player_id();
    world.server.admin(async |admin| admin.rename_and_lock(&admin.player(&id).await?, "Polite").await);
    world.rig.link.rename("Rude");
    assert_eq!(world.rig.outcome(), Request::Failed(Failure::NameLocked));
    world.rig.link.pair(&world.server.pairing_code(&world.server.player("Rude").1));
    assert!(matches!(world.rig.outcome(), Request::Failed(Failure::Refused(why)) if why.contains("name is locked")));
    world.assert_syncs();
    assert_eq!(world.player_id(), id);
}

#[test]
fn a_banned_handheld_says_so_and_keeps_its_games_for_when_the_ban_is_lifted() {
    let mut world = World::synced();
    let id = world.player_id();
    world.server.admin(async |admin| admin.ban(&admin.player(&id).await?).await);
    world.finish_game(30);
    world.rig.run_to(Status::Failed(Failure::Banned));
    world.rig.link.rename("Fresh");
    assert_eq!(world.rig.outcome(), Request::Failed(Failure::Banned));
    assert_eq!((world.rig.saves.unsynced(), world.rig.link.set_aside().is_some()), (1, false));

    world.server.admin(async |admin| admin.unban(&admin.player(&id).await?).await);
    world.assert_syncs();
}
