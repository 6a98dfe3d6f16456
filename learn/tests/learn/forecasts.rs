use std::{num::NonZeroUsize, sync::LazyLock};

use twenty48_core::{Board, Direction, Game, Seed};
use twenty48_engines::{Engine, Engines, Forecast, Network, file::Parts, forecast::tile_sum, target};
use twenty48_learn::{Bench, Case, Fitting};

use crate::training::trained;

/// The default engine's mean score, as docs/ai.md gives it.
const MEAN_SCORE: f32 = 521_146.0;

/// A weak network, so that its playouts are short.
static UNFITTED: LazyLock<Vec<u8>> = LazyLock::new(|| trained(&["012", "456"], 20_000).pack(usize::MAX).unwrap().bytes);

fn fitted(playouts: u32, threads: usize) -> Vec<u8> {
    let fitting = Fitting { playouts: playouts.try_into().unwrap(), seed: 1, threads: threads.try_into().unwrap() };
    fitting.fitted(&UNFITTED, &|| {}).unwrap()
}

fn engines(file: &[u8]) -> Engines {
    Engines::with_network(Network::parse(file).unwrap())
}

fn forecasts(engines: &Engines, board: Board) -> Vec<Option<Forecast>> {
    let analysis = engines.analyse(board, Engine::Network, None, &mut || false);
    analysis.moves.iter().map(|rated| engines.forecast(board, rated)).collect()
}

/// The built-in network's forecast for one move.
fn forecast(rows: [[u32; 4]; 4], direction: Direction) -> Forecast {
    let (engines, board) = (Engines::built_in(), Board::from_values(rows).unwrap());
    let analysis = engines.analyse(board, Engine::Network, None, &mut || false);
    engines.forecast(board, analysis.moves.iter().find(|rated| rated.direction == direction).unwrap()).unwrap()
}

/// The chance that a move is left after the tile that follows a push.
fn survives_a_tile(pushed: Board) -> f32 {
    let cells: Vec<_> = pushed.empty_cells().collect();
    let [cell] = cells[..] else { return 1.0 };
    let goes_on = |&(exponent, _): &(u8, f32)| {
        let mut exponents = pushed.exponents();
        exponents[cell.index()] = exponent;
        Board::from_exponents(exponents).unwrap().legal_moves().count() > 0
    };
    [(1, 0.9), (2, 0.1)].into_iter().filter(goes_on).map(|(_, share)| share).sum()
}

#[test]
fn a_fit_forecasts_what_its_own_network_does() {
    let (games, threads) = (8.try_into().unwrap(), NonZeroUsize::new(2).unwrap());
    let bench = Bench {
        engine: Engine::Network,
        handheld: false,
        depth: None,
        until: None,
        forecasts: true,
        games,
        seed: 2,
        threads,
    };
    let report = bench.run(&engines(&fitted(8, 2)), &|_| {});
    let start = report.forecasts.iter().find(|row| row.case == Case::Start).unwrap();
    assert_eq!((start.playouts, start.real), (8, report.mean_score));
    assert!((start.standard_error.unwrap() / report.standard_error.unwrap() - 1.0).abs() < 0.05, "{start:?}");
    assert!((start.forecast / start.real - 1.0).abs() < 0.4, "{start:?}");
    let hopeless = report.forecasts.iter().find(|row| row.case == Case::WeakChance(0)).unwrap();
    assert!(hopeless.playouts == 16 && (hopeless.forecast - hopeless.real).abs() < 0.2, "{hopeless:?}");
}

#[test]
fn a_fit_is_the_same_on_any_number_of_threads_and_leaves_the_weights_alone() {
    let file = fitted(1, 1);
    assert!(file == fitted(1, 3));
    assert_eq!(file.len(), UNFITTED.len() + Fitting::FILE_BYTES);
    assert!(Parts::read(&file).unwrap().tuples == *UNFITTED);

    let board = Game::new(Seed::new([1; 32])).board();
    assert!(forecasts(&engines(&UNFITTED), board).iter().all(Option::is_none));
    assert!(forecasts(&engines(&file), board).iter().all(Option::is_some));
}

#[test]
fn no_board_is_given_a_better_chance_than_that_of_surviving_the_next_tile() {
    let mut random = 1_u64;
    for count in 0..400 {
        let largest = [6, 9, 12, 17][count % 4];
        let rows = [(); 4].map(|()| {
            [(); 4].map(|()| {
                random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                (1 << ((random >> 33) % (largest + 1))) & !1
            })
        });
        // The rules refuse a board whose tiles add up to more than a game can reach.
        let Ok(board) = Board::from_values(rows) else { continue };
        let all: Vec<_> = forecasts(&Engines::built_in(), board).into_iter().map(Option::unwrap).collect();
        assert!(
            all.iter().all(|one| (0.0..=1.0).contains(&one.chance) && (0.0..4e6).contains(&one.points)),
            "{rows:?}"
        );
        let moves = Engines::built_in().analyse(board, Engine::Network, None, &mut || false).moves;
        // Where the tiles add up to the target, a move may make it and lose all the same.
        for (rated, forecast) in moves.iter().zip(all).filter(|_| tile_sum(board) < target(board).value()) {
            assert!(forecast.chance <= survives_a_tile(rated.board) + 1e-6, "{rows:?}: {forecast:?}");
        }
    }
}

#[test]
fn an_exact_risk_is_not_softened() {
    let board = Board::from_values([[128, 2, 64, 4], [2, 4, 32, 16], [16, 8, 2, 4], [2, 4, 0, 2]]).unwrap();
    let engines = Engines::built_in();
    let moves = engines.analyse(board, Engine::Network, None, &mut || false).moves;
    let right = moves.iter().find(|rated| rated.direction == Direction::Right).unwrap();
    assert_eq!(survives_a_tile(right.board), 0.9);
    assert!((0.85..=0.9).contains(&engines.forecast(board, right).unwrap().chance));
}

#[test]
fn a_cluttered_board_with_a_small_exact_risk_is_not_taken_for_a_safe_one() {
    // The engine made the target in 6 to 20 of 100 playouts from each of these. They are worse than most boards that
    // look like them, whose mean is about a half.
    let moves = [
        ([[32, 4, 2, 0], [8, 128, 16, 0], [512, 256, 64, 1024], [4, 2, 128, 8]], Direction::Right),
        ([[0, 512, 16, 128], [2, 128, 1024, 16], [4, 64, 2048, 2], [32, 2, 2, 8]], Direction::Right),
        ([[4, 2048, 4, 4], [512, 128, 512, 16], [16, 64, 256, 32], [2, 2, 4, 4]], Direction::Right),
        ([[4, 4, 32, 2], [64, 8, 1024, 16], [4, 2, 32, 64], [2, 512, 4, 128]], Direction::Left),
        ([[4, 2, 16, 64], [2, 16, 512, 1024], [2, 64, 128, 4], [2, 16, 64, 2]], Direction::Down),
    ];
    let chances = moves.map(|(rows, direction)| forecast(rows, direction).chance);
    assert!(chances.iter().all(|&chance| chance < 0.6), "{chances:?}");
}

#[test]
fn large_tiles_out_of_order_lower_the_forecast_beyond_their_stretch() {
    // The engine passes such a stretch more often than not, and then hardly ever makes 32768.
    let best = |last_row| {
        let board = Board::from_values([[0, 2, 2, 0], [8, 32, 4, 0], [8, 64, 8, 2], last_row]).unwrap();
        forecasts(&Engines::built_in(), board)[0].unwrap()
    };
    let (in_order, out_of_order) = (best([32, 2048, 8192, 16384]), best([32, 2048, 16384, 8192]));
    assert!(in_order.chance > 0.4 && out_of_order.chance < 0.12, "{in_order:?}, {out_of_order:?}");
    assert!(out_of_order.points < 0.4 * in_order.points, "{in_order:?}, {out_of_order:?}");
}

#[test]
fn two_moves_that_lead_to_one_board_get_one_forecast() {
    let [first, second] = [[16384, 4096, 2048, 2048], [16384, 2048, 2048, 4096]]
        .map(|top| forecast([top, [64, 32, 8, 2], [16, 8, 4, 0], [4, 2, 0, 0]], Direction::Left));
    assert!((first.chance - second.chance).abs() < 0.01, "{first:?}, {second:?}");
}

#[test]
fn a_certain_result_is_forecast_exactly() {
    let any_new_tile_ends_it = [[4096, 4096, 8, 16], [32, 64, 128, 256], [8, 16, 32, 64], [8192, 64, 128, 256]];
    assert_eq!(forecast(any_new_tile_ends_it, Direction::Left), Forecast { chance: 0.0, points: 8192.0 });
    for half in [1024, 16384, 65536] {
        let stays_ready = [[half, half, 8, 16], [32, 64, 128, 256], [8, 16, 32, 64], [32, 64, 128, 0]];
        assert!(forecast(stays_ready, Direction::Right).chance > 0.999, "{half}");
    }
    let makes_2048 = [[1024, 1024, 0, 0], [2, 0, 0, 0], [0; 4], [0; 4]];
    assert_eq!(forecast(makes_2048, Direction::Left).chance, 1.0);
    assert!(forecast(makes_2048, Direction::Down).chance < 1.0);
    let ready_on_an_open_board = [[16384, 16384, 2, 4], [2, 4, 8, 2], [8, 16, 0, 0], [0; 4]];
    assert!(forecast(ready_on_an_open_board, Direction::Down).chance > 0.999);
}

#[test]
fn the_last_stretch_before_65536_looks_as_hard_from_inside_as_from_before_it() {
    let best = |rows| forecasts(&Engines::built_in(), Board::from_values(rows).unwrap())[0].unwrap();
    let before = best([[32768, 16384, 8192, 4096], [4, 64, 1024, 2048], [0; 4], [4, 2, 0, 0]]);
    let inside = best([[32768, 16384, 8192, 4096], [4, 128, 1024, 2048], [0; 4], [4, 2, 0, 0]]);
    for forecast in [before, inside] {
        assert!(forecast.chance < 0.03 && forecast.points < 20_000.0, "{forecast:?}");
    }
    let ready = best([[32768, 16384, 8192, 4096], [256, 512, 1024, 2048], [128, 64, 32, 16], [0, 4, 4, 8]]);
    assert!(ready.chance > 0.4, "{ready:?}");
}

#[test]
fn the_built_in_forecast_for_a_new_board_is_the_engines_mean_score() {
    let best = forecasts(&Engines::built_in(), Game::new(Seed::new([1; 32])).board())[0].unwrap();
    assert!((best.points / MEAN_SCORE - 1.0).abs() < 0.1 && best.chance > 0.99, "{best:?}");
}
