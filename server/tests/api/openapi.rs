//! The OpenAPI document says what the server does.

use std::collections::BTreeSet;

use serde_json::Value;
use twenty48_protocol::Uuid;

use crate::harness::App;

const OPERATIONS: &[&str] = &[
    "DELETE /contests/{id}",
    "DELETE /contests/{id}/entrants/{player_id}",
    "DELETE /players/me",
    "DELETE /players/me/token",
    "DELETE /players/me/tokens/{id}",
    "GET /contests/code/{code}",
    "GET /contests/{id}",
    "GET /contests/{id}/entrants/{player_id}",
    "GET /contests/{id}/games",
    "GET /contests/{id}/socket",
    "GET /contests/{id}/standings",
    "GET /games",
    "GET /games/{id}",
    "GET /games/{id}/check",
    "GET /games/{id}/frames",
    "GET /games/{id}/replay",
    "GET /games/{id}/review",
    "GET /games/{id}/socket",
    "GET /leaderboard",
    "GET /leaderboard/socket",
    "GET /pairing-requests/{code}",
    "GET /players/me",
    "GET /players/me/contests",
    "GET /players/me/tokens",
    "GET /players/{id}",
    "GET /players/{id}/games",
    "GET /players/{id}/games/export",
    "GET /players/{id}/scores",
    "GET /players/{id}/stats",
    "GET /site",
    "PATCH /contests/{id}/entrants/{player_id}",
    "PATCH /players/me",
    "PATCH /players/me/tokens/{id}",
    "POST /analysis",
    "POST /contests",
    "POST /contests/join",
    "POST /contests/{id}/end",
    "POST /contests/{id}/start",
    "POST /games",
    "POST /games/{id}/hint",
    "POST /games/{id}/moves",
    "POST /games/{id}/resign",
    "POST /games/{id}/undo",
    "POST /pairing-requests",
    "POST /pairing-requests/{code}/confirm",
    "POST /pairings",
    "POST /pairings/{code}/claim",
    "POST /players",
    "POST /proofs",
    "POST /replays",
    "POST /reviews",
];

/// Each operation's method, its path under `/api/v1`, and its description.
fn operations(document: &Value) -> Vec<(String, &str, &Value)> {
    let paths = document["paths"].as_object().unwrap().iter();
    paths
        .flat_map(|(path, item)| {
            let path = path.trim_start_matches("/api/v1");
            item.as_object().unwrap().iter().map(move |(method, operation)| (method.to_uppercase(), path, operation))
        })
        .collect()
}

fn references(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(references).collect(),
        Value::Object(keys) => keys.values().flat_map(references).chain(value["$ref"].as_str()).collect(),
        _ => Vec::new(),
    }
}

#[tokio::test]
async fn it_lists_every_route_and_its_references_resolve() {
    let document = App::start().await.raw.get("openapi.json").await.json(200);
    assert!(document["openapi"].as_str().unwrap().starts_with("3.1"));
    let operations = operations(&document);
    let listed: BTreeSet<_> = operations.iter().map(|(method, path, _)| format!("{method} {path}")).collect();
    assert_eq!(listed, OPERATIONS.iter().map(|&operation| operation.into()).collect());
    let ids: BTreeSet<_> =
        operations.iter().map(|(.., operation)| operation["operationId"].as_str().unwrap()).collect();
    assert_eq!(ids.len(), operations.len(), "generated clients need distinct names");
    for reference in references(&document) {
        assert!(document.pointer(reference.trim_start_matches('#')).is_some(), "{reference}");
    }
}

#[tokio::test]
async fn it_knows_which_routes_need_a_token_and_what_they_answer() {
    let app = App::start().await;
    let document = app.raw.get("openapi.json").await.json(200);
    for (method, path, operation) in operations(&document) {
        let id = Uuid::max().to_string();
        let filled = path.replace("{id}", &id).replace("{player_id}", &id).replace("{code}", "AAAAAAAA");
        let reply = app.raw.send(&method, &filled[1..], b"").await;
        let schemes = operation["security"].as_array().map_or(&[][..], Vec::as_slice);
        let needs_token = !schemes.is_empty() && schemes.iter().all(|scheme| !scheme.as_object().unwrap().is_empty());
        assert_eq!(reply.status == 401, needs_token, "{method} {path}");

        let response = operation["responses"].get(reply.status.to_string());
        let response = response.unwrap_or_else(|| panic!("{method} {path} does not list {}", reply.status));
        let response = response["$ref"].as_str().map_or(response, |to| document.pointer(&to[1..]).unwrap());
        assert!(response["content"].get(reply.header("content-type")).is_some(), "{method} {path}: {response}");
    }
}
