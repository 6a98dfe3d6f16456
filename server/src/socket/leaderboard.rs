//! A leaderboard's socket, which sends the first page whenever that changes.

use std::pin::pin;

use axum::{extract::State, response::Response};
use serde::Deserialize;
use twenty48_protocol::{BoardName, Period};
use utoipa_axum::routes;

use super::{
    link::{self, Closed, Incoming, Upgrade},
    request,
};
use crate::{
    domain::{caller::Address, error::Result, view::Selection},
    web::{
        app::{AppState, Routes},
        extract::MaybeCaller,
        query::{Limit, Query},
    },
};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(open_leaderboard_socket))
}

#[derive(Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct FeedQuery {
    /// `overall` by default.
    board: Option<BoardName>,
    /// `all` by default.
    period: Option<Period>,
    #[serde(default)]
    #[param(value_type = Option<u32>, minimum = 1, maximum = 100, default = 20)]
    limit: Limit,
}

/// Follow a leaderboard on a WebSocket
///
/// The server sends `{"type": "leaderboard", …}` with the keys of the first page, at once and then within a second
/// of each change to that page.
#[utoipa::path(get, path = "/leaderboard/socket", tag = "sockets", params(FeedQuery),
    responses((status = 101, description = "The socket is open")))]
async fn open_leaderboard_socket(
    State(app): AppState,
    _: MaybeCaller,
    address: Address,
    Query(query): Query<FeedQuery>,
    upgrade: Upgrade,
) -> Result<Response> {
    let mut feed = app.services.leaderboards.follow(Selection::new(query.board, query.period)?, query.limit.0).await?;
    link::upgrade(&app, upgrade, address, async move |mut link| {
        let mut outcome = link.send_json(feed.message()).await;
        while outcome.is_ok() {
            let incoming = link.next(pin!(feed.changed())).await;
            outcome = match incoming {
                Ok(Incoming::Update(Some(()))) => link.send_json(feed.message()).await,
                Ok(Incoming::Message(text)) => link.answer_ping(request::read(text.as_deref())).await,
                Ok(Incoming::Update(None)) | Err(Closed) => Err(Closed),
            };
        }
        Closed
    })
}
