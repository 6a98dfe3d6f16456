use twenty48_ai::{
    Entry, Evaluator, Heuristic, MAX_DEPTH, Outcome, Packed, Settings, network::Network, search, search_while,
};
use twenty48_core::{Board, Direction};

use crate::boards::{board, moves_left, played, scattered};

/// Counts points as a network does, and tells every cell and every tile apart.
struct Lopsided;

impl Evaluator for Lopsided {
    const COUNTS_POINTS: bool = true;
    const LOST: f32 = 0.0;

    fn value(&self, board: Packed) -> f32 {
        (board.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as f32
    }
}

/// Expectimax as a textbook has it, on the real rules: the value of pushing `board` as move number `nth` of `depth`.
fn plain<E: Evaluator>(
    evaluator: &E,
    board: Board,
    direction: Direction,
    (nth, depth): (u8, u8),
    ends: &dyn Fn(u8, Board) -> bool,
) -> f64 {
    let pushed = board.push(direction).unwrap();
    let points = if E::COUNTS_POINTS { f64::from(pushed.gained) } else { 0.0 };
    if depth == 1 && moves_left(pushed.board, 1) == 0.0 {
        return points + f64::from(E::LOST);
    }
    if ends(nth, pushed.board) {
        return points + f64::from(evaluator.value(Packed::saturating(pushed.board)));
    }
    let mut sum = 0.0;
    for cell in pushed.board.empty_cells() {
        for (exponent, chance) in [(1, 0.9), (2, 0.1)] {
            let mut exponents = pushed.board.exponents();
            exponents[cell.index()] = exponent;
            let next = Board::from_exponents(exponents).unwrap();
            let values = next.legal_moves().map(|direction| plain(evaluator, next, direction, (nth + 1, depth), ends));
            let lost = E::LOST - E::LOST_SOONER * f32::from(depth - 1 - nth);
            sum += chance * values.reduce(f64::max).unwrap_or(lost.into());
        }
    }
    points + sum / pushed.board.empty_cells().count() as f64
}

fn run(board: Board, evaluator: &impl Evaluator, settings: Settings, table_entries: usize) -> Outcome {
    search(board, evaluator, settings, &mut vec![Entry::EMPTY; table_entries], &mut |_| false)
}

fn midgame() -> Board {
    board([[512, 256, 64, 8], [4, 16, 32, 2], [2, 8, 0, 0], [0, 2, 0, 0]])
}

fn assert_equals_plain(evaluator: &impl Evaluator, tolerance: f64) {
    let game = played(2);
    let boards = game.iter().copied().step_by(15).chain(scattered(10).take(20)).map(|board| (board, 3));
    let endgames = game.iter().rev().take(4).map(|&board| (board, 4));
    for (board, deepest) in boards.chain(endgames) {
        for depth in 1..=deepest {
            for rated in run(board, evaluator, Settings::exact(depth), 512).moves() {
                let expected = plain(evaluator, board, rated.direction, (1, depth), &|nth, _| nth == depth);
                let error = (f64::from(rated.value) - expected).abs();
                assert!(error < tolerance + expected.abs() * 1e-5, "{rated:?} at depth {depth} is not {expected}");
            }
        }
    }
}

#[test]
fn the_search_equals_a_plain_expectimax() {
    assert_equals_plain(&Lopsided, 0.001);
    assert_equals_plain(&Heuristic, 1.0);
    assert_equals_plain(&Network::built_in(), 0.1);
}

#[test]
fn a_line_of_play_ends_where_it_makes_room() {
    let settings = Settings { depths: Settings::HANDHELD.depths, ..Settings::exact(1) };
    let board = board([[64, 32, 16, 8], [8, 8, 2, 2], [32, 4, 4, 2], [2, 16, 0, 0]]);
    // The depths go by the empty cells of a board that has its new tile.
    let ends = |nth, pushed: Board| match pushed.empty_cells().count() - 1 {
        6.. => nth >= 2,
        3.. => nth >= 3,
        _ => nth >= 4,
    };
    let outcome = run(board, &Lopsided, settings, 0);
    for rated in outcome.moves() {
        assert!((f64::from(rated.value) - plain(&Lopsided, board, rated.direction, (1, 4), &ends)).abs() < 0.01);
    }
    assert!(outcome.depth == 4 && outcome.nodes < run(board, &Lopsided, Settings::exact(4), 0).nodes / 2);
}

#[test]
fn every_valid_board_gets_exactly_its_legal_moves_best_first() {
    let fullest = Board::from_exponents(std::array::from_fn(|cell| 17 - cell as u8)).unwrap();
    let one_gap = Board::from_exponents(std::array::from_fn(|cell| (17 - cell as u8) * u8::from(cell < 15))).unwrap();
    for board in scattered(17).take(3000).chain([Board::EMPTY, fullest, one_gap]) {
        let outcome = run(board, &Heuristic, Settings::DESKTOP.with_depth(2), 0);
        assert!(outcome.moves().is_sorted_by(|a, b| a.value >= b.value), "{outcome:?}");
        let mut found: Vec<_> = outcome.moves().iter().map(|m| (m.direction, m.board, m.gained)).collect();
        found.sort_by_key(|found| found.0);
        let legal = Direction::ALL.into_iter().filter_map(|d| board.push(d).map(|p| (d, p.board, p.gained)));
        assert_eq!(found, legal.collect::<Vec<_>>());
    }
}

#[test]
fn big_tiles_are_played_like_the_largest_that_fit() {
    let with = |[a, b, c]: [u32; 3]| board([[a, b, c, 8], [4, 16, 32, 2], [2, 8, 0, 0], [0, 2, 0, 0]]);
    let values = |top_row| -> Vec<_> {
        let outcome = run(with(top_row), &Heuristic, Settings::exact(3), 0);
        outcome.moves().iter().map(|rated| (rated.direction, rated.value)).collect()
    };
    for big in [[32768, 16384, 8192], [65536, 32768, 16384], [131072, 65536, 32768], [131072, 32768, 4096]] {
        assert_eq!(values(big), values([16384, 8192, 4096]), "{big:?}");
    }
    assert_eq!(values([65536, 65536, 64]), values([8192, 8192, 64]));
}

#[test]
fn the_table_saves_work_and_changes_no_value() {
    let board = board([[64, 32, 16, 8], [8, 16, 32, 64], [32, 8, 4, 2], [2, 0, 0, 0]]);
    let without = run(board, &Lopsided, Settings::exact(5), 0);
    for entries in [1, 7, 1024, 65536] {
        assert_eq!(run(board, &Lopsided, Settings::exact(5), entries).moves(), without.moves());
    }
    assert!(run(board, &Lopsided, Settings::exact(5), 1024).nodes < without.nodes / 2);
}

#[test]
fn a_table_entry_serves_only_its_own_depth() {
    // On a nearly empty board, two new 2s and one new 4 often lead to the same board, with different depths to go.
    let board = board([[8, 0, 0, 0], [0; 4], [0; 4], [0; 4]]);
    let [with, without] = [65536, 0].map(|entries| run(board, &Lopsided, Settings::exact(4), entries));
    assert_eq!(with.moves(), without.moves());
}

#[test]
fn a_table_carries_nothing_over_to_the_next_search() {
    let mut table = [Entry::EMPTY; 1024];
    search(midgame(), &Lopsided, Settings::exact(3), &mut table, &mut |_| false);
    let second = search(midgame(), &Heuristic, Settings::exact(3), &mut table, &mut |_| false);
    assert_eq!(second, run(midgame(), &Heuristic, Settings::exact(3), 1024));
}

#[test]
fn a_stopped_search_answers_from_its_last_finished_level() {
    let levels: Vec<_> = (1..=4).map(|depth| run(midgame(), &Heuristic, Settings::exact(depth), 0)).collect();
    for level in &levels {
        let node_budget = level.nodes;
        let by_budget = run(midgame(), &Heuristic, Settings { node_budget, ..Settings::exact(5) }, 0);
        let by_stop = search(midgame(), &Heuristic, Settings::exact(5), &mut [], &mut |nodes| nodes >= node_budget);
        assert_eq!(by_budget, by_stop);
        assert_eq!((by_stop.depth, by_stop.moves()), (level.depth, level.moves()));
        assert!(by_stop.nodes <= node_budget + 400);
    }
}

#[test]
fn stop_is_polled_at_least_every_400_nodes() {
    for board in played(3).into_iter().step_by(20) {
        let mut polls = vec![0];
        let settings = Settings { sample_cells: false, ..Settings::DESKTOP.with_depth(4) };
        let outcome = search(board, &Heuristic, settings, &mut [Entry::EMPTY; 1024], &mut |nodes| {
            polls.push(nodes);
            false
        });
        polls.push(outcome.nodes);
        assert!(polls.windows(2).all(|pair| pair[1] - pair[0] <= 400), "{board:?}");
    }
}

#[test]
fn the_depth_follows_the_empty_cells_and_stays_in_range() {
    for (empty, desktop, handheld) in [(11, 2, 2), (10, 3, 2), (6, 3, 2), (5, 4, 3), (3, 4, 3), (2, 5, 4), (0, 5, 4)] {
        let board = Board::from_exponents(std::array::from_fn(|cell| u8::from(cell >= empty))).unwrap();
        assert_eq!([Settings::DESKTOP, Settings::HANDHELD].map(|s| s.depth_for(board)), [desktop, handheld]);
    }
    assert_eq!([0, 200].map(|depth| Settings::exact(depth).depth_for(midgame())), [1, MAX_DEPTH]);
}

#[test]
fn sampling_starts_above_eight_empty_cells_and_the_cut_saves_work() {
    let sampled = Settings { sample_cells: true, ..Settings::exact(2) };
    let eight_empty = board([[2, 4, 8, 16], [4, 8, 16, 32], [0; 4], [0; 4]]);
    assert_eq!(run(eight_empty, &Lopsided, sampled, 0), run(eight_empty, &Lopsided, Settings::exact(2), 0));
    // The one move leaves twelve cells, of which six get each new tile, and then 2 to 4 pushes are moves.
    let twelve_empty = board([[8, 16, 32, 64], [0; 4], [0; 4], [0; 4]]);
    assert!((6 * 2 * 2..=6 * 2 * 4).contains(&run(twelve_empty, &Lopsided, sampled, 0).nodes));

    let cut = Settings { min_probability: 0.01, ..Settings::exact(4) };
    assert!(run(midgame(), &Heuristic, cut, 0).nodes < run(midgame(), &Heuristic, Settings::exact(4), 0).nodes / 2);
}

/// The value of pushing `board` when a line of play ends once its new tiles add up to `sum` or more.
fn to_tile_sum(board: Board, direction: Direction, sum: i32) -> f64 {
    let pushed = board.push(direction).unwrap();
    if sum <= 0 {
        return f64::from(pushed.gained) + f64::from(Lopsided.value(Packed::saturating(pushed.board)));
    }
    let mut total = 0.0;
    for cell in pushed.board.empty_cells() {
        for (exponent, chance) in [(1, 0.9), (2, 0.1)] {
            let mut exponents = pushed.board.exponents();
            exponents[cell.index()] = exponent;
            let next = Board::from_exponents(exponents).unwrap();
            let values = next.legal_moves().map(|direction| to_tile_sum(next, direction, sum - (1 << exponent)));
            total += chance * values.fold(0.0, f64::max);
        }
    }
    f64::from(pushed.gained) + total / pushed.board.empty_cells().count() as f64
}

#[test]
fn a_search_that_goes_on_ends_every_line_at_one_tile_sum_whatever_its_table() {
    for board in played(2).into_iter().rev().take(5).filter(|board| board.legal_moves().count() > 0) {
        for entries in [0, 64, 1 << 14] {
            let mut levels = Vec::new();
            let last = search_while(board, &Lopsided, &mut vec![Entry::EMPTY; entries], &mut |_| false, |level| {
                levels.push(*level);
                level.depth < 5
            });
            assert_eq!((levels.len(), levels[4]), (5, last));
            for (level, sum) in levels.iter().zip([0, 2, 4, 6, 8]) {
                for rated in level.moves() {
                    let expected = to_tile_sum(board, rated.direction, sum);
                    assert!((f64::from(rated.value) - expected).abs() < 0.01, "{board:?} at depth {}", level.depth);
                }
            }
        }
    }
}

#[test]
fn a_search_that_would_go_on_for_ever_can_be_stopped() {
    let stopped = search_while(midgame(), &Lopsided, &mut [], &mut |nodes| nodes > 5000, |_| true);
    let at_that_depth = search_while(midgame(), &Lopsided, &mut [], &mut |_| false, |at| at.depth < stopped.depth);
    assert!(stopped.depth >= 3 && stopped.moves() == at_that_depth.moves());
}
