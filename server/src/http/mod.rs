//! The HTTP routes. A handler only translates: it reads a request, calls one service, and writes the reply.

mod analysis;
mod assets;
mod contests;
mod exports;
mod fair_play;
mod games;
mod handhelds;
mod layout;
mod leaderboard;
pub(crate) mod monitoring;
pub(crate) mod pages;
mod players;
mod qr;
mod site;

use crate::web::app::Routes;

/// The routes under `/api/v1`.
pub(crate) fn api_routes() -> Routes {
    players::routes()
        .merge(handhelds::routes())
        .merge(games::routes())
        .merge(exports::routes())
        .merge(analysis::routes())
        .merge(leaderboard::routes())
        .merge(site::routes())
        .merge(contests::routes())
        .merge(fair_play::routes())
}
