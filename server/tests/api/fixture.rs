//! Databases that release 0.1.0 wrote, with what that release answered from them. None of the files is ever changed.
//!
//! The last requests to each change things, to show that play goes on.

use std::net::SocketAddr;

use serde_json::Value;
use twenty48_server::{Admin, Clock, Config, Database, Server, testing::ScratchDatabase};

use crate::harness::Raw;

/// Replies may gain keys.
fn holds(reply: &Value, recorded: &Value) -> bool {
    match (reply, recorded) {
        (Value::Object(reply), Value::Object(recorded)) => {
            recorded.iter().all(|(key, value)| reply.get(key).is_some_and(|found| holds(found, value)))
        }
        (Value::Array(reply), Value::Array(recorded)) => {
            reply.len() == recorded.len() && reply.iter().zip(recorded).all(|(found, value)| holds(found, value))
        }
        _ => reply == recorded,
    }
}

/// It has every kind of row: each mode and status of game, long games, a bot, a merged handheld, a deleted player's
/// seed, and pairing codes.
#[tokio::test]
async fn a_version_1_database_opens_whole() {
    assert_eq!(open(&[("", include_bytes!("../fixtures/v1.db"))], include_str!("../fixtures/v1.jsonl")).await, (3, 9));
}

/// An upload, a rename, a pairing code and the moves that fill a chunk are only in its WAL.
#[tokio::test]
async fn a_version_1_database_of_a_killed_server_opens_whole() {
    let files = [
        ("", &include_bytes!("../fixtures/v1-killed.db")[..]),
        ("-wal", include_bytes!("../fixtures/v1-killed.db-wal")),
    ];
    assert_eq!(open(&files, include_str!("../fixtures/v1-killed.jsonl")).await, (2, 5));
}

/// The same rows in a new database of schema 1, which under `cargo xtask postgres` is a PostgreSQL one.
#[tokio::test]
async fn a_version_1_database_of_either_kind_is_migrated_whole() {
    let scratch = ScratchDatabase::new().await;
    scratch.restore_without_migrating(include_bytes!("../fixtures/v1.db")).await;
    assert_eq!(serve(scratch.database(), include_str!("../fixtures/v1.jsonl")).await, (3, 9));
}

/// Serves the files, each of which is named by its suffix.
async fn open(files: &[(&str, &[u8])], answers: &str) -> (u64, u64) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("twenty48.db");
    for (suffix, bytes) in files {
        std::fs::write(folder.path().join(format!("twenty48.db{suffix}")), bytes).unwrap();
    }
    serve(Database::file(file), answers).await
}

/// Serves a database and checks the answers. Returns how many players and games are verified.
async fn serve(database: Database, answers: &str) -> (u64, u64) {
    let mut lines = answers.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let mut config = Config::new(SocketAddr::from(([127, 0, 0, 1], 0)), database.clone());
    config.clock = Clock::manual(lines.next().unwrap()["now"].as_str().unwrap().parse().unwrap());
    let server = Server::start(config).await.unwrap();

    for step in lines {
        let anyone = Raw::new(server.address());
        let raw = step["token"].as_str().map(|token| anyone.token(token)).unwrap_or(anyone);
        let body = if step["body"].is_null() { String::new() } else { step["body"].to_string() };
        let reply = raw.send(step["method"].as_str().unwrap(), step["path"].as_str().unwrap(), body.as_bytes()).await;
        assert_eq!(step["status"], reply.status, "{step}");
        assert!(holds(&serde_json::from_slice(&reply.body).unwrap(), &step["reply"]), "{step}\n{}", reply.text());
    }
    let verdict = Admin::open(&database).await.unwrap().verify(&mut |_, _| {}).await.unwrap();
    assert_eq!(verdict.faults, [""; 0]);
    (verdict.players, verdict.games)
}
