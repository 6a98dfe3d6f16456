//! Fits a network's forecasts to real playouts of the default engine. `twenty48_engines::forecast` describes the model.

use std::num::{NonZeroU32, NonZeroUsize};

use twenty48_ai::Evaluator;
use twenty48_engines::{
    Engines, LoadError, Network,
    file::{Parts, WRAPPING_BYTES},
    forecast::{CURVES, FIT_NUMBERS, Fit, STRETCHES, Stretch, curve_of, end_of, stretch_of, tile_sum},
};

use crate::{
    outcomes::Outcomes,
    playouts::{Turn, in_parallel, new_board},
};

/// The first stretch gets this many weak boards for each of the engine's own. Later ones get fewer, as people do.
const WEAK_BOARDS: usize = 12;
/// For each playout of a stretch, weak players also play this many whole games, whose large tiles lie anywhere. A fit
/// of fewer playouts than this has that many games for each, so that a trial stays quick.
const WEAK_GAMES: usize = 100;
/// The last boards of those games are played out if their health is below this. Healthier ones are common in any game.
const POOR_HEALTH: f32 = 0.4;
/// Each of the engine's own boards counts if its health is below this, since the engine often lives long on such boards.
const TROUBLED_HEALTH: f32 = 0.75;

/// The playouts to fit to. The same settings give the same fit on any number of threads.
#[derive(Clone, Copy, Debug)]
pub struct Fitting {
    /// How many times the engine plays through each stretch from its own boards.
    pub playouts: NonZeroU32,
    /// Picks the playouts.
    pub seed: u64,
    /// How many run at once.
    pub threads: NonZeroUsize,
}

/// The play from a board to the end of its stretch.
struct Playout {
    turns: Vec<Turn>,
    /// The first turn after the stretch, unless the game was lost.
    end: Option<Turn>,
    points: u32,
}

impl Fitting {
    /// The most bytes that a fit adds to a weights file.
    pub const FILE_BYTES: usize = WRAPPING_BYTES + 4 * FIT_NUMBERS;
    /// How many steps a fit has, at most.
    pub const STEPS: usize = STRETCHES + 1;

    /// A copy of a weights file with a new fit. It calls `finished` after each step.
    pub fn fitted(&self, file: &[u8], finished: &dyn Fn()) -> Result<Vec<u8>, LoadError> {
        let fit = self.run(&Engines::with_network(Network::parse(file)?), finished);
        Ok(Parts { fit: fit.to_numbers(), ..Parts::read(file)? }.write())
    }

    /// Plays the stretches in order, each from the boards on which the one before ended.
    fn run(&self, engines: &Engines, finished: &dyn Fn()) -> Fit {
        let (mut fit, mut outcomes) = (Fit::default(), <[Outcomes; CURVES]>::default());
        let (own, largest_exponent) = (self.playouts.get() as usize, engines.network().largest_exponent());
        let (mut starts, mut end_value) = (Vec::<Turn>::new(), 0.0);
        for stretch in 0..STRETCHES as u32 {
            let in_stretch = |board| stretch_of(tile_sum(board)) == stretch;
            let count = own + own * WEAK_BOARDS / (stretch as usize + 1);
            let playouts = in_parallel(count, self.seed_of(stretch), self.threads, |index, random| {
                let start = if stretch == 0 { new_board(random) } else { starts[index % starts.len()].board };
                let first = if index < own {
                    Turn::best(engines, start)
                } else {
                    Turn::weak(engines, start, in_stretch, random)
                };
                let (mut turns, mut end) = (Vec::new(), None);
                let game = first.expect("a start has a move").play_on(engines, random, |turn| {
                    turns.extend(in_stretch(turn.board).then_some(turn));
                    end = (tile_sum(turn.board) >= end_of(stretch)).then_some(turn);
                    end.is_none()
                });
                Playout { turns, end, points: game.score() }
            });

            starts = playouts[..own].iter().filter_map(|playout| playout.end).collect();
            let lost = playouts[..own].iter().filter(|playout| playout.end.is_none());
            fit.stretches[stretch as usize] = Stretch {
                passed: starts.len() as f32 / own as f32,
                lost_points: mean(lost.map(|playout| playout.points as f32)).unwrap_or(0.0),
                end_value: mean(starts.iter().map(|turn| turn.rated.value)).unwrap_or(end_value),
            };
            let measured = fit.stretches[stretch as usize];
            if starts.is_empty() {
                // The engine gets no further, so the same is assumed of every later stretch.
                fit.stretches[stretch as usize..].fill(measured);
                break;
            }
            end_value = measured.end_value;
            for (index, playout) in playouts.iter().enumerate() {
                let conditions =
                    playout.turns.iter().map(|turn| fit.condition(largest_exponent, turn.board, &turn.rated));
                let each_below = if index < own { TROUBLED_HEALTH } else { 0.0 };
                outcomes[curve_of(stretch)].add(conditions, each_below, playout.end.is_some());
            }
            finished();
        }
        self.add_weak_endings(engines, &fit, &mut outcomes);
        finished();
        Fit { curves: outcomes.each_ref().map(Outcomes::likeliest_curve), ..fit }
    }

    /// Plays out the boards on which weak players are about to lose, each to the end of its stretch.
    fn add_weak_endings(&self, engines: &Engines, fit: &Fit, outcomes: &mut [Outcomes; CURVES]) {
        let (own, largest_exponent) = (self.playouts.get() as usize, engines.network().largest_exponent());
        let games = own * own.min(WEAK_GAMES);
        let results = in_parallel(games, self.seed_of(STRETCHES as u32), self.threads, |_, random| {
            let mut results = Vec::new();
            for first in Turn::weak_ending(engines, random) {
                let condition = fit.condition(largest_exponent, first.board, &first.rated);
                if condition.survives > 0.0 && condition.health < POOR_HEALTH {
                    let (stretch, mut passed) = (stretch_of(tile_sum(first.board)), false);
                    first.play_on(engines, random, |turn| {
                        passed = tile_sum(turn.board) >= end_of(stretch);
                        !passed
                    });
                    results.push((stretch, condition, passed));
                }
            }
            results
        });
        for (stretch, condition, passed) in results.into_iter().flatten() {
            outcomes[curve_of(stretch)].add([condition], 0.0, passed);
        }
    }

    fn seed_of(&self, step: u32) -> u64 {
        self.seed.wrapping_mul(Self::STEPS as u64).wrapping_add(step.into())
    }
}

fn mean(values: impl Iterator<Item = f32>) -> Option<f32> {
    let (sum, count) = values.fold((0.0, 0_u32), |(sum, count), value| (sum + f64::from(value), count + 1));
    (count > 0).then(|| (sum / f64::from(count)) as f32)
}
