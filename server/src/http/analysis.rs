//! Routes for the engines.

use axum::{Json, extract::State};
use twenty48_protocol::{Analysis, AnalysisRequest, Hint, HintRequest, Review};
use utoipa_axum::routes;

use crate::{
    domain::{
        caller::{Address, Caller},
        error::Result,
    },
    web::{
        app::{AppState, Routes},
        extract::{Body, Id},
        query::NoQuery,
    },
};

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
    Ok(Json(app.services.hints.hint(address, &caller, id, request).await?.0))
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
    app.services.hints.analyse(address, request.board, HintRequest::new(request.engine, request.depth)).await.map(Json)
}

/// Review a game
///
/// The engine looks less deep in a longer game. `game_active` for a ranked game that is not finished.
#[utoipa::path(get, path = "/games/{id}/review", tag = "engines", params(("id" = Uuid, Path)),
    responses((status = 200, description = "The review", body = Review)))]
async fn review(State(app): AppState, address: Address, Id(id): Id, _: NoQuery) -> Result<Json<Review>> {
    app.services.hints.review(address, id).await.map(Json)
}
