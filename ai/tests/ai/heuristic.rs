use twenty48_ai::{Entry, Evaluator, Heuristic, Packed, Settings};
use twenty48_core::{Game, Seed};

use crate::boards::{board, scattered};

fn value(rows: [[u32; 4]; 4]) -> f32 {
    Heuristic.value(Packed::saturating(board(rows)))
}

#[test]
fn values_are_the_same_under_all_8_symmetries() {
    for board in scattered(15).take(2000) {
        let mut packed = Packed::saturating(board);
        let expected = Heuristic.value(packed);
        for _ in 0..4 {
            packed = packed.transposed();
            assert_eq!(Heuristic.value(packed), expected, "{board:?}");
            packed = Packed(
                packed.0.rotate_left(16) & 0x0000_ffff_0000_ffff | packed.0.rotate_right(16) & !0x0000_ffff_0000_ffff,
            );
            assert_eq!(Heuristic.value(packed), expected, "{board:?}");
        }
    }
}

#[test]
fn room_order_merges_and_the_corner_each_count() {
    let tidy = value([[256, 64, 16, 4], [8, 4, 0, 0], [0; 4], [0; 4]]);
    assert!(tidy > value([[256, 64, 16, 4], [8, 4, 2, 0], [2, 0, 0, 0], [0; 4]]), "room");
    assert!(tidy > value([[256, 4, 16, 64], [8, 4, 0, 0], [0; 4], [0; 4]]), "order");
    assert!(tidy < value([[256, 64, 16, 4], [8, 8, 0, 0], [0; 4], [0; 4]]), "merges");
    assert!(value([[256, 0, 0, 0], [0; 4], [0; 4], [0; 4]]) > value([[0, 256, 0, 0], [0; 4], [0; 4], [0; 4]]));
}

#[test]
fn any_board_is_worth_more_than_a_lost_game() {
    let chequered = Packed(0xf0f0_0f0f_f0f0_0f0f);
    for packed in scattered(15).take(2000).map(Packed::saturating).chain([chequered]) {
        assert!(Heuristic.value(packed) > Heuristic::LOST, "{packed:?}");
    }
}

#[test]
fn the_handheld_wins_a_game() {
    let mut table = [Entry::EMPTY; Settings::HANDHELD_TABLE_ENTRIES];
    let mut game = Game::new(Seed::new([1; 32]));
    while !game.won() {
        let direction = Heuristic::handheld_move(game.board(), &mut table, &mut |_| false).expect("the game is lost");
        assert!(game.play(direction).is_some());
    }
}
