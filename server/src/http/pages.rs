//! The routes of the web pages.

use std::sync::Arc;

use axum::{
    Extension, Router,
    extract::{Path, State},
    http::{HeaderMap, StatusCode, Uri},
    response::{IntoResponse, Redirect, Response},
    routing::get,
};
use serde_json::json;
use twenty48_protocol::Status;

use super::{
    assets,
    layout::{self, Page},
    qr,
};
use crate::{
    domain::error::Result,
    web::{
        app::{App, AppState},
        extract::Id,
        site_path::Root,
    },
};

/// The pages that are the same for every address that leads to them.
const PAGES: [(&str, Page); 5] = [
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
    // The service worker keeps this one, and shows it in place of a page that it cannot get.
    ("/offline", Page { file: "offline.html", title: "Offline", description: "The server cannot be reached." }),
];
const PLAY: Page = Page {
    file: "index.html",
    title: "Play 2048",
    description: "Slide and merge your way to 2048, with hints, replays and a live leaderboard. No sign-up.",
};
const GAME: Page = Page { file: "game.html", title: "Game", description: "A game of 2048." };
const PLAYER: Page = Page { file: "player.html", title: "Player", description: "A 2048 player’s scores and games." };
const JOIN: Page = Page { file: "join.html", title: "Join a contest", description: "Join a 2048 contest. No sign-up." };
const CONTEST: Page = Page { file: "contest.html", title: "Contest", description: "A 2048 contest and its standings." };
const HOST: Page = Page { file: "host.html", ..CONTEST };
const PROJECTOR: Page = Page { file: "projector.html", ..CONTEST };
const PAIR: Page = Page {
    file: "pair.html",
    title: "Pair a handheld",
    description: "Let a 2048 handheld add its games to your player.",
};
/// The pages that take a code. People copy their addresses by hand, with whatever capitals their keyboard gives them.
const CODE_PAGES: [([&str; 3], Page); 2] = [(["/join", "/Join", "/JOIN"], JOIN), (["/pair", "/Pair", "/PAIR"], PAIR)];
const NOT_FOUND: Page = Page { file: "not-found.html", title: "Not found", description: "There is no such page." };

type PageRoot = Extension<Root>;

pub(crate) fn routes() -> Router<Arc<App>> {
    let with_codes = (CODE_PAGES.into_iter().flat_map(|(paths, page)| paths.map(|path| (path, page))))
        .flat_map(|(path, page)| ["", "/{code}"].map(|tail| (format!("{path}{tail}"), page)));
    let contests = [("", CONTEST), ("/host", HOST), ("/projector", PROJECTOR)]
        .map(|(tail, page)| (format!("/contests/{{id}}{tail}"), page));
    let pages = PAGES.map(|(path, page)| (path.to_owned(), page)).into_iter().chain(with_codes).chain(contests);
    let pages = pages.fold(qr::routes(), |router, (path, page)| {
        let show = async move |State(app): AppState, root: PageRoot, headers| html(&app, page, &root, &headers);
        router.route(&path, get(show))
    });
    let from = |find: fn(&str, &HeaderMap) -> Option<Response>| {
        get(async move |State(app): AppState, Extension(root): PageRoot, Path(name): Path<String>, headers| {
            find(&name, &headers).unwrap_or_else(|| not_found(&app, root))
        })
    };
    (pages.route("/", get(play)).route("/games/{id}", get(game)).route("/players/{id}", get(player)))
        .route("/manifest.webmanifest", get(manifest))
        // A service worker looks after the pages at or below its own address.
        .route("/service-worker.js", get(async |headers| assets::file("service-worker.js", &headers).ok_or(())))
        .route("/static/{*name}", from(assets::file))
        .route("/docs/{name}", from(assets::swagger_ui))
}

pub(crate) fn not_found(app: &App, root: Root) -> Response {
    (StatusCode::NOT_FOUND, html(app, NOT_FOUND, &root, &HeaderMap::new())).into_response()
}

async fn play(State(app): AppState, Extension(root): PageRoot, uri: Uri, headers: HeaderMap) -> Response {
    let Root::Below(_) = root else { return html(&app, PLAY, &root, &headers) };
    let query = uri.query().map_or(String::new(), |query| format!("?{query}"));
    Redirect::temporary(&(root.relative_url() + &query)).into_response()
}

/// A game that cannot be read gets a general title. The page asks for the game itself, and says what went wrong.
async fn game(State(app): AppState, root: PageRoot, id: Result<Id>, headers: HeaderMap) -> Response {
    let Ok(Id(id)) = id else { return html(&app, GAME, &root, &headers) };
    let Ok(game) = app.services.games.get(id).await else { return html(&app, GAME, &root, &headers) };
    let title = format!("{}’s game", game.player.name);
    let description = match game.status {
        Status::Active => "A game of 2048 that has not ended yet.".into(),
        _ => format!("A replay and review of a game of 2048. Score: {}. Biggest tile: {}.", game.score, game.max_tile),
    };
    html(&app, Page { title: &title, description: &description, ..GAME }, &root, &headers)
}

async fn player(State(app): AppState, root: PageRoot, id: Result<Id>, headers: HeaderMap) -> Response {
    let Ok(Id(id)) = id else { return html(&app, PLAYER, &root, &headers) };
    let Ok(player) = app.services.players.get(id).await else { return html(&app, PLAYER, &root, &headers) };
    html(&app, Page { title: &player.name, ..PLAYER }, &root, &headers)
}

/// What a browser needs to install the game page as an app.
async fn manifest(State(app): AppState, headers: HeaderMap) -> Response {
    let manifest = json!({
        "name": app.config.site.name,
        "start_url": "./",
        "scope": "./",
        "display": "standalone",
        "background_color": "#131126",
        "icons": [
            {"src": "static/icon.svg", "type": "image/svg+xml", "sizes": "any"},
            {"src": "static/icon.png", "type": "image/png", "sizes": "512x512"},
        ],
    });
    assets::generated(manifest.to_string().into_bytes(), "application/manifest+json", &headers)
}

fn html(app: &App, page: Page, root: &Root, request: &HeaderMap) -> Response {
    assets::generated(layout::render(page, &app.config.site, &root.relative_url()).into_bytes(), "text/html", request)
}
