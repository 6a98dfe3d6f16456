//! The real program under load, while it is killed, stopped, starved of disk or of descriptors, or crowded.

use twenty48_client::protocol::Seed;
use twenty48_load::Wire;
use twenty48_server::testing::ScratchDatabase;

use crate::{crowd::Crowd, program::Program};

#[tokio::test]
async fn no_acknowledged_move_is_lost_to_sigkill() {
    let scratch = ScratchDatabase::new().await;
    let database = scratch.database();
    let mut server = Program::serve(&database);
    let mut crowd = Crowd::sign_up(&server, 12).await;
    for moves in [150, 900, 37, 1500, 800] {
        crowd.play_on(&[&server]);
        crowd.make_moves(moves).await;
        assert!(!server.stop("KILL").await.success());
        server = Program::serve(&database);
    }
    crowd.audit(&server, &database).await;
}

#[tokio::test]
async fn sigterm_and_sigint_lose_nothing_and_close_sockets_with_1001() {
    let scratch = ScratchDatabase::sqlite();
    let database = scratch.database();
    let mut server = Program::serve(&database);
    let mut crowd = Crowd::sign_up(&server, 12).await;
    for signal in ["TERM", "INT"] {
        let (ada, _) = server.player(signal).await;
        let mut watcher = Wire::open(&server.client, ada.new_game().await.unwrap().id, None).await.unwrap();
        crowd.play_on(&[&server]);
        crowd.make_moves(400).await;
        assert!(server.stop(signal).await.success());
        assert!(watcher.receive().await.unwrap_err().to_string().contains("1001"));
        assert!(!server.log().contains("stopping without"), "it had to give up on something: {}", server.log());
        assert!(!std::fs::exists(database.argument() + "-wal").unwrap(), "the database is not whole in its file");
        server = Program::serve(&database);
    }
    crowd.audit(&server, &database).await;
}

#[tokio::test]
async fn a_client_that_never_finishes_its_request_does_not_hold_up_a_stop() {
    let scratch = ScratchDatabase::sqlite();
    let mut server = Program::serve(&scratch.database());
    let mut stalled = std::net::TcpStream::connect(server.address()).unwrap();
    let head = b"POST /api/v1/players HTTP/1.1\r\nHost: test\r\nContent-Length: 9\r\nExpect: 100-continue\r\n\r\n";
    std::io::Write::write_all(&mut stalled, head).unwrap();
    std::io::Read::read_exact(&mut stalled, &mut [0; 12]).unwrap();
    assert!(server.stop("TERM").await.success());
    // That line comes after 5 s, and so before the body's own limit of 10 s could have freed the server.
    crate::program::eventually(async || server.log().contains("stopping without the clients").then_some(())).await;
}

#[tokio::test]
async fn a_failure_on_a_socket_is_logged_under_the_id_of_its_upgrade() {
    let scratch = ScratchDatabase::sqlite();
    let options = ["--log-format", "json", "--log-level", "debug"];
    let server = Program::serve_with(&scratch.database(), &options);
    let (ada, token) = server.player("Ada").await;
    let game = ada.new_game().await.unwrap();
    let mut wire = Wire::open(&ada, game.id, Some(&token)).await.unwrap();
    wire.play(game.legal_moves[0]).await.unwrap();
    scratch.tamper("UPDATE games SET board = seed, revision = revision + 1").await;
    assert!(wire.play(game.legal_moves[0]).await.unwrap_err().to_string().contains("`board` is not valid"));

    let id_of = async |text: &str| {
        let line = server.log().lines().find(|line| line.contains(text))?.to_owned();
        serde_json::from_str::<serde_json::Value>(&line).ok()?["span"]["id"].as_str().map(String::from)
    };
    let failure = crate::program::eventually(async || id_of(&format!("game {}: it is damaged", game.id)).await).await;
    assert_eq!(Some(failure), id_of("/socket").await);
}

/// Plays `moves` moves of a practice game that lasts that long, and returns its last turn.
async fn play_long(player: &mut Wire, moves: u32) -> u32 {
    let engines = twenty48_engines::Engines::built_in();
    for _ in 0..moves {
        let best = engines.analyse(player.board(), twenty48_engines::Engine::Heuristic, Some(3), &mut || false).best();
        player.play(best.expect("the game lasts")).await.unwrap();
    }
    player.turn()
}

/// Reads up to `turn`, and counts the messages.
async fn catch_up(watcher: &mut Wire, turn: u32) -> u32 {
    let mut messages = 0;
    while watcher.turn() < turn {
        watcher.read_game().await.unwrap();
        messages += 1;
    }
    messages
}

// Only Linux lets the server bound what the kernel queues for a socket.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_watcher_that_never_reads_holds_nothing_up_and_skips_to_the_newest_game() {
    let scratch = ScratchDatabase::sqlite();
    let server = Program::serve(&scratch.database());
    let (ada, token) = server.player("Ada").await;
    let game = ada.practice(Seed::new([1; 32])).await.unwrap().id;
    let mut deaf = Wire::open(&server.client, game, None).await.unwrap();
    let turn = play_long(&mut Wire::open(&server.client, game, Some(&token)).await.unwrap(), 1200).await;
    let messages = catch_up(&mut deaf, turn).await;
    assert!(messages < turn / 2, "{messages} messages were queued for it");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_client_that_pings_and_never_reads_is_owed_only_so_many_pongs() {
    use std::io::{Read, Write};
    const PINGS: usize = 40_000;
    let scratch = ScratchDatabase::sqlite();
    let server = Program::serve(&scratch.database());
    let mut socket = std::net::TcpStream::connect(server.address()).unwrap();
    let upgrade = "GET /api/v1/leaderboard/socket HTTP/1.1\r\nHost: test\r\nUpgrade: websocket\r\nConnection: upgrade\r\n\
                   Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n";
    socket.write_all(upgrade.as_bytes()).unwrap();
    socket.read_exact(&mut [0; 12]).unwrap();
    let (ping, close) = ([&[0x89, 0x80 | 125, 0, 0, 0, 0][..], &[b'#'; 125]].concat(), [0x88, 0x80, 0, 0, 0, 0]);
    socket.write_all(&[&ping.repeat(PINGS)[..], &close].concat()).unwrap();
    // Once the kernel holds nothing more for the server, it has read every ping.
    let port = format!(":{:04X}", socket.local_addr().unwrap().port());
    let holds_pings = |line: &str| {
        let [_, local, remote, _, queues] = line.split_whitespace().collect::<Vec<_>>()[..5] else { return false };
        local.ends_with(&port) && !queues.starts_with("00000000")
            || remote.ends_with(&port) && !queues.ends_with("00000000")
    };
    let sockets = || std::fs::read_to_string("/proc/net/tcp").unwrap();
    crate::program::eventually(async || (!sockets().lines().any(holds_pings)).then_some(())).await;
    let mut owed = Vec::new();
    drop(socket.read_to_end(&mut owed));
    let pongs = owed.iter().filter(|&&byte| byte == b'#').count() / 125;
    assert!(pongs > 0 && pongs < PINGS / 2, "{pongs} pongs");
}

#[tokio::test]
async fn a_thousand_watchers_all_end_on_the_newest_game() {
    rlimit::increase_nofile_limit(4096).unwrap();
    let scratch = ScratchDatabase::sqlite();
    let server = Program::serve(&scratch.database());
    let (ada, token) = server.player("Ada").await;
    let game = ada.practice(Seed::new([1; 32])).await.unwrap().id;
    let mut watchers = tokio::task::JoinSet::new();
    for _ in 0..1000 {
        let mut watcher = Wire::open(&server.client, game, None).await.unwrap();
        watchers.spawn(async move { catch_up(&mut watcher, 100).await });
    }
    let start = std::time::Instant::now();
    play_long(&mut Wire::open(&server.client, game, Some(&token)).await.unwrap(), 100).await;
    // A watcher in such a crowd rests for at least 100 ms between updates, however fast or slow this machine is.
    let allowed = start.elapsed().as_millis() as u32 / 100 + 3;
    let most = watchers.join_all().await.into_iter().max().unwrap();
    assert!(most <= allowed, "{most} pushes, and {allowed} are allowed");
}

#[cfg(target_os = "linux")]
mod starved {
    use std::{
        io::{Read, Write},
        net::TcpStream,
    };

    use rlimit::Resource;
    use twenty48_client::{
        Page,
        protocol::{BoardName, Code, Period},
    };

    use super::*;
    use crate::program::eventually;

    /// Sets a soft limit of the running server, and returns the old one.
    fn limit(server: &Program, resource: Resource, soft: u64) -> u64 {
        let (mut old, mut hard) = (0, 0);
        rlimit::prlimit(server.id() as i32, resource, None, Some((&mut old, &mut hard))).unwrap();
        rlimit::prlimit(server.id() as i32, resource, Some((soft, hard)), None).unwrap();
        old
    }

    #[tokio::test]
    async fn while_writes_fail_clients_get_503_reads_go_on_and_nothing_unsaved_is_shown() {
        let scratch = ScratchDatabase::sqlite();
        let server = Program::serve(&scratch.database());
        let mut crowd = Crowd::sign_up(&server, 6).await;
        let (ada, _) = server.player("Ada").await;
        let game = ada.new_game().await.unwrap();
        let mut socket = ada.game_socket(game.id).await.unwrap();
        let mut watcher = server.client.game_socket(game.id).await.unwrap();
        crowd.play_on(&[&server]);
        crowd.make_moves(200).await;

        let room = limit(&server, Resource::FSIZE, 0);
        crowd.meet(Some(Code::Unavailable)).await;
        let (first, last) = (game.legal_moves[0], *game.legal_moves.last().unwrap());
        let refusal = ada.play(&game, first).await.unwrap_err();
        assert!(matches!(refusal, twenty48_client::Error::Refused { retry_after: Some(_), .. }), "{refusal:?}");
        assert_eq!(refusal.code(), Some(Code::Unavailable));
        assert_eq!(socket.play(first).await.unwrap_err().code(), Some(Code::Unavailable));
        assert_eq!(ada.resign(game.id).await.unwrap_err().code(), Some(Code::Unavailable));
        assert_eq!(ada.hint(game.id, None, None).await.unwrap_err().code(), Some(Code::Unavailable));
        assert_eq!(server.health().await, 503);
        assert_eq!(ada.game(game.id).await.unwrap(), game);
        ada.leaderboard(BoardName::Overall, Period::All, Page::first(10)).await.unwrap();

        limit(&server, Resource::FSIZE, room);
        assert_eq!(server.health().await, 200);
        let saved = eventually(async || socket.play(last).await.ok()).await.game;
        assert_eq!((saved.turn, saved.assisted), (1, false));
        assert_eq!(watcher.changed().await.unwrap(), &saved, "the watcher's first update is the first saved move");
        crowd.make_moves(200).await;
        assert!(crowd.meet(Some(Code::Unavailable)).await.iter().all(|&met| met == Some(Code::Unavailable)));
        crowd.audit(&server, &scratch.database()).await;
    }

    fn send(server: &Program, text: &str) -> TcpStream {
        let mut stream = TcpStream::connect(server.address()).unwrap();
        stream.write_all(text.as_bytes()).unwrap();
        stream
    }

    #[tokio::test]
    async fn idle_connections_give_their_descriptors_to_new_ones_and_do_not_hold_up_a_stop() {
        let scratch = ScratchDatabase::sqlite();
        let mut server = Program::serve(&scratch.database());
        limit(&server, Resource::NOFILE, 100);
        let answered = |_| {
            let mut stream = send(&server, "GET /healthz HTTP/1.1\r\nHost: test\r\n\r\n");
            // This is less than a head's 10 s, so no time limit can have made the room.
            stream.set_read_timeout(Some(std::time::Duration::from_secs(8))).unwrap();
            let mut status = [0; 12];
            stream.read_exact(&mut status).unwrap();
            assert_eq!(&status, b"HTTP/1.1 200");
            stream
        };
        let mut idle: Vec<_> = (0..110).map(answered).collect();
        idle[0].read_to_end(&mut Vec::new()).unwrap();
        assert!(server.stop("TERM").await.success());
        assert!(!server.log().contains("stopping without"), "{}", server.log());
    }

    #[tokio::test]
    async fn running_out_of_descriptors_stops_neither_play_nor_the_server() {
        let scratch = ScratchDatabase::sqlite();
        let server = Program::serve(&scratch.database());
        let (ada, _) = server.player("Ada").await;
        let mut socket = ada.game_socket(ada.new_game().await.unwrap().id).await.unwrap();

        limit(&server, Resource::NOFILE, 64);
        let stalled: Vec<_> = (0..100).map(|_| send(&server, "GET /")).collect();
        eventually(async || server.log().contains("cannot accept connections").then_some(())).await;
        for _ in 0..10 {
            socket.play(socket.game().legal_moves[0]).await.unwrap();
        }
        socket.hint(None, Some(1)).await.unwrap();
        socket.resign().await.unwrap();

        drop(stalled);
        let newcomer = twenty48_client::Client::new(server.address()).unwrap();
        assert_eq!(newcomer.game(socket.game().id).await.unwrap().turn, 10);
    }
}
