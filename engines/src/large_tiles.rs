//! Where a board's tiles of 1024 or more lie. The engine keeps them along one edge, with the largest in a corner.

use twenty48_core::{Board, Direction};

const LEAST_EXPONENT: u8 = 10;
const EDGES: [[usize; 4]; 4] = [[0, 1, 2, 3], [12, 13, 14, 15], [0, 4, 8, 12], [3, 7, 11, 15]];

/// The exponents of the large tiles, and 0 for every other cell.
fn large(board: Board) -> [u8; 16] {
    board.exponents().map(|exponent| if exponent >= LEAST_EXPONENT { exponent } else { 0 })
}

/// How many more large tiles could lie along the edge that has most of them, up to 2.
pub(crate) fn strays(board: Board) -> u8 {
    let is_large = large(board).map(|exponent| u8::from(exponent > 0));
    let on_edge = EDGES.map(|edge| edge.map(|cell| is_large[cell]).iter().sum::<u8>());
    (is_large.iter().sum::<u8>().min(4) - on_edge.into_iter().fold(0, u8::max)).min(2)
}

/// Whether the largest tile is in a corner with the second largest beside it, or one push would put them there.
pub(crate) fn is_in_order(board: Board) -> bool {
    let mut pushed = Direction::ALL.into_iter().filter_map(|direction| board.push(direction));
    starts_an_edge(board) || pushed.any(|pushed| starts_an_edge(pushed.board))
}

/// A second tile of only 1024 may lie anywhere, since a new one is often out of place for a while, which does no harm.
fn starts_an_edge(board: Board) -> bool {
    let (cells, mut falling) = (large(board), large(board));
    falling.sort_unstable_by(|a, b| b.cmp(a));
    let mut ends = EDGES.iter().flat_map(|&[a, b, c, d]| [[a, b], [d, c]]);
    ends.any(|[corner, next]| {
        cells[corner] == falling[0] && (cells[next] == falling[1] || falling[1] <= LEAST_EXPONENT)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_board_is_in_order_if_its_two_largest_tiles_start_an_edge() {
        let boards = [
            ([[0, 512, 0, 0], [0, 2, 0, 0], [0; 4], [0; 4]], true),
            ([[8192, 2048, 1024, 4], [0; 4], [0; 4], [0; 4]], true),
            ([[0, 0, 0, 2048], [0, 0, 1024, 4096], [0, 0, 0, 4096], [0, 0, 0, 16384]], true),
            ([[8192, 2048, 0, 0], [1024, 0, 0, 0], [0; 4], [0; 4]], true),
            ([[8192, 256, 1024, 0], [0; 4], [0; 4], [0; 4]], true),
            ([[0, 8192, 2048, 4], [0; 4], [0; 4], [0; 4]], true),
            ([[8192, 1024, 2048, 4], [0; 4], [0; 4], [0; 4]], false),
            ([[8192, 4, 2048, 0], [0; 4], [0; 4], [0; 4]], false),
            ([[2, 8192, 2048, 0], [0; 4], [0; 4], [0; 4]], false),
        ];
        for (rows, expected) in boards {
            assert_eq!(is_in_order(Board::from_values(rows).unwrap()), expected, "{rows:?}");
        }
    }
}
