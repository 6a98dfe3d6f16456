//! Puts the routes of `http` and `socket` together, and adds what every reply has in common.

use std::{sync::Arc, time::Duration};

use axum::{
    Extension, Router,
    extract::State,
    http::{HeaderValue, Method, Uri, header},
    middleware,
    response::{IntoResponse, Response},
};
use tower_http::{
    compression::CompressionLayer,
    cors::{AllowHeaders, Any, CorsLayer},
    set_header::SetResponseHeaderLayer,
};

use crate::{
    domain::error::Error,
    http::{self, monitoring, pages},
    openapi, socket,
    web::{
        app::{App, AppState, Routes},
        observe,
        site_path::Root,
    },
};

pub(crate) fn site(app: &Arc<App>) -> Router {
    let api = http::api_routes().merge(socket::routes());
    let (api, document) = Routes::with_openapi(openapi::outline()).nest("/api/v1", api).split_for_parts();
    let documents =
        pages::routes().route("/api/v1/openapi.json", openapi::route(document)).layer(CompressionLayer::new());
    let cors = (CorsLayer::new().allow_origin(Any).allow_headers(AllowHeaders::mirror_request()))
        .allow_methods([Method::GET, Method::POST, Method::PATCH, Method::DELETE])
        .expose_headers([header::RETRY_AFTER, observe::REQUEST_ID])
        .max_age(Duration::from_secs(7200));
    let default = |name, value| SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value));
    (api.merge(documents).merge(monitoring::health_route()))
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

/// The metrics have an address of their own, so that they need not be public.
pub(crate) fn metrics(app: &Arc<App>) -> Router {
    monitoring::metrics_route().with_state(app.clone())
}

async fn not_found(State(app): AppState, Extension(root): Extension<Root>, uri: Uri) -> Response {
    if uri.path() == "/api" || uri.path().starts_with("/api/") {
        return Error::NotFound("route; /docs lists them").into_response();
    }
    pages::not_found(&app, root)
}
