//! Several pushes in one socket message, and pings.

use serde_json::{Value, json};
use twenty48_core::{Direction, Game};

use crate::harness::{App, blocked_seed, long_replay};

fn batch(directions: &[Direction], turn: usize) -> Value {
    json!({"type": "moves", "directions": directions, "turn": turn})
}

#[tokio::test]
async fn batches_of_any_size_store_the_same_game_as_single_moves() {
    let app = App::start().await;
    let (ada, replay) = (app.player("Ada").await, long_replay(1, 800));
    // Between them, these sizes end a batch before, at and after the end of a chunk.
    for size in [1, 64, 85, 100] {
        let game = ada.practice(replay.seed).await.unwrap();
        let (mut socket, mut expected) = (ada.raw.game_socket(game.id).await, Game::new(replay.seed));
        for (index, directions) in replay.moves.chunks(size).enumerate() {
            let reply = socket.ask(batch(directions, index * size)).await;
            assert_eq!(
                (&reply["type"], reply["steps"].as_array().unwrap().len()),
                (&json!("played"), directions.len())
            );
            for (step, &direction) in reply["steps"].as_array().unwrap().iter().zip(directions) {
                let spawn = twenty48_protocol::Spawn::from(expected.play(direction).unwrap().spawn);
                assert_eq!(*step, json!({"direction": direction, "spawn": spawn}));
            }
            assert_eq!(reply["game"]["board"], json!(expected.board()));
        }
        assert_eq!(ada.replay(game.id).await.unwrap().replay.moves, replay.moves, "in batches of {size}");
    }
}

#[tokio::test]
async fn a_batch_skips_pushes_that_shift_nothing_and_is_refused_as_a_whole() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let game = ada.practice(blocked_seed()).await.unwrap();
    let mut socket = ada.raw.game_socket(game.id).await;
    let pushes = [Direction::Left, Direction::Right];
    assert_eq!(socket.refusal(batch(&pushes, 1), 409, "stale_turn").await["game"]["turn"], 0);
    for wrong in [batch(&[], 0), batch(&[Direction::Right; 101], 0), json!({"type": "moves", "directions": ["r", "x"]})]
    {
        let problem = socket.refusal(wrong, 422, "invalid_request").await;
        assert!(problem["detail"].as_str().unwrap().contains("directions"), "{problem}");
    }
    let reply = socket.ask(batch(&pushes, 0)).await;
    assert_eq!((&reply["game"]["turn"], &reply["steps"][0]["direction"]), (&json!(1), &json!("right")));
    socket.refusal(batch(&pushes, 0), 409, "stale_turn").await;
}

#[tokio::test]
async fn a_batch_that_ends_a_ranked_game_ranks_it() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let game = ada.new_game().await.unwrap();
    let mut socket = ada.raw.game_socket(game.id).await;
    let round = json!({"type": "moves", "directions": Direction::ALL.repeat(25)});
    while socket.ask(&round).await["game"]["status"] == "active" {}
    socket.refusal(&round, 409, "game_finished").await;
    let stored = ada.replay(game.id).await.unwrap();
    assert!(stored.replay.play().unwrap().is_over());
    assert_eq!(ada.me().await.unwrap().best_score, stored.score);
}

#[tokio::test]
async fn a_batch_that_was_held_up_is_not_played_when_an_undo_brings_its_turn_back() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let game = ada.practice(blocked_seed()).await.unwrap();
    let mut old = ada.raw.game_socket(game.id).await;
    ada.undo(&ada.play(&game, Direction::Right).await.unwrap().game).await.unwrap();
    while old.receive().await["game"]["turn"] != 0 {}
    let late = batch(&[Direction::Right], 0);
    assert_eq!(old.refusal(&late, 409, "stale_turn").await["game"]["turn"], 0);
    assert_eq!(old.ask(&late).await["game"]["turn"], 1, "a client that is still there may send it again");
}

#[tokio::test]
async fn any_socket_answers_a_ping_without_a_token() {
    let app = App::start().await;
    let game = app.player("Ada").await.new_game().await.unwrap();
    for path in [format!("games/{}/socket", game.id), "leaderboard/socket".into()] {
        let mut socket = app.raw.socket(&path).await.unwrap();
        socket.receive().await;
        assert_eq!(socket.ask(json!({"type": "ping", "id": 3})).await, json!({"type": "pong", "id": 3}));
    }
}
