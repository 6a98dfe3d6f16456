//! Fits a network's forecasts to real playouts of the default engine. `twenty48_engines::forecast` describes the model.

use std::num::{NonZeroU32, NonZeroUsize};

use twenty48_ai::Evaluator;
use twenty48_engines::{
    Engines, LoadError, Network,
    file::{Parts, WRAPPING_BYTES},
    forecast::{CURVES, Curve, Fit, STRETCHES, Stretch, curve_of, end_of, stretch_of, tile_sum},
};

use crate::playouts::{Turn, in_parallel, new_board};

/// The first stretch gets this many weak boards for each of the engine's own. Later ones get fewer, as people do.
const WEAK_BOARDS: usize = 12;
const BINS: usize = 160;
const BIN_WIDTH: f32 = 0.01;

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

/// The playouts that had about one health.
#[derive(Clone, Copy, Default)]
struct Bin {
    playouts: f32,
    passed: f32,
    health_sum: f32,
}

impl Fitting {
    /// The most bytes that a fit adds to a weights file.
    pub const FILE_BYTES: usize = WRAPPING_BYTES + 4 * 3 * (STRETCHES + CURVES);
    /// How many steps a fit has, at most.
    pub const STEPS: usize = STRETCHES;

    /// A copy of a weights file with a new fit. It calls `finished` after each step.
    pub fn fitted(&self, file: &[u8], finished: &dyn Fn()) -> Result<Vec<u8>, LoadError> {
        let fit = self.run(&Engines::with_network(Network::parse(file)?), finished);
        Ok(Parts { fit: fit.to_numbers(), ..Parts::read(file)? }.write())
    }

    /// Plays the stretches in order, each from the boards on which the one before ended.
    fn run(&self, engines: &Engines, finished: &dyn Fn()) -> Fit {
        let (mut fit, mut bins) = (Fit::default(), [[Bin::default(); BINS]; CURVES]);
        let (own, largest_exponent) = (self.playouts.get() as usize, engines.network().largest_exponent());
        let (mut starts, mut end_value) = (Vec::<Turn>::new(), 0.0);
        for stretch in 0..STRETCHES as u32 {
            let in_stretch = |board| stretch_of(tile_sum(board)) == stretch;
            let count = own + own * WEAK_BOARDS / (stretch as usize + 1);
            let seed = self.seed.wrapping_mul(STRETCHES as u64).wrapping_add(stretch.into());
            let playouts = in_parallel(count, seed, self.threads, |index, random| {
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
            for playout in &playouts {
                let healths = playout.turns.iter().map(|turn| fit.health(largest_exponent, turn.board, &turn.rated));
                count_in(&mut bins[curve_of(stretch)], healths, playout.end.is_some());
            }
            finished();
        }
        Fit { curves: bins.each_ref().map(likeliest_curve), ..fit }
    }
}

fn mean(values: impl Iterator<Item = f32>) -> Option<f32> {
    let (sum, count) = values.fold((0.0, 0_u32), |(sum, count), value| (sum + f64::from(value), count + 1));
    (count > 0).then(|| (sum / f64::from(count)) as f32)
}

/// Counts a playout once in each bin that it visits, so that its many calm boards do not drown the few in danger.
fn count_in(bins: &mut [Bin; BINS], healths: impl Iterator<Item = f32>, passed: bool) {
    let mut visited = [false; BINS];
    for health in healths {
        let at = ((health / BIN_WIDTH) as usize).min(BINS - 1);
        if !std::mem::replace(&mut visited[at], true) {
            bins[at].playouts += 1.0;
            bins[at].passed += f32::from(passed);
            bins[at].health_sum += health;
        }
    }
}

/// The curve, on a grid of its three numbers, under which the playouts' results are likeliest.
fn likeliest_curve(bins: &[Bin; BINS]) -> Curve {
    let log_likelihood = |curve: Curve| -> f32 {
        let of_bin = |bin: &Bin| {
            let chance = curve.chance(bin.health_sum / bin.playouts).max(1e-3);
            bin.passed * chance.ln() + (bin.playouts - bin.passed) * (1.0 - chance).ln()
        };
        bins.iter().filter(|bin| bin.playouts > 0.0).map(of_bin).sum()
    };
    let mut best = (Curve::default(), log_likelihood(Curve::default()));
    for full in (0..20).map(|step| 0.9 * 1.03_f32.powi(step)) {
        for foot in (0..24).map(|step| 0.4 * 1.1_f32.powi(step)) {
            for shoulder in (0..32).map(|step| 0.8 * 1.1_f32.powi(step)) {
                let curve = Curve { full, foot, shoulder };
                let likelihood = log_likelihood(curve);
                if likelihood > best.1 {
                    best = (curve, likelihood);
                }
            }
        }
    }
    best.0
}
