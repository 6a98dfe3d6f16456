//! How entrants are scored and ordered, and the pages, the file and the socket that show it.

use std::cmp::Reverse;

use serde_json::json;
use twenty48_client::Page;
use twenty48_protocol::{Code, ContestStatus, Game, Scoring, Timestamp, Uuid};

use super::Class;
use crate::harness::{MINUTE, SECOND, refused, soon};

#[tokio::test]
async fn the_best_game_counts_even_while_it_is_going_and_no_other_game_does() {
    let class = Class::running(|_| {}).await;
    let (idle, ada) = (class.entrant("Idle").await, class.entrant("Ada").await);
    idle.uploaded(1, 60).await;
    idle.short_game().await;
    let first = class.finished(&ada, 0).await;
    let mut second = class.going(&ada, 0).await;
    while second.score <= first.score {
        second = ada.step(&second).await;
    }
    let expected = json!([
        {"rank": 1, "player_id": ada.id, "name": "Ada", "score": second.score, "games": 2, "assisted_games": 0,
         "max_tile": second.max_tile, "game_id": second.id, "playing": true, "active_game_id": second.id},
        {"rank": 2, "player_id": idle.id, "name": "Idle", "score": 0, "games": 0, "assisted_games": 0,
         "max_tile": 0, "game_id": null, "playing": false, "active_game_id": null},
    ]);
    let page = class.app.raw.get(&format!("contests/{}/standings", class.contest.id)).await.json(200);
    assert_eq!((&page["entries"], &page["total"], &page["next"]), (&expected, &json!(2), &json!(null)));
}

/// A game as its player saw it, and when its score last rose.
type Seen = (Game, Option<Timestamp>);

/// Games are so short that many scores are equal, and they go on with moves that score nothing.
#[tokio::test]
async fn standings_are_what_the_entrants_saw_and_ties_go_to_the_first() {
    const TRIES: u32 = 3;
    for scoring in [Scoring::Best, Scoring::Mean] {
        let class = Class::running(|new| (new.scoring, new.games) = (Some(scoring), Some(TRIES))).await;
        let (mut random, mut entrants) = (fastrand::Rng::with_seed(2048), Vec::new());
        for number in 0..12 {
            entrants.push((class.entrant(&format!("Pupil {number}")).await, Vec::<Seen>::new()));
        }
        for step in 1..=200 {
            class.app.clock.advance(SECOND);
            let (user, games) = &mut entrants[random.usize(..12)];
            let has_try = games.len() < TRIES as usize;
            match games.last_mut().filter(|(game, _)| game.finished_at.is_none()) {
                None if has_try => games.push((user.new_contest_game(class.contest.id).await.unwrap(), None)),
                None => {}
                Some((game, _)) if random.u8(..6) == 0 => *game = user.resign(game.id).await.unwrap(),
                Some((game, scored_at)) => {
                    let moved = user.play(game, game.legal_moves[0]).await.unwrap();
                    *scored_at = if moved.gained > 0 { moved.game.moved_at } else { *scored_at };
                    *game = moved.game;
                }
            }
            if step == 200 {
                class.host.end_contest(class.contest.id).await.unwrap();
            }
            if step % 10 == 0 {
                let mut expected: Vec<_> =
                    entrants.iter().map(|(user, games)| (user.id, total(scoring, games))).collect();
                expected.sort_by_key(|&(_, total)| total);
                let divisor = f64::from(if scoring == Scoring::Mean { TRIES } else { 1 });
                let expected = expected.iter().map(|&(id, (points, _))| (id, f64::from(points.0) / divisor));
                let found: Vec<_> = class.entries().await.iter().map(|entry| (entry.player_id, entry.score)).collect();
                assert_eq!(found, Vec::from_iter(expected), "{scoring} at step {step}");
            }
        }
        class.verify().await;
    }
}

fn total(scoring: Scoring, games: &[Seen]) -> (Reverse<u32>, Option<Timestamp>) {
    match scoring {
        Scoring::Mean => {
            (Reverse(games.iter().map(|(game, _)| game.score).sum()), games.iter().filter_map(|seen| seen.1).max())
        }
        _ => games.iter().map(|(game, at)| (Reverse(game.score), *at)).min().unwrap_or_default(),
    }
}

#[tokio::test]
async fn pages_follow_each_other_and_a_cursor_fits_only_its_own_contest() {
    let (class, other) = (Class::running(|_| {}).await, Class::running(|_| {}).await);
    for number in 0..6 {
        let user = class.entrant(&format!("Pupil {number}")).await;
        if number % 2 == 1 {
            class.going(&user, number).await;
        }
    }
    let (anyone, id) = (&class.app.anyone, class.contest.id);
    let first = anyone.standings(id, Page::first(4)).await.unwrap();
    let cursor = first.next.unwrap();
    let second = anyone.standings(id, Page::at(&cursor, 2)).await.unwrap();
    assert_eq!((first.total, second.total, second.next), (6, 6, None));
    assert_eq!([first.entries, second.entries].concat(), class.entries().await);
    refused(other.host.standings(other.contest.id, Page::at(&cursor, 2)).await, Code::InvalidRequest);
    refused(anyone.standings(Uuid::max(), Page::first(1)).await, Code::NotFound);

    assert_eq!(anyone.standings_socket(id, 4).await.unwrap().standings().entries, class.entries().await[..4]);
    refused(anyone.standings_socket(id, 101).await, Code::InvalidRequest);
    let mut socket = class.app.raw.socket(&format!("contests/{id}/socket?limit=4")).await.unwrap();
    let mut page = class.app.raw.get(&format!("contests/{id}/standings?limit=4")).await.json(200);
    page["type"] = "standings".into();
    assert_eq!(socket.receive().await, page);
    socket.refusal(json!({"type": "resign", "id": 1}), 422, "invalid_request").await;
}

#[tokio::test]
async fn the_file_has_every_entrant_and_keeps_a_formula_as_text() {
    let class = Class::running(|new| {
        (new.name, new.scoring, new.games) = ("Zoë's \"7b\"; 数学".into(), Some(Scoring::Mean), Some(8));
    })
    .await;
    let (idle, ada) = (class.entrant("Zoë, \"Z\"").await, class.entrant("=1+1").await);
    let game = class.finished(&ada, 5).await;
    let path = format!("contests/{}/standings", class.contest.id);
    let file = class.app.raw.get(&format!("{path}?format=CSV&limit=1")).await;
    let expected = format!(
        "\u{feff}rank,name,score,games,assisted_games,max_tile,playing,player_id,game_id\r\n\
         1,'=1+1,{},1,0,{},false,{},{}\r\n2,\"Zoë, \"\"Z\"\"\",0,0,0,0,false,{},\r\n",
        f64::from(game.score) / 8.0,
        game.max_tile,
        ada.id,
        game.id,
        idle.id
    );
    assert_eq!(file.text(), expected);
    assert_eq!(file.header("content-type"), "text/csv; charset=utf-8");
    assert_eq!(
        file.header("content-disposition"),
        "attachment; filename=\"zo-s-7b-standings.csv\"; filename*=UTF-8''zo%C3%AB-s-7b-%E6%95%B0%E5%AD%A6-standings.csv"
    );
    assert_eq!(ada.standings_csv(class.contest.id).await.unwrap(), file.body);
    class.app.raw.get(&format!("{path}?format=xls")).await.invalid(&["format", "json or csv"]);
}

#[tokio::test]
async fn the_socket_follows_a_contest_from_its_lobby_to_its_result() {
    let class = Class::waiting(|_| {}).await;
    let mut socket = class.app.anyone.standings_socket(class.contest.id, 100).await.unwrap();
    assert_eq!(socket.standings().total, 0);
    let ada = class.entrant("Ada").await;
    assert_eq!(soon(socket.changed()).await.unwrap().entries[0].name, "Ada");
    class.host.start_contest(class.contest.id).await.unwrap();
    assert_eq!(soon(socket.changed()).await.unwrap().contest.status, ContestStatus::Running);

    let game = class.going(&ada, 10).await;
    while soon(socket.changed()).await.unwrap().entries[0].score != f64::from(game.score) {}
    class.app.clock.advance(30 * MINUTE);
    while soon(socket.changed()).await.unwrap().contest.status != ContestStatus::Ended {}
    let result = &socket.standings().entries[0];
    assert_eq!((result.score, result.playing), (game.score.into(), false));
}

#[tokio::test]
async fn a_deleted_game_stops_counting_and_its_try_stays_used() {
    let class = Class::running(|new| (new.scoring, new.games) = (Some(Scoring::Mean), Some(2))).await;
    let ada = class.entrant("Ada").await;
    let (kept, deleted) = (class.finished(&ada, 0).await, class.finished(&ada, 12).await);
    class.app.admin().await.remove_game(&deleted.id.to_string()).await.unwrap();
    let standing = class.standing(&ada).await;
    assert_eq!((standing.score, standing.game_id), (f64::from(kept.score) / 2.0, Some(kept.id)));
    refused(ada.new_contest_game(class.contest.id).await, Code::NoGamesLeft);
    class.verify().await;
}

#[tokio::test]
async fn verify_finds_a_standing_or_a_deadline_that_was_tampered_with() {
    for (sql, fault) in [
        ("UPDATE entrants SET best_score = best_score + 4", "is not that of its games"),
        ("UPDATE entrants SET tries = 0", "is not that of its games"),
        ("UPDATE games SET moved_at = deadline + 1", "does not keep its contest's deadline"),
    ] {
        let class = Class::running(|_| {}).await;
        class.finished(&class.entrant("Ada").await, 3).await;
        class.app.database.tamper(sql).await;
        let faults = class.faults().await;
        assert!(faults.len() == 1 && faults[0].ends_with(fault), "{sql}: {faults:?}");
    }
}
