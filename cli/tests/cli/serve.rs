//! Starting `twenty48 serve`: its options, what it says, and what it refuses.

use std::{
    fs,
    io::{Read, Write},
    net::{TcpListener, TcpStream},
    path::Path,
};

use serde_json::Value;
use twenty48_client::protocol::Scope;
use twenty48_server::{Database, testing::ScratchDatabase};

use crate::program::{Program, command, complaint, eventually};

fn refusal(database: &Path, listen: &str) -> String {
    let before = fs::read(database).ok();
    let output = command(&["serve", "--listen", listen, "--database", database.to_str().unwrap()]).output().unwrap();
    assert!(output.stdout.is_empty());
    assert_eq!(fs::read(database).ok(), before, "the file was changed");
    complaint(&output)
}

fn get(address: &str, path: &str) -> String {
    let (mut stream, mut reply) = (TcpStream::connect(address).unwrap(), String::new());
    write!(stream, "GET {path} HTTP/1.1\r\nHost: test\r\nConnection: close\r\n\r\n").unwrap();
    stream.read_to_string(&mut reply).unwrap();
    reply
}

/// A database that a server has set up, and then `sql` has changed.
async fn tampered(sql: &'static str) -> ScratchDatabase {
    let scratch = ScratchDatabase::sqlite();
    drop(Program::serve(&scratch.database()));
    scratch.tamper(sql).await;
    scratch
}

#[test]
fn a_port_in_use_is_refused_before_a_database_is_made() {
    let (folder, taken) = (tempfile::tempdir().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = taken.local_addr().unwrap().to_string();
    let line = refusal(&folder.path().join("new.db"), &address);
    assert!(line.contains(&address) && line.contains("another program"), "{line}");
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_database_that_cannot_be_opened_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    assert!(refusal(&folder.path().join("nowhere/new.db"), "0").contains("its folder does not exist"));
    assert!(refusal(folder.path(), "0").contains("it is not a file"));
    assert!(refusal(Path::new("mysql://localhost/games"), "0").contains("a postgres:// URL"));
}

#[test]
fn a_file_that_is_no_database_is_refused_and_nothing_is_left_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("notes.txt");
    for text in ["\n", "Dear diary", &"A long letter. ".repeat(1000)] {
        fs::write(&file, text).unwrap();
        assert!(refusal(&file, "0").contains("notes.txt is not a twenty48 database"));
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}

#[tokio::test]
async fn another_programs_database_is_refused() {
    for sql in ["DROP TABLE _sqlx_migrations", "UPDATE _sqlx_migrations SET description = 'create recipes'"] {
        let scratch = tampered(sql).await;
        assert!(refusal(Path::new(&scratch.database().argument()), "0").contains("is not a twenty48 database"));
    }
}

#[tokio::test]
async fn a_database_from_a_newer_version_is_refused() {
    let sql = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time) \
               VALUES (999, 'from the future', 1, x'00', 0)";
    let scratch = tampered(sql).await;
    let line = refusal(Path::new(&scratch.database().argument()), "0");
    assert!(line.contains("newer twenty48 (schema 999") && line.contains("upgrade"), "{line}");
}

#[tokio::test]
async fn a_second_server_on_one_file_is_refused_and_the_first_goes_on() {
    let scratch = ScratchDatabase::sqlite();
    let (first, file) = (Program::serve(&scratch.database()), scratch.database().argument());
    assert!(refusal(Path::new(&file), "0").contains("is in use"));
    #[cfg(unix)]
    {
        let link = Path::new(&file).with_file_name("link.db");
        std::os::unix::fs::symlink(&file, &link).unwrap();
        assert!(refusal(&link, "0").contains("is in use"));
    }
    first.player("Ada").await;
}

#[test]
fn a_password_stays_out_of_errors_and_help() {
    // A port that was free a moment ago, so that the connection is refused.
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    for url in [format!("postgres://ada:hunter2@127.0.0.1:{port}/games"), "postgres://ada:hunter2@127.0.0.1:x/".into()]
    {
        assert!(!refusal(Path::new(&url), "0").contains("hunter2"));
        let help = command(&["serve", "--help"]).env("TWENTY48_DATABASE", url).output().unwrap();
        assert!(!String::from_utf8(help.stdout).unwrap().contains("hunter2"));
    }
}

#[tokio::test]
async fn options_come_from_the_environment_and_the_log_starts_with_the_database() {
    let folder = tempfile::tempdir().unwrap();
    let mut serve = command(&["serve"]);
    serve.current_dir(&folder).env("TWENTY48_LISTEN", "localhost:0").env("TWENTY48_NO_RATE_LIMITS", "1");
    let server = Program::start(serve);
    for _ in 0..210 {
        server.client.create_player(None).await.unwrap();
    }
    let log = eventually(async || Some(server.log()).filter(|log| log.lines().count() > 1)).await;
    // The working folder has its links resolved on Unix, and is as it was given on Windows.
    let working = if cfg!(unix) { folder.path().canonicalize().unwrap() } else { folder.path().into() };
    let file = Database::file(working.join("twenty48.db"));
    assert!(log.lines().next().unwrap().ends_with(&file.to_string()), "{log}");
    assert!(log.lines().nth(1).unwrap().contains("--listen 0.0.0.0:2048"), "{log}");
}

#[tokio::test]
async fn an_empty_variable_is_unset_unless_it_names_the_database() {
    let folder = tempfile::tempdir().unwrap();
    let serve = || {
        let mut serve = command(&["serve", "--listen", "127.0.0.1:0"]);
        serve.current_dir(&folder);
        serve
    };
    assert!(complaint(&serve().env("TWENTY48_DATABASE", "").output().unwrap()).contains("database"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);

    let help = String::from_utf8(serve().arg("--help").output().unwrap().stdout).unwrap();
    let names =
        help.split([' ', '=', ']']).filter(|word| word.starts_with("TWENTY48_") && *word != "TWENTY48_DATABASE");
    let mut serve = serve();
    assert!(serve.envs(names.map(|name| (name, ""))).get_envs().len() >= 9, "{help}");
    let server = Program::start(serve);
    server.player("Ada").await;
    eventually(async || server.log().contains("the database is").then_some(())).await;
}

#[tokio::test]
async fn a_handheld_that_waits_to_be_paired_is_not_in_the_usual_log() {
    let scratch = ScratchDatabase::sqlite();
    let server = Program::serve(&scratch.database());
    let request = server.client.request_pairing(false).await.unwrap();
    server.client.with_token(&request.token).me().await.unwrap_err();
    server.player("Ada").await.0.confirm_pairing(&request.code).await.unwrap();
    let log = eventually(async || Some(server.log()).filter(|log| log.contains("/confirm"))).await;
    assert!(["/players/me", &request.code, &request.token].iter().all(|text| !log.contains(text)), "{log}");
}

#[tokio::test]
async fn json_logs_have_request_ids_and_no_secrets() {
    let scratch = ScratchDatabase::sqlite();
    let server = Program::serve_with(&scratch.database(), &["--log-format", "json", "--log-level", "trace"]);
    let (ada, token) = server.player("Ada").await;
    let code = ada.create_pairing(Scope::Full).await.unwrap().code;
    let claimed = server.client.claim(&code).await.unwrap().token;
    ada.game_socket(ada.new_game().await.unwrap().id).await.unwrap().resign().await.unwrap();
    let reply = get(server.address(), "/api/v1/games/42");
    let id = reply.lines().find_map(|line| line.strip_prefix("x-request-id: ")).unwrap();

    let log = eventually(async || Some(server.log()).filter(|log| log.contains(id) && log.ends_with('\n'))).await;
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let line = lines.iter().find(|line| line["span"]["id"] == id).unwrap();
    assert_eq!((&line["route"], &line["status"]), (&"/api/v1/games/{id}".into(), &404.into()));
    assert!([token, code, claimed].iter().all(|secret| !log.contains(secret)), "{log}");
}

#[tokio::test]
async fn metrics_are_only_on_their_own_address() {
    let scratch = ScratchDatabase::sqlite();
    let server = Program::serve_with(&scratch.database(), &["--metrics-listen", "127.0.0.1:0"]);
    let (ada, _) = server.player("Ada").await;
    let mut socket = ada.game_socket(ada.new_game().await.unwrap().id).await.unwrap();
    for _ in 0..3 {
        socket.play(socket.game().legal_moves[0]).await.unwrap();
    }
    let address = async || Some(server.log().split_once("metrics are at http://")?.1.split_once('/')?.0.to_owned());
    let metrics = get(&eventually(address).await, "/metrics");
    for line in [
        "twenty48_moves_total 3",
        "twenty48_sockets 1",
        "twenty48_commit_failures_total 0",
        r#"twenty48_http_requests_total{method="POST",route="/api/v1/games",status="201"} 1"#,
    ] {
        assert!(metrics.lines().any(|found| found == line), "no {line} in {metrics}");
    }
    assert!(get(server.address(), "/metrics").starts_with("HTTP/1.1 404"));
}
