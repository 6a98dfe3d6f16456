//! The changes that a player can ask for in a game, and when each is refused.

use std::sync::Arc;

use jiff::Timestamp;
use twenty48_core::{Board, Direction};
use twenty48_protocol::{AssistedBy, Status};

use super::{
    caller::Caller,
    error::{Error, Result},
    game::{GameRecord, Snapshot},
    packed_moves::Chunk,
};

/// A change that names a `turn` is refused unless the game is at that turn. It is also refused if the game
/// `is_rewound`, which means that an undo may have brought it back to that turn since the change was sent.
#[derive(Clone, Copy)]
pub(crate) enum Change<'a> {
    Move {
        directions: &'a [Direction],
        turn: Option<u32>,
        is_rewound: bool,
    },
    Undo {
        turn: Option<u32>,
        is_rewound: bool,
    },
    Resign,
    /// Changes nothing, and is refused if a hint would be.
    AskForHint,
    /// Marks the game as assisted, if it is still at the board that the hint is for.
    TakeHint(Board),
}

/// What is left to do for a change that was accepted.
#[derive(Debug, PartialEq)]
pub(crate) enum Accepted {
    Done,
    /// The moves filled this chunk, which is to get a row of its own.
    Filled(Chunk),
    /// An undo plays the game again up to the move before, and only the store has the older moves.
    NeedsReplay,
}

impl Change<'_> {
    /// Applies this change to `game`, or refuses it. A refusal leaves `game` as it was, unless its time has run out.
    pub(crate) fn apply(self, game: &mut GameRecord, caller: &Caller, now: Timestamp) -> Result<Accepted> {
        if game.player != caller.key {
            return Err(Error::Forbidden("this is another player's game"));
        }
        if game.is_overdue(now) {
            game.end_at_deadline();
        }
        let policy = game.kind.policy();
        let shown = || Arc::new(Snapshot { game: game.clone(), player: caller.player.clone() });
        let stale = |turn: Option<u32>| turn.filter(|&turn| turn != game.state.turn());
        match self {
            Self::Move { .. } | Self::AskForHint | Self::TakeHint(_) if !game.is_active() => {
                return Err(Error::GameFinished(shown()));
            }
            Self::AskForHint | Self::TakeHint(_) if !policy.may_take_hints => {
                return Err(Error::Forbidden("a game in a contest takes no hints"));
            }
            Self::Undo { .. } if !policy.may_undo => {
                return Err(Error::CannotUndo("only a practice game, which is made with a `seed`, has undo"));
            }
            Self::Undo { .. } if game.status == Status::Resigned => {
                return Err(Error::GameFinished(shown()));
            }
            Self::Move { turn, .. } | Self::Undo { turn, .. } if let Some(given) = stale(turn) => {
                return Err(Error::StaleTurn { game: shown(), given });
            }
            Self::Move { is_rewound: true, .. } | Self::Undo { is_rewound: true, .. } => {
                return Err(Error::Rewound(shown()));
            }
            Self::Undo { .. } if game.state.turn() == 0 => return Err(Error::CannotUndo("no move has been made")),
            Self::Undo { .. } => return Ok(Accepted::NeedsReplay),
            Self::Move { directions, .. } => {
                return Ok(game.play_all(directions, now).map_or(Accepted::Done, Accepted::Filled));
            }
            Self::Resign if game.is_active() => game.finish(now),
            Self::Resign | Self::AskForHint => {}
            Self::TakeHint(board) if game.is_known_to_be_assisted() || game.state.board() != board => {}
            Self::TakeHint(_) => game.assisted_by = Some(AssistedBy::Hint),
        }
        Ok(Accepted::Done)
    }
}
