//! Routes for what the engine check has found.

use axum::{Json, extract::State};
use serde::Deserialize;
use twenty48_protocol::{CheckedGamePage, GameCheck};
use utoipa_axum::routes;

use crate::{
    domain::{caller::Caller, error::Result},
    web::{
        app::{AppState, Routes},
        extract::Id,
        query::{self, Limit, NoQuery, Query},
    },
};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(get_game_check)).routes(routes!(list_contest_games))
}

/// See how a game's engine check stands
///
/// A person's game in a contest, or in the top 100 of an unassisted leaderboard, is compared with the server's engines
/// in the background. Ask again while `pending` is true.
#[utoipa::path(get, path = "/games/{id}/check", tag = "games", params(("id" = Uuid, Path)),
    responses((status = 200, description = "How the check stands", body = GameCheck)))]
async fn get_game_check(State(app): AppState, Id(id): Id, _: NoQuery) -> Result<Json<GameCheck>> {
    app.services.fair_play.check_of(id).await.map(Json)
}

#[derive(Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct GamesQuery {
    /// True leaves out the games that have no `suspicions`.
    #[serde(default, deserialize_with = "query::flag")]
    #[param(value_type = Option<bool>, default = false)]
    suspicious: bool,
    #[serde(default)]
    #[param(value_type = Option<u32>, minimum = 1, maximum = 100, default = 20)]
    limit: Limit,
    /// A page's `next`.
    cursor: Option<String>,
}

/// List a contest's games with their pace and agreement
///
/// Only for its host. It has the games of at least one move, finished or not, of the entrants in the standings.
#[utoipa::path(get, path = "/contests/{id}/games", tag = "contests", security(("token" = [])),
    params(("id" = Uuid, Path), GamesQuery),
    responses((status = 200, description = "Highest score first", body = CheckedGamePage)))]
async fn list_contest_games(
    State(app): AppState,
    caller: Caller,
    Id(id): Id,
    Query(query): Query<GamesQuery>,
) -> Result<Json<CheckedGamePage>> {
    let (fair_play, cursor) = (&app.services.fair_play, query.cursor.as_deref());
    fair_play.contest_games(&caller, id, query.suspicious, cursor, query.limit.0).await.map(Json)
}
