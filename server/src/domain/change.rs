//! The changes that a player can ask for in a game, and when each is refused.

use std::sync::Arc;

use jiff::Timestamp;
use twenty48_core::Direction;
use twenty48_protocol::{AssistedBy, Status};

use super::{
    caller::Caller,
    error::{Error, Result},
    game::{GameRecord, Snapshot},
    kind::Policy,
};

/// A change that names a `turn` is refused unless the game is at that turn.
#[derive(Clone, Copy)]
pub(crate) enum Change {
    Move {
        direction: Direction,
        turn: Option<u32>,
    },
    Undo {
        turn: Option<u32>,
    },
    Resign,
    /// Marks the game as assisted, before a hint is shown.
    Assist,
}

/// What is left to do for a change that was accepted.
#[derive(Debug, PartialEq)]
pub(crate) enum Accepted {
    Done,
    /// An undo plays the game again up to the move before, and only the store has the older moves.
    NeedsReplay,
}

impl Change {
    /// Applies this change to `game`, or refuses it. A refusal leaves `game` as it was, unless its time has run out.
    pub(crate) fn apply(
        self,
        game: &mut GameRecord,
        policy: Policy,
        caller: &Caller,
        now: Timestamp,
    ) -> Result<Accepted> {
        if game.player != caller.key {
            return Err(Error::Forbidden("this is another player's game"));
        }
        let passed_deadline = policy.time_limit.map(|limit| game.created_at + limit).filter(|&end| now >= end);
        if let Some(deadline) = passed_deadline.filter(|_| game.is_active()) {
            game.finish(deadline);
        }
        let shown = || Arc::new(Snapshot { game: game.clone(), player: caller.player.clone() });
        let stale = |turn: Option<u32>| turn.filter(|&turn| turn != game.state.turn());
        match self {
            Self::Move { .. } | Self::Assist if !game.is_active() => return Err(Error::GameFinished(shown())),
            Self::Assist if !policy.may_take_hints => return Err(Error::Forbidden("this game takes no hints")),
            Self::Undo { .. } if !policy.may_undo => {
                return Err(Error::CannotUndo("only a practice game, which is made with a `seed`, has undo"));
            }
            Self::Undo { .. } if game.status == Status::Resigned || passed_deadline.is_some() => {
                return Err(Error::GameFinished(shown()));
            }
            Self::Move { turn, .. } | Self::Undo { turn } if let Some(given) = stale(turn) => {
                return Err(Error::StaleTurn { game: shown(), given });
            }
            Self::Undo { .. } if game.state.turn() == 0 => return Err(Error::CannotUndo("no move has been made")),
            Self::Undo { .. } => return Ok(Accepted::NeedsReplay),
            Self::Move { direction, .. } => game.play(direction, now),
            Self::Resign if game.is_active() => game.finish(now),
            Self::Resign => {}
            Self::Assist if game.is_known_to_be_assisted() => {}
            Self::Assist => game.assisted_by = Some(AssistedBy::Hint),
        }
        Ok(Accepted::Done)
    }
}

/// The API's tests cover the policies that the present kinds have. These cover the answers that none of them gives.
#[cfg(test)]
mod tests {
    use std::time::Duration;

    use twenty48_core::Seed;
    use twenty48_protocol::{PlayerSummary, Scope};
    use uuid::Uuid;

    use super::*;
    use crate::domain::{keys::PlayerKey, kind::Kind};

    const START: Timestamp = Timestamp::constant(1_800_000_000, 0);

    fn new_game() -> (GameRecord, Caller) {
        let (key, player) = (PlayerKey(1), Arc::new(PlayerSummary { id: Uuid::nil(), name: "Ada".into(), bot: false }));
        let caller =
            Caller { key, player, is_banned: false, scope: Scope::Full, token_id: Uuid::nil(), token_sha256: [0; 32] };
        (GameRecord::new(key, Kind::Practice, Seed::new([1; 32]), None, START), caller)
    }

    fn legal_move(game: &GameRecord) -> Change {
        Change::Move { direction: game.state.board().legal_moves().next().unwrap(), turn: None }
    }

    #[test]
    fn a_game_without_hints_refuses_one_and_stays_unassisted() {
        let (mut game, caller) = new_game();
        let policy = Policy { may_take_hints: false, ..game.kind.policy() };
        assert!(matches!(Change::Assist.apply(&mut game, policy, &caller, START), Err(Error::Forbidden(_))));
        assert!(!game.is_assisted());
    }

    #[test]
    fn a_game_with_a_time_limit_ends_as_it_stood_at_that_instant() {
        let (mut game, caller) = new_game();
        let (limit, tick) = (Duration::from_secs(60), Duration::from_micros(1));
        let policy = Policy { time_limit: Some(limit), ..game.kind.policy() };
        assert_eq!(legal_move(&game).apply(&mut game, policy, &caller, START + limit - tick).unwrap(), Accepted::Done);
        for change in [legal_move(&game), Change::Undo { turn: None }, Change::Assist] {
            for late in [Duration::ZERO, limit] {
                let mut game = game.clone();
                let refusal = change.apply(&mut game, policy, &caller, START + limit + late);
                assert!(matches!(refusal, Err(Error::GameFinished(_))));
                assert_eq!((game.status, game.finished_at), (Status::Resigned, Some(START + limit)));
                assert_eq!((game.state.turn(), game.is_assisted()), (1, false));
            }
        }
    }
}
