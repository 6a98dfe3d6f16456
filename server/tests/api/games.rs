//! Starting, playing, undoing and ending games.

use serde_json::json;
use sha2::{Digest, Sha256};
use twenty48_protocol::{Code, Direction, Game, Mode, Moved, Seed, Status};

use crate::harness::{App, MINUTE, SECOND, blocked_seed, refused, replay, seed, start_time, vectors};

/// Draws a move as a client would, from its slides and its new tile alone.
fn draw(before: &Game, moved: &Moved) -> [[u32; 4]; 4] {
    let mut board = before.board.values();
    for slide in &moved.slides {
        let tile = &mut board[slide.from[0] as usize][slide.from[1] as usize];
        assert_eq!(std::mem::take(tile), slide.value);
    }
    for slide in &moved.slides {
        board[slide.to[0] as usize][slide.to[1] as usize] += slide.value;
    }
    let spawn = moved.spawn.unwrap();
    board[spawn.row as usize][spawn.col as usize] += spawn.value;
    board
}

#[tokio::test]
async fn a_new_game_has_every_key() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let vector = &vectors("games")[0];
    let game = ada.raw.post("games", json!({"seed": vector["seed"]})).await.json(201);
    let start = twenty48_core::Game::new(vector["seed"].as_str().unwrap().parse().unwrap()).board();
    let expected = json!({
        "id": game["id"], "player": {"id": ada.id, "name": "Ada", "bot": false},
        "mode": "practice", "assisted": false, "assisted_by": null, "status": "active",
        "board": vector["start"], "score": 0, "turn": 0, "max_tile": start.max_tile().unwrap().value(), "won": false,
        "legal_moves": start.legal_moves().collect::<Vec<_>>(),
        "seed": vector["seed"], "seed_sha256": vector["seed_sha256"],
        "created_at": "2027-01-06T12:00:00.000000Z", "finished_at": null,
        "moved_at": "2027-01-06T12:00:00.000000Z", "ended_by": null, "contest_id": null,
    });
    assert_eq!(game, expected);
    assert_eq!(app.raw.get(&format!("games/{}", game["id"].as_str().unwrap())).await.json(200), expected);
}

#[tokio::test]
async fn a_ranked_game_is_played_to_its_end_and_can_be_checked() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let mut game = ada.new_game().await.unwrap();
    let digest = game.seed_sha256.clone();
    app.clock.advance(MINUTE);
    while let Some(&direction) = game.legal_moves.first() {
        assert_eq!((game.mode, game.status, game.seed, game.finished_at), (Mode::Ranked, Status::Active, None, None));
        let moved = ada.play(&game, direction).await.unwrap();
        assert_eq!(draw(&game, &moved), moved.game.board.values());
        assert_eq!(
            moved.slides.iter().filter(|slide| slide.merged).map(|slide| slide.value).sum::<u32>(),
            moved.gained
        );
        assert_eq!((moved.moved, moved.game.turn, moved.game.score), (true, game.turn + 1, game.score + moved.gained));
        game = moved.game;
    }
    assert_eq!((game.status, game.finished_at), (Status::Over, Some(start_time() + MINUTE)));
    assert_eq!(Seed::new(Sha256::digest(game.seed.unwrap().as_bytes()).into()).to_string(), digest);
    let stored = app.anyone.replay(game.id).await.unwrap();
    let again = stored.replay.play().unwrap();
    assert_eq!((again.board(), again.score(), stored.score), (game.board, game.score, game.score));
    assert_eq!(ada.resign(game.id).await.unwrap(), game);
}

#[tokio::test]
async fn nothing_gives_away_the_seed_of_an_active_ranked_game() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let game = ada.step(&ada.new_game().await.unwrap()).await;
    assert_ne!(game.seed_sha256, ada.new_game().await.unwrap().seed_sha256);
    let path = format!("games/{}", game.id);
    let mut seen = String::new();
    for route in ["replay", "review", "frames"] {
        seen += &ada.raw.get(&format!("{path}/{route}")).await.refused(409, "game_active").to_string();
    }
    for path in [&path, "games", &format!("players/{}/games", ada.id)] {
        seen += &ada.raw.get(path).await.json(200).to_string();
    }
    seen += &ada.raw.post(&format!("{path}/hint"), r#"{"depth": 1}"#).await.json(200).to_string();
    seen += &ada.raw.post(&format!("{path}/moves"), r#"{"direction": "u", "turn": 9}"#).await.json(409).to_string();
    seen += &ada.raw.socket(&format!("{path}/socket")).await.unwrap().receive().await.to_string();
    assert!(!seen.contains(&ada.resign(game.id).await.unwrap().seed.unwrap().to_string()));
}

#[tokio::test]
async fn a_push_that_shifts_nothing_changes_nothing() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let game = ada.practice(blocked_seed()).await.unwrap();
    let reply = ada.raw.post(&format!("games/{}/moves", game.id), json!({"direction": "left"})).await.json(200);
    assert_eq!(reply, json!({"game": game, "moved": false, "gained": 0, "spawn": null, "slides": []}));
    let expected = twenty48_core::Game::replay(blocked_seed(), [Direction::Right]).unwrap();
    assert_eq!(ada.play(&game, Direction::Right).await.unwrap().game.board, expected.board());
}

#[tokio::test]
async fn a_stale_turn_and_a_finished_game_are_refused_with_the_game() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let old = ada.new_game().await.unwrap();
    let game = ada.step(&old).await;
    assert_eq!(refused(ada.play(&old, old.legal_moves[0]).await, Code::StaleTurn).game.as_deref(), Some(&game));
    let ahead = Game { turn: 2, ..game.clone() };
    refused(ada.play(&ahead, game.legal_moves[0]).await, Code::StaleTurn);

    let resigned = ada.resign(game.id).await.unwrap();
    assert_eq!((resigned.status, resigned.board, resigned.legal_moves.len()), (Status::Resigned, game.board, 0));
    assert_eq!(refused(ada.play(&old, Direction::Up).await, Code::GameFinished).game.as_deref(), Some(&resigned));
    assert_eq!(refused(ada.hint(game.id, None, None).await, Code::GameFinished).game.as_deref(), Some(&resigned));
    app.clock.advance(MINUTE);
    assert_eq!(ada.resign(game.id).await.unwrap(), resigned);
}

#[tokio::test]
async fn only_its_player_changes_a_game() {
    let app = App::start().await;
    let (ada, bea) = (app.player("Ada").await, app.player("Bea").await);
    let game = ada.step(&ada.practice(seed(1)).await.unwrap()).await;
    let unknown = app.anyone.with_token("unknown");
    for (client, code) in [(&*bea, Code::Forbidden), (&app.anyone, Code::Unauthorized), (&unknown, Code::Unauthorized)]
    {
        refused(client.play(&game, game.legal_moves[0]).await, code);
        refused(client.undo(&game).await, code);
        refused(client.hint(game.id, None, None).await, code);
        refused(client.resign(game.id).await, code);
    }
    assert_eq!(bea.game(game.id).await.unwrap(), game);
}

#[tokio::test]
async fn undo_walks_a_practice_game_back_from_its_end_to_its_start() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    // Long enough to cross the places where the store splits a game's moves.
    let long = (0..).map(|number| replay(number, u32::MAX)).find(|replay| replay.moves.len() > 260).unwrap();
    let mut history = vec![ada.practice(long.seed).await.unwrap()];
    let mut socket = ada.game_socket(history[0].id).await.unwrap();
    for &direction in &long.moves {
        app.clock.advance(SECOND);
        history.push(socket.play(direction).await.unwrap().game);
    }
    let end = history.pop().unwrap();
    assert_eq!(end.status, Status::Over);
    while let Some(earlier) = history.pop() {
        assert_eq!(socket.undo().await.unwrap(), earlier);
    }
    refused(socket.undo().await, Code::CannotUndo);
    assert_eq!(ada.play_until(socket.game(), u32::MAX).await, end);
    assert_eq!(ada.replay(end.id).await.unwrap().replay, long);
}

#[tokio::test]
async fn undo_is_refused_when_stale_ranked_or_resigned() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    refused(ada.undo(&ada.step(&ada.new_game().await.unwrap()).await).await, Code::CannotUndo);

    let first = ada.step(&ada.practice(seed(1)).await.unwrap()).await;
    let second = ada.step(&first).await;
    assert_eq!(refused(ada.undo(&first).await, Code::StaleTurn).game.as_deref(), Some(&second));
    assert_eq!(ada.raw.post(&format!("games/{}/undo", first.id), "").await.json(200), json!(first));
    ada.resign(first.id).await.unwrap();
    refused(ada.undo(&first).await, Code::GameFinished);
}

#[tokio::test]
async fn live_games_are_the_ranked_ones_that_moved_lately_best_first() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let idle = ada.play_until(&ada.new_game().await.unwrap(), 0).await;
    app.clock.advance(4 * MINUTE);
    let low = ada.play_until(&ada.new_game().await.unwrap(), 0).await;
    let mut high = ada.new_game().await.unwrap();
    while high.score <= low.score.max(idle.score) {
        high = ada.step(&high).await;
    }
    ada.play_until(&ada.practice(seed(1)).await.unwrap(), 0).await;
    ada.short_game().await;
    assert_eq!(app.anyone.live_games(9).await.unwrap().len(), 3);

    app.clock.advance(MINUTE + SECOND);
    assert_eq!(app.raw.get("games").await.json(200), json!({"games": [high, low]}));
    assert_eq!(app.anyone.live_games(1).await.unwrap(), [high]);
    app.clock.advance(1_000_000 * MINUTE);
    assert_eq!(app.anyone.live_games(9).await.unwrap(), []);
    let woken = ada.step(&idle).await;
    assert_eq!(app.anyone.live_games(9).await.unwrap(), [woken]);
}

#[tokio::test]
async fn a_full_list_of_live_games_is_read_at_most_once_a_second() {
    let app = App::start().await;
    let (ada, mut games) = (app.player("Ada").await, Vec::new());
    for _ in 0..100 {
        games.push(ada.step(&ada.new_game().await.unwrap()).await);
    }
    let listed = async || app.anyone.live_games(100).await.unwrap().len();
    assert_eq!(listed().await, 100);
    ada.resign(games[0].id).await.unwrap();
    assert_eq!(listed().await, 100);
    app.clock.advance(SECOND);
    assert_eq!(listed().await, 99);
    ada.resign(games[1].id).await.unwrap();
    assert_eq!(listed().await, 98, "a list that is not full is always new");
}

#[tokio::test]
async fn games_go_on_past_a_small_cache_and_a_restart() {
    let app = App::with(|config| config.cached_games = 2).await;
    let ada = app.player("Ada").await;
    let mut games = Vec::new();
    for number in 0..6 {
        games.push(ada.practice(seed(number)).await.unwrap());
    }
    for _ in 0..10 {
        for game in &mut games {
            *game = ada.step(game).await;
        }
    }
    let app = app.restart().await;
    let ada = app.anyone.with_token(&ada.token);
    for (number, game) in (0..).zip(&games) {
        assert_eq!(&ada.game(game.id).await.unwrap(), game);
        ada.play(game, game.legal_moves[0]).await.unwrap();
        assert_eq!(ada.replay(game.id).await.unwrap().replay, replay(number, 11));
    }
}
