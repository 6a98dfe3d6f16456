//! The interface through which the search judges a board.

use crate::Packed;

/// Judges a board right after a push, before its new tile. Higher is better, and every value is finite.
pub trait Evaluator {
    /// Whether values are points still to come, so that the search adds the points of each push on the way.
    const COUNTS_POINTS: bool;

    /// The value of a board with no move left.
    const LOST: f32;

    /// What a loss costs beyond [`Evaluator::LOST`] for each move by which it comes before a search's last. When every line
    /// loses, this makes the longest the best. An evaluator that counts points needs none, since they tell its lines apart.
    const LOST_SOONER: f32 = 0.0;

    /// The value of one board.
    fn value(&self, board: Packed) -> f32;

    /// Writes the value of each board, of which there are at most 32. An evaluator that waits on memory can overlap
    /// its lookups here.
    #[inline]
    fn values(&self, boards: &[Packed], values: &mut [f32]) {
        for (value, &board) in values.iter_mut().zip(boards) {
            *value = self.value(board);
        }
    }

    /// The exponent of the largest tile that it judges well, at most 15. The search halves the big tiles of a board
    /// until they fit. The default leaves room for one more merge in a [`Packed`].
    fn largest_exponent(&self) -> u8 {
        Packed::MAX_EXPONENT - 1
    }
}
