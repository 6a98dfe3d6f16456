use twenty48_ai::{
    Entry, Evaluator, Packed, Settings,
    network::{HANDHELD_WEIGHTS, Network, Tuple},
};
use twenty48_core::{Board, Game, Seed};

use crate::boards::{played, scattered};

#[test]
fn the_built_in_weights_are_sound_and_fit_the_flash() {
    assert_eq!(Network::parse(HANDHELD_WEIGHTS).err(), None);
    assert!(HANDHELD_WEIGHTS.len() <= 1_500_000);
}

#[test]
fn a_board_has_one_value_under_all_8_symmetries() {
    let turned = |rows: [[u32; 4]; 4]| std::array::from_fn(|row| std::array::from_fn(|col| rows[3 - col][row]));
    let value = |rows| Network::built_in().value(Packed::saturating(Board::from_values(rows).unwrap()));
    let mut distinct = std::collections::HashSet::new();
    for board in played(1).into_iter().chain(scattered(13).take(500)) {
        let (mut rows, expected) = (board.values(), value(board.values()));
        for _ in 0..4 {
            rows = turned(rows);
            assert_eq!([value(rows), value([rows[3], rows[2], rows[1], rows[0]])], [expected; 2], "{board:?}");
        }
        distinct.insert(expected.to_bits());
    }
    assert!(distinct.len() > 400, "the network tells only {} boards apart", distinct.len());
}

#[test]
fn the_handheld_wins() {
    let mut table = [Entry::EMPTY; Settings::HANDHELD_TABLE_ENTRIES];
    for seed in 0..3 {
        let mut game = Game::new(Seed::new([seed; 32]));
        while !game.won() {
            game.play(Network::handheld_move(game.board(), &mut table, &mut |_| false).expect("it lost"));
        }
    }
}

#[test]
fn a_tuple_is_3_to_6_different_cells() {
    assert_eq!(" 4589Ae ".parse::<Tuple>().unwrap().cells(), [4, 5, 8, 9, 10, 14]);
    for text in ["", "01", "0123456", "0112", "01g2", "01é", "0 12"] {
        assert!(text.parse::<Tuple>().is_err(), "{text}");
    }
}
