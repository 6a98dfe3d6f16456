//! Lists the finished games in flash, and decides which to send next and which to drop for room. It does no I/O.

use heapless::Vec;

use super::{
    pool::POOL_SECTORS,
    sector::{Mark, Marks, Summary},
};

/// How many of the owner's best games are kept.
pub const BEST_GAMES: usize = 10;

/// Why the server will never take a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// Another player's game has its seed.
    SeedTaken,
    /// One of its moves shifts nothing.
    IllegalMove,
    /// The server does not read it as a replay.
    InvalidRequest,
}

impl Refusal {
    const ALL: [Self; 3] = [Self::SeedTaken, Self::IllegalMove, Self::InvalidRequest];

    pub(super) fn mark(self) -> Mark {
        [Mark::SeedTaken, Mark::IllegalMove, Mark::InvalidRequest][self as usize]
    }
}

#[derive(Clone, Copy)]
pub(super) struct Finished {
    pub(super) number: u32,
    pub(super) summary: Summary,
    pub(super) marks: Marks,
    /// Whether flash has all of `marks`.
    pub(super) is_flushed: bool,
}

impl Finished {
    pub(super) fn is_assisted(&self) -> bool {
        self.marks.has(Mark::Assisted)
    }

    pub(super) fn refusal(&self) -> Option<Refusal> {
        Refusal::ALL.into_iter().find(|refusal| self.marks.has(refusal.mark()) && !self.marks.has(Mark::Sent))
    }

    fn is_waiting(&self, resend: Option<u32>) -> bool {
        let is_settled = self.marks.has(Mark::Sent) || self.refusal().is_some();
        self.summary.score > 0 && (!is_settled || resend == Some(self.number))
    }

    fn is_among(&self, games: &[Self]) -> bool {
        games.iter().any(|game| game.number == self.number)
    }

    /// Of equal scores the earlier game is the better, as on the leaderboard.
    fn merit(&self) -> (u32, u32) {
        (self.summary.score, !self.number)
    }
}

/// In these methods, `resend` is the number of a game that must be sent again, for a new player.
#[derive(Default)]
pub(super) struct Outbox {
    pub(super) games: Vec<Finished, POOL_SECTORS>,
}

impl Outbox {
    pub(super) fn add(&mut self, number: u32, summary: Summary, marks: Marks) {
        // Each game has a sector, so there is room.
        self.games.push(Finished { number, summary, marks, is_flushed: true }).ok();
    }

    pub(super) fn contains(&self, number: u32) -> bool {
        self.games.iter().any(|game| game.number == number)
    }

    /// The unassisted game with the highest score, sent or not.
    pub(super) fn best(&self) -> Option<&Finished> {
        best_of(self.games.iter().filter(|game| !game.is_assisted()))
    }

    /// The unassisted games with the highest scores, best first.
    pub(super) fn best_games(&self) -> Vec<Finished, BEST_GAMES> {
        let mut best = Vec::<Finished, BEST_GAMES>::new();
        for &game in self.games.iter().filter(|game| !game.is_assisted() && game.summary.score > 0) {
            let place = best.partition_point(|better| better.merit() > game.merit());
            if place < BEST_GAMES {
                best.truncate(BEST_GAMES - 1);
                best.insert(place, game).ok();
            }
        }
        best
    }

    pub(super) fn waiting(&self, resend: Option<u32>) -> impl Iterator<Item = &Finished> {
        self.games.iter().filter(move |game| game.is_waiting(resend))
    }

    pub(super) fn next_to_send(&self, resend: Option<u32>) -> Option<&Finished> {
        best_of(self.waiting(resend))
    }

    pub(super) fn mark(&mut self, number: u32, mark: Mark) {
        if let Some(game) = self.games.iter_mut().find(|game| game.number == number) {
            (game.marks, game.is_flushed) = (game.marks.with(mark), false);
        }
    }

    /// Forgets the games that are of no more use. The `newest` stays, since the next game's number comes from it.
    // Inlined, this and the next make their caller's frame a size at which LLVM "cannot scavenge" an Xtensa register.
    #[inline(never)]
    pub(super) fn drop_settled(&mut self, resend: Option<u32>, newest: u32) {
        let best = self.best_games();
        let is_kept = |game: &Finished| game.number == newest || game.is_among(&best);
        self.games.retain(|game| game.is_waiting(resend) || game.refusal().is_some() || is_kept(game));
    }

    /// Forgets the least valuable game, and returns its number. Refused games go first, and then the lowest score.
    /// The ten best go only if nothing else is left, which takes ten games of over 70,000 moves.
    #[inline(never)]
    pub(super) fn drop_lowest(&mut self, resend: Option<u32>, newest: u32) -> Option<u32> {
        let best_waiting = |assisted| best_of(self.waiting(resend).filter(|game| game.is_assisted() == assisted));
        let kept = [self.best(), best_waiting(false), best_waiting(true)].map(|game| game.map(|game| game.number));
        let spare = self.games.iter().filter(|game| game.number != newest && !kept.contains(&Some(game.number)));
        let best = self.best_games();
        let number = spare.min_by_key(|game| (game.is_among(&best), game.is_waiting(resend), game.merit()))?.number;
        self.games.retain(|game| game.number != number);
        Some(number)
    }
}

fn best_of<'a>(games: impl Iterator<Item = &'a Finished>) -> Option<&'a Finished> {
    games.max_by_key(|game| game.merit())
}
