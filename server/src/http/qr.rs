//! Draws the QR code that a contest's pages show. The pages have no packages, so they cannot draw it themselves.

use std::sync::Arc;

use axum::{
    Router,
    http::header,
    response::{IntoResponse, Response},
    routing::get,
};
use qrcode::{QrCode, render::svg};
use serde::Deserialize;

use crate::{
    domain::error::{Error, Result},
    web::{app::App, query::Query},
};

/// Room for the longest host name, with a scheme, a port and a code. It also bounds the work of one request.
const MAX_TEXT_BYTES: usize = 300;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct QrQuery {
    text: String,
}

pub(super) fn routes() -> Router<Arc<App>> {
    Router::new().route("/qr.svg", get(draw))
}

/// The picture is black on white, with the margin that a reader needs, and holds none of the text as markup.
async fn draw(Query(QrQuery { text }): Query<QrQuery>) -> Result<Response> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(Error::Invalid(format!("in the query, `text` may be at most {MAX_TEXT_BYTES} bytes")));
    }
    let code = QrCode::new(text).expect("a QR code holds over 2,000 bytes");
    let headers = [(header::CONTENT_TYPE, "image/svg+xml"), (header::CACHE_CONTROL, "max-age=86400")];
    Ok((headers, code.render::<svg::Color>().build()).into_response())
}
