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
        /// With `stale_turn` and `game_finished`, the current state of the game. With `game_active` in a contest, the
        /// game that is still going.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub game: Option<Box<Game>>,
        /// With `illegal_move`, the move's index from 0.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub turn: Option<u32>,
        /// With `unavailable`, true if the server is still working on the answer, so that asking again will get it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub pending: Option<bool>,
        /// Which of its causes it was, where a program may want to tell them apart.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub reason: Option<Reason>,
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
    /// 403: another player's game or contest, or a request that the token's scope does not allow.
    Forbidden,
    /// 404: no such route, player, game, contest, token or code.
    NotFound,
    /// 404: the player is not on that leaderboard.
    NotRanked,
    /// 405: the route does not take that method.
    MethodNotAllowed,
    /// 409: the game is at another turn.
    StaleTurn,
    /// 409: the game has ended.
    GameFinished,
    /// 409: the game's seed is still secret, or a person's earlier game in a contest is still going.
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
    /// 409: the contest has not started, has ended or is full.
    // `Unknown` must come last, and keeps the number that it was released with.
    ContestClosed = 20,
    /// 409: the entrant has used all their tries.
    NoGamesLeft,
    /// Stands for a code that is newer than the client. No server sends it.
    #[serde(other)]
    Unknown = 19,
}

/// The cause of a problem whose code has several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// `forbidden`: only the contest's host may do that.
    NotHost,
    /// `forbidden`: the player has not joined the contest.
    NotEntrant,
    /// `forbidden`: the host removed the player from the contest.
    Removed,
    /// `forbidden`: the contest is for bots.
    BotsOnly,
    /// `forbidden`: the contest is for people.
    PeopleOnly,
    /// `forbidden`: somebody else chose the name, so the player cannot change it.
    NameLocked,
    /// `forbidden`: the site's operator has banned the player.
    Banned,
    /// `forbidden`: signing up on this site needs an `invite`.
    InviteNeeded,
    /// `forbidden`: the `invite` is neither the site's code nor that of a contest that has not ended.
    WrongInvite,
    /// `invalid_request`: the name has a word that the site's operator has blocked.
    BlockedWord,
    /// `contest_closed`: it has not started.
    NotStarted,
    /// `contest_closed`: it has ended.
    Ended,
    /// `contest_closed`: it has no room for another entrant.
    Full,
    /// `invalid_request`: the pairing code has another scope than the claim asked for, and is still good.
    WrongScope,
    /// `not_found`: the code is for the other way of pairing, and is still good.
    MisplacedCode,
    /// Stands for a reason that is newer than the client. No server sends it.
    #[serde(other)]
    Unknown,
}
