//! Counts the moves, scores and largest tiles of training games, for the learning curve.

use twenty48_core::Tile;

/// The totals of some training games.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// The moves learned from, those after restarts included.
    pub moves: u64,
    /// The games played from a new board until no move was left. Restarts do not count as games.
    pub games: u64,
    score: u64,
    /// How many of the games ended with each exponent as their largest.
    largest: [u64; 16],
}

impl Tally {
    /// The mean score of the games, or 0 with none.
    pub fn mean_score(&self) -> f64 {
        self.score as f64 / self.games.max(1) as f64
    }

    /// The share of the games that made this tile, from 0 to 1.
    pub fn share_reaching(&self, tile: Tile) -> f64 {
        self.largest.iter().skip(tile.exponent().into()).sum::<u64>() as f64 / self.games.max(1) as f64
    }

    /// Adds another tally's totals to this one.
    pub fn add(&mut self, other: &Self) {
        self.moves += other.moves;
        self.games += other.games;
        self.score += other.score;
        self.largest.iter_mut().zip(other.largest).for_each(|(count, more)| *count += more);
    }

    pub(crate) fn add_game(&mut self, score: u64, largest_exponent: u8) {
        self.games += 1;
        self.score += score;
        self.largest[usize::from(largest_exponent)] += 1;
    }
}
