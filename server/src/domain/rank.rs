//! How entries are ordered on a list, which games are a player's best, and the counts that a rank is summed from.

use std::collections::BTreeMap;

use jiff::Timestamp;
use strum::VariantArray;

use super::{
    game::GameRecord,
    keys::GameKey,
    list::{List, Period},
};

/// An entry's place in the order of a list. A lesser place is a better one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub(crate) minus_score: i64,
    pub(crate) finished_at: i64,
    pub(crate) game: GameKey,
}

impl Place {
    /// A place before every entry.
    pub(crate) const TOP: Self = Self { minus_score: i64::MIN, finished_at: 0, game: GameKey(0) };

    pub(crate) fn score(self) -> i64 {
        self.minus_score.saturating_neg()
    }

    /// The nearest possible place after this one, or before it if `by` is -1.
    pub(crate) fn step(self, by: i64) -> Self {
        Self { game: GameKey(self.game.0.saturating_add(by)), ..self }
    }
}

/// One player's best place on each list.
pub(crate) type Bests = BTreeMap<List, Place>;

/// Puts `game` on each list where it counts and beats the player's best. It skips lists that had ended by `time`.
pub(crate) fn improve(bests: &mut Bests, game: &GameRecord, bot: bool, time: Timestamp) {
    let Some(finished_at) = game.finished_at.filter(|_| game.state.score() > 0) else { return };
    let minus_score = -i64::from(game.state.score());
    let place = Place { minus_score, finished_at: finished_at.as_microsecond(), game: game.key };
    for &leaderboard in game.leaderboards(bot) {
        let lists = Period::VARIANTS.iter().map(|&period| List::at(leaderboard, period, finished_at));
        for list in lists.filter(|list| !list.has_ended_by(time)) {
            bests.entry(list).and_modify(|best| *best = place.min(*best)).or_insert(place);
        }
    }
}

/// A list's entries are counted in buckets of four sizes: an entry is in bucket `score >> shift` for each of these.
///
/// Scores are multiples of 4 below 2²², so each bucket holds at most 32 of the next smaller size. The number of higher
/// scores is therefore a sum of at most 128 counts, however many players there are.
pub(crate) const SHIFTS: [i64; 4] = [0, 7, 12, 17];

/// Numbers of entries, by list, shift and bucket. `L` is a [`List`] or its name.
pub(crate) type Counts<L> = BTreeMap<(L, i64, i64), i64>;

/// Adds `by` to the count of each bucket that `place` is in.
pub(crate) fn count<L: Ord + Copy>(counts: &mut Counts<L>, list: L, place: Place, by: i64) {
    for shift in SHIFTS {
        *counts.entry((list, shift, place.score() >> shift)).or_default() += by;
    }
}
