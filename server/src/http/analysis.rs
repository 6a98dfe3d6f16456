//! Routes for the engines.

use axum::{
    Json,
    extract::State,
    http::header,
    response::{IntoResponse, Response},
};
use twenty48_protocol::{Analysis, AnalysisRequest, Hint, HintRequest, Replay, Review, ReviewedGame};
use twenty48_record::MAX_FILE_BYTES;
use utoipa_axum::routes;

use crate::{
    domain::{
        caller::{Address, Caller},
        error::Result,
    },
    services::limit::OverLimit,
    web::{
        app::{AppState, Routes},
        extract::{Body, File, Id},
        query::NoQuery,
    },
};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(hint)).routes(routes!(analyse)).routes(routes!(review)).routes(routes!(review_file))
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
    Ok(Json(app.services.hints.hint(address, &caller, id, request, OverLimit::Refuse).await?.0))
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
/// A review that is not ready within 10 seconds is a 503 with `pending`, and the work goes on, so ask again.
/// `game_active` for a ranked game that is not finished.
#[utoipa::path(get, path = "/games/{id}/review", tag = "engines", params(("id" = Uuid, Path)),
    responses((status = 200, description = "The review", body = Review)))]
async fn review(State(app): AppState, address: Address, Id(id): Id, _: NoQuery) -> Result<Response> {
    Ok(Json(&*app.services.reviews.of_game(address, id).await?).into_response())
}

/// Review a game file
///
/// The body is a replay, or a 4×4 game from 2048verse, of up to 1 MiB and of any `Content-Type`. Nothing is stored or
/// ranked. After a 503 with `pending`, send the same file again.
#[utoipa::path(post, path = "/reviews", tag = "engines",
    request_body(content((Replay = "application/json"), (String = "text/plain"))),
    responses((status = 200, description = "The game and its review", body = ReviewedGame)))]
async fn review_file(State(app): AppState, address: Address, File(file): File<MAX_FILE_BYTES>) -> Result<Response> {
    let json = app.services.reviews.of_file(address, file).await?;
    Ok(([(header::CONTENT_TYPE, "application/json")], json).into_response())
}
