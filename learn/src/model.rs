//! A network in training: its full-precision weights, the sums of each weight's errors, and the rule that updates them.

use std::{io, ops::Range};

use twenty48_ai::{Packed, network::file::ROW_LEN};
use twenty48_engines::{
    baseline::{self, Standing},
    features::{BoardIndices, Finder, Indices, Layout, slot},
    memory::Pages,
};

use crate::shared::{SharedF32, prefetch};

/// The share of a board's error that one step gives to its weight in the baseline, at the full rate. If the baseline
/// learned faster, it would carry the whole value, and boards that training has not seen would look as good as any.
const BASELINE_STEP: f32 = 0.02;

pub(crate) struct Model {
    pub layout: Layout,
    /// The value of a board that training has not seen.
    pub optimism: f32,
    weights: Pages<SharedF32>,
    /// For each weight, the sum of its errors and the sum of their absolute values. They are stored apart from the
    /// weights because choosing a move, which makes most of the lookups, does not read them.
    errors: Pages<[SharedF32; 2]>,
    /// Where the [`baseline`]'s weights start, after the tuples', if the network has one.
    baseline: Option<usize>,
}

/// Where a board's weights are.
#[derive(Clone, Copy, Default)]
pub(crate) struct Found {
    indices: BoardIndices,
    standing: Standing,
}

/// A row of weights, with the sum of each one's errors and the sum of their absolute values.
pub(crate) struct Row<'a> {
    pub weights: &'a [SharedF32],
    pub errors: &'a [[SharedF32; 2]],
}

impl Model {
    pub fn new(layout: Layout, optimism: f32, with_baseline: bool) -> io::Result<Self> {
        let (baseline, len) = (with_baseline.then_some(layout.slots()), layout.slots() + baseline::LEN);
        Ok(Self { layout, optimism, weights: Pages::zeroed(len)?, errors: Pages::zeroed(len)?, baseline })
    }

    /// The board that the network judges in place of this one.
    #[inline(always)]
    pub fn known(&self, board: Packed) -> Packed {
        if self.baseline.is_some() { baseline::capped(board) } else { board }
    }

    /// The baseline's weights, or none.
    pub fn baseline(&self) -> &[SharedF32] {
        self.baseline.map_or(&[], |start| &self.weights[start..])
    }

    /// Every row: the tuples', and then the baseline's.
    pub fn all_rows(&self) -> impl Iterator<Item = Row<'_>> {
        let of_baseline = self.baseline().chunks(ROW_LEN).zip(self.errors[self.layout.slots()..].chunks(ROW_LEN));
        self.rows(0..self.layout.weights()).chain(of_baseline.map(|(weights, errors)| Row { weights, errors }))
    }

    /// The rows that hold these indices, in order.
    pub fn rows(&self, indices: Range<usize>) -> impl Iterator<Item = Row<'_>> {
        let first_slots = indices.step_by(ROW_LEN).map(|index| slot(index as u32) as usize);
        first_slots.map(|at| Row { weights: &self.weights[at..at + ROW_LEN], errors: &self.errors[at..at + ROW_LEN] })
    }

    /// Finds a board's weights, and prefetches what [`Model::value`] reads.
    #[inline(always)]
    pub fn prepare_value(&self, finder: impl Finder, board: Packed, found: &mut Found) {
        finder.find(
            &self.layout,
            board,
            #[inline(always)]
            |place, indices| found.indices[place] = indices,
        );
        let weights = &*self.weights;
        for indices in self.used(found) {
            indices.iter().for_each(|&index| prefetch(weights, index));
        }
        if self.baseline.is_some() {
            found.standing = Standing::of(board);
        }
    }

    /// Finds a board's weights, and prefetches what [`Model::learn`] reads.
    #[inline(always)]
    pub fn prepare_learning(&self, finder: impl Finder, board: Packed, found: &mut Found) {
        self.prepare_value(finder, board, found);
        let errors = &*self.errors;
        for indices in self.used(found) {
            indices.iter().for_each(|&index| prefetch(errors, index));
        }
    }

    #[inline(always)]
    pub fn value(&self, found: &Found) -> f32 {
        let (weights, mut sums) = (&*self.weights, [0.0; 4]);
        for indices in self.used(found) {
            for (image, &index) in indices.iter().enumerate() {
                sums[image % 4] += weights[index as usize].get();
            }
        }
        let of_tuples = self.optimism + ((sums[0] + sums[1]) + (sums[2] + sums[3]));
        match self.baseline {
            Some(start) => of_tuples + (weights[start + found.standing.index()].get() + found.standing.unmerged as f32),
            None => of_tuples,
        }
    }

    /// Moves a board's value toward `target`, and returns its new value.
    ///
    /// This is temporal coherence learning: a weight whose errors keep one sign moves at the full `rate`, and one whose
    /// errors cancel out slows down.
    #[inline(always)]
    pub fn learn(&self, found: &Found, target: f32, rate: f32) -> f32 {
        let (weights, errors, value) = (&*self.weights, &*self.errors, self.value(found));
        let error = target - value;
        let update = |index: usize, step: f32| {
            let (weight, [sum, size]) = (&weights[index], &errors[index]);
            let (old_sum, old_size) = (sum.get(), size.get());
            // Adding 1 to both sums gives a weight with no history the full rate, without a branch.
            let change = step * (old_sum.abs() + 1.0) / (old_size + 1.0);
            weight.set(weight.get() + change);
            sum.set(old_sum + error);
            size.set(old_size + error.abs());
            change
        };
        let step = rate * error / (8 * self.layout.tables().len()) as f32;
        let mut moved = 0.0;
        for indices in self.used(found) {
            let mut of_tuple = 0.0;
            for &index in indices {
                of_tuple += update(index as usize, step);
            }
            moved += of_tuple;
        }
        if let Some(start) = self.baseline {
            // Noise in the baseline does not average out over a search's boards, so it slows down with the rate's square.
            let (index, change) = (start + found.standing.index(), rate * rate * error * BASELINE_STEP);
            weights[index].set(weights[index].get() + change);
            errors[index][1].set(1.0);
            moved += change;
        }
        value + moved
    }

    #[inline(always)]
    fn used<'a>(&self, found: &'a Found) -> &'a [Indices] {
        &found.indices[..self.layout.tables().len()]
    }
}
