//! Routes for players, their tokens, and pairing.

use axum::{
    Json,
    extract::State,
    http::{HeaderMap, StatusCode},
};
use twenty48_protocol::{Claim, NewPairing, NewPlayer, Pairing, Player, PlayerWithToken, Rename, Tokens};
use utoipa_axum::routes;

use super::{
    AppState, Routes,
    extract::{AnyScope, Body, Id, NoKeys, Segment, bearer},
    query::NoQuery,
};
use crate::{
    error::{Error, Result},
    limits::Address,
    name::Name,
    secrets::{code_digest, sha256},
    store::Caller,
};

pub(super) fn routes() -> Routes {
    (Routes::new().routes(routes!(create_player)))
        .routes(routes!(get_me, rename_me, delete_me))
        .routes(routes!(get_player))
        .routes(routes!(list_tokens))
        .routes(routes!(revoke_token))
        .routes(routes!(create_pairing))
        .routes(routes!(claim_pairing))
}

/// Sign up
///
/// Keep the `token`: it is the only way to act as this player.
#[utoipa::path(post, path = "/players", tag = "players", request_body = Option<NewPlayer>,
    responses((status = 201, description = "The player and its token", body = PlayerWithToken)))]
async fn create_player(
    State(app): AppState,
    address: Address,
    Body(new): Body<NewPlayer>,
) -> Result<(StatusCode, Json<PlayerWithToken>)> {
    let name = new.name.as_deref().map(Name::parse).transpose()?;
    app.limits.new_players.take(address)?;
    let player =
        app.store.create_player(name, new.bot).await.inspect_err(|_| app.limits.new_players.give_back(address));
    Ok((StatusCode::CREATED, Json(player?)))
}

/// Read one's own player
#[utoipa::path(get, path = "/players/me", tag = "players", security(("token" = [])),
    responses((status = 200, description = "The player", body = Player)))]
async fn get_me(State(app): AppState, AnyScope(caller): AnyScope, _: NoQuery) -> Result<Json<Player>> {
    app.store.player(caller.player.id).await.map(Json).map_err(caller_is_gone)
}

/// Change one's name
#[utoipa::path(patch, path = "/players/me", tag = "players", security(("token" = [])), request_body = Rename,
    responses((status = 200, description = "The player", body = Player)))]
async fn rename_me(State(app): AppState, caller: Caller, Body(rename): Body<Rename>) -> Result<Json<Player>> {
    app.store.rename(caller.player.id, Name::parse(&rename.name)?).await.map(Json).map_err(caller_is_gone)
}

/// Delete one's player
#[utoipa::path(delete, path = "/players/me", tag = "players", security(("token" = [])),
    responses((status = 204, description = "Its tokens, games and ranks are gone")))]
async fn delete_me(State(app): AppState, caller: Caller, _: Body<NoKeys>) -> Result<StatusCode> {
    app.store.remove_player(caller.player.id).await.map(|()| StatusCode::NO_CONTENT).map_err(caller_is_gone)
}

/// A player that was deleted since its token was checked.
fn caller_is_gone(error: Error) -> Error {
    if matches!(error, Error::NotFound(_)) { Error::UnknownToken } else { error }
}

/// Read a player
#[utoipa::path(get, path = "/players/{id}", tag = "players", params(("id" = uuid::Uuid, Path)),
    responses((status = 200, description = "The player", body = Player)))]
async fn get_player(State(app): AppState, Id(id): Id, _: NoQuery) -> Result<Json<Player>> {
    app.store.player(id).await.map(Json)
}

/// List one's tokens
#[utoipa::path(get, path = "/players/me/tokens", tag = "pairing", security(("token" = [])),
    responses((status = 200, description = "All of them", body = Tokens)))]
async fn list_tokens(State(app): AppState, caller: Caller, _: NoQuery) -> Result<Json<Tokens>> {
    Ok(Json(Tokens { tokens: app.store.tokens(&caller).await? }))
}

/// Revoke a token
///
/// It stops working, on open sockets too. The last `full` token is `forbidden`.
#[utoipa::path(delete, path = "/players/me/tokens/{id}", tag = "pairing", security(("token" = [])),
    params(("id" = uuid::Uuid, Path)), responses((status = 204, description = "It is gone")))]
async fn revoke_token(State(app): AppState, caller: Caller, Id(id): Id, _: Body<NoKeys>) -> Result<StatusCode> {
    app.store.revoke(caller.key, id).await.map(|()| StatusCode::NO_CONTENT)
}

/// Make a pairing code
///
/// It lets a handheld or a second browser act as the same player, and is good for one claim within 10 minutes.
#[utoipa::path(post, path = "/pairings", tag = "pairing", security(("token" = [])), request_body = NewPairing,
    responses((status = 201, description = "The code", body = Pairing)))]
async fn create_pairing(
    State(app): AppState,
    caller: Caller,
    Body(new): Body<NewPairing>,
) -> Result<(StatusCode, Json<Pairing>)> {
    let pairing = app.store.create_pairing(caller.player.id, new.scope, Some(&caller)).await;
    Ok((StatusCode::CREATED, Json(pairing.map_err(caller_is_gone)?)))
}

/// Claim a pairing code
///
/// With `merge`, the claimer's games move to the code's player, and the claimer's own token acts for that player
/// from then on. Repeating such a claim gives the same reply.
#[utoipa::path(post, path = "/pairings/{code}/claim", tag = "pairing", security((), ("token" = [])),
    params(("code" = String, Path)), request_body = Option<Claim>,
    responses((status = 200, description = "The code's player, and a token for it", body = PlayerWithToken)))]
async fn claim_pairing(
    State(app): AppState,
    address: Address,
    headers: HeaderMap,
    Segment(code): Segment,
    Body(claim): Body<Claim>,
) -> Result<Json<PlayerWithToken>> {
    let token = claim.merge.then(|| bearer(&headers)).transpose()?;
    app.limits.unknown_codes.take(address)?;
    let claimed = match token {
        Some(token) => {
            let player = app.store.claim_and_merge(code_digest(&code), sha256(token)).await;
            player.map(|player| PlayerWithToken { player, token: token.into() })
        }
        None => app.store.claim(code_digest(&code)).await,
    };
    if !matches!(claimed, Err(Error::NotFound(_))) {
        app.limits.unknown_codes.give_back(address);
    }
    claimed.map(Json)
}
