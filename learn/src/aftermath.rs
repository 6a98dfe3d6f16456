//! Finds what poor health in a stretch costs later, from the boards on which its playouts end.

use std::collections::BTreeMap;

use twenty48_engines::forecast::{Condition, Fit, Lasting, rest_of_climb};

use crate::{outcomes::HEALTH_STEP, playouts::Turn};

/// Losses from 0 to 1 are tried in this many steps, and so are powers from 0 to [`MOST_POWER`].
const STEPS: u8 = 100;
const MOST_POWER: f32 = 5.0;

/// The playouts of one stretch.
#[derive(Default)]
pub(crate) struct Aftermath(Vec<Played>);

struct Played {
    conditions: Vec<Condition>,
    /// The first turn after the stretch, unless the game was lost.
    end: Option<Turn>,
    is_own: bool,
}

/// The boards at one step of health.
#[derive(Default)]
struct Bin {
    boards: f64,
    /// How many would finish their climb if poor health did not last.
    if_healthy: f64,
    /// How many do, by their playouts.
    finish: f64,
}

impl Aftermath {
    pub fn add(&mut self, conditions: Vec<Condition>, end: Option<Turn>, is_own: bool) {
        self.0.push(Played { conditions, end, is_own });
    }

    /// What makes the results likeliest, for boards in order and for the others. A playout's result is the forecast for its
    /// last board, so the curves and the later stretches must have been fitted.
    pub fn likeliest(&self, stretch: u32, fit: &Fit, largest_exponent: u8) -> [Lasting; 2] {
        let later = rest_of_climb(stretch);
        let chance_after =
            |end: Turn| fit.chance_until(later.end, end.board, fit.condition(largest_exponent, end.board, &end.rated));
        let own: Vec<_> = self.0.iter().filter(|it| it.is_own).filter_map(|it| it.end).map(chance_after).collect();
        let (healthy, own_sum) = (fit.healthy_chance(later.clone()), own.iter().sum::<f32>());
        if later.is_empty() || own_sum == 0.0 {
            return Default::default();
        }
        // The engine's own boards gave the rates of a healthy board, so the results are scaled to make their mean that.
        let scale = healthy * own.len() as f32 / own_sum;
        let mut bins = <[BTreeMap<u8, Bin>; 2]>::default();
        for played in &self.0 {
            let result = played.end.map_or(0.0, |end| (scale * chance_after(end)).min(1.0));
            for &condition in &played.conditions {
                let step = (condition.health / HEALTH_STEP) as u8;
                let bin = bins[usize::from(!condition.is_in_order)].entry(step).or_default();
                bin.boards += 1.0;
                bin.if_healthy += f64::from(fit.passes(stretch, condition) * healthy);
                bin.finish += f64::from(result);
            }
        }
        bins.each_ref().map(likeliest_lasting)
    }
}

fn health_at(step: u8) -> f32 {
    (f32::from(step) + 0.5) * HEALTH_STEP
}

fn likeliest_lasting(bins: &BTreeMap<u8, Bin>) -> Lasting {
    let log_likelihood = |lasting: Lasting| {
        let of_bin = |(&step, bin): (&u8, &Bin)| {
            let chance = (bin.if_healthy / bin.boards * f64::from(lasting.share_left(health_at(step)))).max(1e-3);
            bin.finish * chance.ln() + (bin.boards - bin.finish) * (1.0 - chance).ln()
        };
        bins.iter().map(of_bin).sum::<f64>()
    };
    let mut best = (Lasting::default(), log_likelihood(Lasting::default()));
    let shares = || (0..STEPS).map(|step| f32::from(step) / f32::from(STEPS));
    for loss in shares() {
        for lasting in shares().map(|share| Lasting { loss, power: share * MOST_POWER }) {
            let likelihood = log_likelihood(lasting);
            if likelihood > best.1 {
                best = (lasting, likelihood);
            }
        }
    }
    best.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_gave_the_results_is_found_again() {
        let real = Lasting { loss: 0.4, power: 1.5 };
        let bin =
            |step| Bin { boards: 1.0, if_healthy: 0.6, finish: 0.6 * f64::from(real.share_left(health_at(step))) };
        let found = likeliest_lasting(&(10..110).map(|step| (step, bin(step))).collect());
        for health in (10..110).map(health_at) {
            assert!((found.share_left(health) - real.share_left(health)).abs() < 0.03, "{found:?} at {health}");
        }
        assert_eq!(likeliest_lasting(&BTreeMap::new()), Lasting::default());
    }
}
