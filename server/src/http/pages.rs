//! The web pages, built into the program.

use std::{borrow::Cow, sync::Arc};

use axum::{
    Router,
    body::Body,
    extract::{Path, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use twenty48_protocol::Status;

use super::{
    layout::{self, Page},
    qr,
};
use crate::{
    domain::{
        error::Result,
        secrets::{Digest, hex, sha256},
    },
    web::{
        app::{App, AppState},
        extract::Id,
    },
};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; \
    connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

/// The pages that are the same for every address that leads to them.
const PAGES: [(&str, Page); 5] = [
    (
        "/",
        Page {
            file: "index.html",
            title: "Play 2048",
            description: "Slide and merge your way to 2048, with hints, replays and a live leaderboard. No sign-up.",
        },
    ),
    (
        "/leaderboard",
        Page {
            file: "leaderboard.html",
            title: "Leaderboard",
            description: "The best 2048 scores on this server, and the games being played now.",
        },
    ),
    (
        "/analysis",
        Page {
            file: "analysis.html",
            title: "Analysis board",
            description: "Set up any 2048 position or open a game file, and see what the engine makes of each move.",
        },
    ),
    (
        "/contests",
        Page {
            file: "contests.html",
            title: "Contests",
            description: "Hold a 2048 contest for a class, a club or bots, or join one with its code. No sign-up.",
        },
    ),
    ("/docs", Page { file: "docs.html", title: "API", description: "Every route of the API, for writing a 2048 bot." }),
];
const GAME: Page = Page { file: "game.html", title: "Game", description: "A game of 2048." };
const PLAYER: Page = Page { file: "player.html", title: "Player", description: "A 2048 player’s scores and games." };
const JOIN: Page = Page { file: "join.html", title: "Join a contest", description: "Join a 2048 contest. No sign-up." };
const CONTEST: Page = Page { file: "contest.html", title: "Contest", description: "A 2048 contest and its standings." };
const HOST: Page = Page { file: "host.html", ..CONTEST };
const PROJECTOR: Page = Page { file: "projector.html", ..CONTEST };
/// People copy the first of these from a screen by hand, with whatever capitals their keyboard gives them.
const JOIN_PATHS: [&str; 3] = ["/join", "/Join", "/JOIN"];
const NOT_FOUND: Page = Page { file: "not-found.html", title: "Not found", description: "There is no such page." };

#[derive(rust_embed::Embed)]
#[folder = "../static"]
struct Static;

pub(crate) fn routes() -> Router<Arc<App>> {
    let joins =
        JOIN_PATHS.into_iter().flat_map(|path| ["", "/", "/{code}"].map(|tail| (format!("{path}{tail}"), JOIN)));
    let contests = [("", CONTEST), ("/host", HOST), ("/projector", PROJECTOR)]
        .map(|(tail, page)| (format!("/contests/{{id}}{tail}"), page));
    let pages = PAGES.map(|(path, page)| (path.to_owned(), page)).into_iter().chain(joins).chain(contests);
    let pages = pages.fold(qr::routes(), |router, (path, page)| {
        router.route(&path, get(async move |State(app): AppState, headers: HeaderMap| html(&app, page, &headers)))
    });
    let from = |find: fn(&str, &HeaderMap) -> Option<Response>| {
        get(async move |State(app): AppState, Path(name): Path<String>, headers: HeaderMap| {
            find(&name, &headers).unwrap_or_else(|| not_found(&app))
        })
    };
    (pages.route("/games/{id}", get(game)).route("/players/{id}", get(player)))
        .route("/static/{*name}", from(asset))
        .route("/docs/{name}", from(swagger_ui))
}

pub(crate) fn not_found(app: &App) -> Response {
    (StatusCode::NOT_FOUND, html(app, NOT_FOUND, &HeaderMap::new())).into_response()
}

/// A game that cannot be read gets a general title. The page asks for the game itself, and says what went wrong.
async fn game(State(app): AppState, id: Result<Id>, headers: HeaderMap) -> Response {
    let Ok(Id(id)) = id else { return html(&app, GAME, &headers) };
    let Ok(game) = app.services.games.get(id).await else { return html(&app, GAME, &headers) };
    let title = format!("{}’s game", game.player.name);
    let description = match game.status {
        Status::Active => "A game of 2048 that has not ended yet.".into(),
        _ => format!("A replay and review of a game of 2048. Score: {}. Biggest tile: {}.", game.score, game.max_tile),
    };
    html(&app, Page { title: &title, description: &description, ..GAME }, &headers)
}

async fn player(State(app): AppState, id: Result<Id>, headers: HeaderMap) -> Response {
    let Ok(Id(id)) = id else { return html(&app, PLAYER, &headers) };
    let Ok(player) = app.services.players.get(id).await else { return html(&app, PLAYER, &headers) };
    html(&app, Page { title: &player.name, ..PLAYER }, &headers)
}

fn html(app: &App, page: Page, request: &HeaderMap) -> Response {
    let read = |name: &str| {
        let file = Static::get(name).expect("the pages name only files that are in static/");
        String::from_utf8_lossy(&file.data).into_owned()
    };
    let html = layout::render(page, &app.config.site, &read);
    let digest = sha256(&html);
    reply(Cow::Owned(html.into_bytes()), "text/html", digest, request)
}

fn asset(name: &str, request: &HeaderMap) -> Option<Response> {
    let file = Static::get(name)?;
    Some(reply(file.data, file.metadata.mimetype(), file.metadata.sha256_hash(), request))
}

fn swagger_ui(name: &str, request: &HeaderMap) -> Option<Response> {
    let name = ["swagger-ui.css", "swagger-ui-bundle.js"].into_iter().find(|&known| known == name)?;
    let file = utoipa_swagger_ui::serve(name, Arc::default()).ok()??;
    let digest = sha256(&file.bytes);
    Some(reply(Cow::Owned(file.bytes.into_owned()), &file.content_type, digest, request))
}

/// A browser may keep a file but must ask before using it, so no cache hides a new version.
fn reply(bytes: Cow<'static, [u8]>, media_type: &str, digest: Digest, request: &HeaderMap) -> Response {
    let tag = format!("\"{}\"", &hex(&digest)[..20]);
    let is_known =
        request.get_all(header::IF_NONE_MATCH).iter().any(|tags| tags.to_str().is_ok_and(|tags| tags.contains(&tag)));
    let charset = if media_type.starts_with("text/") { "; charset=utf-8" } else { "" };
    let headers = [
        // Weak, because compression changes the bytes.
        (header::ETAG, format!("W/{tag}")),
        (header::CACHE_CONTROL, "no-cache".into()),
        (header::CONTENT_TYPE, format!("{media_type}{charset}")),
        (header::CONTENT_SECURITY_POLICY, POLICY.into()),
        (header::REFERRER_POLICY, "no-referrer".into()),
    ];
    if is_known {
        (StatusCode::NOT_MODIFIED, headers).into_response()
    } else {
        (headers, Body::from(bytes)).into_response()
    }
}
