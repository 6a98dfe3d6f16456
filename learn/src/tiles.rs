//! What training needs of a packed board's tiles: the largest, and new ones from a fast random stream.

use rand::{Rng, RngExt, rngs::SmallRng};
use twenty48_ai::Packed;

pub(crate) fn largest(board: Packed) -> u8 {
    board.exponents().into_iter().max().unwrap_or(0)
}

pub(crate) fn has_largest_in_corner(board: Packed) -> bool {
    let exponents = board.exponents();
    [0, 3, 12, 15].map(|corner| exponents[corner]).contains(&largest(board))
}

#[inline(always)]
pub(crate) fn has_16384_off_corner(board: Packed) -> bool {
    const CORNERS: u64 = 0x1001_0000_0000_1001;
    let cells = Packed(board.0 ^ 0xeeee_eeee_eeee_eeee).empty_cells();
    cells != 0 && cells & CORNERS == 0
}

pub(crate) fn new_board(random: &mut SmallRng) -> Packed {
    with_new_tile(with_new_tile(Packed(0), random), random)
}

/// The board after up to `moves` random moves. It stops short of a board that has no move.
pub(crate) fn after_random_moves(mut board: Packed, moves: u32, random: &mut SmallRng) -> Packed {
    for _ in 0..moves {
        let (pushes, first) = (board.pushes(), random.random_range(0..4));
        let Some(pushed) = (first..first + 4).map(|at| pushes[at % 4].board).find(|&pushed| pushed != board) else {
            break;
        };
        let next = with_new_tile(pushed, random);
        if next.pushes().iter().any(|push| push.board != next) {
            board = next;
        }
    }
    board
}

/// Adds a tile with the chances that the rules give. A real game's ChaCha20 stream would take longer than the move.
#[inline(always)]
pub(crate) fn with_new_tile(board: Packed, random: &mut SmallRng) -> Packed {
    const CELLS: u64 = 0x1111_1111_1111_1111;
    let (word, empty) = (random.next_u64(), board.empty_cells());
    let chosen = ((word >> 32) * u64::from(board.empty_count())) >> 32;
    // Each digit of the product counts the empty cells before its own, so one empty cell's digit equals `chosen`.
    let before = (empty << 4).wrapping_mul(CELLS);
    let two = Packed(before ^ (chosen * CELLS)).empty_cells() & empty;
    Packed(board.0 | two << u32::from((word as u32) < u32::MAX / 10))
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn new_tiles_fall_evenly_on_empty_cells_and_one_in_ten_is_a_four() {
        let mut random = SmallRng::seed_from_u64(1);
        for board in [Packed(0), Packed(0x0123_f00e_1111_2220), Packed(0x0fff_ffff_ffff_ffff)] {
            let (mut cells, mut fours) = ([0_u32; 16], 0_u32);
            for _ in 0..10_000 * board.empty_count() {
                let tile = with_new_tile(board, &mut random).0 ^ board.0;
                assert!(tile.is_power_of_two() && tile.trailing_zeros() % 4 < 2, "{tile:x}");
                cells[tile.trailing_zeros() as usize / 4] += 1;
                fours += tile.trailing_zeros() % 4;
            }
            for (count, exponent) in cells.into_iter().zip(board.exponents()) {
                assert!(if exponent == 0 { count.abs_diff(10_000) < 400 } else { count == 0 }, "{cells:?}");
            }
            assert!((fours / board.empty_count()).abs_diff(1_000) < 120, "{fours}");
        }
    }
}
