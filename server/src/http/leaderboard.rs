//! Routes for the leaderboard.

use axum::{Json, extract::State, response::Response};
use serde::Deserialize;
use twenty48_protocol::{BoardName, Leaderboard, Period};

use utoipa_axum::routes;
use uuid::Uuid;

use super::{
    AppState, Routes,
    extract::{MaybeCaller, Upgrade},
    query::{Limit, Query},
};
use crate::{
    cursor,
    error::{Error, Result},
    limits::Address,
    socket,
    store::Position,
    view,
};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(get_leaderboard)).routes(routes!(open_leaderboard_socket))
}

#[derive(Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct PageQuery {
    /// `overall` by default.
    board: Option<BoardName>,
    /// `all` by default.
    period: Option<Period>,
    #[serde(default)]
    #[param(value_type = Option<u32>, minimum = 1, maximum = 100, default = 20)]
    limit: Limit,
    /// A page's `next` or `previous`, with the same `board` and `period`.
    cursor: Option<String>,
    /// A player's id, in place of `cursor`: the page has that player as near its middle as the ends allow.
    around: Option<Uuid>,
}

fn or_default(board: Option<BoardName>, period: Option<Period>) -> (BoardName, Period) {
    (board.unwrap_or(BoardName::Overall), period.unwrap_or(Period::All))
}

/// Read a page of a leaderboard
///
/// Each player appears once, with their best game.
#[utoipa::path(get, path = "/leaderboard", tag = "leaderboard", params(PageQuery),
    responses((status = 200, description = "The page", body = Leaderboard)))]
async fn get_leaderboard(State(app): AppState, Query(query): Query<PageQuery>) -> Result<Json<Leaderboard>> {
    let ((board, period), Limit(limit)) = (or_default(query.board, query.period), query.limit);
    let position = match (query.cursor, query.around) {
        (Some(_), Some(_)) => return Err(Error::Invalid("give `cursor` or `around`, not both".into())),
        (Some(cursor), None) => cursor::position(board, period, &cursor)?,
        (None, Some(player)) => Position::Around(player),
        (None, None) => Position::Top,
    };
    Ok(Json(view::leaderboard(board, period, &app.store.page(board, period, position, limit).await?, limit)))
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
    let (board, period) = or_default(query.board, query.period);
    socket::leaderboard::open(app, upgrade, address, board, period, query.limit.0).await
}
