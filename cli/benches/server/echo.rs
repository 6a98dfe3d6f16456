//! The baseline: a bare axum WebSocket that answers every message with the same reply, and stores nothing.

use std::{env, process::Command};

use axum::{
    Router,
    extract::{
        WebSocketUpgrade,
        ws::{Message, Utf8Bytes, WebSocket},
    },
    http::StatusCode,
    routing::{get, post},
    serve::ListenerExt,
};
use serde_json::{Value, json};
use twenty48_engines::{Engine, Engines};

use crate::program::Program;

/// The environment variable that makes this program run as the echo server. It holds the replies to send.
pub const VARIABLE: &str = "TWENTY48_ECHO";

/// Plays a game on a real server, and starts an echo of its reply whose length is nearest to the mean.
pub async fn start(real: &Program) -> Program {
    let player = real.client.create_bot(None).await.unwrap();
    let client = real.client.with_token(&player.token);
    let (mut game, mut replies) = (client.new_game().await.unwrap(), Vec::new());
    while let Some(best) = Engines::built_in().analyse(game.board, Engine::Heuristic, Some(1), &mut || false).best() {
        let moved = client.play(&game, best).await.unwrap();
        let mut reply = json!(moved);
        (reply["type"], reply["id"], game) = ("moved".into(), Value::Null, moved.game);
        replies.push(reply);
    }
    let length = |reply: &Value| reply.to_string().len();
    let mean = replies.iter().map(length).sum::<usize>() / replies.len();
    replies.pop();
    let reply = replies.iter().min_by_key(|reply| length(reply).abs_diff(mean));
    let mut command = Command::new(env::current_exe().unwrap());
    command.env(VARIABLE, json!({"player": player, "reply": reply}).to_string());
    Program::start(command)
}

/// The two `POST` routes only let the same load run against it.
pub async fn serve(samples: &str) {
    let samples: Value = serde_json::from_str(samples).unwrap();
    let canned = |body: &Value| {
        let body = body.to_string();
        post(async move || (StatusCode::CREATED, body))
    };
    let reply = Utf8Bytes::from(samples["reply"].to_string());
    let echo = async move |mut socket: WebSocket| {
        while socket.send(Message::Text(reply.clone())).await.is_ok() && matches!(socket.recv().await, Some(Ok(_))) {}
    };
    let socket =
        async move |upgrade: WebSocketUpgrade| upgrade.read_buffer_size(512).write_buffer_size(0).on_upgrade(echo);
    let router = (Router::new().route("/api/v1/players", canned(&samples["player"])))
        .route("/api/v1/games", canned(&samples["reply"]["game"]))
        .route("/api/v1/games/{id}/socket", get(socket));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    println!("http://{}", listener.local_addr().unwrap());
    axum::serve(listener.tap_io(|stream| stream.set_nodelay(true).unwrap()), router).await.unwrap();
}
