//! Routes by which a handheld is paired from a browser, and checks a server before it sends its token.

use std::net::SocketAddr;

use axum::{
    Extension, Json,
    extract::{ConnectInfo, State},
    http::{HeaderMap, StatusCode},
};
use twenty48_protocol::{Challenge, NewPairingRequest, PairingRequest, PairingRequestWithToken, Player, Proof};
use utoipa_axum::routes;

use crate::{
    domain::{
        caller::{Address, Caller},
        error::Result,
    },
    web::{
        app::{AppState, Routes},
        connection::OwnEnd,
        extract::{Body, Segment, bearer},
        public_address,
        query::{NoKeys, NoQuery},
    },
};

pub(super) fn routes() -> Routes {
    (Routes::new().routes(routes!(create_pairing_request)))
        .routes(routes!(get_pairing_request))
        .routes(routes!(confirm_pairing_request))
        .routes(routes!(create_proof))
}

/// Ask to be paired
///
/// A handheld shows the `code`, and the `url` as a QR code. It then reads `GET /players/me` with the `token`, until
/// that gives the player who has confirmed.
#[utoipa::path(post, path = "/pairing-requests", tag = "pairing", security((), ("token" = [])),
    request_body = Option<NewPairingRequest>,
    responses((status = 201, description = "The request, good for 10 minutes", body = PairingRequestWithToken)))]
async fn create_pairing_request(
    State(app): AppState,
    address: Address,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    headers: HeaderMap,
    Body(new): Body<NewPairingRequest>,
) -> Result<(StatusCode, Json<PairingRequestWithToken>)> {
    let merging_token = new.merge.then(|| bearer(&headers)).transpose()?;
    let site = public_address::for_link(&app.config, peer.ip(), &headers);
    Ok((StatusCode::CREATED, Json(app.services.players.request_pairing(address, merging_token, &site).await?)))
}

/// Read a request to be paired
///
/// It says what confirming would do.
#[utoipa::path(get, path = "/pairing-requests/{code}", tag = "pairing", params(("code" = String, Path)),
    responses((status = 200, description = "The request", body = PairingRequest)))]
async fn get_pairing_request(
    State(app): AppState,
    address: Address,
    Segment(code): Segment,
    _: NoQuery,
) -> Result<Json<PairingRequest>> {
    app.services.players.pairing_request(address, &code).await.map(Json)
}

/// Confirm a request to be paired
///
/// The handheld's token becomes a `sync` token of the caller's player, who also gets the games of the request's
/// `merging` player. The same player may repeat this until the request expires.
#[utoipa::path(post, path = "/pairing-requests/{code}/confirm", tag = "pairing", security(("token" = [])),
    params(("code" = String, Path)), responses((status = 200, description = "The caller's player", body = Player)))]
async fn confirm_pairing_request(
    State(app): AppState,
    caller: Caller,
    address: Address,
    Segment(code): Segment,
    _: Body<NoKeys>,
) -> Result<Json<Player>> {
    app.services.players.confirm_pairing(address, &caller, &code).await.map(Json)
}

/// Ask for proof that this server knows a token
///
/// The token itself is not sent. A token that the server does not know is `unauthorized`.
#[utoipa::path(post, path = "/proofs", tag = "pairing", request_body = Challenge,
    responses((status = 200, description = "The proof", body = Proof)))]
async fn create_proof(
    State(app): AppState,
    address: Address,
    Extension(OwnEnd(own_end)): Extension<OwnEnd>,
    Body(challenge): Body<Challenge>,
) -> Result<Json<Proof>> {
    app.services.players.prove(address, challenge, own_end).await.map(Json)
}
