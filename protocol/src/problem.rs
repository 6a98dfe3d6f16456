//! The API's errors, which are problem objects as in RFC 9457.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Game;

object! {
    /// Why a request was refused, or failed.
    pub struct Problem {
        /// The HTTP status.
        pub status: u16,
        /// The status in words.
        pub title: String,
        /// The kind of problem, for programs to match on.
        pub code: Code,
        /// The cause, for a person.
        pub detail: String,
        /// With `stale_turn` and `game_finished`, the current state of the game.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub game: Option<Box<Game>>,
        /// With `illegal_move`, the move's index from 0.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub turn: Option<u32>,
        /// With `unavailable`, true if the server is still working on the answer, so that asking again will get it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub pending: Option<bool>,
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.detail)
    }
}

impl std::error::Error for Problem {}

/// The kind of a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Code {
    /// 400: the body is not JSON, or a socket route got a plain request.
    Malformed,
    /// 401: no token, or an unknown one.
    Unauthorized,
    /// 403: another player's game, or a request that the token's scope does not allow.
    Forbidden,
    /// 404: no such route, player, game, token or code.
    NotFound,
    /// 404: the player is not on that leaderboard.
    NotRanked,
    /// 405: the route does not take that method.
    MethodNotAllowed,
    /// 409: the game is at another turn.
    StaleTurn,
    /// 409: the game has ended.
    GameFinished,
    /// 409: the game's seed is still secret.
    GameActive,
    /// 409: not a practice game, or at turn 0.
    CannotUndo,
    /// 409: another player has that name.
    NameTaken,
    /// 409: a game on this server has or had that seed.
    SeedTaken,
    /// 409: the player has too many active games.
    TooManyGames,
    /// 413: the body is larger than its limit.
    TooLarge,
    /// 422: a wrong key, value or query parameter.
    InvalidRequest,
    /// 422: a replay has a push that shifts nothing.
    IllegalMove,
    /// 429: wait as `Retry-After` says.
    RateLimited,
    /// 500: a bug in the server.
    Internal,
    /// 503: wait as `Retry-After` says. The change may or may not have been made.
    Unavailable,
    /// Stands for a code that is newer than the client. No server sends it.
    #[serde(other)]
    Unknown,
}
