//! Making, starting, listing and deleting a contest.

use serde_json::json;
use twenty48_client::Page;
use twenty48_protocol::{Code, ContestStatus, EndedBy, NewContest, Reason, Scope};

use super::{Class, closed, forbidden};
use crate::harness::{App, HOUR, MINUTE, refused, start_time};

#[tokio::test]
async fn a_new_contest_has_every_key_and_shows_its_code_only_to_those_in_it() {
    let app = App::start().await;
    let (ada, bob, eve) = (app.player("Ada").await, app.player("Bob").await, app.player("Eve").await);
    let made = ada.raw.post("contests", json!({"name": " Class 7b ", "minutes": 30})).await.json(201);
    let expected = json!({
        "id": made["id"], "name": "Class 7b", "code": made["code"], "host": {"id": ada.id, "name": "Ada", "bot": false},
        "scoring": "best", "games": null, "bots": false, "minutes": 30, "entrants": 0,
        "status": "waiting", "starts_at": null, "ends_at": null, "now": ada.raw.get("players/me").await.json(200)["created_at"],
    });
    assert_eq!(made, expected);

    let (id, code) = (made["id"].as_str().unwrap().parse().unwrap(), made["code"].as_str().unwrap());
    assert_eq!(code.len(), 6);
    bob.join_contest(code, None).await.unwrap();
    for (client, shown) in [(&*ada, Some(code)), (&*bob, Some(code)), (&*eve, None), (&app.anyone, None)] {
        assert_eq!(client.contest(id).await.unwrap().code.as_deref(), shown);
        assert_eq!(client.standings(id, Page::first(1)).await.unwrap().contest.code.as_deref(), shown);
        assert_eq!(client.standings_socket(id, 100).await.unwrap().standings().contest.code.as_deref(), shown);
    }
    assert_eq!(app.anyone.contest_by_code(code).await.unwrap(), ada.contest(id).await.unwrap());
}

#[tokio::test]
async fn a_contest_that_makes_no_sense_is_refused_by_its_key() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    for (key, value) in [
        ("name", json!(" ")),
        ("name", json!("x".repeat(61))),
        ("name", json!("a\u{0}b")),
        ("minutes", json!(0)),
        ("minutes", json!(44_641)),
        ("minutes", json!(null)),
        ("games", json!(0)),
        ("games", json!(1001)),
        ("scoring", json!("mean")),
        ("scoring", json!("sum")),
        ("starts_at", json!("2027-01-06 13:00")),
        ("starts_at", json!("2027-01-06T11:30:00Z")),
        ("starts_at", json!("9999-12-01T00:00:00Z")),
    ] {
        let mut body = json!({"name": "Club", "minutes": 30});
        body[key] = value;
        ada.raw.post("contests", body).await.invalid(&[key]);
    }
    assert_eq!(ada.my_contests(Page::first(1)).await.unwrap().contests, []);
    let largest = json!({"name": "x".repeat(60), "minutes": 44_640, "scoring": " MEAN", "games": 1000});
    assert_eq!(ada.raw.post("contests", largest).await.json(201)["scoring"], "mean");
}

#[tokio::test]
async fn only_the_host_runs_a_contest_and_may_repeat_each_step() {
    let class = Class::waiting(|_| {}).await;
    let (id, host, ada) = (class.contest.id, &class.host, class.entrant("Ada").await);
    forbidden(ada.start_contest(id).await, Reason::NotHost);
    forbidden(ada.end_contest(id).await, Reason::NotHost);
    forbidden(ada.delete_contest(id).await, Reason::NotHost);
    forbidden(ada.rename_entrant(id, ada.id, "Queen").await, Reason::NotHost);
    forbidden(ada.remove_entrant(id, ada.id).await, Reason::NotHost);
    refused(class.app.paired(host, Scope::Sync).await.start_contest(id).await, Code::Forbidden);
    closed(ada.new_contest_game(id).await, Reason::NotStarted);

    let start = start_time();
    for _ in 0..2 {
        let started = host.start_contest(id).await.unwrap();
        assert_eq!(started.status, ContestStatus::Running);
        assert_eq!((started.starts_at, started.ends_at), (Some(start), Some(start + 30 * MINUTE)));
        class.app.clock.advance(MINUTE);
    }
    for _ in 0..2 {
        for ended in [host.end_contest(id).await.unwrap(), host.start_contest(id).await.unwrap()] {
            assert_eq!((ended.status, ended.ends_at), (ContestStatus::Ended, Some(start + 2 * MINUTE)));
        }
        class.app.clock.advance(MINUTE);
    }
}

#[tokio::test]
async fn a_scheduled_contest_starts_by_itself_or_earlier_by_its_host() {
    let class = Class::waiting(|new| new.starts_at = Some(start_time() + HOUR)).await;
    let (id, ada) = (class.contest.id, class.entrant("Ada").await);
    assert_eq!(class.contest.ends_at, Some(start_time() + 90 * MINUTE));
    closed(ada.new_contest_game(id).await, Reason::NotStarted);
    class.app.clock.advance(HOUR);
    assert_eq!(ada.contest(id).await.unwrap().status, ContestStatus::Running);
    ada.new_contest_game(id).await.unwrap();

    let (now, mut new) = (class.app.clock.now(), NewContest::new("Later".into(), 5));
    new.starts_at = Some(now + HOUR);
    let (early, called_off) = (ada.create_contest(&new).await.unwrap(), ada.create_contest(&new).await.unwrap());
    assert_eq!(ada.start_contest(early.id).await.unwrap().ends_at, Some(now + 5 * MINUTE));
    let called_off = ada.end_contest(called_off.id).await.unwrap();
    assert_eq!((called_off.status, called_off.starts_at), (ContestStatus::Ended, Some(now)));
}

#[tokio::test]
async fn a_player_lists_the_contests_that_it_hosts_or_is_in() {
    let class = Class::waiting(|_| {}).await;
    let ada = class.entrant("Ada").await;
    let own = ada.create_contest(&NewContest::new("Own".into(), 5)).await.unwrap();
    let own = ada.join_contest(own.code.as_deref().unwrap(), None).await.unwrap();
    class.host.create_contest(&NewContest::new("Another".into(), 5)).await.unwrap();

    let first = ada.my_contests(Page::first(1)).await.unwrap();
    let second = ada.my_contests(Page::at(&first.next.unwrap(), 1)).await.unwrap();
    assert_eq!(first.contests, std::slice::from_ref(&own));
    assert_eq!((second.contests, second.next), (vec![ada.contest(class.contest.id).await.unwrap()], None));
    class.host.remove_entrant(class.contest.id, ada.id).await.unwrap();
    assert_eq!(ada.my_contests(Page::first(5)).await.unwrap().contests, [own]);
}

#[tokio::test]
async fn deleting_a_contest_ends_its_games_and_leaves_them_with_their_players() {
    let class = Class::running(|_| {}).await;
    let (id, ada) = (class.contest.id, class.entrant("Ada").await);
    let game = class.going(&ada, 5).await;
    let mut socket = class.app.raw.socket(&format!("contests/{id}/socket")).await.unwrap();
    class.host.delete_contest(id).await.unwrap();

    let kept = ada.game(game.id).await.unwrap();
    assert_eq!((kept.score, kept.ended_by, kept.contest_id), (game.score, Some(EndedBy::Deadline), None));
    assert_eq!(ada.me().await.unwrap().best_score, game.score);
    refused(ada.contest(id).await, Code::NotFound);
    refused(ada.join_contest(class.code(), None).await, Code::NotFound);
    refused(ada.standings_socket(id, 100).await, Code::NotFound);
    assert_eq!(socket.close_code_after_updates().await, 1000);
    class.verify().await;
}
