//! What a review holds, who may see it, and reviews of game files.

use serde_json::json;
use twenty48_core::{Direction, Game, Spawn, Tile};
use twenty48_engines::Engines;
use twenty48_protocol::{Code, Replay};
use twenty48_record::Record;

use crate::harness::{App, MINUTE, blocked_seed, refused, replay, seed};

/// The review's own tests judge its content. These must not fail because the machine is slow.
async fn patient() -> App {
    App::with(|config| config.review_wait = 10 * MINUTE).await
}

/// A game as 2048verse gives it for pasting, with no time taken for any move.
fn verse_text(record: &Record) -> String {
    let digits: Vec<char> = ('0'..='9').chain('a'..='z').chain('A'..='Z').chain('À'..='ÿ').chain(['¤', '¾']).collect();
    let tiles = twenty48_core::Cell::all().filter_map(|cell| Some(Spawn { cell, tile: record.start.get(cell)? }));
    let entries = tiles.map(|spawn| (Direction::Up, spawn)).chain(record.steps.iter().copied());
    let entries = entries.flat_map(|(direction, Spawn { cell, tile })| {
        let way = ["up", "down", "left", "right"].iter().position(|&name| name == direction.name()).unwrap();
        [0, cell.row(), way | usize::from(tile == Tile::FOUR) << 2 | cell.col() << 4].map(|digit| digits[digit])
    });
    format!("4x4-1_{}", entries.collect::<String>())
}

#[tokio::test]
async fn a_lost_game_gets_mistakes_moments_and_a_curve_that_ends_at_its_score() {
    let app = patient().await;
    let (game, moves) = (app.player("Ada").await.uploaded(1, 1000).await, replay(1, 1000).moves);
    let review = app.anyone.review(game.id).await.unwrap();
    assert!((0.0..100.0).contains(&review.accuracy) && !review.mistakes.is_empty(), "{review:?}");
    assert!(review.mistakes.is_sorted_by(|earlier, later| earlier.turn < later.turn));
    for mistake in &review.mistakes {
        assert!(mistake.played == moves[mistake.turn as usize] && mistake.best != mistake.played && mistake.loss > 0.0);
    }
    assert!(review.curve.is_sorted_by(|earlier, later| earlier.turn < later.turn));
    for point in &review.curve {
        let then = Game::replay(seed(1), moves[..point.turn as usize].iter().copied()).unwrap();
        assert_eq!((point.score, point.target), (then.score(), 2048));
        assert!(point.expected_score.unwrap() >= point.score.into() && (0.0..=1.0).contains(&point.chance.unwrap()));
    }
    let end = review.curve.last().unwrap();
    assert_eq!(
        (end.turn, end.expected_score, end.chance, end.value),
        (game.turn, Some(game.score.into()), Some(0.0), 0.0)
    );

    assert!((1..=12).contains(&review.moments.len()) && !review.summary.is_empty());
    assert!(review.moments.iter().any(|moment| Some(moment.turn) == review.turning_point), "{review:?}");
    for moment in &review.moments {
        assert!(moment.played == moves[moment.turn as usize] && moment.reason.ends_with('.'), "{moment:?}");
        assert!(moment.chance_before.unwrap() >= moment.chance_after.unwrap(), "{moment:?}");
    }
}

#[tokio::test]
async fn a_review_follows_a_practice_game_through_moves_and_undo() {
    let app = patient().await;
    let ada = app.player("Ada").await;
    let game = ada.practice(seed(2)).await.unwrap();
    let unplayed = app.anyone.review(game.id).await.unwrap();
    assert_eq!((unplayed.accuracy, unplayed.mistakes.len(), unplayed.turning_point), (100.0, 0, None));
    for &direction in &game.legal_moves[..2] {
        let moved = ada.play(&game, direction).await.unwrap().game;
        let file = json!(Replay::new(seed(2), vec![direction], false)).to_string();
        let expected = patient().await.anyone.review_file(file.as_bytes()).await.unwrap().review;
        assert_eq!(app.anyone.review(game.id).await.unwrap(), expected);
        ada.undo(&moved).await.unwrap();
        assert_eq!(app.anyone.review(game.id).await.unwrap(), unplayed);
    }
    assert_eq!(app.metric("reviews_total").await, 3);
}

#[tokio::test]
async fn a_kept_review_is_not_shown_for_a_game_that_has_been_deleted() {
    let app = patient().await;
    let ada = app.player("Ada").await;
    let game = ada.uploaded(1, 5).await;
    app.anyone.review(game.id).await.unwrap();
    ada.delete_me().await.unwrap();
    refused(app.anyone.review(game.id).await, Code::NotFound);
}

#[tokio::test]
async fn a_file_gets_the_review_of_the_same_game_when_stored_and_nothing_is_stored_for_it() {
    let app = patient().await;
    let (ada, replay) = (app.player("Ada").await, replay(1, 30));
    let reviewed = app.anyone.review_file(json!(replay).to_string().as_bytes()).await.unwrap();
    // The upload shows that the seed is still free.
    let game = ada.upload(&replay).await.unwrap().game;
    assert_eq!((reviewed.score, reviewed.max_tile), (game.score, game.max_tile));
    assert_eq!(reviewed.review, app.anyone.review(game.id).await.unwrap());
    assert_eq!(app.metric("reviews_total").await, 1);

    let frames = app.anyone.frames(game.id, 0, 100).await.unwrap().frames;
    let played: Vec<_> = frames[1..].iter().map(|frame| (frame.direction.unwrap(), frame.spawn.unwrap())).collect();
    let steps: Vec<_> = reviewed.steps.iter().map(|step| (step.direction, step.spawn)).collect();
    assert_eq!((reviewed.start, steps), (frames[0].board, played));
}

#[tokio::test]
async fn a_game_gives_the_same_reply_in_either_format_however_it_is_saved_or_sent() {
    let app = patient().await;
    let (json, record) = (json!(replay(1, 30)).to_string(), Record::of_replay(replay(1, 30)).unwrap());
    let expected = app.raw.post("reviews", &json).await.json(200);
    let pasted = verse_text(&record);
    let saved: Vec<u8> = pasted.chars().map(|character| character as u8).collect();
    let utf_16 = |text: &str| format!("\u{feff}{text}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (content_type, file) in [
        ("application/x-www-form-urlencoded", format!(" {pasted}\n").into_bytes()),
        ("application/octet-stream", saved),
        ("application/json", utf_16(&pasted)),
        ("text/plain", utf_16(&json)),
    ] {
        assert_eq!(
            app.raw.header("content-type", content_type).send("POST", "reviews", &file).await.json(200),
            expected
        );
    }
    let other = verse_text(&Record::of_replay(replay(2, 30)).unwrap());
    assert_ne!(app.raw.post("reviews", other).await.json(200)["review"], expected["review"]);
}

#[tokio::test]
async fn a_file_that_cannot_be_reviewed_is_refused_with_its_cause() {
    let app = patient().await;
    app.raw.post("reviews", "3x3-1_000001").await.invalid(&["2048verse", "3×3"]);
    app.raw.post("reviews", "replay_abc").await.invalid(&["2048verse", "old format"]);
    app.raw.post("reviews", json!({"version": 1, "seed": "12", "moves": "L"})).await.invalid(&["seed"]);
    app.raw.post("reviews?depth=2", json!(replay(1, 1))).await.invalid(&["depth"]);
    for file in ["", "Dear diary", "{\"version\": 1, "] {
        app.raw.post("reviews", file).await.refused(400, "malformed");
    }
    let illegal = json!(Replay::new(blocked_seed(), vec![Direction::Left], false));
    assert_eq!(app.raw.post("reviews", illegal).await.refused(422, "illegal_move")["turn"], 0);

    let mut file = json!(replay(1, 1)).to_string().into_bytes();
    file.resize(1 << 20, b' ');
    app.raw.send("POST", "reviews", &file).await.json(200);
    file.push(b' ');
    app.raw.send("POST", "reviews", &file).await.refused(413, "too_large");
}

#[tokio::test]
async fn a_game_from_2048verse_cannot_be_uploaded() {
    let app = patient().await;
    let ada = app.player("Ada").await;
    let file = verse_text(&Record::of_replay(replay(1, 30)).unwrap());
    ada.raw.post("replays", file).await.invalid(&["2048verse", "no seed"]);
    assert_eq!(ada.me().await.unwrap().games, 0);
}

#[tokio::test]
async fn weights_with_no_fit_give_a_review_with_null_forecasts() {
    let weights = concat!(env!("CARGO_MANIFEST_DIR"), "/../ai/src/network/handheld.weights");
    let engines = Engines::with_weights(weights.as_ref()).unwrap();
    let app = App::with(|config| (config.engines, config.review_wait) = (engines, 10 * MINUTE)).await;
    let reply = app.raw.post("reviews", json!(replay(1, 1000))).await.json(200);
    for key in ["curve/0/chance", "curve/0/expected_score", "moments/0/chance_before", "moments/0/chance_after"] {
        assert_eq!(reply.pointer(&format!("/review/{key}")), Some(&json!(null)), "{key}");
    }
}
