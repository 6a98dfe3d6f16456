//! `twenty48 ai bench`: its options, its progress bar and its two forms of report.

use std::{
    num::{NonZeroU32, NonZeroUsize},
    path::PathBuf,
    time::Duration,
};

use clap::value_parser;
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use serde_json::{Value, json};
use twenty48_core::{Game, Tile};
use twenty48_engines::{Engine, Engines, MAX_DEPTH};
use twenty48_learn::{Bench, BenchReport, BotBench, Chooser, Spread};

use super::calibration;
use crate::{
    exec::{ExecOptions, Program, explain},
    output::{print, printable},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// The engine that plays [default: the strongest]
    #[arg(long)]
    engine: Option<Engine>,
    /// Play with the network in this file of `twenty48 ai train` [default: the built-in one]
    #[arg(long, value_name = "FILE", conflicts_with = "exec")]
    weights: Option<PathBuf>,
    /// Moves to look ahead, 1 to 5 [default: the engine chooses for each board]
    #[arg(long, value_parser = value_parser!(u8).range(1..=i64::from(MAX_DEPTH)))]
    depth: Option<u8>,
    /// Play as the handheld does, with its network, depths, node budget and table
    #[arg(long, conflicts_with = "exec")]
    handheld: bool,
    #[command(flatten)]
    exec: ExecOptions,
    /// How many games to play
    #[arg(long, default_value = "100")]
    games: NonZeroU32,
    /// End each game once it makes this tile, such as 2048 [default: play to the end]
    #[arg(long, value_name = "TILE", value_parser = parse_goal)]
    until: Option<Tile>,
    /// Also hold the forecasts against what happens, in these games and in playouts from the boards of weak players
    #[arg(long, conflicts_with_all = ["engine", "depth", "handheld", "until", "exec"])]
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

/// Who played.
#[derive(Clone, Copy)]
enum Player<'a> {
    Engine(Engine),
    Program(Program<'a>),
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let threads = arguments.threads.and_then(|threads| NonZeroUsize::new(threads.into()));
    let threads = threads.or(std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN);
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} games in {elapsed}{msg}")?;
    let progress = ProgressBar::new(arguments.games.get().into()).with_style(style);
    let finished = |game: &Game| {
        progress.set_message(format!(", last score {}", HumanCount(game.score().into())));
        progress.inc(1);
    };
    let measured = match arguments.exec.program() {
        // The bar does not tick by itself, so that it is not drawn over the errors of a program that cannot start.
        Some(program) => measure_program(arguments, program, threads, &finished),
        None => {
            progress.enable_steady_tick(Duration::from_millis(500));
            measure_engine(arguments, threads, &finished)
        }
    };
    progress.finish_and_clear();
    let (player, report) = measured?;
    if arguments.json {
        return print(&format!("{:#}", as_json(arguments, player, &report)));
    }
    print(&as_text(arguments, player, &report))
}

fn measure_engine(
    arguments: &Arguments,
    threads: NonZeroUsize,
    finished: &(dyn Fn(&Game) + Sync),
) -> anyhow::Result<(Player<'static>, BenchReport)> {
    let &Arguments { handheld, depth, until, forecasts, games, seed, .. } = arguments;
    let unused = arguments.weights.is_some() && arguments.engine == Some(Engine::Heuristic);
    anyhow::ensure!(!unused, "--weights is for the network engine: the heuristic has none to load");
    let engines = arguments.weights.as_deref().map_or(Ok(Engines::built_in()), Engines::with_weights)?;
    let engine = arguments.engine.unwrap_or(engines.strongest());
    if engine == Engine::Network && !handheld {
        // The time that this takes is no part of a move's.
        engines.unpack()?;
    }
    let unfitted = forecasts && engines.network().fit().is_none();
    anyhow::ensure!(!unfitted, "these weights have no forecasts to check; `twenty48 ai train --fit` adds them");
    let bench = Bench { engine, handheld, depth, until, forecasts, games, seed, threads };
    Ok((Player::Engine(engine), bench.run(&engines, finished)))
}

fn measure_program<'a>(
    &Arguments { until, games, seed, .. }: &Arguments,
    program: Program<'a>,
    threads: NonZeroUsize,
    finished: &(dyn Fn(&Game) + Sync),
) -> anyhow::Result<(Player<'a>, BenchReport)> {
    let start = || -> anyhow::Result<Chooser<anyhow::Error>> {
        let mut bot = program.start()?;
        Ok(Box::new(move |game| bot.choose(game.into()).map_err(explain)))
    };
    Ok((Player::Program(program), BotBench { until, games, seed, threads }.run(&start, finished)?))
}

/// Refuses 2 and 4: a game may start with either, and would then have no move to measure.
fn parse_goal(text: &str) -> Result<Tile, &'static str> {
    let tile = text.trim().parse().ok().and_then(Tile::new);
    tile.filter(|&tile| tile > Tile::FOUR).ok_or("it must be a power of two from 8 to 131072")
}

fn settings_name(arguments: &Arguments) -> &'static str {
    if arguments.handheld { "handheld" } else { "desktop" }
}

fn as_json(arguments: &Arguments, player: Player, report: &BenchReport) -> Value {
    let spread = |spread: Spread, unit: f64| {
        let [median, p99, p999, max] =
            [spread.median, spread.p99, spread.p999, spread.max].map(|value| value as f64 / unit);
        json!({"mean": spread.mean / unit, "median": median, "p99": p99, "p999": p999, "max": max})
    };
    let reached = report.reached.iter().map(|(tile, share)| json!({"tile": tile.value(), "share": share}));
    let (engine, command) = match player {
        Player::Engine(engine) => (Some(engine.name()), None),
        Player::Program(program) => (None, Some(program.command)),
    };
    json!({
        "engine": engine,
        "exec": command,
        "settings": engine.map(|_| settings_name(arguments)),
        "depth": arguments.depth,
        "until": arguments.until.map(Tile::value),
        "games": arguments.games,
        "seed": arguments.seed,
        "mean_score": report.mean_score,
        "standard_error": report.standard_error,
        "best_score": report.best_score,
        "reached": reached.collect::<Value>(),
        "moves": report.moves,
        "move_ms": spread(report.move_nanoseconds, 1e6),
        "move_nodes": report.move_nodes.map(|nodes| spread(nodes, 1.0)),
        "forecasts": report.forecasts.iter().map(calibration::as_json).collect::<Value>(),
    })
}

fn as_text(arguments: &Arguments, player: Player, report: &BenchReport) -> String {
    let count = |value: f64| HumanCount(value.round() as u64).to_string();
    let time = |nanoseconds: f64| format!("{:.2?}", Duration::from_nanos(nanoseconds as u64));
    let spread = |spread: Spread, show: &dyn Fn(f64) -> String| {
        let [median, p99, p999, max] =
            [spread.median, spread.p99, spread.p999, spread.max].map(|value| show(value as f64));
        format!("mean {}, median {median}, 99th percentile {p99}, 99.9th {p999}, most {max}", show(spread.mean))
    };
    let depth = arguments.depth.map_or("its own depth".to_owned(), |depth| format!("depth {depth}"));
    let error = report.standard_error.map_or(String::new(), |error| format!(" ± {} (standard error)", count(error)));
    let until = arguments.until.map_or(String::new(), |tile| format!(", each until {tile}"));
    let mut rows = vec![
        match player {
            Player::Engine(engine) => {
                ("Engine".to_owned(), format!("{engine}, {} settings, {depth}", settings_name(arguments)))
            }
            Player::Program(program) => ("Bot".to_owned(), printable(program.command)),
        },
        (
            "Games".to_owned(),
            format!("{}{until}, seed {}, {} moves", arguments.games, arguments.seed, HumanCount(report.moves)),
        ),
        ("Mean score".to_owned(), count(report.mean_score) + &error),
        ("Best score".to_owned(), count(report.best_score.into())),
    ];
    for (tile, share) in &report.reached {
        rows.push((format!("Reached {tile}"), format!("{:5.1}%", share * 100.0)));
    }
    rows.push(("Time a move".to_owned(), spread(report.move_nanoseconds, &time)));
    rows.extend(report.move_nodes.map(|nodes| ("Nodes a move".to_owned(), spread(nodes, &count))));
    rows.iter().map(|(label, value)| format!("{label:<16}{value}")).collect::<Vec<_>>().join("\n")
        + &calibration::as_text(&report.forecasts)
}
