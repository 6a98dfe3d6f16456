//! Routes for the leaderboard.

use axum::{Json, extract::State};
use serde::Deserialize;
use twenty48_protocol::{BoardName, Leaderboard, Period};
use utoipa_axum::routes;
use uuid::Uuid;

use crate::{
    domain::{error::Result, view::Selection},
    web::{
        app::{AppState, Routes},
        query::{Limit, Query},
    },
};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(get_leaderboard))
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

/// Read a page of a leaderboard
///
/// Each player appears once, with their best game.
#[utoipa::path(get, path = "/leaderboard", tag = "leaderboard", params(PageQuery),
    responses((status = 200, description = "The page", body = Leaderboard)))]
async fn get_leaderboard(State(app): AppState, Query(query): Query<PageQuery>) -> Result<Json<Leaderboard>> {
    let selection = Selection::new(query.board, query.period)?;
    app.services.leaderboards.page(selection, query.cursor.as_deref(), query.around, query.limit.0).await.map(Json)
}
