//! The routes for a load balancer and for Prometheus.

use std::sync::Arc;

use axum::{Router, extract::State, http::header, routing::get};

use crate::web::app::{App, AppState};

pub(crate) fn health_route() -> Router<Arc<App>> {
    Router::new()
        .route("/healthz", get(async |State(app): AppState| app.services.check_health().await.map(|()| "ok\n")))
}

pub(crate) fn metrics_route() -> Router<Arc<App>> {
    const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    let metrics = async |State(app): AppState| ([(header::CONTENT_TYPE, OPEN_METRICS)], app.services.metrics.text());
    Router::new().route("/metrics", get(metrics))
}
