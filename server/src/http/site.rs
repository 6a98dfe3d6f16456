//! The route that describes the site.

use std::net::SocketAddr;

use axum::{
    Json,
    extract::{ConnectInfo, State},
    http::HeaderMap,
};
use twenty48_protocol::Site;
use utoipa_axum::routes;

use crate::web::{
    app::{AppState, Routes},
    public_address,
    query::NoQuery,
};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(get_site))
}

/// Read about this site
#[utoipa::path(get, path = "/site", tag = "site", responses((status = 200, description = "The site", body = Site)))]
async fn get_site(
    State(app): AppState,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    headers: HeaderMap,
    _: NoQuery,
) -> Json<Site> {
    let site = &app.config.site;
    Json(Site {
        name: site.name.clone(),
        contact: site.contact.clone(),
        address: public_address::for_request(&app.config, peer.ip(), &headers),
        default_board: site.default_board,
        invite_only: site.invite_code.is_some(),
    })
}
