//! A contest's socket, which sends the first page of its standings whenever that changes.

use std::pin::pin;

use axum::{
    extract::{State, ws::close_code},
    response::Response,
};
use serde::Deserialize;
use utoipa_axum::routes;

use super::{
    link::{self, Closed, Incoming, Upgrade},
    request,
};
use crate::{
    domain::{caller::Address, error::Result},
    web::{
        app::{AppState, Routes},
        extract::{Id, MaybeCaller},
        query::{Limit, Query},
    },
};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(open_contest_socket))
}

#[derive(Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct FeedQuery {
    /// How many entries each message has.
    #[serde(default)]
    #[param(value_type = Option<u32>, minimum = 1, maximum = 100, default = 100)]
    limit: Limit<100>,
}

/// Follow a contest on a WebSocket
///
/// The server sends `{"type": "standings", …}` with the contest and its first entries, at once and then within a
/// second of each change to them.
#[utoipa::path(get, path = "/contests/{id}/socket", tag = "sockets", security((), ("token" = [])),
    params(("id" = Uuid, Path), FeedQuery), responses((status = 101, description = "The socket is open")))]
async fn open_contest_socket(
    State(app): AppState,
    MaybeCaller(caller): MaybeCaller,
    address: Address,
    Id(id): Id,
    Query(query): Query<FeedQuery>,
    upgrade: Upgrade,
) -> Result<Response> {
    let mut feed = app.services.contests.follow(caller.as_ref(), id, query.limit.0).await?;
    link::upgrade(&app, upgrade, address, async move |mut link| {
        let mut outcome = link.send_json(feed.message()).await;
        while outcome.is_ok() {
            let incoming = link.next(pin!(feed.changed())).await;
            outcome = match incoming {
                Ok(Incoming::Update(Some(()))) => link.send_json(feed.message()).await,
                Ok(Incoming::Update(None)) => Err(link.close(close_code::NORMAL, "the contest was deleted").await),
                Ok(Incoming::Message(text)) => link.answer_ping(request::read(text.as_deref())).await,
                Err(Closed) => Err(Closed),
            };
        }
        Closed
    })
}
