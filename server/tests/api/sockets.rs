//! A game's socket.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::io::AsyncReadExt;
use tokio_tungstenite::tungstenite::Message;
use twenty48_protocol::{Engine, Game, Scope, Uuid};

use crate::harness::{App, User, replay, seed, soon};

async fn start() -> (App, User, Game) {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let game = ada.practice(seed(1)).await.unwrap();
    (app, ada, game)
}

fn with(mut object: Value, keys: Value) -> Value {
    object.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    object
}

#[tokio::test]
async fn anyone_watches_and_only_the_player_plays() {
    let (app, ada, game) = start().await;
    let mut socket = app.raw.socket(&format!("games/{}/socket", game.id)).await.unwrap();
    assert_eq!(socket.receive().await, json!({"type": "game", "game": game}));
    let requests = ["undo", "hint", "resign"].map(|kind| json!({"type": kind}));
    let requests = [&requests[..], &[json!({"type": "move", "direction": "left"})]].concat();
    socket.refusal(json!({"type": "auth", "token": "unknown"}), 401, "unauthorized").await;
    for request in &requests {
        socket.refusal(request, 401, "unauthorized").await;
    }
    let mut strangers = app.player("Bea").await.raw.game_socket(game.id).await;
    for request in &requests {
        strangers.refusal(request, 403, "forbidden").await;
    }
    let reply = socket.ask(json!({"type": "auth", "token": ada.token})).await;
    assert_eq!(reply, json!({"type": "authenticated", "id": null}));
    assert_eq!(socket.ask(&requests[3]).await["game"]["turn"], 1);
}

#[tokio::test]
async fn replies_have_the_keys_of_the_rest_replies() {
    let (_app, ada, game) = start().await;
    let mut socket = ada.raw.game_socket(game.id).await;
    let moved = socket.ask(json!({"type": " Move ", "direction": "L", "turn": 0, "id": "a"})).await;
    let undone = socket.ask(json!({"type": "undo", "turn": 1, "id": 2})).await;
    assert_eq!(undone, json!({"type": "game", "game": game, "id": 2}));
    drop(socket);
    let by_rest = ada.raw.post(&format!("games/{}/moves", game.id), json!({"direction": "left"})).await.json(200);
    assert_eq!(moved, with(by_rest, json!({"type": "moved", "id": "a"})));

    let by_rest = ada.raw.post(&format!("games/{}/hint", game.id), json!({"depth": 1})).await.json(200);
    let mut socket = ada.raw.game_socket(game.id).await;
    let hint = socket.ask(json!({"type": "hint", "depth": 1, "engine": null})).await;
    assert_eq!(hint, with(by_rest, json!({"type": "hint", "id": null})));
    let stale = socket.refusal(json!({"type": "move", "direction": "up", "turn": 7}), 409, "stale_turn").await;
    assert_eq!(stale["game"], hint["game"]);

    let resigned = socket.ask(json!({"type": "resign"})).await;
    assert_eq!(resigned, json!({"type": "game", "game": ada.game(game.id).await.unwrap(), "id": null}));
    let late = socket.refusal(json!({"type": "move", "direction": "up"}), 409, "game_finished").await;
    assert_eq!(late["game"], resigned["game"]);
}

#[tokio::test]
async fn bad_requests_get_one_refusal_each_and_the_socket_stays_open() {
    let (_app, ada, game) = start().await;
    let mut socket = ada.raw.game_socket(game.id).await;
    assert_eq!(socket.refusal("{not json", 400, "malformed").await["id"], Value::Null);
    socket.0.send(Message::binary(vec![0xff, 0x00, 0xff])).await.unwrap();
    assert_eq!(socket.receive().await["code"], "malformed");
    socket.refusal("[]", 422, "invalid_request").await;
    for (request, key) in [
        (json!({}), "type"),
        (json!({"type": "jump"}), "type"),
        (json!({"type": "auth"}), "token"),
        (json!({"type": "move"}), "direction"),
        (json!({"type": "move", "direction": "north"}), "direction"),
        (json!({"type": "move", "direction": "up", "trun": 0}), "trun"),
        (json!({"type": "hint", "depth": 6}), "depth"),
        (json!({"type": "resign", "really": true}), "really"),
    ] {
        let refusal = socket.refusal(with(request, json!({"id": key})), 422, "invalid_request").await;
        assert!(refusal["id"] == key && refusal["detail"].as_str().unwrap().contains(key), "{refusal}");
    }
    assert_eq!(ada.game(game.id).await.unwrap(), game);
}

#[tokio::test]
async fn an_id_is_a_number_or_a_short_string() {
    let (_app, ada, game) = start().await;
    let mut socket = ada.raw.game_socket(game.id).await;
    for id in [json!(0), json!(-7), json!(1.5), json!(u64::MAX), json!(""), json!("é".repeat(64)), json!(null)] {
        assert_eq!(socket.refusal(json!({"type": "undo", "id": id}), 409, "cannot_undo").await["id"], id);
    }
    for id in [json!("x".repeat(65)), json!(true), json!([1]), json!({})] {
        let refusal = socket.refusal(json!({"type": "resign", "id": id}), 422, "invalid_request").await;
        assert!(refusal["id"].is_null() && refusal["detail"].as_str().unwrap().contains("id"), "{refusal}");
    }
}

#[tokio::test]
async fn requests_sent_without_waiting_are_answered_once_each_in_order() {
    let (_app, ada, game) = start().await;
    let mut socket = ada.raw.game_socket(game.id).await;
    let moves = replay(1, 60).moves;
    let mut requests: Vec<_> = (0..)
        .zip(&moves)
        .map(|(turn, direction)| json!({"type": "move", "direction": direction, "turn": turn}))
        .collect();
    requests.insert(20, json!({"type": "hint", "depth": 2}));
    requests.insert(40, json!({"type": "jump"}));
    requests.push(json!({"type": "resign"}));
    for (id, request) in requests.iter().enumerate() {
        socket.send(with(request.clone(), json!({"id": id}))).await;
    }
    for id in 0..requests.len() {
        let reply = socket.receive().await;
        assert!(reply["id"] == id && (reply["type"] == "error") == (id == 40), "{id}: {reply}");
    }
    assert_eq!(ada.replay(game.id).await.unwrap().replay.moves, moves);
}

#[tokio::test]
async fn changes_through_other_connections_are_pushed_without_an_id() {
    let (app, ada, game) = start().await;
    let mut watcher = app.raw.game_socket(game.id).await;
    let moved = ada.play(&game, game.legal_moves[0]).await.unwrap();
    assert_eq!(watcher.receive().await, with(json!(moved), json!({"type": "moved"})));

    let mut socket = ada.game_socket(game.id).await.unwrap();
    let moved = socket.play(moved.game.legal_moves[0]).await.unwrap();
    assert_eq!(watcher.receive().await, with(json!(moved), json!({"type": "moved"})));
    let hinted = socket.hint(Some(Engine::Heuristic), Some(1)).await.unwrap().game;
    assert_eq!(watcher.receive().await, json!({"type": "game", "game": hinted}));
    let undone = ada.undo(&hinted).await.unwrap();
    assert_eq!(watcher.receive().await, json!({"type": "game", "game": undone}));
    assert_eq!(soon(socket.changed()).await.unwrap(), &undone);
    let resigned = socket.resign().await.unwrap();
    assert_eq!(watcher.receive().await, json!({"type": "game", "game": resigned}));
    watcher.refusal(json!({"type": "undo"}), 401, "unauthorized").await;
}

#[tokio::test]
async fn a_watcher_that_reads_late_goes_forward_to_the_newest_game() {
    let (app, ada, game) = start().await;
    let mut watcher = app.raw.game_socket(game.id).await;
    let end = json!(ada.play_until(&game, u32::MAX).await);
    let mut turn = 0;
    loop {
        let update = watcher.receive().await;
        let next = update["game"]["turn"].as_u64().unwrap();
        assert!(next == turn + 1 || (next > turn && update["type"] == "game"), "after turn {turn}: {update}");
        if update["game"] == end {
            break;
        }
        turn = next;
    }
}

#[tokio::test]
async fn a_wrong_upgrade_gets_the_usual_http_error() {
    let (app, ada, game) = start().await;
    let path = format!("games/{}/socket", game.id);
    for id in ["42", &Uuid::max().to_string()] {
        app.raw.socket(&format!("games/{id}/socket")).await.unwrap_err().refused(404, "not_found");
    }
    app.raw.token("unknown").socket(&path).await.unwrap_err().refused(401, "unauthorized");
    app.raw.socket(&format!("{path}?token=abc")).await.unwrap_err().invalid(&["token"]);
    for query in ["board=best", "limit=101", "period=year", "cursor=abc", "around=abc"] {
        let key = query.split_once('=').unwrap().0;
        app.raw.socket(&format!("leaderboard/socket?{query}")).await.unwrap_err().invalid(&[key]);
    }
    for path in [&path, "leaderboard/socket"] {
        ada.raw.get(path).await.refused(400, "malformed");
    }
}

#[tokio::test]
async fn an_open_socket_obeys_a_revoked_or_narrowed_token_at_once() {
    let (app, ada, game) = start().await;
    let browser = app.paired(&ada, Scope::Full).await;
    let mut socket = browser.raw.game_socket(game.id).await;
    socket.ask(json!({"type": "move", "direction": "left"})).await;
    ada.revoke_token(ada.tokens().await.unwrap().iter().find(|token| !token.current).unwrap().id).await.unwrap();
    socket.refusal(json!({"type": "resign"}), 401, "unauthorized").await;

    let mut socket = ada.game_socket(game.id).await.unwrap();
    ada.claim_and_merge(&app.player("Bea").await.create_pairing(Scope::Sync).await.unwrap().code).await.unwrap();
    assert_eq!(socket.resign().await.unwrap_err().problem().unwrap().status, 403);
    assert_eq!(app.anyone.game(game.id).await.unwrap().finished_at, None);
}

#[tokio::test]
async fn idle_sockets_are_pinged_and_dead_ones_dropped() {
    let app = App::with(|config| config.ping_interval = Duration::from_millis(700)).await;
    let game = app.player("Ada").await.new_game().await.unwrap();
    let mut dead = [app.raw.game_socket(game.id).await, app.raw.socket("leaderboard/socket").await.unwrap()];
    let mut alive = app.raw.game_socket(game.id).await;
    for _ in 0..3 {
        assert!(soon(alive.0.next()).await.unwrap().unwrap().is_ping());
    }
    alive.refusal(json!({"type": "undo"}), 401, "unauthorized").await;
    for socket in &mut dead {
        // Reading below the WebSocket answers no ping.
        soon(socket.0.get_mut().read_to_end(&mut Vec::new())).await.unwrap();
    }
}

#[tokio::test]
async fn shutting_down_closes_sockets_as_going_away() {
    let (app, _ada, game) = start().await;
    let mut player = app.raw.game_socket(game.id).await;
    let mut leaders = app.raw.socket("leaderboard/socket").await.unwrap();
    leaders.receive().await;
    let closing = async move { (player.close_code().await, leaders.close_code().await) };
    assert_eq!(tokio::join!(app.restart(), closing).1, (1001, 1001));
}

#[tokio::test]
async fn a_refusal_that_shows_the_game_comes_after_the_pushes_that_led_to_it() {
    let (app, ada, game) = start().await;
    let mut socket = ada.raw.game_socket(game.id).await;
    let mut watcher = app.raw.game_socket(game.id).await;
    // The search keeps the socket busy while the game moves on, and the watcher says when it has begun.
    socket.send(json!({"type": "hint", "engine": "heuristic", "depth": 5})).await;
    socket.send(json!({"type": "move", "direction": "up", "turn": 99})).await;
    assert_eq!(watcher.receive().await["game"]["assisted"], true);
    let mut game = game;
    for _ in 0..4 {
        game = ada.step(&game).await;
    }
    let (mut turns, mut refused) = (Vec::new(), false);
    while !refused || turns.last() != Some(&4) {
        let message = socket.receive().await;
        refused |= message["code"] == "stale_turn";
        turns.push(message["game"]["turn"].as_u64().unwrap());
    }
    socket.send(json!({"type": "resign"})).await;
    turns.push(socket.receive().await["game"]["turn"].as_u64().unwrap());
    assert!(turns.is_sorted(), "{turns:?}");
}
