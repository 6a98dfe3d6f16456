//! The web pages, built into the program.

use std::{borrow::Cow, sync::Arc};

use axum::{
    Router,
    body::Body,
    extract::Path,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};

use crate::{
    domain::secrets::{Digest, hex, sha256},
    web::app::App,
};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; \
    connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

const PAGES: [(&str, &str); 5] = [
    ("/", "index.html"),
    ("/leaderboard", "leaderboard.html"),
    ("/games/{id}", "game.html"),
    ("/players/{id}", "player.html"),
    ("/docs", "docs.html"),
];

#[derive(rust_embed::Embed)]
#[folder = "../static"]
struct Static;

pub(crate) fn routes() -> Router<Arc<App>> {
    let pages = PAGES.into_iter().fold(Router::new(), |router, (path, name)| {
        router.route(path, get(async move |headers: HeaderMap| asset(name, &headers).unwrap_or_else(not_found)))
    });
    let from = |find: fn(&str, &HeaderMap) -> Option<Response>| {
        get(async move |Path(name): Path<String>, headers: HeaderMap| find(&name, &headers).unwrap_or_else(not_found))
    };
    pages.route("/static/{*name}", from(asset)).route("/docs/{name}", from(swagger_ui))
}

pub(crate) fn not_found() -> Response {
    (StatusCode::NOT_FOUND, asset("not-found.html", &HeaderMap::new()).unwrap_or_default()).into_response()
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
