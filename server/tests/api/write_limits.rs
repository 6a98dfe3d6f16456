//! Every write has a limit, so that nobody in a loop can keep the database busy. The clock stands still.

use futures_util::future::join_all;
use serde_json::{Value, json};
use twenty48_protocol::{Code, Direction, Game, Scope, Uuid};

use crate::{
    harness::{App, MINUTE, SECOND, User, long_replay, refused, replay, seed},
    rate_limits::{exhaust, limited},
};

/// It writes once for each game, and new games have a limit.
const NEEDS_NO_LIMIT: &str = "/api/v1/games/{id}/resign";
/// No limit allows more requests at once.
const LARGEST_BURST: usize = 2500;

/// A body that the route does not refuse before it reaches its limit.
fn body_for(path: &str) -> Value {
    match path.trim_start_matches("/api/v1/") {
        "players" | "players/me" | "contests/{id}/entrants/{player_id}" => json!({"name": "Ada"}),
        "analysis" => json!({"board": ([[0; 4]; 4]), "engine": "heuristic"}),
        "contests" => json!({"name": "Cup", "minutes": 1}),
        "contests/join" => json!({"code": "K7M2QO"}),
        "games/{id}/moves" => json!({"direction": "up"}),
        "pairings" => json!({"scope": "sync"}),
        "proofs" => json!({"token_prefix": "0".repeat(16), "nonce": "0".repeat(32)}),
        "replays" => json!(replay(1, 1)),
        _ => json!({}),
    }
}

#[tokio::test]
async fn every_route_that_is_not_a_get_has_a_limit() {
    let app = limited().await;
    let (ada, id) = (app.player("Ada").await, Uuid::max().to_string());
    let document = app.raw.get("openapi.json").await.json(200);
    let mut paths: Vec<_> = document["paths"].as_object().unwrap().iter().collect();
    // The player can be deleted only once, so that comes after the routes whose limit it shares.
    paths.sort_by_key(|(path, _)| path.ends_with("/players/me"));
    for (path, operations) in paths.into_iter().filter(|(path, _)| *path != NEEDS_NO_LIMIT) {
        let filled = path.replace("{id}", &id).replace("{player_id}", &id).replace("{code}", "AAAAAAAA");
        for method in operations.as_object().unwrap().keys().filter(|method| *method != "get") {
            let body = if method == "delete" { String::new() } else { body_for(path).to_string() };
            let send = async |_| ada.raw.send(&method.to_uppercase(), &filled, body.as_bytes()).await.status;
            let mut sent = 0;
            while !join_all((0..25).map(send)).await.contains(&429) {
                sent += 25;
                assert!(sent <= LARGEST_BURST, "{method} {path} has no limit, and answers {}", send(0).await);
            }
        }
    }
}

#[tokio::test]
async fn a_player_makes_60_changes_and_then_one_a_second_and_can_still_revoke_and_play() {
    let app = limited().await;
    let ada = app.player("Ada").await;
    let looper = app.paired(&ada, Scope::Full).await;
    let request = app.anyone.request_pairing(false).await.unwrap();
    let rename = async || looper.raw.send("PATCH", "players/me", br#"{"name": "Ada"}"#).await;
    assert_eq!(exhaust(59, 200, rename).await.header("retry-after"), "1");
    refused(ada.create_pairing(Scope::Sync).await, Code::RateLimited);
    refused(ada.confirm_pairing(&request.code).await, Code::RateLimited);
    app.paired(&app.player("Bea").await, Scope::Sync).await;
    ada.short_game().await;
    app.clock.advance(2 * SECOND);
    exhaust(2, 200, rename).await;

    looper.raw.send("DELETE", "players/me/token", b"").await;
    exhaust(119, 403, async || ada.raw.send("DELETE", "players/me/token", b"").await).await;
    app.clock.advance(SECOND);
    assert_eq!(ada.raw.send("DELETE", "players/me", b"").await.status, 204);
}

#[tokio::test]
async fn an_address_repeats_a_claim_or_a_taken_name_500_times_and_then_5_times_a_second() {
    let app = limited().await;
    let code = app.player("Ada").await.create_pairing(Scope::Full).await.unwrap().code;
    let claim = async || app.raw.post(&format!("pairings/{code}/claim"), json!({"retry_key": Uuid::max()})).await;
    let sign_up = async || app.raw.post("players", json!({"name": "Ada"})).await;
    for count in [500, 5] {
        exhaust(count, 200, claim).await;
        exhaust(count, 409, sign_up).await;
        app.clock.advance(SECOND);
    }
    app.player("Bea").await;
}

/// Takes the game's last move back and makes it again.
async fn redo(player: &User, game: &Game, direction: Direction) {
    player.play(&player.undo(game).await.unwrap(), direction).await.unwrap();
}

/// A practice game after this many of the engine's moves, and the last of them.
async fn practice_until(app: &App, player: &User, turn: usize) -> (Game, Direction) {
    let replay = long_replay(1, turn);
    let id = player.practice(replay.seed).await.unwrap().id;
    let mut socket = player.raw.game_socket(id).await;
    for directions in replay.moves.chunks(100) {
        socket.ask(json!({"type": "moves", "directions": directions})).await;
    }
    app.clock.advance(MINUTE);
    (player.game(id).await.unwrap(), *replay.moves.last().unwrap())
}

#[tokio::test]
async fn only_the_undos_that_reopen_a_game_or_cross_a_chunk_are_limited_to_100_and_then_10_a_second() {
    let app = limited().await;
    let ada = app.player("Ada").await;
    let over = ada.play_until(&ada.practice(seed(2)).await.unwrap(), u32::MAX).await;
    let (plain, _) = practice_until(&app, &ada, 256).await;
    let (crossing, direction) = practice_until(&app, &ada, 257).await;
    for count in [100, 10] {
        app.clock.advance(SECOND);
        for _ in 0..count {
            redo(&ada, &crossing, direction).await;
        }
        refused(ada.undo(&crossing).await, Code::RateLimited);
        refused(ada.undo(&over).await, Code::RateLimited);
    }
    ada.undo(&plain).await.unwrap();
    assert_eq!(ada.game_socket(over.id).await.unwrap().undo().await.unwrap().turn, over.turn - 1);
}

#[tokio::test]
async fn an_undo_counts_as_a_move_more_for_each_1000_of_its_game() {
    let app = limited().await;
    let ada = app.player("Ada").await;
    let (game, _) = practice_until(&app, &ada, 1010).await;
    let mut socket = ada.raw.game_socket(game.id).await;
    for count in [100; 19].into_iter().chain([96]) {
        socket.ask(json!({"type": "moves", "directions": vec!["up"; count], "turn": 0})).await;
    }
    let game = ada.undo(&ada.undo(&game).await.unwrap()).await.unwrap();
    refused(ada.undo(&game).await, Code::RateLimited);
}
