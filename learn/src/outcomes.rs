//! Finds the curve that best explains which playouts passed their stretch.

use std::collections::{BTreeMap, BTreeSet};

use twenty48_engines::forecast::{Condition, Curve};

pub(crate) const HEALTH_STEP: f32 = 0.01;
const MOST_HEALTH: f32 = 1.6;
const DANGER_STEP: f32 = 0.05;
/// The factors by which the search for a curve changes its numbers, in the order that it uses them.
const FACTORS: [f32; 5] = [1.5, 1.2, 1.1, 1.03, 1.01];

/// Boards, in bins of about one condition.
#[derive(Default)]
pub(crate) struct Outcomes(BTreeMap<Key, Bin>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    health: u8,
    danger: u8,
    strays: u8,
    is_in_order: bool,
    is_ripe: bool,
}

#[derive(Default)]
struct Bin {
    boards: f32,
    passed: f32,
    health_sum: f32,
    survives_sum: f32,
}

impl Outcomes {
    /// Counts each board of a playout whose health is below `each_below`. At any other health only the first board
    /// counts, so that the many calm boards do not drown the few in danger.
    pub fn add(&mut self, conditions: impl IntoIterator<Item = Condition>, each_below: f32, passed: bool) {
        let mut visited = BTreeSet::new();
        for condition in conditions.into_iter().filter(|condition| condition.survives > 0.0) {
            let health = condition.health.min(MOST_HEALTH);
            let key = Key {
                health: (health / HEALTH_STEP) as u8,
                danger: (condition.danger() / DANGER_STEP).ceil() as u8,
                strays: condition.strays,
                is_in_order: condition.is_in_order,
                is_ripe: condition.is_ripe,
            };
            if visited.insert(key.health) || health < each_below {
                let bin = self.0.entry(key).or_default();
                bin.boards += 1.0;
                bin.passed += f32::from(passed);
                bin.health_sum += health;
                bin.survives_sum += condition.survives;
            }
        }
    }

    /// The curve under which the results are likeliest, by a pattern search. Its numbers are changed two at a time,
    /// since a change to one can often be offset by another.
    pub fn likeliest_curve(&self) -> Curve {
        let mut best = (Curve::default(), self.log_likelihood(Curve::default()));
        for factor in FACTORS {
            let changes = || (0..Curve::NUMBERS).flat_map(move |at| [(at, factor), (at, factor.recip())]);
            let pairs = || changes().flat_map(|first| changes().map(move |second| [first, second]));
            let mut before = None;
            while before.replace(best.0) != Some(best.0) {
                for pair in pairs().filter(|[first, second]| first <= second) {
                    let curve = changed(best.0, pair);
                    let likelihood = self.log_likelihood(curve);
                    if likelihood > best.1 {
                        best = (curve, likelihood);
                    }
                }
            }
        }
        best.0
    }

    fn log_likelihood(&self, curve: Curve) -> f64 {
        let of_bin = |(&Key { strays, is_in_order, is_ripe, .. }, bin): (&Key, &Bin)| {
            let (survives, health) = (bin.survives_sum / bin.boards, bin.health_sum / bin.boards);
            let chance = curve.chance(Condition { survives, health, strays, is_in_order, is_ripe }).max(1e-3);
            f64::from(bin.passed * chance.ln() + (bin.boards - bin.passed) * (1.0 - chance).ln())
        };
        self.0.iter().map(of_bin).sum()
    }
}

/// The curve with two of its numbers multiplied by factors, as far as their ranges allow.
fn changed(curve: Curve, changes: [(usize, f32); 2]) -> Curve {
    let mut numbers = curve.to_numbers();
    for (at, factor) in changes {
        let (least, most) = Curve::RANGES[at];
        numbers[at] = (numbers[at] * factor).clamp(least, most);
    }
    Curve::from_numbers(numbers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_curve_that_gave_the_results_is_found_again() {
        let real = Curve::from_numbers([1.1, 0.9, 3.0, 4.0, 1.8, 0.4, 2.5]);
        let kinds = [
            (1.0, 0, true, false),
            (0.9, 0, true, false),
            (1.0, 0, false, false),
            (1.0, 2, false, false),
            (1.0, 1, false, true),
        ];
        let conditions = (1..=10).flat_map(|tenths| {
            kinds.map(|(survives, strays, is_in_order, is_ripe)| Condition {
                survives,
                health: 0.1 * tenths as f32,
                strays,
                is_in_order,
                is_ripe,
            })
        });
        let mut outcomes = Outcomes::default();
        for condition in conditions.clone() {
            (0..500).for_each(|at| outcomes.add([condition], 0.0, (at as f32 + 0.5) / 500.0 < real.chance(condition)));
        }
        let found = outcomes.likeliest_curve();
        for condition in conditions {
            assert!((found.chance(condition) - real.chance(condition)).abs() < 0.02, "{found:?} at {condition:?}");
        }
    }
}
