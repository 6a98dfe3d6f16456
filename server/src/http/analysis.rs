//! Routes for the engines.

use axum::{Json, extract::State};
use twenty48_protocol::{Analysis, AnalysisRequest, Hint, HintRequest, Review};
use utoipa_axum::routes;

use super::{
    AppState, Routes,
    extract::{Body, Id},
    query::NoQuery,
};
use crate::{error::Result, limits::Address, store::Caller};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(hint)).routes(routes!(analyse)).routes(routes!(review))
}

/// Ask for a hint
///
/// The game is assisted from then on.
#[utoipa::path(post, path = "/games/{id}/hint", tag = "engines", security(("token" = [])), params(("id" = Uuid, Path)),
    request_body = Option<HintRequest>, responses((status = 200, description = "An analysis, and the game", body = Hint)))]
async fn hint(
    State(app): AppState,
    caller: Caller,
    address: Address,
    Id(id): Id,
    Body(request): Body<HintRequest>,
) -> Result<Json<Hint>> {
    app.limits.searches.take(address)?;
    Ok(Json(app.hints.hint(&app.games, &caller, id, request).await?.0))
}

/// Analyse a board
///
/// A search that would run past one second answers from the deepest level that it finished.
#[utoipa::path(post, path = "/analysis", tag = "engines", request_body = AnalysisRequest,
    responses((status = 200, description = "Every legal move, best first", body = Analysis)))]
async fn analyse(
    State(app): AppState,
    address: Address,
    Body(request): Body<AnalysisRequest>,
) -> Result<Json<Analysis>> {
    app.limits.searches.take(address)?;
    app.hints.analyse(request.board, HintRequest::new(request.engine, request.depth)).await.map(Json)
}

/// Review a game
///
/// The engine looks less deep in a longer game. `game_active` for a ranked game that is not finished.
#[utoipa::path(get, path = "/games/{id}/review", tag = "engines", params(("id" = Uuid, Path)),
    responses((status = 200, description = "The review", body = Review)))]
async fn review(State(app): AppState, address: Address, Id(id): Id, _: NoQuery) -> Result<Json<Review>> {
    app.limits.searches.take(address)?;
    let (replay, _) = app.games.replay(id).await?;
    app.hints.review(replay).await.map(Json)
}
