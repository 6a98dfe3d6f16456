//! Measures a whole game's agreement with the closest engine, on an even sample of its choices.

use super::comparison::{Agreement, Comparison};

/// The agreement of a game with fewer choices is not measured, since chance would decide too much of it.
pub const LEAST_CHOICES: usize = 200;
const SAMPLE: usize = 300;
/// The deep engines cost a hundred times as much as the shallow ones, and play much like them. So they are tried only
/// if a shallow one agrees this often, in percent.
const WORTH_GOING_DEEP: usize = 55;
/// A deep engine is first tried on this many choices, and dropped if it misses more than a quarter of them.
const TRIAL: usize = 40;

impl Comparison {
    /// `None` if the game has fewer than [`LEAST_CHOICES`]. It calls `pause` every few hundred nodes.
    pub fn sample(&mut self, pause: &mut dyn FnMut()) -> Option<Agreement> {
        if self.choices.len() < LEAST_CHOICES {
            return None;
        }
        let size = self.choices.len().min(SAMPLE);
        let (mut closest, mut fewest_misses) = (0, size);
        for reference in 0..self.references.len() {
            let is_worth_trying = self.references[reference].is_shallow()
                || (size - fewest_misses) * 100 >= size * WORTH_GOING_DEEP
                    && self.misses(reference, TRIAL, TRIAL / 4 + 1, pause) <= TRIAL / 4;
            if is_worth_trying
                && let misses = self.misses(reference, size, fewest_misses, pause)
                && misses < fewest_misses
            {
                (closest, fewest_misses) = (reference, misses);
            }
        }
        let engine_name = self.references[closest].to_string();
        Some(Agreement { engine_name, agreed: (size - fewest_misses) as u32, choices: size as u32, stretch: None })
    }

    /// The agreement of all the game's choices with each engine. This is slow, since it gives up on none.
    pub fn with_each_engine(&mut self) -> Vec<Agreement> {
        let (size, count) = (self.choices.len(), self.references.len());
        let measure = |reference| Agreement {
            agreed: (size - self.misses(reference, size, size, &mut || ())) as u32,
            engine_name: self.references[reference].to_string(),
            choices: size as u32,
            stretch: None,
        };
        (0..count).map(measure).collect()
    }

    /// Counts a reference's misses among `size` evenly spread choices, and stops counting at `most`.
    fn misses(&mut self, reference: usize, size: usize, most: usize, pause: &mut dyn FnMut()) -> usize {
        let count = self.choices.len();
        (0..size).filter(|index| !self.agrees(reference, index * count / size, pause)).take(most).count()
    }
}
