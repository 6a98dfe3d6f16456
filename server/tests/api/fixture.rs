//! A database that release 0.1.0 wrote, with what that release answered from it. Neither file is ever changed.
//!
//! It has every kind of row: each mode and status of game, long games, a bot, a merged handheld, a deleted player's
//! seed, and pairing codes. The last requests change things, to show that play goes on.

use std::net::SocketAddr;

use serde_json::Value;
use twenty48_server::{Admin, Clock, Config, Database, Server};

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

#[tokio::test]
async fn a_version_1_database_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("twenty48.db");
    std::fs::write(&file, include_bytes!("../fixtures/v1.db")).unwrap();
    let mut lines =
        include_str!("../fixtures/v1.jsonl").lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let mut config = Config::new(SocketAddr::from(([127, 0, 0, 1], 0)), Database::file(&file));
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
    let verdict = Admin::open(&Database::file(&file)).await.unwrap().verify(&mut |_, _| {}).await.unwrap();
    assert_eq!((verdict.players, verdict.games, verdict.faults), (3, 9, vec![]));
}
