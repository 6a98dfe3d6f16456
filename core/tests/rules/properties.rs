use proptest::{
    array::{uniform16, uniform32},
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::RngSeed,
};
use twenty48_core::{Board, Direction, Game, Seed, Tile};

/// A few neighbouring sizes at a time, so that merges are common at every size.
fn boards() -> impl Strategy<Value = Board> {
    (0..15_u8, uniform16(0..4_u8)).prop_filter_map("too full", |(base, cells)| {
        Board::from_exponents(cells.map(|cell| if cell == 0 { 0 } else { base + cell })).ok()
    })
}

fn directions() -> impl Strategy<Value = Direction> {
    select(Direction::ALL.to_vec())
}

fn sum(board: Board) -> u32 {
    board.values().as_flattened().iter().sum()
}

fn clockwise(board: Board) -> Board {
    let rows = board.values();
    Board::from_values(std::array::from_fn(|row| std::array::from_fn(|col| rows[3 - col][row]))).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2048), failure_persistence: None, ..ProptestConfig::with_cases(1000) })]

    #[test]
    fn a_push_keeps_the_sum_of_the_tiles(board in boards(), direction in directions()) {
        prop_assert_eq!(board.push(direction).map_or(sum(board), |pushed| sum(pushed.board)), sum(board));
    }

    #[test]
    fn the_directions_agree_under_rotation(board in boards(), direction in directions()) {
        let turned = clockwise(board).push(Direction::ALL[(direction as usize + 1) % 4]);
        let expected = board.push(direction).map(|pushed| (clockwise(pushed.board), pushed.gained));
        prop_assert_eq!(turned.map(|pushed| (pushed.board, pushed.gained)), expected);
    }

    #[test]
    fn the_slides_alone_rebuild_the_board(board in boards(), direction in directions()) {
        let mut rows = board.values();
        board.slides(direction).for_each(|slide| rows[slide.from.row()][slide.from.col()] -= slide.tile.value());
        board.slides(direction).for_each(|slide| rows[slide.to.row()][slide.to.col()] += slide.tile.value());
        prop_assert_eq!(rows, board.push(direction).map_or(board, |pushed| pushed.board).values());
    }

    #[test]
    fn a_replay_gives_its_game(seed in uniform32(any::<u8>()), pushes in vec(directions(), 0..300)) {
        let (mut game, mut moves) = (Game::new(Seed::new(seed)), Vec::new());
        for direction in pushes {
            game = Game::resume(game.seed(), game.board(), game.score(), game.turn());
            moves.extend(game.play(direction).map(|_| direction));
        }
        prop_assert_eq!(Game::replay(Seed::new(seed), moves), Ok(game));
    }
}

#[test]
fn one_new_tile_in_ten_is_a_4_and_cells_are_even() {
    const DRAWS: u32 = 60_000;
    let board = Board::from_values([[0, 2, 0, 0], [0; 4], [0; 4], [0; 4]]).unwrap();
    let (mut fours, mut cells) = (0, [0_u32; 16]);
    for draw in 0..DRAWS {
        let spawn = Game::resume(Seed::new([draw as u8; 32]), board, 0, draw).play(Direction::Left).unwrap().spawn;
        fours += u32::from(spawn.tile == Tile::FOUR);
        cells[spawn.cell.index()] += 1;
    }
    // Each bound is four standard deviations.
    assert!(fours.abs_diff(DRAWS / 10) < 294, "{fours}");
    assert!(cells[0] == 0 && cells[1..].iter().all(|count| count.abs_diff(DRAWS / 15) < 245), "{cells:?}");
}
