//! A network in training: its full-precision weights, the sums of each weight's errors, and the rule that updates them.

use std::{io, ops::Range};

use twenty48_ai::{Packed, network::file::ROW_LEN};
use twenty48_engines::{
    features::{Finder, Indices, Layout, slot},
    memory::Pages,
};

use crate::shared::{SharedF32, prefetch};

pub(crate) struct Model {
    pub layout: Layout,
    /// The value of a board that training has not seen.
    pub optimism: f32,
    weights: Pages<SharedF32>,
    /// For each weight, the sum of its errors and the sum of their absolute values. They are stored apart from the
    /// weights because choosing a move, which makes most of the lookups, does not read them.
    errors: Pages<[SharedF32; 2]>,
}

/// A row of weights, with the sum of each one's errors and the sum of their absolute values.
pub(crate) struct Row<'a> {
    pub weights: &'a [SharedF32],
    pub errors: &'a [[SharedF32; 2]],
}

impl Model {
    pub fn new(layout: Layout, optimism: f32) -> io::Result<Self> {
        let (weights, errors) = (Pages::zeroed(layout.slots())?, Pages::zeroed(layout.slots())?);
        Ok(Self { layout, optimism, weights, errors })
    }

    /// The rows that hold these indices, in order.
    pub fn rows(&self, indices: Range<usize>) -> impl Iterator<Item = Row<'_>> {
        let first_slots = indices.step_by(ROW_LEN).map(|index| slot(index as u32) as usize);
        first_slots.map(|at| Row { weights: &self.weights[at..at + ROW_LEN], errors: &self.errors[at..at + ROW_LEN] })
    }

    /// Finds a board's indices, and prefetches what [`Model::value`] reads.
    #[inline(always)]
    pub fn prepare_value(&self, finder: impl Finder, board: Packed, found: &mut [Indices]) {
        finder.find(
            &self.layout,
            board,
            #[inline(always)]
            |place, indices| found[place] = indices,
        );
        let weights = &*self.weights;
        for indices in self.used(found) {
            indices.iter().for_each(|&index| prefetch(weights, index));
        }
    }

    /// Finds a board's indices, and prefetches what [`Model::learn`] reads.
    #[inline(always)]
    pub fn prepare_learning(&self, finder: impl Finder, board: Packed, found: &mut [Indices]) {
        self.prepare_value(finder, board, found);
        let errors = &*self.errors;
        for indices in self.used(found) {
            indices.iter().for_each(|&index| prefetch(errors, index));
        }
    }

    #[inline(always)]
    pub fn value(&self, found: &[Indices]) -> f32 {
        let (weights, mut sums) = (&*self.weights, [0.0; 4]);
        for indices in self.used(found) {
            for (image, &index) in indices.iter().enumerate() {
                sums[image % 4] += weights[index as usize].get();
            }
        }
        self.optimism + ((sums[0] + sums[1]) + (sums[2] + sums[3]))
    }

    /// Moves a board's value toward `target`, and returns its new value.
    ///
    /// This is temporal coherence learning: a weight whose errors keep one sign moves at the full `rate`, and one whose
    /// errors cancel out slows down.
    #[inline(always)]
    pub fn learn(&self, found: &[Indices], target: f32, rate: f32) -> f32 {
        let (weights, errors, value) = (&*self.weights, &*self.errors, self.value(found));
        let error = target - value;
        let step = rate * error / (8 * self.layout.tables().len()) as f32;
        let mut moved = 0.0;
        for indices in self.used(found) {
            let mut of_tuple = 0.0;
            for &index in indices {
                let (weight, [sum, size]) = (&weights[index as usize], &errors[index as usize]);
                let (old_sum, old_size) = (sum.get(), size.get());
                // Adding 1 to both sums gives a weight with no history the full rate, without a branch.
                let change = step * (old_sum.abs() + 1.0) / (old_size + 1.0);
                weight.set(weight.get() + change);
                sum.set(old_sum + error);
                size.set(old_size + error.abs());
                of_tuple += change;
            }
            moved += of_tuple;
        }
        value + moved
    }

    #[inline(always)]
    fn used<'a>(&self, found: &'a [Indices]) -> &'a [Indices] {
        &found[..self.layout.tables().len()]
    }
}
