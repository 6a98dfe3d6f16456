//! Asks the server whether its engine check has made an uploaded game assisted, so that the screen stays true.

use core::time::Duration;

use embedded_nal_async::{Dns, TcpConnect};
use embedded_storage::nor_flash::MultiwriteNorFlash;
use twenty48_core::Seed;

use super::{
    api::{Api, Call, GameId, Setback},
    json,
    link::Link,
};
use crate::{hardware::Clock, save::Unsent};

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
    seed: Seed,
    id: GameId,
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
}

impl<F: MultiwriteNorFlash> Link<'_, F> {
    /// The game is safely stored, and an older server has no such route, so a failure here is not the sync's.
    pub(super) async fn fetch_check(
        &self,
        api: &mut Api<'_, impl Clock, impl TcpConnect + Dns>,
        check: &Check,
    ) -> Result<(), Setback> {
        let read = |reply: json::Check<'_>| {
            let marked =
                reply.assisted_by.map(|by| if by == "engine_match" { Marked::EngineMatch } else { Marked::BySite });
            Some((reply.pending, marked))
        };
        let call = Call { path: ["/games/", &check.id, "/check"], ..Call::new("GET", "") };
        let (ask_again, marked) = match api.call(call, read).await {
            Ok(answer) => answer,
            Err(setback @ Setback { retry_after: Some(_), .. }) => return Err(setback),
            Err(setback) => (setback.code.is_none(), None),
        };
        let next = Check { due: api.clock.now() + PAUSE, tries_left: check.tries_left - 1, ..check.clone() };
        self.change(|state| {
            state.check = (ask_again && next.tries_left > 0).then_some(next);
            state.marked = marked.map(|why| (check.seed, why));
            state.is_leaderboard_due |= marked.is_some();
        });
        Ok(())
    }
}
