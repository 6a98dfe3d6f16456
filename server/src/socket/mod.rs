//! The WebSocket routes. Like the HTTP handlers, they only translate between a client and the services.

mod contest;
mod game;
mod leaderboard;
mod link;
mod request;

use crate::web::app::Routes;

/// The routes under `/api/v1`.
pub(crate) fn routes() -> Routes {
    game::routes().merge(leaderboard::routes()).merge(contest::routes())
}
