//! A player's statistics, which sum up its finished games of at least one move that count for its best score.

use std::collections::BTreeMap;

use twenty48_core::{Board, Tile};
use twenty48_protocol::PlayerStats;

use super::game::GameRecord;

/// Some games, and the sum of their scores.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tally {
    pub(crate) games: i64,
    pub(crate) points: i64,
}

/// A tally for each largest tile, by its exponent.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct TileCounts(pub(crate) BTreeMap<u32, Tally>);

impl TileCounts {
    /// The counts of one game, which are empty if it does not count.
    pub(crate) fn of(game: &GameRecord, bot: bool) -> Self {
        let mut counts = Self::default();
        counts.include(game, bot);
        counts
    }

    /// Adds a game, if it counts.
    pub(crate) fn include(&mut self, game: &GameRecord, bot: bool) {
        if !game.is_active()
            && game.state.turn() > 0
            && game.kind.policy().leaderboards.best_score(game.is_assisted(), bot)
        {
            self.add(game.state.board(), game.state.score());
        }
    }

    /// Adds a game that is known to count.
    pub(crate) fn add(&mut self, last_board: Board, score: u32) {
        let tally = self.0.entry(last_board.max_tile().map_or(0, Tile::exponent).into()).or_default();
        tally.games += 1;
        tally.points += i64::from(score);
    }

    pub(crate) fn stats(&self, best_score: u32) -> PlayerStats {
        let games: i64 = self.0.values().map(|tally| tally.games).sum();
        let points: i64 = self.0.values().map(|tally| tally.points).sum();
        let tiles = self.0.iter().map(|(&exponent, tally)| (2_u32.saturating_pow(exponent), tally.games as u64));
        PlayerStats {
            games: games as u64,
            mean_score: points as f64 / games.max(1) as f64,
            best_score,
            tiles: tiles.collect(),
        }
    }
}
