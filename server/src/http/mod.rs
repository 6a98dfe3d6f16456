//! The HTTP door. Handlers only translate: they hold no rules and no SQL.

mod analysis;
mod connection;
mod extract;
mod games;
mod leaderboard;
mod observe;
mod openapi;
mod pages;
mod players;
mod problem;
mod query;

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    extract::State,
    http::{HeaderValue, Method, Uri, header},
    middleware,
    response::{IntoResponse, Response},
    routing::get,
};
use tower_http::{
    compression::CompressionLayer,
    cors::{AllowHeaders, Any, CorsLayer},
    set_header::SetResponseHeaderLayer,
};
use utoipa_axum::router::OpenApiRouter;

pub(crate) use self::{connection::accept, extract::Upgrade, observe::Trace, problem::problem, query::MAX_LIMIT};
use crate::{app::App, error::Error};

type AppState = State<Arc<App>>;
type Routes = OpenApiRouter<Arc<App>>;

pub(crate) fn router(app: &Arc<App>) -> Router {
    let routes = [players::routes(), games::routes(), analysis::routes(), leaderboard::routes()];
    let api = routes.into_iter().fold(Routes::new(), Routes::merge);
    let (api, document) = Routes::with_openapi(openapi::outline()).nest("/api/v1", api).split_for_parts();
    let documents =
        pages::routes().route("/api/v1/openapi.json", openapi::route(document)).layer(CompressionLayer::new());
    let cors = (CorsLayer::new().allow_origin(Any).allow_headers(AllowHeaders::mirror_request()))
        .allow_methods([Method::GET, Method::POST, Method::PATCH, Method::DELETE])
        .expose_headers([header::RETRY_AFTER, observe::REQUEST_ID])
        .max_age(Duration::from_secs(7200));
    let default = |name, value| SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value));
    (api.merge(documents).route("/healthz", get(health)))
        .fallback(not_found)
        .method_not_allowed_fallback(async || Error::MethodNotAllowed)
        .layer((
            cors,
            default(header::CACHE_CONTROL, "no-store"),
            default(header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            middleware::from_fn_with_state(app.clone(), observe::observe),
        ))
        .with_state(app.clone())
}

pub(crate) fn metrics_router(app: &Arc<App>) -> Router {
    const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    let metrics = async |State(app): AppState| ([(header::CONTENT_TYPE, OPEN_METRICS)], app.metrics.text());
    Router::new().route("/metrics", get(metrics)).with_state(app.clone())
}

async fn health(State(app): AppState) -> Result<&'static str, Error> {
    app.store.ping().await.map(|()| "ok\n")
}

async fn not_found(uri: Uri) -> Response {
    if uri.path() == "/api" || uri.path().starts_with("/api/") {
        return Error::NotFound("route; /docs lists them").into_response();
    }
    pages::not_found()
}
