//! A deadline is exact to the microsecond. The program's own tests meet one under load, and with servers that are killed.

use std::time::Duration;

use twenty48_client::Page;
use twenty48_protocol::{BoardName, Code, ContestStatus, EndedBy, Game, Period, Reason, Status, Timestamp};

use super::{Class, closed};
use crate::harness::{HOUR, MINUTE, refused, soon};

const TICK: Duration = Duration::from_micros(1);

#[track_caller]
fn assert_cut_off(found: &Game, last_seen: &Game, deadline: Option<Timestamp>) {
    assert_eq!((found.status, found.ended_by), (Status::Resigned, Some(EndedBy::Deadline)));
    assert_eq!((found.board, found.turn, found.moved_at), (last_seen.board, last_seen.turn, last_seen.moved_at));
    assert_eq!(found.finished_at, deadline);
}

#[tokio::test]
async fn a_move_counts_until_the_last_microsecond_and_not_at_the_deadline() {
    let class = Class::running(|_| {}).await;
    let (id, ada, bob) = (class.contest.id, class.entrant("Ada").await, class.entrant("Bob").await);
    let (game, resigned) = (class.going(&ada, 5).await, class.going(&bob, 0).await);
    class.app.clock.advance(30 * MINUTE - TICK);
    let game = ada.step(&game).await;
    assert_eq!(game.moved_at, Some(class.app.clock.now()));
    assert_eq!(bob.resign(resigned.id).await.unwrap().ended_by, Some(EndedBy::Player));

    class.app.clock.advance(TICK);
    let refusal = refused(ada.play(&game, game.legal_moves[0]).await, Code::GameFinished);
    assert_cut_off(&refusal.game.unwrap(), &game, class.contest.ends_at);
    assert_cut_off(&ada.resign(game.id).await.unwrap(), &game, class.contest.ends_at);
    closed(ada.new_contest_game(id).await, Reason::Ended);
    assert_eq!(ada.contest(id).await.unwrap().status, ContestStatus::Ended);
    assert_eq!(class.standing(&ada).await.score, f64::from(game.score));
    class.verify().await;
}

/// Each read comes straight after its deadline, and so usually before the server's own round.
#[tokio::test]
async fn no_read_shows_a_game_as_going_after_its_deadline() {
    for read in ["game", "list", "replay", "standings"] {
        let class = Class::running(|_| {}).await;
        let ada = class.entrant("Ada").await;
        let (game, deadline) = (class.going(&ada, 5).await, class.contest.ends_at);
        class.app.clock.advance(HOUR);
        match read {
            "game" => assert_cut_off(&ada.game(game.id).await.unwrap(), &game, deadline),
            "list" => assert_eq!(ada.active_games_with_contests(ada.id, Page::first(5)).await.unwrap().games, []),
            "replay" => assert_eq!(ada.replay(game.id).await.unwrap().score, game.score),
            _ => {
                let standings = ada.standings(class.contest.id, Page::first(5)).await.unwrap();
                assert_eq!((standings.contest.status, standings.entries[0].playing), (ContestStatus::Ended, false));
            }
        }
    }
}

#[tokio::test]
async fn an_abandoned_game_ends_by_itself_and_its_watchers_are_told() {
    let class = Class::running(|_| {}).await;
    let game = class.going(&class.entrant("Ada").await, 5).await;
    let mut watcher = class.app.anyone.game_socket(game.id).await.unwrap();
    class.app.clock.advance(HOUR);
    assert_cut_off(soon(watcher.changed()).await.unwrap(), &game, class.contest.ends_at);
    assert_eq!(class.app.entries(BoardName::Online, Period::All).await[0].game_id, game.id);
}

#[tokio::test]
async fn an_early_end_stops_a_game_that_was_started_with_the_later_deadline() {
    let class = Class::running(|_| {}).await;
    let (ada, bob) = (class.entrant("Ada").await, class.entrant("Bob").await);
    let game = class.going(&ada, 5).await;
    class.app.clock.advance(MINUTE);
    let resigned = class.finished(&bob, 0).await;
    let ended = class.host.end_contest(class.contest.id).await.unwrap();
    assert_eq!(ended.ends_at, Some(class.app.clock.now()));
    let refusal = refused(ada.play(&game, game.legal_moves[0]).await, Code::GameFinished);
    assert_cut_off(&refusal.game.unwrap(), &game, ended.ends_at);
    assert_eq!(bob.game(resigned.id).await.unwrap(), resigned);
    class.verify().await;
}

#[tokio::test]
async fn a_deadline_holds_if_no_server_was_running_at_that_instant() {
    let class = Class::running(|_| {}).await;
    let game = class.going(&class.entrant("Ada").await, 5).await;
    let class = Class { app: class.app.restart_after(24 * HOUR).await, ..class };
    // The game ended yesterday, so it is on this week's list and not on today's.
    assert_eq!(class.app.names(BoardName::Online, Period::Week).await, ["Ada"]);
    assert_eq!(class.app.names(BoardName::Online, Period::Day).await, [""; 0]);
    assert_cut_off(&class.app.anyone.game(game.id).await.unwrap(), &game, class.contest.ends_at);
    class.verify().await;
}
