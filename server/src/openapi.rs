//! The parts of the OpenAPI document that no single route gives.

use std::sync::Arc;

use axum::{
    body::Bytes,
    http::header,
    routing::{MethodRouter, get},
};
use serde_json::{Value, json};
use twenty48_protocol::Problem;
use utoipa::openapi::{
    ContentBuilder, OpenApi, Ref, RefOr, ResponseBuilder,
    path::{Operation, ParameterIn},
    security::{Http, HttpAuthScheme, SecurityScheme},
};

use crate::web::{app::App, problem::PROBLEM_JSON, query::NoQuery};

const JSON: &str = "application/json";

#[derive(utoipa::OpenApi)]
#[openapi(
    info(
        title = "twenty48",
        version = "1",
        description = "Play 2048, ask an engine for hints, and read the leaderboard.\n\n\
            Sign up with `POST /api/v1/players`, give its `token` to **Authorize**, and start a game. A body is JSON \
            whatever its `Content-Type`, a null stands for an absent key, words match in any letter case, and an \
            unknown key is refused by name. A success reply to a change is sent only once the change is on disk.",
    ),
    components(schemas(Problem))
)]
struct Outline;

pub(crate) fn outline() -> OpenApi {
    let mut outline = <Outline as utoipa::OpenApi>::openapi();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    outline.components.get_or_insert_default().add_security_scheme("token", bearer);
    outline
}

/// The conflicts that each route can report, by the name of its handler.
const CONFLICTS: [(&[&str], &str); 7] = [
    (&["create_player", "rename_me", "rename_entrant"], "`name_taken`"),
    (&["create_game"], "`too_many_games`; in a contest also `contest_closed`, `no_games_left` or `game_active`"),
    (&["play", "hint"], "`game_finished`, or for a move `stale_turn`. Both carry the `game`."),
    (&["undo"], "`cannot_undo`, `stale_turn`, `game_finished` or `too_many_games`"),
    (&["get_replay", "list_frames", "review"], "`game_active`: a ranked game keeps its seed secret until it ends"),
    (&["upload_replay"], "`seed_taken`: a seed counts once"),
    (&["join_contest"], "`contest_closed` or `name_taken`"),
];

/// Each status with which a route may refuse or fail. Swagger UI does not match a status to a range such as `4XX`.
fn problems(operation: &Operation, is_read: bool) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    let name = operation.operation_id.as_deref().unwrap_or_default();
    let takes_token = operation.security.is_some();
    let names_something = operation
        .parameters
        .iter()
        .flatten()
        .any(|key| matches!(key, RefOr::T(key) if key.parameter_in == ParameterIn::Path))
        || ["create_game", "join_contest", "get_leaderboard"].contains(&name);
    let conflicts = CONFLICTS.iter().find(|(names, _)| names.contains(&name)).map(|&(_, codes)| codes);
    [
        ("400", !is_read || name.ends_with("_socket"), "`malformed`: the body or the socket's upgrade cannot be read"),
        ("401", takes_token || name == "create_proof", "`unauthorized`: no token, or an unknown one"),
        ("403", takes_token || name == "create_player", "`forbidden`: not this caller's to do; `reason` may say why"),
        ("404", names_something, "`not_found`, or on a leaderboard `not_ranked`"),
        ("409", conflicts.is_some(), conflicts.unwrap_or_default()),
        ("413", !is_read, "`too_large`: the body is over its limit"),
        ("422", true, "`invalid_request`: a wrong key or value, which `detail` names; in a replay also `illegal_move`"),
        ("429", true, "`rate_limited`, if a limit covers this route: wait for `Retry-After` seconds"),
        ("4XX", true, "Refused, and nothing changed. Match on `code`."),
        ("500", true, "`internal`: a bug in the server"),
        ("503", true, "`unavailable`: wait for `Retry-After` seconds"),
        ("5XX", true, "Failed. A change may or may not have been made, so retry with `turn`."),
    ]
    .into_iter()
    .filter_map(|(status, applies, description)| applies.then_some((status, description)))
}

/// A body that does the usual thing. Without one, Swagger UI makes up a value for every optional key.
///
/// A name or a seed can be used only once, so `static/docs.js` gives each reader fresh ones.
fn example(operation: &Operation) -> Value {
    match operation.operation_id.as_deref().unwrap_or_default() {
        "create_player" => json!({"bot": true}),
        "rename_me" | "rename_entrant" => json!({"name": "Corner Bot"}),
        "label_token" => json!({"kind": "program", "name": "Laptop"}),
        "create_pairing" => json!({"scope": "full"}),
        "create_proof" => json!({"token_prefix": "2048".repeat(4), "nonce": "2048".repeat(8)}),
        "play" => json!({"direction": "left"}),
        "analyse" => json!({"board": [[0, 0, 0, 0], [0, 0, 2, 0], [0, 0, 0, 0], [4, 4, 0, 0]]}),
        "upload_replay" | "review_file" => json!({"version": 1, "seed": "2048".repeat(16), "moves": "LDLDRU"}),
        "create_contest" => json!({"name": "Friday bots", "minutes": 30, "bots": true}),
        "join_contest" => json!({"code": "K7M2QX"}),
        _ => json!({}),
    }
}

/// Adds each route's problems and example, and serves the result.
pub(crate) fn route(mut document: OpenApi) -> MethodRouter<Arc<App>> {
    for path in document.paths.paths.values_mut() {
        let changes = [&mut path.post, &mut path.patch, &mut path.delete].into_iter().flatten();
        let reads = path.get.iter_mut().map(|operation| (operation, true));
        for (operation, is_read) in reads.chain(changes.map(|operation| (operation, false))) {
            for (status, description) in problems(operation, is_read) {
                let problem = ContentBuilder::new().schema(Some(Ref::from_schema_name("Problem"))).build();
                let response = ResponseBuilder::new().description(description).content(PROBLEM_JSON, problem);
                operation.responses.responses.insert(status.into(), response.into());
            }
            let example = example(operation);
            if let Some(RefOr::T(body)) = &mut operation.request_body
                && let Some(RefOr::T(body)) = body.content.get_mut(JSON)
            {
                body.example = Some(example);
            }
        }
    }
    let json = Bytes::from(document.to_json().expect("the document is plain data"));
    get(async move |_: NoQuery| ([(header::CONTENT_TYPE, JSON)], json))
}
