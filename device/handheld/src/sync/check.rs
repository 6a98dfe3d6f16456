//! When to ask the server whether its engine check has made an uploaded game assisted, so that the screen stays true.

use core::time::Duration;

use twenty48_core::Seed;

use super::api::GameId;
use crate::save::Unsent;

/// A shorter game cannot match an engine.
const LEAST_MOVES: u32 = 300;
const PAUSE: Duration = Duration::from_secs(2);
const MOST_TRIES: u8 = 30;

/// Why the server has made a game assisted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marked {
    /// A long stretch of its moves agrees with an engine.
    EngineMatch,
    /// Any other reason, such as the operator's judgement.
    BySite,
}

impl Marked {
    /// One line for the screen.
    pub fn reason(self) -> &'static str {
        match self {
            Self::EngineMatch => "Moves match an engine",
            Self::BySite => "Marked by the site",
        }
    }
}

/// An uploaded game to ask about.
#[derive(Clone)]
pub(super) struct Check {
    pub(super) seed: Seed,
    pub(super) id: GameId,
    due: Duration,
    tries_left: u8,
}

impl Check {
    /// `None` if there is nothing to ask.
    pub(super) fn of(game: &Unsent, id: GameId, now: Duration) -> Option<Self> {
        let check = Self { seed: game.seed, id, due: now + PAUSE, tries_left: MOST_TRIES };
        (!game.assisted && game.turn >= LEAST_MOVES).then_some(check)
    }

    pub(super) fn is_due(&self, now: Duration) -> bool {
        now >= self.due
    }

    /// The same question, to be asked after a pause, unless that was the last try.
    pub(super) fn again(&self, now: Duration) -> Option<Self> {
        (self.tries_left > 1).then(|| Self { due: now + PAUSE, tries_left: self.tries_left - 1, ..self.clone() })
    }
}
