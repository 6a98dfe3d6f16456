//! Holds forecasts against what the default engine then really does, on its own boards and on those of weak players.

use std::{collections::BTreeMap, num::NonZeroUsize};

use rand::rngs::SmallRng;
use twenty48_core::{Board, Game, Tile};
use twenty48_engines::{Engines, Forecast, target};

use crate::playouts::{Turn, in_parallel, is_human, new_board};

const FIFTHS: u8 = 5;
/// The new playouts in a fifth, for each game of the benchmark. They end at the target, so they are short.
const PLAYOUTS_A_GAME: usize = 2;
/// A search for a weak board of some kind gives up after this many games, since some networks give no such forecast.
const MOST_WEAK_GAMES: usize = 1000;
/// One in this many of the engine's own boards is kept as a sample.
const SAMPLE_EVERY: usize = 32;
/// A fifth is rare if it has less than one in this many of the samples.
const RARE_ONE_IN: usize = 100;
const MILESTONES: [u32; 3] = [2048, 8192, 16384];

/// A kind of forecast on a kind of board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Case {
    /// `chance` in this fifth of its range, from 0 to 4, on every board of the engine's own games.
    OwnChance(u8),
    /// The same for a fifth that those games seldom met, in new playouts from a sample of its boards.
    OwnChanceAgain(u8),
    /// `chance` in this fifth, for any legal move on a board of a weak player.
    WeakChance(u8),
    /// `points` on a new board.
    Start,
    /// `points` on the first board that has this tile.
    Milestone(Tile),
    /// `points` on the engine's own boards that have no empty cell.
    OwnCrowded,
    /// `points` for any legal move on a weak player's board that has no empty cell.
    WeakCrowded,
}

/// How the forecasts of one case turned out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calibration {
    /// What was forecast, and where.
    pub case: Case,
    /// The playouts that had such a board.
    pub playouts: usize,
    /// The mean forecast.
    pub forecast: f64,
    /// The mean of what happened.
    pub real: f64,
    /// The standard error of their difference, with the boards of a playout counted as one sample. It is `None` after a
    /// single playout.
    pub standard_error: Option<f64>,
}

/// The sums over the boards of one playout in one case.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sums {
    boards: f64,
    forecast: f64,
    real: f64,
}

/// The forecasts of one playout beside what happened.
pub(crate) type Record = BTreeMap<Case, Sums>;

fn add(record: &mut Record, case: Case, forecast: f32, real: f64) {
    let sums = record.entry(case).or_default();
    *sums = Sums { boards: sums.boards + 1.0, forecast: sums.forecast + f64::from(forecast), real: sums.real + real };
}

fn fifth(chance: f32) -> u8 {
    ((chance * f32::from(FIFTHS)) as u8).min(FIFTHS - 1)
}

fn is_crowded(board: Board) -> bool {
    board.empty_cells().count() == 0
}

fn made_target(board: Board, end: &Game) -> f64 {
    f64::from(end.board().max_tile() >= Some(target(board)))
}

/// The record of a whole game, from each state of it and the forecast for the move that was made there.
pub(crate) fn of_own_game(turns: &[(Game, Forecast)], end: &Game) -> Record {
    let mut record = Record::new();
    for (game, forecast) in turns {
        let (board, to_come) = (game.board(), f64::from(end.score() - game.score()));
        add(&mut record, Case::OwnChance(fifth(forecast.chance)), forecast.chance, made_target(board, end));
        if is_crowded(board) {
            add(&mut record, Case::OwnCrowded, forecast.points, to_come);
        }
        let milestone = board.max_tile().filter(|tile| MILESTONES.contains(&tile.value())).map(Case::Milestone);
        let first = if game.turn() == 0 { Some(Case::Start) } else { milestone };
        if let Some(case) = first.filter(|case| !record.contains_key(case)) {
            add(&mut record, case, forecast.points, to_come);
        }
    }
    record
}

/// Evenly spread boards of a whole game, each with the fifth of its forecast.
pub(crate) fn samples(turns: &[(Game, Forecast)]) -> Vec<(u8, Board)> {
    turns.iter().step_by(SAMPLE_EVERY).map(|(game, forecast)| (fifth(forecast.chance), game.board())).collect()
}

/// The records of new playouts from the samples in each rare fifth. Its boards come in a few long runs that each share
/// one result, so the games alone say little about it.
pub(crate) fn of_rare_fifths(
    engines: &Engines,
    samples: &[(u8, Board)],
    games: usize,
    seed: u64,
    threads: NonZeroUsize,
) -> Vec<Record> {
    let mut starts = Vec::new();
    for wanted in 0..FIFTHS {
        let found: Vec<_> = samples.iter().filter(|(fifth, _)| *fifth == wanted).collect();
        if !found.is_empty() && found.len() * RARE_ONE_IN < samples.len() {
            let count = PLAYOUTS_A_GAME * games;
            starts.extend((0..count).map(|index| *found[index * found.len() / count]));
        }
    }
    in_parallel(starts.len(), seed, threads, |index, random| {
        let (mut record, (fifth, board)) = (Record::new(), starts[index]);
        let turn = Turn::best(engines, board).expect("a sample has a move");
        let forecast = engines.forecast(board, &turn.rated).expect("a sample has a forecast");
        add(&mut record, Case::OwnChanceAgain(fifth), forecast.chance, plays_to_target(engines, turn, random));
        record
    })
}

/// 1 if a playout from this move makes its target, and otherwise 0.
fn plays_to_target(engines: &Engines, turn: Turn, random: &mut SmallRng) -> f64 {
    made_target(turn.board, &turn.play_on(engines, random, |now| now.board.max_tile() < Some(target(turn.board))))
}

/// The records of playouts from weak boards, as many as suit a benchmark of `games` games.
pub(crate) fn of_weak_boards(engines: &Engines, games: usize, seed: u64, threads: NonZeroUsize) -> Vec<Record> {
    let find = |random: &mut SmallRng, wanted: &dyn Fn(Board, Forecast) -> bool| {
        (0..MOST_WEAK_GAMES).find_map(|_| {
            let turn = Turn::weak(engines, new_board(random), is_human, random)?;
            let forecast = engines.forecast(turn.board, &turn.rated)?;
            wanted(turn.board, forecast).then_some((turn, forecast))
        })
    };
    let (whole, short) = (games.div_ceil(3), usize::from(FIFTHS) * PLAYOUTS_A_GAME * games);
    // The seed is inverted, so that a fit with the same seed has other playouts.
    in_parallel(whole + short, !seed, threads, |index, random| {
        let (mut record, wanted_fifth) = (Record::new(), (index % usize::from(FIFTHS)) as u8);
        if index < whole {
            if let Some((turn, forecast)) = find(random, &|board, _| is_crowded(board)) {
                let end = turn.play_on(engines, random, |_| true);
                add(&mut record, Case::WeakCrowded, forecast.points, end.score().into());
            }
        } else if let Some((turn, forecast)) = find(random, &|_, forecast| fifth(forecast.chance) == wanted_fifth) {
            add(&mut record, Case::WeakChance(wanted_fifth), forecast.chance, plays_to_target(engines, turn, random));
        }
        record
    })
}

/// A row for each case that any playout met.
pub(crate) fn summarise<'a>(records: impl Iterator<Item = &'a Record>) -> Vec<Calibration> {
    let mut cases = BTreeMap::<Case, Vec<Sums>>::new();
    records.flatten().for_each(|(&case, &sums)| cases.entry(case).or_default().push(sums));
    let row = |(case, playouts): (Case, Vec<Sums>)| {
        let total = |of: &dyn Fn(&Sums) -> f64| playouts.iter().map(of).sum::<f64>();
        let (boards, count) = (total(&|sums| sums.boards), playouts.len() as f64);
        let (forecast, real) = (total(&|sums| sums.forecast) / boards, total(&|sums| sums.real) / boards);
        let squares = total(&|sums| (sums.real - sums.forecast - sums.boards * (real - forecast)).powi(2));
        let standard_error = (count > 1.0).then(|| (squares * count / (count - 1.0)).sqrt() / boards);
        Calibration { case, playouts: playouts.len(), forecast, real, standard_error }
    };
    cases.into_iter().map(row).collect()
}
