//! What becomes of a contest when its players are merged or deleted, and when its database is copied.

use std::net::SocketAddr;

use twenty48_client::{Client, Page};
use twenty48_protocol::{Code, Reason, Scope};
use twenty48_server::{Config, ReadOnlyAdmin, Server, testing::ScratchDatabase};

use super::{Class, forbidden};
use crate::harness::{User, refused};

/// Afterwards both tokens stand for `into`.
async fn merge(from: &User, into: &User) {
    let code = into.create_pairing(Scope::Full).await.unwrap().code;
    from.raw.post(&format!("pairings/{code}/claim"), r#"{"merge": true}"#).await.json(200);
}

#[tokio::test]
async fn an_entry_and_a_hosted_contest_follow_their_player() {
    let class = Class::running(|_| {}).await;
    let (phone, laptop) = (class.entrant("Phone").await, class.app.player("Laptop").await);
    class.finished(&phone, 3).await;
    let going = class.going(&phone, 3).await;
    let mut expected = class.standing(&phone).await;
    merge(&phone, &laptop).await;
    expected.player_id = laptop.id;
    assert_eq!(class.entries().await, [expected]);
    laptop.step(&going).await;

    merge(&class.host, &laptop).await;
    assert_eq!(laptop.end_contest(class.contest.id).await.unwrap().host.unwrap().id, laptop.id);
    class.verify().await;
}

#[tokio::test]
async fn of_two_entrants_who_merge_only_the_survivor_counts() {
    let class = Class::running(|new| new.games = Some(2)).await;
    let (helper, ada) = (class.entrant("Helper").await, class.entrant("Ada").await);
    let own = ada.resign(ada.new_contest_game(class.contest.id).await.unwrap().id).await.unwrap();
    let (_, going) = (class.finished(&helper, 10).await, class.going(&helper, 10).await);
    merge(&helper, &ada).await;
    let entries = class.entries().await;
    assert_eq!((entries.len(), entries[0].games, entries[0].score, entries[0].game_id), (1, 1, 0.0, Some(own.id)));

    let second = class.finished(&ada, 0).await;
    assert_eq!(ada.resign(going.id).await.unwrap().contest_id, Some(class.contest.id));
    refused(ada.new_contest_game(class.contest.id).await, Code::NoGamesLeft);
    assert_eq!(class.standing(&ada).await.game_id, Some(second.id));
    class.verify().await;
}

#[tokio::test]
async fn a_removal_follows_a_merge_either_way_but_undoes_no_result() {
    for (has_ended, removed_survives) in [(false, false), (false, true), (true, false), (true, true)] {
        let class = Class::running(|_| {}).await;
        let (id, removed, entered) = (class.contest.id, class.entrant("Rude").await, class.entrant("Ada").await);
        let (_, game) = (class.finished(&removed, 12).await, class.finished(&entered, 0).await);
        class.host.remove_entrant(id, removed.id).await.unwrap();
        if has_ended {
            class.host.end_contest(id).await.unwrap();
        }
        if removed_survives {
            merge(&entered, &removed).await
        } else {
            merge(&removed, &entered).await
        }

        let entries: Vec<_> = class.entries().await.into_iter().map(|entry| (entry.name, entry.game_id)).collect();
        if has_ended {
            assert_eq!(entries, [("Ada".into(), Some(game.id))]);
        } else {
            assert_eq!(entries, []);
            forbidden(entered.join_contest(class.code(), None).await, Reason::Removed);
        }
        class.verify().await;
    }
}

#[tokio::test]
async fn a_deleted_entrant_leaves_and_a_deleted_hosts_contest_goes_on() {
    let class = Class::running(|_| {}).await;
    let (ada, bob) = (class.entrant("Ada").await, class.entrant("Bob").await);
    class.going(&ada, 5).await;
    ada.delete_me().await.unwrap();
    class.host.delete_me().await.unwrap();
    class.finished(&bob, 1).await;
    let standings = bob.standings(class.contest.id, Page::first(5)).await.unwrap();
    assert_eq!((standings.contest.host, standings.total, standings.entries[0].player_id), (None, 1, bob.id));
    class.verify().await;
}

/// Under `cargo xtask postgres` this goes from PostgreSQL to SQLite and back.
#[tokio::test]
async fn a_running_contest_goes_on_in_a_copy_of_its_database() {
    let class = Class::running(|new| new.games = Some(2)).await;
    let (id, ada) = (class.contest.id, class.entrant("Ada").await);
    let (_, going) = (class.finished(&ada, 5).await, class.going(&ada, 5).await);
    let (backup, target) = (ScratchDatabase::sqlite(), ScratchDatabase::new().await);
    let file = backup.database().argument();
    ReadOnlyAdmin(&class.app.database.database()).backup(file.as_ref(), &mut |_, _| {}).await.unwrap();
    let verdict = ReadOnlyAdmin(&backup.database()).copy(&target.database(), &mut |_, _| {}, &mut |_, _| {}).await;
    assert_eq!(verdict.unwrap().games, 2);

    let mut config = Config::new(SocketAddr::from(([127, 0, 0, 1], 0)), target.database());
    config.clock = class.app.clock.clone();
    let server = Server::start(config).await.unwrap();
    let copy = Client::new(&server.address().to_string()).unwrap().without_retries();
    let moved_ada = copy.with_token(&ada.token);
    let page = async |client: &Client| client.standings(id, Page::first(5)).await.unwrap();
    assert_eq!(page(&moved_ada).await, page(&ada).await);
    moved_ada.play(&going, going.legal_moves[0]).await.unwrap();
    let host = copy.with_token(&class.host.token);
    assert_eq!(host.join_contest(class.code(), None).await.unwrap().entrants, 2);
    host.end_contest(id).await.unwrap();
    assert!(!page(&copy).await.entries[0].playing);
}
