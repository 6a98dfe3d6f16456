//! Routes for games and replays.

use axum::{Json, extract::State, http::StatusCode};
use serde::Deserialize;
use twenty48_protocol::{
    FramePage, Game, GamePage, LiveGames, MoveRequest, Moved, NewGame, Replay, ScoredReplay, StatusFilter, UndoRequest,
    Uploaded, read_json,
};
use twenty48_record::refuse_seedless;
use utoipa_axum::routes;

use crate::{
    domain::{caller::Caller, error::Result, view},
    services::limit::OverLimit,
    web::{
        app::{AppState, Routes},
        extract::{AnyScope, Body, File, Id},
        query::{self, Limit, NoKeys, NoQuery, Query},
    },
};

const REPLAY_LIMIT_BYTES: usize = 256 << 10;

pub(super) fn routes() -> Routes {
    (Routes::new().routes(routes!(create_game, list_live_games)))
        .routes(routes!(get_game))
        .routes(routes!(play))
        .routes(routes!(undo))
        .routes(routes!(resign))
        .routes(routes!(list_player_games))
        .routes(routes!(get_replay))
        .routes(routes!(list_frames))
        .routes(routes!(upload_replay))
}

/// Start a game
///
/// It is ranked, or practice if a `seed` is given. With a `contest_id` it is a ranked game in that contest.
#[utoipa::path(post, path = "/games", tag = "games", security(("token" = [])), request_body = Option<NewGame>,
    responses((status = 201, description = "The game", body = Game)))]
async fn create_game(
    State(app): AppState,
    caller: Caller,
    Body(new): Body<NewGame>,
) -> Result<(StatusCode, Json<Game>)> {
    Ok((StatusCode::CREATED, Json(app.services.games.create(&caller, new).await?)))
}

#[derive(Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct LiveQuery {
    #[serde(default)]
    #[param(value_type = Option<u32>, minimum = 1, maximum = 100, default = 20)]
    limit: Limit,
}

/// List the games being played
///
/// Active ranked games that moved in the last five minutes, best first.
#[utoipa::path(get, path = "/games", tag = "games", params(LiveQuery),
    responses((status = 200, description = "The games", body = LiveGames)))]
async fn list_live_games(State(app): AppState, Query(query): Query<LiveQuery>) -> Result<Json<LiveGames>> {
    Ok(Json(LiveGames { games: app.services.live_games.list(query.limit.0).await? }))
}

/// Read a game
#[utoipa::path(get, path = "/games/{id}", tag = "games", params(("id" = Uuid, Path)),
    responses((status = 200, description = "The game", body = Game)))]
async fn get_game(State(app): AppState, Id(id): Id, _: NoQuery) -> Result<Json<Game>> {
    app.services.games.get(id).await.map(Json)
}

/// Make a move
///
/// A push that shifts nothing is a 200 with `"moved": false`. If `turn` is given and is not the game's, the reply
/// is `stale_turn`.
#[utoipa::path(post, path = "/games/{id}/moves", tag = "games", security(("token" = [])), params(("id" = Uuid, Path)),
    request_body = MoveRequest, responses((status = 200, description = "What the push did", body = Moved)))]
async fn play(State(app): AppState, caller: Caller, Id(id): Id, Body(push): Body<MoveRequest>) -> Result<Json<Moved>> {
    let outcome = app.services.games.play(&caller, id, push, OverLimit::Refuse).await?;
    Ok(Json(view::moved(outcome.before, &outcome.after)))
}

/// Take back a move
///
/// Only in a practice game. The same move then brings the same tile.
#[utoipa::path(post, path = "/games/{id}/undo", tag = "games", security(("token" = [])), params(("id" = Uuid, Path)),
    request_body = Option<UndoRequest>, responses((status = 200, description = "The game a move ago", body = Game)))]
async fn undo(State(app): AppState, caller: Caller, Id(id): Id, Body(undo): Body<UndoRequest>) -> Result<Json<Game>> {
    Ok(Json(view::game(&app.services.games.undo(&caller, id, undo.turn, false, OverLimit::Refuse).await?.after)))
}

/// End a game
///
/// Its score then counts. A finished game comes back as it is.
#[utoipa::path(post, path = "/games/{id}/resign", tag = "games", security(("token" = [])), params(("id" = Uuid, Path)),
    responses((status = 200, description = "The game", body = Game)))]
async fn resign(State(app): AppState, caller: Caller, Id(id): Id, _: Body<NoKeys>) -> Result<Json<Game>> {
    Ok(Json(view::game(&app.services.games.resign(&caller, id).await?.after)))
}

#[derive(Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct HistoryQuery {
    /// All of them by default.
    #[param(inline)]
    status: Option<StatusFilter>,
    /// With `status=active`, true adds the games in contests. Other lists always have them.
    #[serde(default, deserialize_with = "query::flag")]
    #[param(value_type = Option<bool>, default = false)]
    contests: bool,
    #[serde(default)]
    #[param(value_type = Option<u32>, minimum = 1, maximum = 100, default = 20)]
    limit: Limit,
    /// A page's `next`.
    cursor: Option<String>,
}

/// List a player's games
#[utoipa::path(get, path = "/players/{id}/games", tag = "players", params(("id" = Uuid, Path), HistoryQuery),
    responses((status = 200, description = "Newest first", body = GamePage)))]
async fn list_player_games(
    State(app): AppState,
    Id(id): Id,
    Query(query): Query<HistoryQuery>,
) -> Result<Json<GamePage>> {
    app.services
        .games
        .of_player(id, query.status, query.contests, query.cursor.as_deref(), query.limit.0)
        .await
        .map(Json)
}

/// Download a replay
///
/// `game_active` for a ranked game that is not finished.
#[utoipa::path(get, path = "/games/{id}/replay", tag = "replays", params(("id" = Uuid, Path)),
    responses((status = 200, description = "The replay and its score", body = ScoredReplay)))]
async fn get_replay(State(app): AppState, Id(id): Id, _: NoQuery) -> Result<Json<ScoredReplay>> {
    app.services.replays.get(id).await.map(Json)
}

#[derive(Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct FramesQuery {
    /// The turn of the first frame, 0 by default.
    #[serde(default, deserialize_with = "query::turn")]
    from: Option<u32>,
    #[serde(default)]
    #[param(value_type = Option<u32>, minimum = 1, maximum = 100, default = 20)]
    limit: Limit,
    /// A page's `next`, in place of `from`.
    cursor: Option<String>,
}

/// List a game's boards
///
/// One frame for each turn, from 0 to the last. `game_active` for a ranked game that is not finished.
#[utoipa::path(get, path = "/games/{id}/frames", tag = "replays", params(("id" = Uuid, Path), FramesQuery),
    responses((status = 200, description = "The frames", body = FramePage)))]
async fn list_frames(State(app): AppState, Id(id): Id, Query(query): Query<FramesQuery>) -> Result<Json<FramePage>> {
    app.services.replays.frames(id, query.from, query.cursor.as_deref(), query.limit.0).await.map(Json)
}

/// Upload a replay
///
/// The server plays it again and stores a finished `device` game. A seed counts once, so upload a game only when
/// it has ended. A game from 2048verse has no seed, and is refused.
#[utoipa::path(post, path = "/replays", tag = "replays", security(("token" = [])), request_body = Replay, responses(
    (status = 201, description = "The game, and the player's rank", body = Uploaded),
    (status = 200, description = "This player had already uploaded it", body = Uploaded)))]
async fn upload_replay(
    State(app): AppState,
    AnyScope(caller): AnyScope,
    File(file): File<REPLAY_LIMIT_BYTES>,
) -> Result<(StatusCode, Json<Uploaded>)> {
    refuse_seedless(&file)?;
    let (uploaded, is_new) = app.services.games.upload(&caller, read_json(&file)?).await?;
    Ok((if is_new { StatusCode::CREATED } else { StatusCode::OK }, Json(uploaded)))
}
