//! Several real servers on one PostgreSQL. `cargo xtask postgres` starts one and runs these, one at a time.

#[path = "../support/crowd.rs"]
mod crowd;
mod deadlines;
#[path = "../support/entrants.rs"]
mod entrants;
mod faults;
mod pooler;
#[path = "../support/program.rs"]
mod program;
#[path = "../support/relay.rs"]
mod relay;
mod side_by_side;
mod upgrades;

use std::{env, process::Command, thread};

use twenty48_client::{
    Client, Error, Page,
    protocol::{BoardName, Code, Direction, Period, Replay, Scope, Seed},
};
use twenty48_server::{Database, testing::ScratchDatabase};

use crate::{
    crowd::Crowd,
    program::{Program, admin, command, complaint, eventually},
};

fn setting(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("{name} is not set: run these tests with `cargo xtask postgres`"))
}

async fn empty_database() -> Database {
    ScratchDatabase::postgres(&setting("TWENTY48_TEST_POSTGRES")).await.database()
}

/// Two servers, and one player's client on each.
async fn pair() -> ([Program; 2], [Client; 2]) {
    let database = empty_database().await;
    let servers = [Program::serve(&database), Program::serve(&database)];
    let (_, token) = servers[0].player("Ada").await;
    let clients = [0, 1].map(|index| servers[index].client.with_token(&token));
    (servers, clients)
}

#[track_caller]
fn one_winner<T: std::fmt::Debug>(outcomes: (Result<T, Error>, Result<T, Error>), code: Code) -> T {
    match outcomes {
        (Ok(won), Err(lost)) | (Err(lost), Ok(won)) if lost.code() == Some(code) => won,
        outcomes => panic!("{outcomes:?}"),
    }
}

#[tokio::test]
async fn servers_start_at_the_same_instant_on_an_empty_database() {
    for _ in 0..3 {
        let database = empty_database().await;
        let servers =
            thread::scope(|scope| [(); 4].map(|()| scope.spawn(|| Program::serve(&database))).map(|s| s.join()));
        for (index, server) in servers.into_iter().enumerate() {
            server.unwrap().player(&format!("Player {index}")).await;
        }
    }
}

#[tokio::test]
async fn a_game_that_matches_an_engine_is_marked_once_by_whichever_servers_have_the_check_on() {
    let database = empty_database().await;
    let idle = Program::serve_with(&database, &["--no-engine-check"]);
    let checking = [Program::serve(&database), Program::serve(&database)];
    let (ada, _) = idle.player("Ada").await;
    let mut game = ada.new_game().await.unwrap();
    while game.turn < 350 {
        let best = checking[0].client.analyze(game.board, None, Some(2)).await.unwrap().best.unwrap();
        game = ada.play(&game, best).await.unwrap().game;
    }
    let mut socket = ada.game_socket(game.id).await.unwrap();
    socket.resign().await.unwrap();
    while !socket.game().assisted {
        socket.changed().await.unwrap();
    }
    let lines = || checking.iter().map(|server| server.log().matches("now assisted").count()).sum::<usize>();
    assert_eq!(eventually(async || Some(lines()).filter(|&lines| lines > 0)).await, 1);
    admin(&database, &["verify"]).await;
}

#[tokio::test]
async fn one_game_is_played_through_each_server_in_turn() {
    let (_servers, clients) = pair().await;
    let mut game = clients[0].new_game().await.unwrap();
    while let Some(&direction) = game.legal_moves.first() {
        let (mover, reader) = (&clients[game.turn as usize % 2], &clients[(game.turn as usize + 1) % 2]);
        game = mover.play(&game, direction).await.unwrap().game;
        assert_eq!(reader.game(game.id).await.unwrap(), game);
    }
    assert_eq!(clients[1].replay(game.id).await.unwrap().replay.play().unwrap().board(), game.board);
    let page =
        async |client: &Client| client.leaderboard(BoardName::Online, Period::All, Page::first(5)).await.unwrap();
    assert_eq!(page(&clients[0]).await, page(&clients[1]).await);
    assert_eq!(page(&clients[0]).await.entries[0].game_id, game.id);
}

#[tokio::test]
async fn collisions_across_servers_have_one_winner() {
    let ([one, two], [left, right]) = pair().await;
    let (rival, _) = two.player("Rival").await;
    let mut game = left.new_game().await.unwrap();
    for round in 0..20 {
        let (first, last) = (game.legal_moves[0], *game.legal_moves.last().unwrap());
        game = one_winner(tokio::join!(left.play(&game, first), right.play(&game, last)), Code::StaleTurn).game;
        assert_eq!(right.game(game.id).await.unwrap(), game);

        let seed = Seed::new([round; 32]);
        let opening: Vec<Direction> = twenty48_core::Game::new(seed).board().legal_moves().take(1).collect();
        let replay = Replay::new(seed, opening, false);
        one_winner(tokio::join!(left.upload(&replay), rival.upload(&replay)), Code::SeedTaken);

        let (name, shouted) = (format!("Twin {round}"), format!("TWIN {round}"));
        let sign_ups = tokio::join!(one.client.create_player(Some(&name)), two.client.create_player(Some(&shouted)));
        one_winner(sign_ups, Code::NameTaken);

        let code = left.create_pairing(Scope::Full).await.unwrap().code;
        one_winner(tokio::join!(one.client.claim(&code), two.client.claim(&code)), Code::NotFound);
    }
}

#[tokio::test]
async fn a_change_reaches_the_sockets_of_the_other_server() {
    let ([_one, two], [left, _]) = pair().await;
    let mut game = left.new_game().await.unwrap();
    let mut watcher = two.client.game_socket(game.id).await.unwrap();
    let mut leaderboard = two.client.leaderboard_socket(BoardName::Online, Period::All, 5).await.unwrap();
    // With no notifications, each of these would wait for the sweep, and the test would run out of time.
    let follow = async {
        while game.turn < 30 && !game.legal_moves.is_empty() {
            game = left.play(&game, game.legal_moves[0]).await.unwrap().game;
            assert_eq!(watcher.changed().await.unwrap(), &game);
        }
    };
    tokio::time::timeout(std::time::Duration::from_secs(60), follow).await.unwrap();
    left.resign(game.id).await.unwrap();
    assert_eq!(leaderboard.changed().await.unwrap().entries[0].game_id, game.id);

    let code = left.create_pairing(Scope::Full).await.unwrap().code;
    let guest = two.client.with_token(&two.client.claim(&code).await.unwrap().token);
    let mut socket = guest.game_socket(guest.new_game().await.unwrap().id).await.unwrap();
    socket.resign().await.unwrap();
    let other = left.tokens().await.unwrap().into_iter().find(|token| !token.current).unwrap();
    left.revoke_token(other.id).await.unwrap();
    assert_eq!(eventually(async || socket.resign().await.err()).await.code(), Some(Code::Unauthorized));
}

#[tokio::test]
async fn killing_one_server_under_load_loses_nothing() {
    let database = empty_database().await;
    let (mut doomed, survivor) = (Program::serve(&database), Program::serve(&database));
    let mut crowd = Crowd::sign_up(&survivor, 12).await;
    for _ in 0..3 {
        crowd.play_on(&[&doomed, &survivor]);
        crowd.make_moves(600).await;
        doomed.stop("KILL").await;
        crowd.make_moves(300).await;
        doomed = Program::serve(&database);
    }
    crowd.audit(&doomed, &database).await;
}

#[tokio::test]
async fn a_crash_of_postgres_under_load_gives_503_and_loses_nothing() {
    let database = empty_database().await;
    let (one, two) = (Program::serve(&database), Program::serve(&database));
    let mut crowd = Crowd::sign_up(&one, 12).await;
    let (ada, token) = one.player("Ada").await;
    let game = ada.new_game().await.unwrap();
    let mut watcher = two.client.game_socket(game.id).await.unwrap();
    let control = async |action: &'static str| {
        let mut command = Command::new(setting("TWENTY48_TEST_POSTGRES_CONTROL"));
        assert!(tokio::task::spawn_blocking(move || command.arg(action).status()).await.unwrap().unwrap().success());
    };
    crowd.play_on(&[&one, &two]);
    crowd.make_moves(600).await;

    control("crash").await;
    crowd.meet(Some(Code::Unavailable)).await;
    let refused = ada.play(&game, game.legal_moves[0]).await;
    let health = one.health().await;
    control("start").await;
    assert_eq!(health, 503);
    assert_eq!(refused.unwrap_err().code(), Some(Code::Unavailable));

    crowd.make_moves(600).await;
    let game = eventually(async || ada.play(&game, game.legal_moves[0]).await.ok()).await.game;
    assert_eq!(watcher.changed().await.unwrap(), &game);
    two.client.with_token(&token).play(&game, game.legal_moves[0]).await.unwrap();
    assert!(crowd.meet(Some(Code::Unavailable)).await.iter().all(|&met| met == Some(Code::Unavailable)));
    crowd.audit(&two, &database).await;
}

#[tokio::test]
async fn writes_resume_when_the_database_is_no_longer_read_only() {
    let scratch = ScratchDatabase::postgres(&setting("TWENTY48_TEST_POSTGRES")).await;
    let server = Program::serve(&scratch.database());
    // A session keeps the setting that it started with, and the server has not opened one for writing yet.
    scratch
        .tamper("DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET default_transaction_read_only = on', current_database()); END $$")
        .await;
    assert_eq!(server.client.create_player(None).await.unwrap_err().code(), Some(Code::Unavailable));
    assert_eq!(server.health().await, 503);
    scratch
        .tamper(
            "DO $$ BEGIN COMMIT; SET TRANSACTION READ WRITE; \
             EXECUTE format('ALTER DATABASE %I RESET ALL', current_database()); END $$",
        )
        .await;
    assert_eq!(server.health().await, 200);
    server.player("Ada").await;
}

#[tokio::test]
async fn tls_to_the_database_is_verified() {
    // The scratch server lets this user in only over TLS.
    let url = empty_database().await.argument().replace("://postgres@", "://tls_only@");
    let refusal = |query: &str| {
        complaint(&command(&["serve", "--listen", "0", "--database", &format!("{url}?{query}")]).output().unwrap())
    };
    assert!(refusal("sslmode=disable").contains("no encryption"));
    assert!(refusal("sslmode=verify-full").contains("certificate"));
    let no_roots = tempfile::NamedTempFile::new().unwrap();
    for mode in ["", "sslmode=prefer&", "sslmode=require&"] {
        assert!(refusal(&format!("{mode}sslrootcert={}", no_roots.path().display())).contains("certificate"));
    }
    assert!(refusal("sslrootcert=system").contains("certificate"));
    let mut by_variable = command(&["serve", "--listen", "0", "--database", &format!("{url}?sslmode=require")]);
    assert!(complaint(&by_variable.env("PGSSLROOTCERT", no_roots.path()).output().unwrap()).contains("certificate"));
    // The certificate is for 127.0.0.1, and for no name.
    let (root, misnamed) = (setting("TWENTY48_TEST_POSTGRES_CERTIFICATE"), "host=localhost&hostaddr=127.0.0.1");
    assert!(refusal(&format!("sslrootcert={root}&{misnamed}")).contains("not valid for name"));
    for more in ["", "sslmode=verify-full", &format!("sslmode=verify-ca&{misnamed}")] {
        let trusted = format!("{url}?sslrootcert={root}&{more}");
        Program::serve(&trusted.parse().unwrap()).client.create_player(None).await.unwrap();
    }
}

#[tokio::test]
async fn a_foreign_or_newer_database_is_refused() {
    for (sql, cause) in [
        ("DROP TABLE _sqlx_migrations", "is not a twenty48 database"),
        ("INSERT INTO _sqlx_migrations VALUES (999, 'from the future', now(), true, '', 0)", "from a newer twenty48"),
    ] {
        let scratch = ScratchDatabase::postgres(&setting("TWENTY48_TEST_POSTGRES")).await;
        drop(Program::serve(&scratch.database()));
        scratch.tamper(sql).await;
        let output =
            command(&["serve", "--listen", "0", "--database", &scratch.database().argument()]).output().unwrap();
        assert!(complaint(&output).contains(cause));
    }
}

#[tokio::test]
async fn every_server_obeys_a_ban_and_twins_on_two_servers_get_one_name() {
    let database = empty_database().await;
    let servers = [Program::serve(&database), Program::serve(&database)];
    let [first, second] = [&servers[0].client, &servers[1].client];
    let twins = tokio::join!(first.create_player(Some("Amy")), second.create_player(Some("\u{410}my")));
    let amy = one_winner(twins, Code::NameTaken);
    let mut sockets = Vec::new();
    for client in [first, second].map(|client| client.with_token(&amy.token)) {
        let mut socket = client.game_socket(client.new_game().await.unwrap().id).await.unwrap();
        socket.play(socket.game().legal_moves[0]).await.unwrap();
        sockets.push(socket);
    }
    admin(&database, &["ban", &amy.player.id.to_string()]).await;
    for mut socket in sockets {
        eventually(async || socket.undo().await.err().filter(|error| error.code() == Some(Code::Forbidden))).await;
    }
}
