use twenty48_ai::Packed;
use twenty48_core::{Board, Direction};

use crate::boards::{board, played, scattered};

fn assert_pushes_follow_the_rules(board: Board) {
    for (direction, push) in Direction::ALL.into_iter().zip(Packed::saturating(board).pushes()) {
        let (after, gained) = board.push(direction).map_or((board, 0), |pushed| (pushed.board, pushed.gained));
        assert_eq!((push.board.exponents(), push.gained), (after.exponents(), gained), "{direction} on {board:?}");
    }
}

#[test]
fn every_line_is_pushed_as_the_rules_say() {
    let lines = (0..=u16::MAX).map(u64::from);
    for line in lines.filter(|&line| Packed(line).exponents().iter().filter(|&&exponent| exponent == 15).count() < 2) {
        let row = Packed(line << (line % 4 * 16));
        for packed in [row, row.transposed()] {
            assert_pushes_follow_the_rules(Board::from_exponents(packed.exponents()).unwrap());
        }
    }
}

#[test]
fn lines_do_not_disturb_each_other() {
    let boards = scattered(14).take(20_000).chain(scattered(2).take(20_000)).chain(played(1));
    boards.for_each(assert_pushes_follow_the_rules);
}

#[test]
fn the_largest_packed_tiles_slide_without_merging() {
    let packed = Packed::saturating(board([[0, 65536, 32768, 2], [0; 4], [0; 4], [0; 4]]));
    let left = packed.pushes()[Direction::Left as usize];
    assert_eq!((left.board, left.gained), (Packed(0x01ff), 0));
}

#[test]
fn empty_cells_and_transposition_match_the_board() {
    for board in scattered(15).take(2000).chain([Board::EMPTY]) {
        let (packed, exponents) = (Packed::saturating(board), board.exponents());
        assert_eq!(packed.empty_cells(), board.empty_cells().map(|cell| 1 << (4 * cell.index())).sum::<u64>());
        assert_eq!(packed.empty_count() as usize, board.empty_cells().count());
        assert_eq!(packed.transposed().exponents(), std::array::from_fn(|cell| exponents[cell % 4 * 4 + cell / 4]));
    }
}
