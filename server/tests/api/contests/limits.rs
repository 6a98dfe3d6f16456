//! The limits on guessing codes, on making and changing contests, and on a contest's size.

use futures_util::{StreamExt, TryStreamExt, future::join_all, stream};
use twenty48_protocol::{Code, NewContest, Reason};

use super::{Class, closed};
use crate::{
    harness::{App, MINUTE, SECOND, refused},
    rate_limits::exhaust,
};

/// No code has an O.
const MISTYPED: &str = "K7M2QO";

async fn limited() -> Class {
    let app = App::with(|config| config.rate_limits = true).await;
    let host = app.player("Host").await;
    let id = host.create_contest(&NewContest::new("Class 7b".into(), 30)).await.unwrap().id;
    Class { contest: host.start_contest(id).await.unwrap(), app, host }
}

/// The clock stands still, so no permit comes back meanwhile.
#[tokio::test]
async fn a_class_behind_one_address_signs_up_mistypes_joins_and_plays() {
    let class = &limited().await;
    let pupil = async |number| {
        let user = class.app.player(&format!("Pupil {number}")).await;
        refused(class.app.anyone.contest_by_code(MISTYPED).await, Code::NotFound);
        refused(user.join_contest(MISTYPED, None).await, Code::NotFound);
        class.app.anyone.contest_by_code(class.code()).await.unwrap();
        user.join_contest(class.code(), None).await.unwrap();
        let socket = user.standings_socket(class.contest.id, 100).await.unwrap();
        class.finished(&user, 5).await;
        class.going(&user, 5).await;
        socket
    };
    let _sockets = join_all((0..30).map(pupil)).await;
    assert_eq!(class.entries().await.iter().filter(|entry| entry.games == 2 && entry.score > 0.0).count(), 30);
}

#[tokio::test]
async fn guessing_stops_after_100_wrong_codes_by_either_route() {
    let class = limited().await;
    let guesser = class.app.player("Guesser").await;
    for _ in 0..50 {
        class.host.join_contest(class.code(), None).await.unwrap();
        refused(guesser.join_contest(MISTYPED, None).await, Code::NotFound);
        refused(class.app.anyone.contest_by_code(MISTYPED).await, Code::NotFound);
    }
    refused(class.host.join_contest(class.code(), None).await, Code::RateLimited);
    refused(class.app.anyone.contest_by_code(class.code()).await, Code::RateLimited);
    class.going(&class.host, 1).await;
    class.app.clock.advance(MINUTE);
    class.app.anyone.contest_by_code(class.code()).await.unwrap();
}

#[tokio::test]
async fn a_player_makes_30_contests_at_once_and_an_address_100() {
    let app = App::with(|config| config.rate_limits = true).await;
    let new = NewContest::new("Spam".into(), 1);
    for (number, allowed) in [30, 30, 30, 10].into_iter().enumerate() {
        let user = app.player(&format!("Host {number}")).await;
        let made = join_all((0..31).map(|_| user.create_contest(&new))).await;
        let (made, refusals): (Vec<_>, Vec<_>) = made.into_iter().partition(Result::is_ok);
        assert_eq!(made.len(), allowed);
        refusals.into_iter().for_each(|refusal| drop(refused(refusal, Code::RateLimited)));
    }
}

#[tokio::test]
async fn a_host_makes_100_changes_to_contests_at_once_and_2500_to_entrants() {
    let class = limited().await;
    let (id, host, entrant) = (class.contest.id, &class.host, class.entrant("Ada").await.id);
    let (start, remove) = (format!("contests/{id}/start"), format!("contests/{id}/entrants/{entrant}"));
    exhaust(99, 200, async || host.raw.post(&start, "").await).await;
    refused(host.end_contest(id).await, Code::RateLimited);
    let removals = stream::iter(0..2500).map(|_| host.remove_entrant(id, entrant)).buffer_unordered(32);
    removals.try_collect::<()>().await.unwrap();
    host.raw.send("DELETE", &remove, b"").await.refused(429, "rate_limited");
    class.app.clock.advance(SECOND);
    host.remove_entrant(id, entrant).await.unwrap();
    host.end_contest(id).await.unwrap();
}

#[tokio::test]
async fn a_contest_holds_2000_entrants() {
    let class = Class::waiting(|_| {}).await;
    let (id, anyone) = (class.contest.id, &class.app.anyone);
    let join =
        async |_| anyone.with_token(&anyone.create_player(None).await?.token).join_contest(class.code(), None).await;
    stream::iter(0..1999).map(join).buffer_unordered(32).try_for_each(async |_| Ok(())).await.unwrap();
    let last = class.entrant("Last").await;
    closed(class.host.join_contest(class.code(), None).await, Reason::Full);
    assert_eq!(last.join_contest(class.code(), None).await.unwrap().entrants, 2000);
    assert_eq!(class.standing(&last).await.rank, 2000);
    assert_eq!(anyone.standings_csv(id).await.unwrap().iter().filter(|&&byte| byte == b'\n').count(), 2001);
    let mut page = class.app.raw.get(&format!("contests/{id}/standings?limit=100")).await.json(200);
    page["type"] = "standings".into();
    assert_eq!(class.app.raw.socket(&format!("contests/{id}/socket")).await.unwrap().receive().await, page);

    class.host.remove_entrant(id, last.id).await.unwrap();
    class.host.join_contest(class.code(), None).await.unwrap();
}
