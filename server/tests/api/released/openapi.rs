//! Holds the server's OpenAPI document against that of each release, and tests the comparison on edited copies.

use serde_json::{Value, json};

use super::{compare::breaks, snapshots};
use crate::harness::App;

const FILE: &str = "openapi.json";

async fn current() -> Value {
    App::start().await.raw.get(FILE).await.json(200)
}

#[tokio::test]
async fn the_document_keeps_all_that_each_release_promised() {
    let current = current().await;
    for version in snapshots::versions() {
        snapshots::assert_unbroken(&version, &breaks(&snapshots::read(&version, FILE), &current));
    }
}

#[tokio::test]
#[ignore = "run it once for each release, as docs/development.md says"]
async fn record_the_release() {
    snapshots::record(FILE, &current().await);
}

/// The breaks that one edit of the first release's document causes. In `pointer`, `#` stands for the schemas, and `@`
/// for the start of a path.
fn breaks_after(pointer: &str, value: Option<Value>) -> Vec<String> {
    let released = snapshots::read("0.1.0", FILE);
    let pointer = pointer.replace('#', "/components/schemas/").replace('@', "/paths/~1api~1v1~1");
    breaks(&released, &snapshots::edited(&released, &pointer, value))
}

#[track_caller]
fn assert_found(pointer: &str, value: Option<Value>, expected: &str) {
    let found = breaks_after(pointer, value);
    assert!(found.iter().any(|line| line.contains(expected)), "{pointer}: no {expected:?} in {found:#?}");
}

#[test]
fn whatever_goes_is_found() {
    for (pointer, expected) in [
        ("@replays", "POST /api/v1/replays is gone"),
        ("@players~1me/patch", "PATCH /api/v1/players/me is gone"),
        ("@leaderboard/get/parameters/4", "parameters.query.around is gone"),
        ("@replays/post/responses/200", "POST /api/v1/replays 200 is gone"),
        ("@games/post/requestBody", "body is no longer application/json"),
        ("#Game/properties/won", "Game.won is gone"),
        ("#Game/required/9", "Game.won may be absent"),
        ("#Slide/properties/merged", "Slide.merged is gone"),
        ("#Hint/allOf/0", "Hint.best is gone"),
        ("#HintRequest/properties/depth", "HintRequest.depth is gone"),
        ("#Code/enum/6", "Code lost the word \"stale_turn\""),
        ("#Period/enum/1", "Period lost the word \"week\""),
        ("#Mode/enum", "Mode gained or lost its list of words"),
        ("/components/securitySchemes/token", "token is another kind"),
    ] {
        assert_found(pointer, None, expected);
    }
}

#[test]
fn a_changed_type_or_limit_is_found() {
    for (pointer, value, expected) in [
        ("#Game/properties/score/type", json!("string"), "Game.score changed its type"),
        ("#Game/properties/score/type", json!(["integer", "null"]), "Game.score changed its type"),
        ("#Game/properties/score/format", json!("int64"), "Game.score changed its format"),
        ("#Game/properties/won", json!({}), "Game.won changed its type"),
        ("#Board/maxItems", json!(5), ".board changed its maxItems"),
        ("#MoveRequest/properties/turn/type", json!("integer"), "MoveRequest.turn changed its type"),
        ("#HintRequest/properties/depth/maximum", json!(4), "HintRequest.depth changed its maximum"),
        ("#Rename/properties/name/minLength", json!(3), "Rename.name changed its minLength"),
        ("#Replay/additionalProperties", json!(false), "body changed its additionalProperties"),
        ("#Seed/pattern", json!("^[0-9a-f]{64}$"), "NewGame.seed changed its pattern"),
        ("@games/get/parameters/0/schema/type", json!("string"), "query.limit changed its type"),
        ("@games/get/parameters/0/schema/default", json!(10), "query.limit changed its default"),
        ("@games/get/parameters/0/in", json!("header"), "query.limit is gone"),
        ("@games/get/operationId", json!("live"), "another operationId"),
    ] {
        assert_found(pointer, Some(value), expected);
    }
}

#[test]
fn a_new_demand_on_a_request_is_found() {
    let region = json!({"name": "region", "in": "query", "required": true, "schema": {"type": "string"}});
    for (pointer, value, expected) in [
        ("#MoveRequest/required/-", json!("turn"), "MoveRequest.turn has become required"),
        ("#NewGame/required", json!(["size"]), "NewGame.size has become required"),
        ("@games/get/parameters/-", region, "query.region has become required"),
        ("@games/get/parameters/0/required", json!(true), "query.limit has become required"),
        ("@games/post/requestBody/required", json!(true), "has come to require a body"),
        ("@games/get/security", json!([{"token": []}]), "GET /api/v1/games needs credentials"),
        ("/security", json!([{"token": []}]), "GET /api/v1/games needs credentials"),
    ] {
        assert_found(pointer, Some(value), expected);
    }
}

#[test]
fn a_new_fixed_word_is_found() {
    for name in ["Mode", "Status", "BoardName", "Period", "Scope", "Engine"] {
        assert_found(&format!("#{name}/enum/-"), Some(json!("new")), &format!("{name} gained the word \"new\""));
    }
    let filter = "@players~1{id}~1games/get/parameters/1/schema/enum/-";
    assert_found(filter, Some(json!("new")), "query.status gained the word \"new\"");
}

#[test]
fn additions_and_new_descriptions_pass() {
    for (pointer, value) in [
        ("@contests", json!({"get": {"responses": {}}})),
        ("@games/put", json!({"responses": {}})),
        ("@games/get/parameters/-", json!({"name": "region", "in": "query", "schema": {"type": "string"}})),
        ("@games/get/parameters/0/schema/maximum", json!(200)),
        ("@games/get/description", json!("Other words.")),
        ("@games/post/security/-", json!({})),
        ("#Game/properties/contest", json!({"type": "string", "enum": ["daily"]})),
        ("#Game/description", json!("Other words.")),
        ("#NewGame/properties/contest", json!({"type": "string"})),
        ("#Problem/required/-", json!("turn")),
        ("#Code/enum/-", json!("contest_closed")),
    ] {
        assert_eq!(breaks_after(pointer, Some(value)), [""; 0], "{pointer}");
    }
}
