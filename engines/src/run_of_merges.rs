//! The exact chance of making a tile by a short run of merges, which a board may have even if it is lost soon after.

use twenty48_core::{Board, Tile};

const MOST_MOVES: u8 = 4;
/// A board with more empty cells is in no danger, and has too many new tiles to try.
const MOST_EMPTY_CELLS: usize = 4;

/// The chance that the best play makes `goal` from the board after a push, with a merge toward it on every move.
/// It is 0 if the run would be long or the board is open.
pub(crate) fn chance(pushed: Board, goal: Tile) -> f32 {
    let moves = moves_needed(pushed, goal).filter(|_| pushed.empty_cells().count() <= MOST_EMPTY_CELLS);
    moves.map_or(0.0, |moves| within(pushed, goal, moves))
}

/// The fewest moves in which the tiles could merge into `goal`, wherever they lie.
fn moves_needed(board: Board, goal: Tile) -> Option<u8> {
    (0..=MOST_MOVES).find(|moves| {
        let large_enough = board.exponents().into_iter().filter(|exponent| exponent + moves >= goal.exponent());
        large_enough.map(|exponent| 1 << exponent).sum::<u32>() >= goal.value()
    })
}

fn within(pushed: Board, goal: Tile, moves: u8) -> f32 {
    match moves_needed(pushed, goal) {
        Some(0) => 1.0,
        Some(needed) if needed <= moves => {
            let mut sum = 0.0;
            for cell in pushed.empty_cells() {
                for (tile, share) in [(Tile::TWO, 0.9), (Tile::FOUR, 0.1)] {
                    let mut exponents = pushed.exponents();
                    exponents[cell.index()] = tile.exponent();
                    let board = Board::from_exponents(exponents).expect("a 2 and a 4 are tiles");
                    let pushes = board.legal_moves().filter_map(|direction| board.push(direction));
                    sum += share * pushes.map(|next| within(next.board, goal, moves - 1)).fold(0.0, f32::max);
                }
            }
            sum / pushed.empty_cells().count() as f32
        }
        _ => 0.0,
    }
}
