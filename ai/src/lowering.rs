//! Halves the big tiles of a board until an evaluator can judge it, which is called *lowering* the board.

use twenty48_core::{Board, Direction, Tile};

use crate::Packed;

/// New tiles are never lowered, so no larger tile may be lowered to a 2 or a 4.
const LOWEST_GAP: u8 = Tile::FOUR.exponent() + 1;

/// Halves the tiles above the highest exponents that are not in use. Equal tiles stay equal and the others keep their
/// order, so the same tiles merge. One lowering serves all moves of a search, which keeps their values comparable.
pub struct Lowering {
    /// One bit for each exponent that is skipped.
    gaps: u32,
}

impl Lowering {
    /// The lowering that a search of `board` uses.
    pub fn for_moves(board: Board, largest_exponent: u8) -> Self {
        let pushed = Direction::ALL.into_iter().filter_map(|direction| board.push(direction));
        Self::new(pushed.map(|pushed| pushed.board), largest_exponent)
    }

    /// Brings every tile of `boards` down to `largest_exponent`, or as near as the unused exponents allow.
    pub(crate) fn new(boards: impl Iterator<Item = Board>, largest_exponent: u8) -> Self {
        let used = boards.flat_map(Board::exponents).fold(1_u32, |used, exponent| used | 1 << exponent);
        let top = used.ilog2() as u8;
        let unused = (LOWEST_GAP..top).rev().map(|exponent| 1 << exponent).filter(|bit| used & bit == 0);
        Self { gaps: unused.take(top.saturating_sub(largest_exponent).into()).sum() }
    }

    /// The lowered board. Tiles that still do not fit become 32768, which a [`Packed`] never merges.
    pub fn pack(&self, board: Board) -> Packed {
        if self.gaps == 0 {
            return Packed::saturating(board);
        }
        Packed::from_exponents(board.exponents().map(|exponent| self.lowered(exponent)))
    }

    /// The points of a push on the lowered board, where the real push gains `gained`. Merges deeper in a search are
    /// scored on lowered tiles. If the first move scored in full, delaying a big merge would seem to lose half of it.
    pub fn points(&self, board: Board, direction: Direction, gained: u32) -> u32 {
        if gained >> self.gaps.trailing_zeros().min(31) == 0 {
            return gained;
        }
        let halves = board.slides(direction).filter(|slide| slide.merged);
        halves.map(|slide| 1 << (self.lowered(slide.tile.exponent() + 1) - 1)).sum()
    }

    fn lowered(&self, exponent: u8) -> u8 {
        exponent - (self.gaps & ((1 << exponent) - 1)).count_ones() as u8
    }
}
