//! The hand-written evaluator: six weighted factors, in integers, with about 2 KiB of tables.

use twenty48_core::{Board, Direction};

use crate::{
    Entry, Evaluator, Packed, Settings,
    packed::{BOTTOM_ROW, CELLS, LEFT_COLUMN, RIGHT_COLUMN, TOP_ROW},
    search,
};

/// What the board is worth for the cells that stay empty after its new tile. Each further cell adds less.
const ROOM: [i32; 16] = {
    let mut room = [0; 16];
    let mut cells = 1;
    while cells < 16 {
        room[cells] = room[cells - 1]
            + match cells {
                1 | 2 => 100_000,
                3 | 4 => 30_000,
                5 | 6 => 10_000,
                _ => 4_000,
            };
        cells += 1;
    }
    room[0] = -200_000;
    room
};
/// The cost of a line's rises or of its falls, whichever are less, for each unit of [`height`].
const MONOTONICITY: i32 = 300;
/// The cost of each unit of [`height`] between neighbours.
const SMOOTHNESS: i32 = 300;
/// The worth of two equal neighbours.
const MERGE: i32 = 38_000;
/// The worth of the largest tile in a corner, for each unit of its [`height`].
const IN_CORNER: i32 = 40;
/// The cost of the largest tile anywhere else, for each unit of its [`height`].
const OUT_OF_CORNER: i32 = 40;
/// The worth of the largest tile's neighbours, for each unit of their [`height`].
const BESIDE_LARGEST: i32 = 25;

const CORNERS: u64 = (TOP_ROW | BOTTOM_ROW) & (LEFT_COLUMN | RIGHT_COLUMN);

/// A tile's weight in the factors: its exponent cubed.
const fn height(exponent: usize) -> i32 {
    (exponent * exponent * exponent) as i32
}

/// The worth of each pair of cells, indexed by the byte that holds their two exponents.
///
/// A *step* is the difference in height between two cells. The lesser of a line's rises and falls equals the sum of its
/// three steps, minus the step between its ends, all halved. So monotonicity needs no table of whole lines, which would
/// take 256 KiB.
struct PairTables {
    neighbours: [i32; 256],
    ends: [i32; 256],
}

static PAIRS: PairTables = {
    let mut pairs = PairTables { neighbours: [0; 256], ends: [0; 256] };
    let mut pair = 0;
    while pair < 256 {
        let (a, b) = (pair >> 4, pair & 15);
        let step = (height(a) - height(b)).abs();
        let merge = if a == b && a != 0 { MERGE } else { 0 };
        pairs.neighbours[pair] = merge - step * (SMOOTHNESS + MONOTONICITY / 2);
        pairs.ends[pair] = step * (MONOTONICITY / 2);
        pair += 1;
    }
    pairs
};

/// The `heuristic` engine. Its values rank boards and are not points.
#[derive(Clone, Copy, Debug, Default)]
pub struct Heuristic;

impl Heuristic {
    /// The handheld's move: a [`search()`] with [`Settings::HANDHELD`]. `None` if the game is over.
    pub fn handheld_move(board: Board, table: &mut [Entry], stop: &mut dyn FnMut(u32) -> bool) -> Option<Direction> {
        search(board, &Self, Settings::HANDHELD, table, stop).best()
    }
}

impl Evaluator for Heuristic {
    const COUNTS_POINTS: bool = false;
    // Below the worst board that can still move: every step and every line as bad as the largest tile can make it.
    const LOST: f32 = (ROOM[0] - height(15) * (24 * SMOOTHNESS + 8 * MONOTONICITY + OUT_OF_CORNER)) as f32;
    // Far above the rounding in a mean of losses, and too small to outweigh a real chance of surviving.
    const LOST_SOONER: f32 = 1000.0;

    #[inline]
    fn value(&self, board: Packed) -> f32 {
        // This comes first because it has a loop, across which the compiler would keep all 32 lookups on the stack.
        let largest = largest_tile(board);
        let room = ROOM[board.empty_count().saturating_sub(1) as usize & 15];
        (largest + room + rows(board) + rows(board.transposed())) as f32
    }
}

/// Monotonicity, smoothness and merges along the four rows.
#[inline(always)]
fn rows(board: Packed) -> i32 {
    let row = |shift: u32| {
        let cells = usize::from((board.0 >> shift) as u16);
        PAIRS.neighbours[cells & 255]
            + PAIRS.neighbours[cells >> 4 & 255]
            + PAIRS.neighbours[cells >> 8]
            + PAIRS.ends[cells >> 8 & 0xf0 | cells & 15]
    };
    row(0) + row(16) + row(32) + row(48)
}

/// The worth of the largest tile's position and of its neighbours.
#[inline(always)]
fn largest_tile(board: Packed) -> i32 {
    // Narrows the cells down to those with the largest exponent, one bit of it at a time.
    let (mut largest, mut exponent) = (CELLS, 0);
    for bit in (0..4).rev() {
        let with_bit = largest & board.0 >> bit;
        if with_bit != 0 {
            (largest, exponent) = (with_bit, exponent | 1 << bit);
        }
    }
    let corner = if largest & CORNERS != 0 { IN_CORNER } else { -OUT_OF_CORNER };
    let mut beside = (largest & !RIGHT_COLUMN) << 4 | (largest & !LEFT_COLUMN) >> 4 | largest << 16 | largest >> 16;
    let mut worth = corner * height(exponent);
    while beside != 0 {
        worth += BESIDE_LARGEST * height((board.0 >> beside.trailing_zeros()) as usize & 15);
        beside &= beside - 1;
    }
    worth
}
