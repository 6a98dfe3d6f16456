//! Routes for contests, their entrants and their standings.

use axum::{
    Json,
    extract::State,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::Deserialize;
use twenty48_protocol::{Contest, ContestPage, JoinContest, NewContest, Rename, Standing, Standings};
use utoipa_axum::routes;

use crate::{
    domain::{
        caller::{Address, Caller},
        error::{Error, Result},
    },
    web::{
        app::{AppState, Routes},
        extract::{Body, Id, Ids, MaybeCaller, Segment},
        query::{self, Limit, NoKeys, NoQuery, Query},
    },
};

pub(super) fn routes() -> Routes {
    (Routes::new().routes(routes!(create_contest)))
        .routes(routes!(get_contest, delete_contest))
        .routes(routes!(find_contest))
        .routes(routes!(list_my_contests))
        .routes(routes!(join_contest))
        .routes(routes!(start_contest))
        .routes(routes!(end_contest))
        .routes(routes!(get_entrant, rename_entrant, remove_entrant))
        .routes(routes!(get_standings))
}

/// Make a contest
///
/// The caller is its host. Others join with its `code`.
#[utoipa::path(post, path = "/contests", tag = "contests", security(("token" = [])), request_body = NewContest,
    responses((status = 201, description = "The contest", body = Contest)))]
async fn create_contest(
    State(app): AppState,
    caller: Caller,
    address: Address,
    Body(new): Body<NewContest>,
) -> Result<(StatusCode, Json<Contest>)> {
    Ok((StatusCode::CREATED, Json(app.services.contests.create(address, &caller, new).await?)))
}

/// Read a contest
///
/// Its `code` is shown only with the token of its host or of an entrant.
#[utoipa::path(get, path = "/contests/{id}", tag = "contests", security((), ("token" = [])),
    params(("id" = Uuid, Path)), responses((status = 200, description = "The contest", body = Contest)))]
async fn get_contest(
    State(app): AppState,
    MaybeCaller(caller): MaybeCaller,
    Id(id): Id,
    _: NoQuery,
) -> Result<Json<Contest>> {
    app.services.contests.get(caller.as_ref(), id).await.map(Json)
}

/// Delete a contest
///
/// Its games in progress end as they stand. All its games stay with their players.
#[utoipa::path(delete, path = "/contests/{id}", tag = "contests", security(("token" = [])),
    params(("id" = Uuid, Path)), responses((status = 204, description = "The contest and its standings are gone")))]
async fn delete_contest(State(app): AppState, caller: Caller, Id(id): Id, _: Body<NoKeys>) -> Result<StatusCode> {
    app.services.contests.delete(&caller, id).await.map(|()| StatusCode::NO_CONTENT)
}

/// Find a contest by its code
///
/// It does not join. An unknown code counts against the same limit as in joining.
#[utoipa::path(get, path = "/contests/code/{code}", tag = "contests", params(("code" = String, Path)),
    responses((status = 200, description = "The contest", body = Contest)))]
async fn find_contest(
    State(app): AppState,
    address: Address,
    Segment(code): Segment,
    _: NoQuery,
) -> Result<Json<Contest>> {
    app.services.contests.with_code(address, &code).await.map(Json)
}

#[derive(Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct ContestsQuery {
    #[serde(default)]
    #[param(value_type = Option<u32>, minimum = 1, maximum = 100, default = 20)]
    limit: Limit,
    /// A page's `next`.
    cursor: Option<String>,
}

/// List one's contests
#[utoipa::path(get, path = "/players/me/contests", tag = "contests", security(("token" = [])), params(ContestsQuery),
    responses((status = 200, description = "Those hosted or entered, newest first", body = ContestPage)))]
async fn list_my_contests(
    State(app): AppState,
    caller: Caller,
    Query(query): Query<ContestsQuery>,
) -> Result<Json<ContestPage>> {
    app.services.contests.of_caller(&caller, query.cursor.as_deref(), query.limit.0).await.map(Json)
}

/// Join a contest
///
/// It is safe to repeat. An entrant who gives another `name` is renamed.
#[utoipa::path(post, path = "/contests/join", tag = "contests", security(("token" = [])), request_body = JoinContest,
    responses((status = 200, description = "The contest", body = Contest)))]
async fn join_contest(
    State(app): AppState,
    caller: Caller,
    address: Address,
    Body(join): Body<JoinContest>,
) -> Result<Json<Contest>> {
    app.services.contests.join(address, &caller, join).await.map(Json)
}

/// Start a contest
///
/// Only for its host. A contest that is not waiting comes back as it is.
#[utoipa::path(post, path = "/contests/{id}/start", tag = "contests", security(("token" = [])),
    params(("id" = Uuid, Path)), responses((status = 200, description = "The contest", body = Contest)))]
async fn start_contest(State(app): AppState, caller: Caller, Id(id): Id, _: Body<NoKeys>) -> Result<Json<Contest>> {
    app.services.contests.start(&caller, id).await.map(Json)
}

/// End a contest
///
/// Only for its host. Every game in progress ends as it stands. A contest that has ended comes back as it is.
#[utoipa::path(post, path = "/contests/{id}/end", tag = "contests", security(("token" = [])),
    params(("id" = Uuid, Path)), responses((status = 200, description = "The contest", body = Contest)))]
async fn end_contest(State(app): AppState, caller: Caller, Id(id): Id, _: Body<NoKeys>) -> Result<Json<Contest>> {
    app.services.contests.end(&caller, id).await.map(Json)
}

/// Read an entrant's standing
#[utoipa::path(get, path = "/contests/{id}/entrants/{player_id}", tag = "contests",
    params(("id" = Uuid, Path), ("player_id" = Uuid, Path)),
    responses((status = 200, description = "The standing", body = Standing)))]
async fn get_entrant(State(app): AppState, Ids(id, player): Ids, _: NoQuery) -> Result<Json<Standing>> {
    app.services.contests.standing(id, player).await.map(Json)
}

/// Rename an entrant
///
/// Only for the contest's host. The entrant cannot change that name.
#[utoipa::path(patch, path = "/contests/{id}/entrants/{player_id}", tag = "contests", security(("token" = [])),
    params(("id" = Uuid, Path), ("player_id" = Uuid, Path)), request_body = Rename,
    responses((status = 200, description = "The standing", body = Standing)))]
async fn rename_entrant(
    State(app): AppState,
    caller: Caller,
    Ids(id, player): Ids,
    Body(rename): Body<Rename>,
) -> Result<Json<Standing>> {
    app.services.contests.rename(&caller, id, player, &rename.name).await.map(Json)
}

/// Remove an entrant
///
/// Only for the contest's host.
#[utoipa::path(delete, path = "/contests/{id}/entrants/{player_id}", tag = "contests", security(("token" = [])),
    params(("id" = Uuid, Path), ("player_id" = Uuid, Path)),
    responses((status = 204, description = "That player is off the standings, and cannot join again")))]
async fn remove_entrant(
    State(app): AppState,
    caller: Caller,
    Ids(id, player): Ids,
    _: Body<NoKeys>,
) -> Result<StatusCode> {
    app.services.contests.remove(&caller, id, player).await.map(|()| StatusCode::NO_CONTENT)
}

#[derive(Clone, Copy, PartialEq, strum::EnumString, strum::VariantNames, utoipa::ToSchema)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[schema(rename_all = "lowercase")]
enum Format {
    Json,
    Csv,
}

#[derive(Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct StandingsQuery {
    /// `json` by default. `csv` gives every entry in one file for a spreadsheet, whatever the `limit`.
    #[serde(default, deserialize_with = "query::word")]
    #[param(inline)]
    format: Option<Format>,
    #[serde(default)]
    #[param(value_type = Option<u32>, minimum = 1, maximum = 100, default = 20)]
    limit: Limit,
    /// A page's `next`.
    cursor: Option<String>,
}

/// Read a contest's standings
///
/// Games in progress count at their present score.
#[utoipa::path(get, path = "/contests/{id}/standings", tag = "contests", security((), ("token" = [])),
    params(("id" = Uuid, Path), StandingsQuery),
    responses((status = 200, description = "Best first",
        content((Standings = "application/json"), (String = "text/csv")))))]
async fn get_standings(
    State(app): AppState,
    MaybeCaller(caller): MaybeCaller,
    Id(id): Id,
    Query(query): Query<StandingsQuery>,
) -> Result<Response> {
    let (contests, cursor) = (&app.services.contests, query.cursor.as_deref());
    if query.format != Some(Format::Csv) {
        return Ok(Json(contests.standings(caller.as_ref(), id, cursor, query.limit.0).await?).into_response());
    }
    if cursor.is_some() {
        return Err(Error::Invalid("`format=csv` gives every entry, and takes no `cursor`".into()));
    }
    let (name, file) = contests.csv(id).await?;
    let headers =
        [(header::CONTENT_TYPE, "text/csv; charset=utf-8".into()), (header::CONTENT_DISPOSITION, attachment(&name))];
    Ok((headers, file).into_response())
}

/// Names the file after the contest, with only its letters and digits. The first name is for clients that read only ASCII.
fn attachment(contest_name: &str) -> String {
    let file_name = |keeps: fn(char) -> bool| {
        let words = contest_name.split(|character| !keeps(character)).filter(|word| !word.is_empty());
        Vec::from_iter(words.chain(["standings.csv"])).join("-").to_lowercase()
    };
    let ascii = file_name(|character| character.is_ascii_alphanumeric());
    let whole: String = form_urlencoded::byte_serialize(file_name(char::is_alphanumeric).as_bytes()).collect();
    format!("attachment; filename=\"{ascii}\"; filename*=UTF-8''{whole}")
}
