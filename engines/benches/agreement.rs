//! Measures the figures of docs/fair-play.md: `cargo bench -p twenty48-engines --bench agreement [-- FILE...]`.
//!
//! Given game files, it prints how often each agrees with every engine instead.

#[path = "../tests/engines/strategies.rs"]
mod strategies;

use std::{error::Error, time::Duration};

use cpu_time::ThreadTime;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use strategies::Strategy;
use twenty48_core::{Board, Direction, Game, Seed};
use twenty48_engines::{
    Engine, Engines, Platform,
    agreement::{Agreement, Comparison, STRETCH, Scan},
};
use twenty48_record::Record;

const GAMES_A_STRATEGY: u64 = 125;
const GAMES_AN_ENGINE: u64 = 3;
/// An engine's game is found by its first stretch, so the rest of it costs nothing.
const ENGINE_MOVES: usize = 400;
const LONG_MOVES: usize = 5000;

type Moves = Vec<(Board, Direction)>;

fn main() -> Result<(), Box<dyn Error>> {
    let files: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    if !files.is_empty() {
        return files.iter().try_for_each(|path| file(path).map_err(|error| format!("{path}: {error}").into()));
    }
    other_strategies();
    engines();
    near_misses();
    Ok(())
}

fn percent(agreement: &Agreement) -> u32 {
    agreement.agreed * 100 / agreement.choices.max(1)
}

fn file(path: &str) -> Result<(), Box<dyn Error>> {
    let record = Record::read(&std::fs::read(path)?)?;
    let moves = record.boards().zip(record.steps.iter().map(|&(direction, _)| direction));
    println!("{path}: {} moves, {} points", record.steps.len(), record.score);
    for agreement in Comparison::new(&Engines::built_in(), moves).with_each_engine() {
        let Agreement { engine_name, agreed, choices, .. } = &agreement;
        println!("{:>4}%  {agreed} of {choices} choices  {engine_name}", percent(&agreement));
    }
    Ok(())
}

fn play(number: u64, most: usize, mut choose: impl FnMut(Game) -> Option<Direction>) -> Moves {
    let mut game = Game::new(Seed::new(StdRng::seed_from_u64(number).random()));
    let step = || choose(game).map(|direction| (game.board(), direction)).inspect(|step| _ = game.play(step.1));
    std::iter::from_fn(step).take(most).collect()
}

/// Does all that a server does for a finished game, and returns the agreement that it would store.
fn check(moves: Moves) -> (Option<Agreement>, Duration) {
    let engines = Engines::built_in();
    // A process unpacks the network once, and that is no part of a check.
    engines.network();
    let started = ThreadTime::now();
    let mut comparison = Comparison::new(&engines, moves);
    let agreement = match comparison.scan(0, u64::MAX, &mut || ()) {
        Scan::Match(agreement) => Some(agreement),
        Scan::NoneBefore(_) => comparison.sample(&mut || ()),
    };
    (agreement, started.elapsed())
}

fn other_strategies() {
    println!("Strategy     Games  With a stretch  Matched  Highest agreement  Mean time   Slowest");
    for strategy in Strategy::ALL {
        let (mut long, mut matched, mut highest, mut times) = (0, 0, 0, Vec::new());
        for number in 0..GAMES_A_STRATEGY {
            let mut random = StdRng::seed_from_u64(number);
            let moves = play(number, usize::MAX, |game| strategy.choose(game.board(), game.turn(), &mut random));
            let has_stretch = moves.iter().filter(|(board, _)| board.legal_moves().count() > 1).count() >= STRETCH;
            let (agreement, time) = check(moves);
            long += u32::from(has_stretch);
            times.extend(has_stretch.then_some(time));
            matched += u32::from(agreement.as_ref().is_some_and(|agreement| agreement.stretch.is_some()));
            highest = highest.max(agreement.as_ref().map_or(0, percent));
        }
        let mean = times.iter().sum::<Duration>() / long.max(1);
        let (name, slowest) = (format!("{strategy:?}"), times.into_iter().max().unwrap_or_default());
        println!(
            "{name:<12} {GAMES_A_STRATEGY:>5} {long:>15} {matched:>8} {highest:>17}% {mean:>10.0?} {slowest:>9.0?}"
        );
    }
}

fn engines() {
    println!("\n  Slowest of {GAMES_AN_ENGINE}  Found as");
    let desktop = [None, Some(1), Some(2), Some(3)].map(|depth| (Platform::Desktop, depth));
    for &engine in Engine::ALL {
        for (platform, depth) in desktop.into_iter().chain([(Platform::Handheld, None)]) {
            let choose = |game: Game| Engines::built_in().search(game.board(), engine, platform, depth, &mut || false);
            let games = (0..).map(|number| play(number, ENGINE_MOVES, |game| choose(game).best()));
            let checks = games.filter(|moves| moves.len() == ENGINE_MOVES).take(GAMES_AN_ENGINE as usize).map(check);
            let (found, time) = checks.max_by_key(|&(_, time)| time).expect("there are games");
            let found = found.filter(|found| found.stretch.is_some()).expect("an engine's game matches");
            println!("{time:>14.0?}  {}", found.engine_name);
        }
    }
}

/// A long game that just fails to match takes longest, because every stretch needs many searches.
fn near_misses() {
    println!(
        "\n{LONG_MOVES} moves by the default hint, with its second choice at every tenth turn where that loses little:"
    );
    let choose = |due: &mut u32, game: Game| {
        let moves = Engines::built_in().analyse(game.board(), Engine::Network, None, &mut || false).moves;
        *due += u32::from(game.turn().is_multiple_of(10));
        let strays = *due > 0 && moves.get(1).is_some_and(|second| second.value >= moves[0].value * 0.998);
        *due -= u32::from(strays);
        moves.get(usize::from(strays)).map(|rated| rated.direction)
    };
    let mut games = (0..).map(|number| {
        let mut due = 0;
        play(number, LONG_MOVES, |game| choose(&mut due, game))
    });
    let (agreement, time) = check(games.find(|moves| moves.len() == LONG_MOVES).expect("the games never run out"));
    println!("{time:.1?}, {agreement:?}");
}
