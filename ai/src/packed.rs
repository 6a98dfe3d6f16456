//! A board in 64 bits, pushed by arithmetic on all four lines at once.
//!
//! There are no row tables: on the handheld they would be read from flash through a small cache, and on the server
//! they would evict a network's weights from the processor's caches.

use twenty48_core::{Board, Direction};

/// The lowest bit of every cell. A *cell set* is a subset of these bits.
pub(crate) const CELLS: u64 = 0x1111_1111_1111_1111;
pub(crate) const LEFT_COLUMN: u64 = 0x0001_0001_0001_0001;
pub(crate) const RIGHT_COLUMN: u64 = LEFT_COLUMN << 12;
pub(crate) const TOP_ROW: u64 = 0x1111;
pub(crate) const BOTTOM_ROW: u64 = TOP_ROW << 48;

/// Sixteen exponents of four bits, row by row from the lowest bits, with 0 for an empty cell.
///
/// It follows the rules in all but one thing: two 32768 tiles do not merge, since 65536 does not fit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Packed(pub u64);

/// A [`Packed`] after a push, which is the same board if the push shifts nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PackedPush {
    /// Where the tiles came to rest.
    pub board: Packed,
    /// The sum of the tiles that merges made.
    pub gained: u32,
}

impl Packed {
    /// The exponent of 32768, the largest tile that fits.
    pub const MAX_EXPONENT: u8 = 15;

    /// Packs a board. Tiles above 32768 become 32768.
    pub fn saturating(board: Board) -> Self {
        Self::from_exponents(board.exponents())
    }

    pub(crate) fn from_exponents(exponents: [u8; 16]) -> Self {
        Self(exponents.iter().rfold(0, |bits, &exponent| bits << 4 | u64::from(exponent.min(Self::MAX_EXPONENT))))
    }

    /// The exponents, row by row.
    pub fn exponents(self) -> [u8; 16] {
        core::array::from_fn(|cell| (self.0 >> (4 * cell)) as u8 & 15)
    }

    /// The lowest bit of each empty cell. Adding one such bit to the board places a 2, and adding it twice places a 4.
    #[inline]
    pub const fn empty_cells(self) -> u64 {
        occupied(self.0) ^ CELLS
    }

    /// How many cells are empty.
    #[inline]
    pub const fn empty_count(self) -> u32 {
        // The handheld has no instruction that counts bits, so one multiplication adds the cells up.
        let empty = self.empty_cells();
        let pairs = empty as u32 + (empty >> 32) as u32;
        ((pairs + (pairs >> 4)) & 0x0f0f_0f0f).wrapping_mul(0x0101_0101) >> 24
    }

    /// Swaps rows and columns.
    #[inline]
    pub const fn transposed(self) -> Self {
        let within_blocks = (self.0 ^ self.0 >> 12) & 0x0000_f0f0_0000_f0f0;
        let bits = self.0 ^ within_blocks ^ within_blocks << 12;
        let blocks = (bits ^ bits >> 24) & 0x0000_0000_ff00_ff00;
        Self(bits ^ blocks ^ blocks << 24)
    }

    /// The four pushes, in the order of [`Direction::ALL`].
    #[inline(always)]
    pub fn pushes(self) -> [PackedPush; 4] {
        [self.push(Direction::Up), self.push(Direction::Right), self.push(Direction::Down), self.push(Direction::Left)]
    }

    // Always inlined, so that the direction's shifts and masks become constants.
    #[inline(always)]
    fn push(self, direction: Direction) -> PackedPush {
        let wall = Wall(direction);
        wall.merge(wall.close_gaps(self.0))
    }
}

/// The set of cells that are not zero.
#[inline(always)]
const fn occupied(bits: u64) -> u64 {
    let halves = bits | bits >> 2;
    (halves | halves >> 1) & CELLS
}

/// All four bits of each cell in a set.
#[inline(always)]
const fn whole(cells: u64) -> u64 {
    (cells << 4).wrapping_sub(cells)
}

/// The side of the board that a push moves toward.
#[derive(Clone, Copy)]
struct Wall(Direction);

impl Wall {
    /// Moves cells toward the wall. None of them may be nearer to it than `steps`.
    #[inline(always)]
    const fn toward(self, bits: u64, steps: u32) -> u64 {
        match self.0 {
            Direction::Up => bits >> (16 * steps),
            Direction::Right => bits << (4 * steps),
            Direction::Down => bits << (16 * steps),
            Direction::Left => bits >> (4 * steps),
        }
    }

    /// Moves a cell set away from the wall, and drops the cells that leave the board.
    #[inline(always)]
    const fn away(self, cells: u64, steps: u32) -> u64 {
        match self.0 {
            Direction::Up => cells << (16 * steps),
            Direction::Right => cells >> (4 * steps) & (LEFT_COLUMN * (TOP_ROW >> (4 * steps))),
            Direction::Down => cells >> (16 * steps),
            Direction::Left => cells << (4 * steps) & (LEFT_COLUMN * (TOP_ROW << (4 * steps) & TOP_ROW)),
        }
    }

    /// Moves each tile by as many steps as there are empty cells between it and the wall.
    #[inline(always)]
    const fn close_gaps(self, tiles: u64) -> u64 {
        let empty = occupied(tiles) ^ CELLS;
        let gaps = self.away(empty, 1) + self.away(empty, 2) + self.away(empty, 3);
        let far = tiles & whole(gaps >> 1 & CELLS);
        let tiles = tiles ^ far;
        let odd = whole(gaps & CELLS);
        (tiles & !odd) | self.toward(tiles & odd, 1) | self.toward(far & !odd, 2) | self.toward(far & odd, 3)
    }

    /// Merges equal neighbours, nearest the wall first, in lines that have no gaps.
    #[inline(always)]
    fn merge(self, tiles: u64) -> PackedPush {
        let halves = tiles & tiles >> 2;
        let can_grow = occupied(tiles) & !(halves & halves >> 1);
        let same_as_ahead = !occupied(tiles ^ self.behind(tiles)) & self.away(can_grow, 1);
        // In a run of equal tiles the second merges into the first, so the third stays, and the fourth merges into it.
        let giving = same_as_ahead & !self.away(same_as_ahead & !self.away(same_as_ahead, 1), 1);
        let growing = self.toward(giving, 1);
        let tiles = (tiles + growing) & !whole(giving);
        let following = tiles & whole(self.away(giving, 1) | self.away(giving, 2));
        let board = Packed((tiles ^ following) | self.toward(following, 1));
        PackedPush { board, gained: self.points(tiles & whole(growing)) }
    }

    /// Adds up newly merged tiles without a branch. No two are neighbours in a line, so they fold into 8 cells.
    #[inline(always)]
    fn points(self, merged: u64) -> u32 {
        let folded = match self.0 {
            Direction::Up | Direction::Down => (merged | merged >> 16) & 0x0000_ffff_0000_ffff,
            Direction::Left | Direction::Right => (merged | merged >> 4) & 0x0f0f_0f0f_0f0f_0f0f,
        };
        let interleave = if matches!(self.0, Direction::Up | Direction::Down) { 16 } else { 4 };
        let folded = folded as u32 | ((folded >> 32) as u32) << interleave;
        (0..8).map(|cell| 1 << (folded >> (4 * cell) & 15) & !1).sum()
    }

    /// Moves whole tiles one step away from the wall. The cells along the wall hold meaningless bits afterwards.
    #[inline(always)]
    const fn behind(self, tiles: u64) -> u64 {
        match self.0 {
            Direction::Up => tiles << 16,
            Direction::Right => tiles >> 4,
            Direction::Down => tiles >> 16,
            Direction::Left => tiles << 4,
        }
    }
}
