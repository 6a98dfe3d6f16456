use std::sync::Mutex;

use twenty48_core::{Game, Tile};
use twenty48_engines::{Engine, Engines};
use twenty48_learn::{Bench, BenchReport, BotBench, Chooser};

fn run(games: u32, seed: u64, threads: usize) -> (BenchReport, Vec<Game>) {
    run_until(None, games, seed, threads)
}

fn run_until(until: Option<Tile>, games: u32, seed: u64, threads: usize) -> (BenchReport, Vec<Game>) {
    let (games, threads) = (games.try_into().unwrap(), threads.try_into().unwrap());
    let bench = Bench {
        engine: Engine::Heuristic,
        handheld: false,
        depth: Some(1),
        until,
        forecasts: false,
        games,
        seed,
        threads,
    };
    let finished = Mutex::new(Vec::new());
    let report = bench.run(&Engines::built_in(), &|game| finished.lock().unwrap().push(*game));
    (report, finished.into_inner().unwrap())
}

#[test]
fn the_report_sums_up_the_games_played() {
    let (report, games) = run(2, 1, 1);
    let [a, b] = [0, 1].map(|index| f64::from(games[index].score()));
    assert!(games.iter().all(Game::is_over) && a != b);
    assert_eq!((report.mean_score, report.standard_error), ((a + b) / 2.0, Some((a - b).abs() / 2.0)));
    assert_eq!(f64::from(report.best_score), a.max(b));
    assert_eq!(report.moves, u64::from(games[0].turn() + games[1].turn()));
    assert_eq!(report.move_nodes.unwrap().max, 4);
    assert_eq!(run(1, 1, 1).0.standard_error, None);
}

#[test]
fn tile_rates_run_from_the_tile_that_all_games_made_to_the_largest() {
    let (report, games) = run(20, 1, 1);
    let largest: Vec<Tile> = games.iter().filter_map(|game| game.board().max_tile()).collect();
    assert_eq!(report.reached[0], (*largest.iter().min().unwrap(), 1.0));
    let top = *largest.iter().max().unwrap();
    let share = largest.iter().filter(|&&tile| tile == top).count() as f64 / 20.0;
    assert_eq!(report.reached.last(), Some(&(top, share)));
}

#[test]
fn the_games_depend_on_the_seed_and_not_on_the_threads() {
    let strength = |(report, _): (BenchReport, _)| (report.mean_score, report.standard_error, report.move_nodes);
    assert_eq!(strength(run(10, 1, 1)), strength(run(10, 1, 3)));
    assert_ne!(strength(run(10, 1, 1)), strength(run(10, 2, 1)));
}

#[test]
fn games_that_end_at_a_tile_reach_it_as_often_as_whole_games() {
    let whole = run(20, 1, 1).0;
    let cut_short = run_until(Some(whole.reached[1].0), 20, 1, 1).0;
    assert_eq!(cut_short.reached, whole.reached[..2]);
    assert!(cut_short.moves < whole.moves);
}

#[test]
fn a_bot_that_moves_as_an_engine_does_plays_that_engines_games() {
    let start = || -> Result<Chooser<()>, ()> {
        let engines = Engines::built_in();
        Ok(Box::new(move |game| {
            engines.analyse(game.board(), Engine::Heuristic, Some(1), &mut || false).best().ok_or(())
        }))
    };
    let strength = |report: BenchReport| (report.mean_score, report.best_score, report.moves, report.reached);
    for (until, threads) in [(None, 1), (None, 3), (Tile::new(64), 2)] {
        let bench = BotBench { until, games: 10.try_into().unwrap(), seed: 1, threads: threads.try_into().unwrap() };
        let report = bench.run(&start, &|_| ()).unwrap();
        assert_eq!(report.move_nodes, None);
        assert_eq!(strength(report), strength(run_until(until, 10, 1, 1).0));
    }
}

/// Published figures name their seed, so its games must stay the same.
#[test]
fn a_games_seed_is_the_benchs_seed_and_then_its_index() {
    let seeds = Vec::from_iter(run(2, 0x0107, 1).1.iter().map(|game| game.seed().to_string()));
    assert_eq!(seeds, ["0701", "070100000000000001"].map(|start| format!("{start:0<64}")));
}
