//! Limits on sizes, times and counts.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use twenty48_protocol::Code;

use crate::harness::{App, Reply, eventually, refused, replay, seed, soon};

fn padded(json: &str, bytes: usize) -> String {
    format!("{json}{}", " ".repeat(bytes - json.len()))
}

#[tokio::test]
async fn bodies_are_taken_up_to_their_limit_and_no_further() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    for (path, body, limit) in [("games", json!({}), 16 << 10), ("replays", json!(replay(1, 9)), 256 << 10)] {
        let too_large = padded(&body.to_string(), limit + 1);
        ada.raw.post(path, &too_large).await.refused(413, "too_large");
        let head = ada.raw.head("POST", path, "transfer-encoding: chunked");
        let chunked = format!("{head}{:x}\r\n{too_large}\r\n0\r\n\r\n", too_large.len());
        Reply::read(&mut ada.raw.write(chunked.as_bytes()).await).await.refused(413, "too_large");
        ada.raw.post(path, padded(&body.to_string(), limit)).await.json(201);
    }
}

#[tokio::test]
async fn a_huge_body_is_refused_before_it_is_sent() {
    let app = App::start().await;
    let head = app.raw.head("POST", "players", "content-length: 1000000000");
    Reply::read(&mut app.raw.write(head.as_bytes()).await).await.refused(413, "too_large");
}

#[tokio::test]
async fn a_socket_message_past_four_kibibytes_closes_the_socket() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let game = ada.new_game().await.unwrap();
    let mut socket = ada.raw.game_socket(game.id).await;
    assert_eq!(socket.ask(padded(r#"{"type": "move", "direction": "up"}"#, 4096)).await["type"], "moved");
    socket.send(padded(r#"{"type": "resign"}"#, 4097)).await;
    assert_eq!(socket.close_code().await, 1009);
    assert_eq!(ada.game(game.id).await.unwrap().finished_at, None);
}

#[tokio::test]
async fn a_request_that_never_ends_loses_its_connection() {
    let app = App::with(|config| config.request_timeout = Duration::from_millis(300)).await;
    let head = app.raw.head("POST", "players", "content-length: 9000").replace("close", "keep-alive");
    let app = &app;
    let starts = [("", ""), (&head[..30], ""), ("GET / HTTP/1.1\r\nx: ", "x"), (&head, ""), (&head, " ")];
    join_all(starts.map(|(start, drip)| async move {
        let (mut reader, mut writer) = app.raw.write(start.as_bytes()).await.into_split();
        tokio::spawn(async move {
            while writer.write_all(drip.as_bytes()).await.is_ok() {
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
        });
        let mut reply = Vec::new();
        // A reset closes it too.
        let _ = soon(reader.read_to_end(&mut reply)).await;
        assert!(!reply.starts_with(b"HTTP/1.1 2"));
    }))
    .await;
}

#[tokio::test]
async fn a_player_has_at_most_a_hundred_active_games() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let over = ada.play_until(&ada.practice(seed(1)).await.unwrap(), u32::MAX).await;
    let (games, refusals): (Vec<_>, Vec<_>) =
        join_all((0..110).map(|_| ada.new_game())).await.into_iter().partition(Result::is_ok);
    assert_eq!(games.len(), 100);
    for refusal in refusals {
        refused(refusal, Code::TooManyGames);
    }
    refused(ada.practice(seed(2)).await, Code::TooManyGames);
    refused(ada.undo(&over).await, Code::TooManyGames);
    ada.uploaded(2, 9).await;
    app.player("Bea").await.new_game().await.unwrap();

    ada.resign(games[0].as_ref().unwrap().id).await.unwrap();
    ada.undo(&over).await.unwrap();
    refused(ada.new_game().await, Code::TooManyGames);
    ada.resign(over.id).await.unwrap();
    ada.new_game().await.unwrap();
}

#[tokio::test]
async fn sockets_are_capped_in_all_and_a_closed_one_makes_room() {
    let app = App::with(|config| config.max_sockets = 2).await;
    let game = app.player("Ada").await.new_game().await.unwrap();
    let first = app.raw.game_socket(game.id).await;
    let _second = app.raw.socket("leaderboard/socket").await.unwrap();
    for path in ["leaderboard/socket", &format!("games/{}/socket", game.id)] {
        app.raw.socket(path).await.unwrap_err().refused(503, "unavailable");
    }
    app.anyone.game(game.id).await.unwrap();
    drop(first);
    eventually(async || app.raw.socket("leaderboard/socket").await.is_ok()).await;
}

#[tokio::test]
async fn sockets_are_capped_for_an_address_unless_rate_limits_are_off() {
    let app = App::with(|config| {
        (config.rate_limits, config.max_sockets_per_address) = (true, 1);
        config.trusted_proxies = vec!["127.0.0.1/32".parse().unwrap()];
    })
    .await;
    let first = app.raw.socket("leaderboard/socket").await.unwrap();
    app.raw.socket("leaderboard/socket").await.unwrap_err().refused(429, "rate_limited");
    app.raw.header("x-forwarded-for", "192.0.2.1").socket("leaderboard/socket").await.unwrap();
    drop(first);
    eventually(async || app.raw.socket("leaderboard/socket").await.is_ok()).await;

    let app = App::with(|config| config.max_sockets_per_address = 1).await;
    let _first = app.raw.socket("leaderboard/socket").await.unwrap();
    app.raw.socket("leaderboard/socket").await.unwrap();
}
