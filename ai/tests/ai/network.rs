use twenty48_ai::{
    Entry, Evaluator, Packed, Settings,
    network::{HANDHELD_WEIGHTS, Network, Tuple},
    search,
};
use twenty48_core::{Board, Direction, Game, Seed};

use crate::boards::{board, played, scattered};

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
fn no_board_is_worth_less_than_a_lost_one() {
    let network = Network::built_in();
    assert!(scattered(15).take(2000).all(|board| network.value(Packed::saturating(board)) > Network::LOST));
    let up_is_certain_death = board([[256, 512, 8, 4], [4, 16, 64, 1024], [16, 128, 4, 2], [32, 128, 1024, 8]]);
    let outcome = search(up_is_certain_death, &network, Settings::exact(3), &mut [], &mut |_| false);
    assert_eq!(outcome.best(), Some(Direction::Down));
}

#[test]
fn a_merge_of_lowered_tiles_counts_as_the_lowered_merge() {
    let values = |big| -> Vec<_> {
        let board = board([[big, big, 64, 8], [4, 16, 32, 2], [2, 8, 0, 0], [0, 2, 0, 0]]);
        let outcome = search(board, &Network::built_in(), Settings::exact(2), &mut [], &mut |_| false);
        outcome.moves().iter().map(|rated| (rated.direction, rated.value)).collect()
    };
    for big in [4096, 16384, 65536] {
        assert_eq!(values(big), values(2048), "{big}");
    }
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
