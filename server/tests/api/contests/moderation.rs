//! How the rules of a site's operator reach into contests.

use twenty48_protocol::{Code, NewContest, NewPlayer, Reason};
use twenty48_server::{BlockedWords, Config};

use super::{Class, forbidden};
use crate::harness::{App, HOUR, refused};

const INVITE: &str = "staff room";

fn invited(code: &str) -> NewPlayer {
    NewPlayer::new(None, false).with_invite(Some(code.into()))
}

async fn class_on(configure: impl FnOnce(&mut Config)) -> Class {
    let app = App::with(configure).await;
    let host = app.user(app.anyone.sign_up(&invited(INVITE)).await.unwrap());
    Class { contest: host.create_contest(&NewContest::new("Class 7b".into(), 30)).await.unwrap(), app, host }
}

#[tokio::test]
async fn a_banned_entrant_is_off_the_standings_until_the_ban_is_lifted() {
    let class = Class::running(|_| {}).await;
    let (admin, id) = (class.app.admin().await, class.contest.id);
    let (cheat, ada) = (class.entrant("Cheat").await, class.entrant("Ada").await);
    class.finished(&cheat, 12).await;
    let going = class.going(&cheat, 1).await;
    let (before, mut socket) = (class.entries().await, ada.standings_socket(id, 100).await.unwrap());

    admin.ban(&cheat.player).await.unwrap();
    let live = socket.changed().await.unwrap();
    assert_eq!((live.total, live.entries[0].player_id, live.entries[0].rank), (1, ada.id, 1));
    assert_eq!(ada.contest(id).await.unwrap().entrants, 1);
    assert!(!String::from_utf8(ada.standings_csv(id).await.unwrap()).unwrap().contains("Cheat"));
    assert_eq!(cheat.contest(id).await.unwrap().code, None);
    forbidden(cheat.join_contest(class.code(), None).await, Reason::Banned);
    forbidden(cheat.play(&going, going.legal_moves[0]).await, Reason::Banned);
    forbidden(cheat.create_contest(&NewContest::new("Mine".into(), 5)).await, Reason::Banned);
    admin.unban(&cheat.player).await.unwrap();
    assert_eq!(class.entries().await, before);

    // The deadline ends its game, which must not put it back on a leaderboard.
    admin.ban(&cheat.player).await.unwrap();
    class.host.end_contest(id).await.unwrap();
    assert_eq!((class.names().await, cheat.me().await.unwrap().best_score), (vec!["Ada".to_owned()], 0));
    class.verify().await;
}

#[tokio::test]
async fn a_contests_code_invites_its_entrants_until_it_ends_or_its_host_is_banned() {
    let class = class_on(|config| config.site.invite_code = Some(INVITE.into())).await;
    let (anyone, admin) = (&class.app.anyone, class.app.admin().await);
    let code = invited(&format!(" {} ", class.code().to_lowercase()));
    let pupil = class.app.user(anyone.sign_up(&code).await.unwrap());
    pupil.join_contest(class.code(), Some("Amy")).await.unwrap();

    admin.ban(&class.host.player).await.unwrap();
    forbidden(anyone.sign_up(&code).await, Reason::WrongInvite);
    assert_eq!(pupil.contest(class.contest.id).await.unwrap().host, None);
    admin.unban(&class.host.player).await.unwrap();
    anyone.sign_up(&code).await.unwrap();
    class.host.end_contest(class.contest.id).await.unwrap();
    forbidden(anyone.sign_up(&code).await, Reason::WrongInvite);
}

#[tokio::test]
async fn signing_up_gives_no_more_guesses_at_a_contests_code() {
    let class = class_on(|config| (config.site.invite_code, config.rate_limits) = (Some(INVITE.into()), true)).await;
    for _ in 0..100 {
        refused(class.app.anyone.contest_by_code("0000").await, Code::NotFound);
    }
    refused(class.app.anyone.sign_up(&invited(class.code())).await, Code::RateLimited);
}

#[tokio::test]
async fn names_in_a_contest_have_no_twins_and_no_blocked_words() {
    let class = class_on(|config| config.site.blocked_words = BlockedWords::parse("blimey").unwrap()).await;
    let (amy, other, id) = (class.entrant("Amy").await, class.app.player("Other").await, class.contest.id);
    refused(other.join_contest(class.code(), Some("\u{410}my")).await, Code::NameTaken);
    other.join_contest(class.code(), Some("Amé")).await.unwrap();
    refused(other.join_contest(class.code(), Some("ＡＭＹ")).await, Code::NameTaken);
    refused(class.host.rename_entrant(id, other.id, "Arny").await, Code::NameTaken);
    for outcome in [
        amy.join_contest(class.code(), Some("B1imey")).await.map(drop),
        class.host.rename_entrant(id, amy.id, "blimey").await.map(drop),
        class.host.create_contest(&NewContest::new("The Blimey Cup".into(), 5)).await.map(drop),
    ] {
        assert_eq!(refused(outcome, Code::InvalidRequest).reason, Some(Reason::BlockedWord));
    }
    assert_eq!(class.names().await, ["Amy", "Amé"]);
}

#[tokio::test]
async fn the_operators_rename_reaches_the_standings_and_a_lock_holds_there() {
    let class = Class::waiting(|_| {}).await;
    let (admin, code) = (class.app.admin().await, class.code());
    let (rude, ruder, amy) = (class.entrant("Rude").await, class.entrant("Ruder").await, class.entrant("Rudest").await);
    amy.join_contest(code, Some("Amy")).await.unwrap();
    admin.rename_and_lock(&rude.player, "Polite").await.unwrap();
    admin.rename(&ruder.player, "Amy").await.unwrap();
    admin.rename(&amy.player, "Pupil 7").await.unwrap();
    let names = class.names().await;
    assert_eq!([&names[0], &names[2]], ["Polite", "Amy"], "a name that was chosen for the contest stays");
    assert!(!["Ruder", "Amy"].contains(&&*names[1]), "the new name is taken there, so one is made up");

    let next = class.host.create_contest(&NewContest::new("Next".into(), 5)).await.unwrap().code.unwrap();
    for code in [code, &next] {
        forbidden(rude.join_contest(code, Some("Rude")).await, Reason::NameLocked);
        rude.join_contest(code, Some("Polite")).await.unwrap();
    }
    forbidden(class.host.rename_entrant(class.contest.id, rude.id, "Rude").await, Reason::NameLocked);
    admin.rename_and_lock(&amy.player, "Pupil 7").await.unwrap();
    assert_eq!(class.names().await[2], "Pupil 7", "a lock replaces that name too");
}

#[tokio::test]
async fn pruning_keeps_hosts_and_entrants_even_removed_ones() {
    let class = Class::waiting(|_| {}).await;
    let (_ada, removed, idle) = (class.entrant("Ada").await, class.entrant("Bea").await, class.app.player("Cy").await);
    class.host.remove_entrant(class.contest.id, removed.id).await.unwrap();
    assert_eq!(class.app.admin().await.prune(class.app.clock.now() + HOUR).await.unwrap(), 1);
    refused(idle.me().await, Code::Unauthorized);
}
