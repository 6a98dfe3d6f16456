//! Fits a network's forecasts to real playouts of the default engine. `twenty48_engines::forecast` describes the model.

use std::num::{NonZeroU32, NonZeroUsize};

use twenty48_ai::Evaluator;
use twenty48_engines::{
    Engines, LoadError, Network,
    file::{Parts, WRAPPING_BYTES},
    forecast::{CURVES, EARLY_STRETCHES, FIT_NUMBERS, Fit, STRETCHES, Stretch, curve_of, stretch_of, tile_sum},
};

use crate::{
    aftermath::Aftermath,
    outcomes::Outcomes,
    playouts::Turn,
    survey::{Playout, Start, Survey},
};

/// Unless a weak player led to it, each board counts if its health is below this, since the engine often lives long on such boards.
const TROUBLED_HEALTH: f32 = 0.75;
/// A board that ends a stretch is damaged if its value is below this share of the mean of the engine's own.
const DAMAGED_VALUE: f32 = 0.9;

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
        let survey = Survey { engines, own: self.playouts.get() as usize, seed: self.seed, threads: self.threads };
        let largest_exponent = engines.network().largest_exponent();
        let (mut fit, mut outcomes, mut aftermaths) = (Fit::default(), <[Outcomes; CURVES]>::default(), Vec::new());
        let (mut own, mut damaged, mut end_value) = (Vec::new(), Vec::new(), 0.0);
        for stretch in 0..STRETCHES as u32 {
            let playouts = survey.of_stretch(stretch, &own, &damaged);
            let measured = measure(&playouts[..survey.own], end_value);
            // If the engine gets no further, the same is assumed of every later stretch.
            fit.stretches[stretch as usize..].fill(measured);
            end_value = measured.end_value;
            own = ends(&playouts[..survey.own]).map(|end| end.board).collect();
            if own.is_empty() {
                break;
            }
            let is_damaged = |end: &Turn| end.rated.value < DAMAGED_VALUE * end_value;
            damaged = ends(&playouts).filter(is_damaged).map(|end| end.board).collect();

            let mut aftermath = Aftermath::default();
            for Playout { start, turns, end, .. } in playouts {
                let condition = |turn: &Turn| fit.condition(largest_exponent, turn.board, &turn.rated);
                let conditions: Vec<_> = turns.iter().map(condition).collect();
                let each_below = if start == Start::Weak { 0.0 } else { TROUBLED_HEALTH };
                outcomes[curve_of(stretch)].add(conditions.iter().copied(), each_below, end.is_some());
                // What a weak player has just upset is mended far more often than what has outlasted a stretch.
                if start != Start::Weak {
                    aftermath.add(conditions, end, start == Start::Own);
                }
            }
            aftermaths.push(aftermath);
            finished();
        }
        for Playout { turns, end, .. } in survey.of_weak_endings(&fit) {
            let condition = fit.condition(largest_exponent, turns[0].board, &turns[0].rated);
            outcomes[curve_of(stretch_of(tile_sum(turns[0].board)))].add([condition], 0.0, end.is_some());
        }
        fit.curves = outcomes.each_ref().map(Outcomes::likeliest_curve);
        for (stretch, aftermath) in aftermaths.iter().enumerate().skip(EARLY_STRETCHES as usize).rev() {
            let [in_order, out_of_order] = aftermath.likeliest(stretch as u32, &fit, largest_exponent);
            fit.stretches[stretch] = Stretch { in_order, out_of_order, ..fit.stretches[stretch] };
        }
        finished();
        fit
    }
}

fn ends(playouts: &[Playout]) -> impl Iterator<Item = Turn> {
    playouts.iter().filter_map(|playout| playout.end)
}

/// A stretch that none of the engine's own playouts passes keeps the `end_value` of the one before.
fn measure(own: &[Playout], end_value: f32) -> Stretch {
    let lost = own.iter().filter(|playout| playout.end.is_none());
    Stretch {
        passed: ends(own).count() as f32 / own.len() as f32,
        lost_points: mean(lost.map(|playout| playout.points as f32)).unwrap_or(0.0),
        end_value: mean(ends(own).map(|end| end.rated.value)).unwrap_or(end_value),
        ..Stretch::default()
    }
}

fn mean(values: impl Iterator<Item = f32>) -> Option<f32> {
    let (sum, count) = values.fold((0.0, 0_u32), |(sum, count), value| (sum + f64::from(value), count + 1));
    (count > 0).then(|| (sum / f64::from(count)) as f32)
}
