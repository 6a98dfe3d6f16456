//! Why a request was refused or failed. `web/problem.rs` turns each error into a reply.

use std::{sync::Arc, time::Duration};

use twenty48_core::IllegalMove;
use twenty48_protocol::{ReadError, Reason, Scope};
use twenty48_record::FileError;

use super::game::{MAX_ACTIVE_GAMES, Snapshot};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{0}")]
    Malformed(String),
    #[error("this needs a token: send `Authorization: Bearer TOKEN`, or on a socket an `auth` message")]
    NoToken,
    #[error("this server does not know that token; it may have been revoked")]
    UnknownToken,
    #[error("{0}")]
    Forbidden(&'static str),
    #[error(transparent)]
    Barred(#[from] Bar),
    #[error("there is no such {0}")]
    NotFound(&'static str),
    #[error("that player has no game on this board in this period")]
    NotRanked,
    #[error("this route does not take that method; the `Allow` header lists those that it does")]
    MethodNotAllowed,
    #[error("the game is at turn {}, not {given}", game.game.state.turn())]
    StaleTurn { game: Arc<Snapshot>, given: u32 },
    #[error("another connection has taken a move back; send this again if it still fits the game")]
    Rewound(Arc<Snapshot>),
    #[error("the game is finished ({})", .0.game.status)]
    GameFinished(Arc<Snapshot>),
    #[error("a ranked game keeps its seed secret until it is finished")]
    GameActive,
    #[error("{0}")]
    CannotUndo(&'static str),
    #[error("another player has that `name`, or one that looks like it")]
    NameTaken,
    #[error("that `name` has a word that this site does not allow; choose another")]
    BlockedWord,
    #[error("that code is for a `{0}` token; it has not been used up")]
    WrongScope(Scope),
    /// A good code that is for the other way of pairing.
    #[error("{0}")]
    MisplacedCode(&'static str),
    #[error("a game on this server has or had that `seed`, and a seed counts once")]
    SeedTaken,
    #[error("a player may have {MAX_ACTIVE_GAMES} active games; finish or resign one")]
    TooManyGames,
    #[error("{1}")]
    ContestForbids(Reason, &'static str),
    #[error("{1}")]
    ContestClosed(Reason, &'static str),
    #[error("this contest allows each entrant {games} {}, and none is left", if *games == 1 { "game" } else { "games" })]
    NoGamesLeft { games: u32 },
    #[error("this player's earlier game in the contest is still going; finish or resign it first")]
    GameGoing(Arc<Snapshot>),
    #[error("somebody in this contest has that `name`, or one that looks like it; choose another")]
    EntrantNameTaken,
    #[error("the body may be at most {} KiB", limit_bytes / 1024)]
    TooLarge { limit_bytes: usize },
    #[error("the body did not arrive in time")]
    BodyLost,
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    IllegalMove(#[from] IllegalMove),
    #[error("too many {what}")]
    RateLimited { what: &'static str, retry_after: Duration },
    #[error("{0}")]
    Unavailable(&'static str),
    #[error("the review is still being worked out; ask again")]
    ReviewPending,
    /// The database reported an error, or could not be reached.
    #[error("the database failed: {0}")]
    Database(String),
    /// A stored game is damaged. The text says which and how, and anyone may see it.
    #[error("{0}")]
    Damaged(String),
    /// A bug, or other damaged data.
    #[error("{0}")]
    Internal(String),
}

/// A rule of the site's operator that stands in a request's way. A handheld shows up to 100 bytes of each message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Bar {
    #[error("this player has been banned by the site's operator")]
    Banned,
    #[error("the site's operator has locked this player's name")]
    NameLocked,
    #[error("this site takes new players only with an invite code")]
    InviteNeeded,
    #[error("that is not this site's invite code, or the code of a contest that is still open")]
    WrongInvite,
}

impl Error {
    /// The game as it stood, for a refusal that shows it.
    pub(crate) fn game(&self) -> Option<&Arc<Snapshot>> {
        match self {
            Self::StaleTurn { game, .. } | Self::Rewound(game) | Self::GameFinished(game) | Self::GameGoing(game) => {
                Some(game)
            }
            _ => None,
        }
    }

    /// Whether the server failed, as opposed to refusing the request.
    pub(crate) fn is_failure(&self) -> bool {
        matches!(self, Self::Database(_) | Self::Damaged(_) | Self::Internal(_))
    }

    pub(crate) fn damaged(what: impl std::fmt::Display) -> Self {
        Self::Internal(format!("the database holds a damaged {what}"))
    }

    /// An illegal move in a stored game is damage to the database, and no fault of the caller's.
    pub(crate) fn stored_move(illegal: IllegalMove) -> Self {
        Self::Damaged(format!("the game's stored moves are damaged: {illegal}"))
    }
}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::Invalid(detail) => Self::Invalid(detail),
            _ => Self::Malformed(error.to_string()),
        }
    }
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        match error {
            FileError::Json(error) => error.into(),
            FileError::Illegal(illegal) => illegal.into(),
            FileError::Verse(error) => Self::Invalid(error.to_string()),
            FileError::Empty | FileError::Unknown => Self::Malformed(format!("this is not a game file: {error}")),
        }
    }
}
