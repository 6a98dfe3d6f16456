//! Routes for players, their tokens, and pairing.

use axum::{
    Json,
    extract::State,
    http::{HeaderMap, StatusCode},
};
use twenty48_protocol::{
    Claim, NewPairing, NewPlayer, Pairing, Player, PlayerStats, PlayerWithToken, RecentScores, Rename, TokenInfo,
    TokenLabel, Tokens,
};
use utoipa_axum::routes;

use crate::{
    domain::{
        caller::{Address, Caller},
        error::Result,
    },
    web::{
        app::{AppState, Routes},
        extract::{AnyScope, Body, Id, Owner, Segment, bearer},
        query::{NoKeys, NoQuery},
    },
};

pub(super) fn routes() -> Routes {
    (Routes::new().routes(routes!(create_player)))
        .routes(routes!(get_me, rename_me, delete_me))
        .routes(routes!(get_player))
        .routes(routes!(get_player_stats))
        .routes(routes!(list_player_scores))
        .routes(routes!(list_tokens))
        .routes(routes!(label_token, revoke_token))
        .routes(routes!(revoke_own_token))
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
    Ok((StatusCode::CREATED, Json(app.services.players.sign_up(address, new).await?)))
}

/// Read one's own player
#[utoipa::path(get, path = "/players/me", tag = "players", security(("token" = [])),
    responses((status = 200, description = "The player", body = Player)))]
async fn get_me(State(app): AppState, AnyScope(caller): AnyScope, _: NoQuery) -> Result<Json<Player>> {
    app.services.players.get_own(&caller).await.map(Json)
}

/// Change one's name
#[utoipa::path(patch, path = "/players/me", tag = "players", security(("token" = [])), request_body = Rename,
    responses((status = 200, description = "The player", body = Player)))]
async fn rename_me(State(app): AppState, caller: Caller, Body(rename): Body<Rename>) -> Result<Json<Player>> {
    app.services.players.rename(&caller, &rename.name).await.map(Json)
}

/// Delete one's player
#[utoipa::path(delete, path = "/players/me", tag = "players", security(("token" = [])),
    responses((status = 204, description = "Its tokens, games and ranks are gone")))]
async fn delete_me(State(app): AppState, Owner(caller): Owner, _: Body<NoKeys>) -> Result<StatusCode> {
    app.services.players.delete(&caller).await.map(|()| StatusCode::NO_CONTENT)
}

/// Read a player
#[utoipa::path(get, path = "/players/{id}", tag = "players", params(("id" = uuid::Uuid, Path)),
    responses((status = 200, description = "The player", body = Player)))]
async fn get_player(State(app): AppState, Id(id): Id, _: NoQuery) -> Result<Json<Player>> {
    app.services.players.get(id).await.map(Json)
}

/// Read a player's statistics
///
/// They sum up its finished games of at least one move that count for its `best_score`.
#[utoipa::path(get, path = "/players/{id}/stats", tag = "players", params(("id" = uuid::Uuid, Path)),
    responses((status = 200, description = "The statistics", body = PlayerStats)))]
async fn get_player_stats(State(app): AppState, Id(id): Id, _: NoQuery) -> Result<Json<PlayerStats>> {
    app.services.players.stats(id).await.map(Json)
}

/// List a player's recent scores
///
/// Those of up to 1,000 finished games of at least one move, practice aside, among its 2,000 newest games.
#[utoipa::path(get, path = "/players/{id}/scores", tag = "players", params(("id" = uuid::Uuid, Path)),
    responses((status = 200, description = "The last to finish first", body = RecentScores)))]
async fn list_player_scores(
    State(app): AppState,
    address: Address,
    Id(id): Id,
    _: NoQuery,
) -> Result<Json<RecentScores>> {
    app.services.players.recent_scores(address, id).await.map(Json)
}

/// List one's tokens
#[utoipa::path(get, path = "/players/me/tokens", tag = "pairing", security(("token" = [])),
    responses((status = 200, description = "All of them", body = Tokens)))]
async fn list_tokens(State(app): AppState, Owner(caller): Owner, _: NoQuery) -> Result<Json<Tokens>> {
    Ok(Json(Tokens { tokens: app.services.players.tokens(&caller).await? }))
}

/// Label a token
///
/// It says what holds the token, so that its player can tell a recovery key from a browser.
#[utoipa::path(patch, path = "/players/me/tokens/{id}", tag = "pairing", security(("token" = [])),
    params(("id" = uuid::Uuid, Path)), request_body = TokenLabel,
    responses((status = 200, description = "The token, without its secret", body = TokenInfo)))]
async fn label_token(
    State(app): AppState,
    Owner(caller): Owner,
    Id(id): Id,
    Body(label): Body<TokenLabel>,
) -> Result<Json<TokenInfo>> {
    app.services.players.label_token(&caller, id, label).await.map(Json)
}

/// Revoke a token
///
/// It stops working, on open sockets too. The last `full` token is `forbidden`.
#[utoipa::path(delete, path = "/players/me/tokens/{id}", tag = "pairing", security(("token" = [])),
    params(("id" = uuid::Uuid, Path)), responses((status = 204, description = "It is gone")))]
async fn revoke_token(State(app): AppState, Owner(caller): Owner, Id(id): Id, _: Body<NoKeys>) -> Result<StatusCode> {
    app.services.players.revoke(&caller, id).await.map(|()| StatusCode::NO_CONTENT)
}

/// Revoke the token of this request
///
/// A token of any scope may do this, which is how a handheld is unpaired. The last `full` token is `forbidden`.
#[utoipa::path(delete, path = "/players/me/token", tag = "pairing", security(("token" = [])),
    responses((status = 204, description = "It is gone")))]
async fn revoke_own_token(State(app): AppState, AnyScope(caller): AnyScope, _: Body<NoKeys>) -> Result<StatusCode> {
    app.services.players.revoke_own(&caller).await.map(|()| StatusCode::NO_CONTENT)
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
    Ok((StatusCode::CREATED, Json(app.services.players.create_pairing(&caller, new.scope).await?)))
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
    let merging_token = claim.merge.then(|| bearer(&headers)).transpose()?;
    app.services.players.claim(address, &code, claim, merging_token).await.map(Json)
}
