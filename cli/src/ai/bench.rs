//! `twenty48 ai bench`: its options, its progress bar and its two forms of report.

use std::{
    io::{self, Write},
    num::{NonZeroU32, NonZeroUsize},
    path::PathBuf,
    time::Duration,
};

use anyhow::Context;
use clap::value_parser;
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use serde_json::{Value, json};
use twenty48_core::Tile;
use twenty48_engines::{Engine, Engines, MAX_DEPTH};
use twenty48_learn::{Bench, BenchReport, Spread};

use super::calibration;

#[derive(clap::Args)]
pub struct Arguments {
    /// The engine that plays [default: the strongest]
    #[arg(long)]
    engine: Option<Engine>,
    /// Play with the network in this file of `twenty48 ai train` [default: the built-in one]
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// Moves to look ahead, 1 to 5 [default: the engine chooses for each board]
    #[arg(long, value_parser = value_parser!(u8).range(1..=i64::from(MAX_DEPTH)))]
    depth: Option<u8>,
    /// Play as the handheld does, with its network, depths, node budget and table
    #[arg(long)]
    handheld: bool,
    /// How many games to play
    #[arg(long, default_value = "100")]
    games: NonZeroU32,
    /// End each game once it makes this tile, such as 2048 [default: play to the end]
    #[arg(long, value_name = "TILE", value_parser = parse_goal)]
    until: Option<Tile>,
    /// Also hold the forecasts against what happens, in these games and in playouts from the boards of weak players
    #[arg(long, conflicts_with_all = ["engine", "depth", "handheld", "until"])]
    forecasts: bool,
    /// A number that picks the games: the same seed gives the same scores
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many games to play at once, up to 1024 [default: one for each core]
    #[arg(long, value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let unused = arguments.weights.is_some() && arguments.engine == Some(Engine::Heuristic);
    anyhow::ensure!(!unused, "--weights is for the network engine: the heuristic has none to load");
    let engines = arguments.weights.as_deref().map_or(Ok(Engines::built_in()), Engines::with_weights)?;
    let unfitted = arguments.forecasts && engines.network().fit().is_none();
    anyhow::ensure!(!unfitted, "these weights have no forecasts to check; `twenty48 ai train --fit` adds them");
    let threads = arguments.threads.and_then(|threads| NonZeroUsize::new(threads.into()));
    let bench = Bench {
        engine: arguments.engine.unwrap_or(engines.strongest()),
        handheld: arguments.handheld,
        depth: arguments.depth,
        until: arguments.until,
        forecasts: arguments.forecasts,
        games: arguments.games,
        seed: arguments.seed,
        threads: threads.or(std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN),
    };
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} games in {elapsed}{msg}")?;
    let progress = ProgressBar::new(bench.games.get().into()).with_style(style);
    progress.enable_steady_tick(Duration::from_millis(500));
    let report = bench.run(&engines, &|game| {
        progress.set_message(format!(", last score {}", HumanCount(game.score().into())));
        progress.inc(1);
    });
    progress.finish_and_clear();

    let text = if arguments.json { format!("{:#}", as_json(&bench, &report)) } else { as_text(&bench, &report) };
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the report"),
    }
}

/// Refuses 2 and 4: a game may start with either, and would then have no move to measure.
fn parse_goal(text: &str) -> Result<Tile, &'static str> {
    let tile = text.trim().parse().ok().and_then(Tile::new);
    tile.filter(|&tile| tile > Tile::FOUR).ok_or("it must be a power of two from 8 to 131072")
}

fn settings_name(bench: &Bench) -> &'static str {
    if bench.handheld { "handheld" } else { "desktop" }
}

fn as_json(bench: &Bench, report: &BenchReport) -> Value {
    let spread = |spread: Spread, unit: f64| {
        let [median, p99, p999, max] =
            [spread.median, spread.p99, spread.p999, spread.max].map(|value| value as f64 / unit);
        json!({"mean": spread.mean / unit, "median": median, "p99": p99, "p999": p999, "max": max})
    };
    let reached = report.reached.iter().map(|(tile, share)| json!({"tile": tile.value(), "share": share}));
    json!({
        "engine": bench.engine.name(),
        "settings": settings_name(bench),
        "depth": bench.depth,
        "until": bench.until.map(Tile::value),
        "games": bench.games,
        "seed": bench.seed,
        "mean_score": report.mean_score,
        "standard_error": report.standard_error,
        "best_score": report.best_score,
        "reached": reached.collect::<Value>(),
        "moves": report.moves,
        "move_ms": spread(report.move_nanoseconds, 1e6),
        "move_nodes": spread(report.move_nodes, 1.0),
        "forecasts": report.forecasts.iter().map(calibration::as_json).collect::<Value>(),
    })
}

fn as_text(bench: &Bench, report: &BenchReport) -> String {
    let count = |value: f64| HumanCount(value.round() as u64).to_string();
    let time = |nanoseconds: f64| format!("{:.2?}", Duration::from_nanos(nanoseconds as u64));
    let spread = |spread: Spread, show: &dyn Fn(f64) -> String| {
        let [median, p99, p999, max] =
            [spread.median, spread.p99, spread.p999, spread.max].map(|value| show(value as f64));
        format!("mean {}, median {median}, 99th percentile {p99}, 99.9th {p999}, most {max}", show(spread.mean))
    };
    let depth = bench.depth.map_or("its own depth".to_owned(), |depth| format!("depth {depth}"));
    let error = report.standard_error.map_or(String::new(), |error| format!(" ± {} (standard error)", count(error)));
    let until = bench.until.map_or(String::new(), |tile| format!(", each until {tile}"));
    let mut rows = vec![
        ("Engine".to_owned(), format!("{}, {} settings, {depth}", bench.engine, settings_name(bench))),
        (
            "Games".to_owned(),
            format!("{}{until}, seed {}, {} moves", bench.games, bench.seed, HumanCount(report.moves)),
        ),
        ("Mean score".to_owned(), count(report.mean_score) + &error),
        ("Best score".to_owned(), count(report.best_score.into())),
    ];
    for (tile, share) in &report.reached {
        rows.push((format!("Reached {tile}"), format!("{:5.1}%", share * 100.0)));
    }
    rows.push(("Time a move".to_owned(), spread(report.move_nanoseconds, &time)));
    rows.push(("Nodes a move".to_owned(), spread(report.move_nodes, &count)));
    rows.iter().map(|(label, value)| format!("{label:<16}{value}")).collect::<Vec<_>>().join("\n")
        + &calibration::as_text(&report.forecasts)
}
