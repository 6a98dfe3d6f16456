//! Exports of a player's games.

use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpSocket, TcpStream},
};
use twenty48_client::{Client, Error, Page};
use twenty48_protocol::{Code, ExportedGame, Mode, Uuid};

use crate::harness::{App, Fault, Proxy, Reply, SECOND, User, long_replay, refused, replay, seed, soon};

const GAMES: u32 = 5000;

async fn export(client: &Client, player: Uuid) -> Result<Vec<ExportedGame>, Error> {
    let (mut export, mut games) = (client.export_games(player).await?, Vec::new());
    while let Some(game) = export.next_game().await? {
        games.push(game);
    }
    Ok(games)
}

#[tokio::test]
async fn it_has_every_finished_game_of_one_player_and_no_secret_seed() {
    let app = App::start().await;
    let (ada, bob) = (app.player("Ada").await, app.player("Bob").await);
    assert_eq!(export(&app.anyone, ada.id).await.unwrap(), []);

    let ranked = ada.short_game().await;
    ada.play_until(&ada.new_game().await.unwrap(), 5).await;
    bob.upload(&long_replay(2, 600)).await.unwrap();
    let long = ada.upload(&long_replay(1, 700)).await.unwrap().game;
    let practice = ada.resign(ada.practice(seed(7)).await.unwrap().id).await.unwrap();

    let reply = app.raw.get(&format!("players/{}/games/export", ada.id)).await;
    assert_eq!((reply.status, reply.header("content-type")), (200, "application/jsonl"));
    let mut expected = Vec::new();
    for game in [ranked, long, practice] {
        let mut line = json!(app.anyone.replay(game.id).await.unwrap());
        for key in ["id", "mode", "finished_at"] {
            line[key] = json!(game)[key].clone();
        }
        expected.push(line);
    }
    let lines = Vec::from_iter(reply.text().lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    assert_eq!((&lines, reply.body.last()), (&expected, Some(&b'\n')));
    let games = export(&app.anyone, ada.id).await.unwrap();
    assert_eq!((json!(games), games[2].mode), (json!(expected), Mode::Practice));

    refused(export(&app.anyone, Uuid::max()).await, Code::NotFound);
    app.raw.get(&format!("players/{}/games/export?limit=5", ada.id)).await.invalid(&["limit"]);
}

#[tokio::test]
async fn batches_that_end_by_games_or_by_moves_lose_and_repeat_nothing() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let mut uploads = Vec::from_iter((1..=35).map(|number| long_replay(number, 2000)));
    uploads.extend((0..130).map(|number| replay(number, 1)));
    let mut expected = Vec::new();
    for replay in uploads {
        expected.push((ada.upload(&replay).await.unwrap().game.id, replay));
    }
    let games = export(&app.anyone, ada.id).await.unwrap();
    assert!(games.into_iter().map(|game| (game.id, game.replay)).eq(expected));
}

/// A player with so many games that their export fits in no socket's buffers.
async fn prolific(app: &App) -> User {
    let ada = app.player("Ada").await;
    ada.uploaded(1, 200).await;
    app.database.repeat_game(GAMES - 1).await;
    ada
}

/// Asks for an export, on a socket with a small buffer, and reads none of it.
async fn stalled(app: &App, player: Uuid) -> TcpStream {
    let socket = TcpSocket::new_v4().unwrap();
    socket.set_recv_buffer_size(16 << 10).unwrap();
    let mut stream = socket.connect(app.address()).await.unwrap();
    let head = app.raw.head("GET", &format!("players/{player}/games/export"), "content-length: 0");
    stream.write_all(head.as_bytes()).await.unwrap();
    soon(stream.peek(&mut [0])).await.unwrap();
    stream
}

#[tokio::test]
async fn readers_that_stall_hold_up_nobody_and_get_the_games_that_there_were() {
    let app = App::start().await;
    let ada = prolific(&app).await;
    // These are more than the database has connections.
    let mut readers = join_all((0..20).map(|_| stalled(&app, ada.id))).await;
    soon(ada.short_game()).await;
    soon(ada.games_of(ada.id, None, Page::first(1))).await.unwrap();
    let bob = app.player("Bob").await;
    bob.short_game().await;
    assert_eq!(soon(export(&app.anyone, bob.id)).await.unwrap().len(), 1);
    assert_eq!(Reply::read(&mut readers[0]).await.text().lines().count(), GAMES as usize);
}

#[tokio::test]
async fn an_export_that_cannot_be_finished_breaks_off_in_the_middle_of_a_line() {
    let app = App::start().await;
    let ada = prolific(&app).await;
    let (mut export, mut stream) = (app.anyone.export_games(ada.id).await.unwrap(), stalled(&app, ada.id).await);
    app.database.tamper("ALTER TABLE moves RENAME TO lost").await;

    let ending = loop {
        match export.next_game().await {
            Ok(Some(_)) => {}
            ending => break ending,
        }
    };
    assert!(matches!(ending, Err(Error::Network { .. })), "{ending:?}");
    let mut bytes = Vec::new();
    drop(soon(stream.read_to_end(&mut bytes)).await);
    assert!(bytes.starts_with(b"HTTP/1.1 200") && !bytes.ends_with(b"\r\n0\r\n\r\n") && !bytes.ends_with(b"}\n\r\n"));
}

#[tokio::test]
async fn a_start_is_retried_and_limited() {
    let app = App::with(|config| config.rate_limits = true).await;
    let (ada, proxy) = (app.player("Ada").await, Proxy::start(app.address()).await);
    ada.short_game().await;
    proxy.fail(Fault::LoseRequest);
    assert_eq!(export(&proxy.client(&ada.token), ada.id).await.unwrap().len(), 1);
    for _ in 1..100 {
        export(&app.anyone, ada.id).await.unwrap();
    }
    refused(export(&app.anyone, ada.id).await, Code::RateLimited);
    app.clock.advance(SECOND);
    export(&app.anyone, ada.id).await.unwrap();
}
