//! What an entrant's games in a contest add up to.

use std::cmp::Reverse;

use jiff::Timestamp;
use uuid::Uuid;

/// What the standings need to know of one game, finished or not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scored {
    pub(crate) id: Uuid,
    pub(crate) score: u32,
    pub(crate) max_tile: u32,
    /// When it reached its score. `None` while that is 0.
    pub(crate) at: Option<Timestamp>,
}

/// The sum of some games. It is the same in whatever order they are added.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tally {
    /// The games that do not count.
    pub(crate) assisted_games: u32,
    /// The sum of the scores of those that do.
    pub(crate) points: i64,
    /// When `points` last rose.
    pub(crate) scored_at: Option<Timestamp>,
    /// Of games with equal scores, it is the one that got there first.
    pub(crate) best: Option<Scored>,
}

impl Tally {
    /// Every game of a bot is assisted, and counts all the same.
    pub(crate) fn add(&mut self, game: Scored, assisted: bool, bot: bool) {
        if assisted && !bot {
            self.assisted_games += 1;
            return;
        }
        self.points += i64::from(game.score);
        self.scored_at = self.scored_at.max(game.at);
        self.best = self.best.into_iter().chain([game]).min_by_key(|game| (Reverse(game.score), game.at, game.id));
    }
}
