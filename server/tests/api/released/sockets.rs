//! Holds the sockets' messages, which the OpenAPI document does not describe, against those of each release.
//!
//! A snapshot is a conversation: each step names a socket, what to send on it if anything, and the message that came.
//! The test sends the same requests again, and each message must have the keys, types and words that it had.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::snapshots;
use crate::harness::{App, Raw, blocked_seed, replay};

const FILE: &str = "sockets.json";
/// The keys whose values programs match on. Other values, such as times, may differ between runs.
const WORD_KEYS: [&str; 8] = ["type", "code", "mode", "status", "board", "period", "engine", "moved"];

/// Every type of request with and without its optional keys, and every type of reply and update.
fn script() -> Value {
    let ask = |request: Value| json!({"socket": "player", "send": request});
    json!([
        {"socket": "player"},
        {"socket": "watcher"},
        {"socket": "leaderboard"},
        {"socket": "leaderboard", "send": {"type": "resign", "id": 1}},
        ask(json!({"type": "resign"})),
        ask(json!({"type": "auth", "token": "TOKEN"})),
        ask(json!({"type": "move", "direction": "left"})),
        ask(json!({"type": "move", "direction": "right", "turn": 0, "id": 7})),
        {"socket": "watcher"},
        ask(json!({"type": "move", "direction": "up", "turn": 0, "id": "a label"})),
        ask(json!({"type": "undo", "turn": 1})),
        {"socket": "watcher"},
        ask(json!({"type": "undo"})),
        ask(json!({"type": "hint", "engine": "heuristic", "depth": 1})),
        ask(json!({"type": "hint"})),
        ask(json!({"type": "no such type"})),
        ask(json!({"type": "resign"})),
        ask(json!({"type": "move", "direction": "right"})),
    ])
}

/// Takes the steps on a new practice game, and gives them back with each `receive` set to the message that came.
async fn converse(raw: &Raw, mut steps: Value) -> Value {
    let token = raw.post("players", json!({"name": "Ada"})).await.json(201)["token"].take();
    let ada = raw.token(token.as_str().unwrap());
    ada.post("replays", json!(replay(1000, 9))).await.json(201);
    let game = ada.post("games", json!({"seed": blocked_seed()})).await.json(201);
    let path = format!("games/{}/socket", game["id"].as_str().unwrap());
    let mut sockets = HashMap::new();
    for (name, path) in [("player", &*path), ("watcher", &path), ("leaderboard", "leaderboard/socket")] {
        sockets.insert(name, raw.socket(path).await.unwrap());
    }
    for step in steps.as_array_mut().unwrap() {
        let socket = sockets.get_mut(step["socket"].as_str().unwrap()).unwrap();
        if let Some(request) = step.get("send") {
            socket.send(request.to_string().replace("\"TOKEN\"", &token.to_string())).await;
        }
        step["receive"] = socket.receive().await;
    }
    steps
}

fn breaks(released: &Value, current: &Value) -> Vec<String> {
    let mut found = Vec::new();
    for (index, step) in released.as_array().unwrap().iter().enumerate() {
        let (old, new) = (&step["receive"], &current[index]["receive"]);
        let place = format!("step {index}: {}", old["type"].as_str().unwrap());
        // Clients tell a reply from an update by whether it has this key.
        if old.get("id") != new.get("id") {
            found.push(format!("{place}.id changed from {:?} to {:?}", old.get("id"), new.get("id")));
        }
        compare(&place, old, new, &mut found);
    }
    found
}

fn compare(place: &str, old: &Value, new: &Value, found: &mut Vec<String>) {
    let is_word = WORD_KEYS.iter().any(|key| place.rsplit('.').next() == Some(key));
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            for (key, value) in old {
                match new.get(key) {
                    Some(now) => compare(&format!("{place}.{key}"), value, now, found),
                    None => found.push(format!("{place}.{key} is gone")),
                }
            }
        }
        (Value::Array(old), Value::Array(new)) => match (old.first(), new.first()) {
            (Some(old), Some(new)) => compare(&format!("{place}[]"), old, new, found),
            (Some(_), None) => found.push(format!("{place} is empty")),
            (None, _) => {}
        },
        (Value::Number(old), Value::Number(new)) if !is_word && old.is_f64() == new.is_f64() => {}
        (Value::String(_), Value::String(_)) | (Value::Bool(_), Value::Bool(_)) if !is_word => {}
        _ if old == new => {}
        _ => found.push(format!("{place} changed from {old} to {new}")),
    }
}

#[tokio::test]
async fn the_sockets_answer_as_those_of_each_release_did() {
    for version in snapshots::versions() {
        let (app, released) = (App::start().await, snapshots::read(&version, FILE));
        snapshots::assert_unbroken(&version, &breaks(&released, &converse(&app.raw, released.clone()).await));
    }
}

#[tokio::test]
#[ignore = "run it once for each release, as docs/development.md says"]
async fn record_the_release() {
    let app = App::start().await;
    snapshots::record(FILE, &converse(&app.raw, script()).await);
}

#[test]
fn a_broken_message_is_found_and_an_addition_passes() {
    let released = snapshots::read("0.1.0", FILE);
    for (pointer, value, expected) in [
        ("/7/receive/gained", None, Some("step 7: moved.gained is gone")),
        ("/7/receive/slides/0/from", None, Some("moved.slides[].from is gone")),
        ("/7/receive/slides", Some(json!([])), Some("moved.slides is empty")),
        ("/7/receive/gained", Some(json!("0")), Some("moved.gained changed")),
        ("/7/receive/gained", Some(json!(0.5)), Some("moved.gained changed")),
        ("/7/receive/type", Some(json!("move")), Some("moved.type changed")),
        ("/7/receive/id", Some(json!(8)), Some("moved.id changed")),
        ("/8/receive/id", Some(Value::Null), Some("moved.id changed")),
        ("/9/receive/code", Some(json!("conflict")), Some("error.code changed")),
        ("/0/receive/game/mode", Some(json!("daily")), Some("game.game.mode changed")),
        ("/2/receive/entries/0/rank", None, Some("leaderboard.entries[].rank is gone")),
        ("/7/receive/combo", Some(json!(2)), None),
        ("/9/receive/detail", Some(json!("other words")), None),
    ] {
        let found = breaks(&released, &snapshots::edited(&released, pointer, value));
        match expected {
            Some(expected) => assert!(found.iter().any(|line| line.contains(expected)), "{pointer}: {found:#?}"),
            None => assert_eq!(found, [""; 0], "{pointer}"),
        }
    }
}
