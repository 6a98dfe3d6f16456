//! The part of a board's value that follows from its tiles alone, wherever they lie.
//!
//! How many points are still to come depends most on how far the game has got, and a sum of tuples' weights learns
//! that badly: it falls steeply near each large merge, and no tuple sees enough tiles to tell when. A network with a
//! baseline has one more weight for each tile sum, so its tuples need only learn which arrangements are good.

use twenty48_ai::Packed;

/// Tile sums share a weight in steps of this size.
const SUM_STEP: u32 = 4;
/// The weights of a baseline. They reach a little past 32768, since that merge may wait for some moves.
pub const LEN: usize = (32_768 + 2048) / SUM_STEP as usize;

/// For each pair of cells, the sum of its tiles in the low half, and their [`Standing::unmerged`] points in the high.
static PAIRS: [u64; 256] = {
    const fn cell(exponent: usize) -> u64 {
        let tile = (1 << exponent) & !1;
        tile | (tile * (Packed::MAX_EXPONENT as u64 - exponent as u64)) << 32
    }
    let (mut pairs, mut at) = ([0; 256], 0);
    while at < 256 {
        pairs[at] = cell(at / 16) + cell(at % 16);
        at += 1;
    }
    pairs
};

/// What a baseline needs to know of a board.
#[derive(Clone, Copy, Debug, Default)]
pub struct Standing {
    /// The sum of the tiles.
    pub sum: u32,
    /// The points that these tiles yield if they are all merged into a 32768. A merge takes from it exactly what it
    /// scores, so the weights need not learn that points which are scored early cannot be scored again.
    pub unmerged: u32,
}

impl Standing {
    /// Adds up a board.
    #[inline(always)]
    pub fn of(board: Packed) -> Self {
        let both: u64 = board.0.to_le_bytes().iter().map(|&pair| PAIRS[usize::from(pair)]).sum();
        Self { sum: both as u32, unmerged: (both >> 32) as u32 }
    }

    /// The board's weight among the [`LEN`] of a baseline.
    #[inline(always)]
    pub fn index(self) -> usize {
        ((self.sum / SUM_STEP) as usize).min(LEN - 1)
    }
}

/// Turns each 32768 into a 16384. A network with a baseline is trained and judged on such boards, so a search that
/// sees that merge ahead finds a board that the network knows well.
#[inline(always)]
pub fn capped(board: Packed) -> Packed {
    Packed(board.0 - Packed(!board.0).empty_cells())
}
