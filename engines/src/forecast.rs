//! Forecasts what the default engine really achieves after a move.

use twenty48_ai::RatedMove;
use twenty48_core::{Board, Tile};

use crate::engines::Engines;

/// What happens if the default engine takes over after a move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Forecast {
    /// From 0 to 1: how often it makes the [`target`] of the board before the move.
    pub chance: f32,
    /// The points that it scores on average, this move's included.
    pub points: f32,
}

/// The next tile to aim for: twice the board's largest, at least 2048 and at most 131072.
pub fn target(board: Board) -> Tile {
    let exponent = board.max_tile().map_or(0, Tile::exponent) + 1;
    Tile::from_exponent(exponent.clamp(11, 17)).expect("2048 to 131072 are tiles")
}

impl Engines {
    /// The forecast for a move that the `network` engine rated on `board`, at any depth. It is `None` if the weights
    /// have no fit.
    pub fn forecast(&self, _board: Board, rated: &RatedMove) -> Option<Forecast> {
        // PROVISIONAL until the fit is in.
        self.is_built_in().then(|| Forecast { chance: (rated.value / 190_000.0).min(1.0), points: 1.9 * rated.value })
    }
}
