//! The client and the terminal commands, against a server whose replies hold words that they do not know.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, SocketAddr, TcpListener, TcpStream},
    thread,
};

use twenty48_client::{
    Client, Page,
    protocol::{BoardName, Code, Engine, Mode, Period, Scope, Seed, Status},
};

use crate::remote::{Home, Site, replay};

const WORD_KEYS: [&str; 6] = ["mode", "status", "scope", "engine", "board", "period"];

/// Starts a proxy that turns every fixed word from the server into one that no release knows, and gives its address.
pub fn newer(site: &Site) -> String {
    proxy(site.server.address(), &WORD_KEYS)
}

fn proxy(server: SocketAddr, keys: &'static [&str]) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let server = TcpStream::connect(server).unwrap();
            client.set_nodelay(true).and(server.set_nodelay(true)).unwrap();
            let (mut from_client, mut to_server) = (client.try_clone().unwrap(), server.try_clone().unwrap());
            thread::spawn(move || (io::copy(&mut from_client, &mut to_server), to_server.shutdown(Shutdown::Both)));
            thread::spawn(move || (replace_words(&server, &client, keys), client.shutdown(Shutdown::Both)));
        }
    });
    address
}

/// Overwrites the string after each of `keys` with as many `x`, so that bodies and socket frames keep their lengths.
fn replace_words(mut from: &TcpStream, mut to: &TcpStream, keys: &[&str]) -> io::Result<()> {
    let openings: Vec<_> = keys.iter().map(|key| format!("\"{key}\":\"")).collect();
    let (mut buffer, mut recent, mut in_word) = ([0; 4096], [0; 16], false);
    while let length @ 1.. = from.read(&mut buffer)? {
        for byte in &mut buffer[..length] {
            in_word &= *byte != b'"';
            if in_word {
                *byte = b'x';
            }
            recent.rotate_left(1);
            recent[15] = *byte;
            in_word |= *byte == b'"' && openings.iter().any(|opening| recent.ends_with(opening.as_bytes()));
        }
        to.write_all(&buffer[..length])?;
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn the_client_reads_every_reply_that_has_an_unknown_word() {
    let site = Site::start().await;
    let token = site.client.create_player(None).await.unwrap().token;
    let ada = Client::new(&newer(&site)).unwrap().with_token(&token);

    let game = ada.new_game().await.unwrap();
    assert_eq!((game.mode, game.status, game.turn), (Mode::Unknown, Status::Unknown, 0));
    assert_eq!(ada.play(&game, game.legal_moves[0]).await.unwrap().game.mode, Mode::Unknown);
    let stale = ada.play(&game, game.legal_moves[0]).await.unwrap_err();
    assert_eq!(stale.problem().unwrap().game.as_ref().unwrap().status, Status::Unknown);
    assert_eq!(ada.games_of(game.player.id, None, Page::first(1)).await.unwrap().games[0].mode, Mode::Unknown);
    assert_eq!(ada.hint(game.id, Some(Engine::Heuristic), Some(1)).await.unwrap().analysis.engine, Engine::Unknown);
    assert_eq!(ada.create_pairing(Scope::Sync).await.unwrap().scope, Scope::Unknown);
    assert_eq!(ada.tokens().await.unwrap()[0].scope, Scope::Unknown);

    let uploaded = ada.upload(&replay(1, 9)).await.unwrap().game;
    assert_eq!(ada.review(uploaded.id).await.unwrap().engine, Engine::Unknown);
    let page = ada.leaderboard(BoardName::Overall, Period::All, Page::first(1)).await.unwrap();
    assert_eq!((page.board, page.period), (BoardName::Unknown, Period::Unknown));
    assert_eq!((page.entries[0].mode, page.entries[0].score), (Mode::Unknown, uploaded.score));
    assert_eq!(ada.leaderboard_socket(BoardName::Overall, Period::All, 1).await.unwrap().page(), &page);

    let mut socket = ada.game_socket(ada.practice(Seed::new([2; 32])).await.unwrap().id).await.unwrap();
    assert_eq!(socket.play(socket.game().legal_moves[0]).await.unwrap().game.mode, Mode::Unknown);
    assert_eq!(socket.hint(Some(Engine::Heuristic), Some(1)).await.unwrap().analysis.engine, Engine::Unknown);
    assert_eq!(socket.undo().await.unwrap().status, Status::Unknown);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_client_reads_a_problem_that_has_an_unknown_code() {
    let site = Site::start().await;
    let error = Client::new(&proxy(site.server.address(), &["code"])).unwrap().me().await.unwrap_err();
    assert_eq!((error.code(), error.problem().unwrap().status), (Some(Code::Unknown), 401));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_server_and_the_options_still_refuse_an_unknown_word() {
    let site = Site::start().await;
    let ada = site.rank("Ada", 1, 9).await;
    let game = ada.new_game().await.unwrap();
    let mut socket = ada.game_socket(game.id).await.unwrap();
    let errors = [
        ada.leaderboard(BoardName::Overall, Period::Unknown, Page::first(1)).await.unwrap_err(),
        ada.create_pairing(Scope::Unknown).await.unwrap_err(),
        socket.hint(Some(Engine::Unknown), None).await.unwrap_err(),
    ];
    let expected = [
        "in the query, `period`: expected one of: all, week, day",
        "`scope`: expected one of: sync, full",
        "`engine`: expected one of: network, heuristic",
    ];
    assert_eq!(errors.map(|error| error.to_string()), expected);
    assert!(Home::new().error(site.url(), &["leaderboard", "--period", "unknown"]).contains("all, week, day\n"));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_commands_do_their_work_and_do_not_guess_at_an_unknown_word() {
    let (home, site) = (Home::new(), Site::start().await);
    let server = newer(&site);
    home.write_replay("game.json", &replay(1, 30));
    assert!(home.text(&server, &["replay", "upload", "game.json"]).contains(", number 1 on the "));
    let table = home.text(&server, &["leaderboard", "--period", "day"]);
    assert!(table.starts_with("unknown, unknown: 1 player\n") && table.lines().count() == 4, "{table}");
    assert_eq!(home.json(&server, &["leaderboard", "--me"])["entries"][0]["mode"], "unknown");
    let played = home.text(&server, &["bot", "--engine", "heuristic", "--depth", "1"]);
    assert!(played.ends_with("is number 1 among bots.\n"), "{played}");
}
