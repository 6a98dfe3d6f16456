//! What every request gets: an id, a task of its own, a log line and a count.

use std::time::Instant;

use axum::{
    extract::{MatchedPath, Request, State},
    http::{HeaderName, HeaderValue, Method},
    middleware::Next,
    response::{IntoResponse, Response},
};
use tracing::{Instrument, Span};

use super::app::AppState;
use crate::domain::error::Error;

pub(crate) const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");

/// A request's id. An open socket keeps this in place of a tracing span, which would take some 400 bytes.
#[derive(Clone, Copy)]
pub(crate) struct Trace(u64);

impl Trace {
    pub(crate) fn span(self) -> Span {
        tracing::error_span!("request", id = self.id())
    }

    fn id(self) -> String {
        format!("{:016x}", self.0)
    }
}

/// Logs and labels hold the route and never the path, which may hold a pairing code or any text at all.
pub(crate) async fn observe(State(app): AppState, mut request: Request, next: Next) -> Response {
    let known = [Method::GET, Method::HEAD, Method::POST, Method::PUT, Method::PATCH, Method::DELETE];
    let method = known.iter().find(|known| *known == request.method()).map_or("other", Method::as_str);
    let matched = request.extensions().get::<MatchedPath>().cloned();
    let route = matched.as_ref().map_or("other", MatchedPath::as_str);
    let trace = Trace(rand::random());
    let span = trace.span();
    request.extensions_mut().insert(trace);

    // The task runs to its end even if the client hangs up, so a saved change always reaches the cache and the watchers.
    let start = Instant::now();
    let response = app.tasks.spawn(next.run(request).instrument(span.clone())).await;
    let _entered = span.enter();
    let mut response = response.unwrap_or_else(|panic| Error::Internal(panic.to_string()).into_response());

    let (status, time) = (response.status().as_u16(), start.elapsed());
    app.services.metrics.answered(method, route, status, time);
    let microseconds = time.as_micros() as u64;
    // Moves, hints, proofs and reads are too many for the usual log. The rest tell an operator what happened.
    let is_routine =
        status < 400 && (matches!(method, "GET" | "HEAD") || ROUTINE.iter().any(|end| route.ends_with(end)));
    // A handheld that waits to be paired is told this every two seconds.
    let is_waiting = (status, method, route) == (401, "GET", "/api/v1/players/me");
    if is_routine || is_waiting {
        tracing::debug!(method, route, status, microseconds, "answered");
    } else {
        tracing::info!(method, route, status, microseconds, "answered");
    }
    response.headers_mut().insert(REQUEST_ID, HeaderValue::try_from(trace.id()).expect("hex digits fit a header"));
    response
}

const ROUTINE: [&str; 5] = ["/moves", "/undo", "/hint", "/analysis", "/proofs"];
