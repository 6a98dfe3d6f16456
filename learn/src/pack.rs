//! Makes a weights file from a trainer: prunes the weights to fit a size, and rounds those that remain to 16 bits.

use std::ops::Range;

use twenty48_ai::network::file::{CHECKSUM_BYTES, GROUP_LEN, HEADER_BYTES, Header, ROW_LEN};
use twenty48_engines::{
    features::Table,
    file::{Parts, WRAPPING_BYTES},
};

use crate::{
    model::{Model, Row},
    shared::SharedF32,
    trainer::{TrainError, Trainer},
};

/// A weights file, and what went into it.
pub struct PackedWeights {
    /// The file.
    pub bytes: Vec<u8>,
    /// How many weights training has updated.
    pub met: usize,
    /// How many of those the file holds.
    pub kept: usize,
}

/// How much a weight matters: the top bits of the sum of its absolute errors, which sort in the same order as the sum.
/// It is 0 for a weight that was never updated.
type Importance = u16;

fn importance([_, size]: &[SharedF32; 2]) -> Importance {
    (size.get().to_bits() >> 15) as Importance
}

/// How much of a row is kept: up to its last weight that matters more than `cut`.
fn kept_len(row: &[[SharedF32; 2]], cut: Importance) -> usize {
    row.iter().rposition(|errors| importance(errors) > cut).map_or(0, |last| last + 1)
}

impl Trainer {
    /// The size of a weights file of these tuples with no weights in it.
    pub fn least_file_bytes(&self) -> usize {
        let baseline = self.model.baseline().len();
        self.least_tuples_bytes() + if baseline > 0 { WRAPPING_BYTES + 4 * baseline } else { 0 }
    }

    fn least_tuples_bytes(&self) -> usize {
        HEADER_BYTES + 8 * self.design.tuples.len() + 8 * (self.model.layout.weights() / GROUP_LEN) + CHECKSUM_BYTES
    }

    /// A weights file of at most `max_bytes`, with the weights that matter most.
    pub fn pack(&self, max_bytes: usize) -> Result<PackedWeights, TrainError> {
        let (model, least) = (&self.model, self.least_file_bytes());
        let room = max_bytes.checked_sub(least).ok_or(TrainError::FileTooSmall(least))?;
        let cut = lowest_cut(model, room / 2);
        let tables: Vec<_> = model.layout.tables().iter().map(|table| Pruned::new(model, table, cut)).collect();
        let scale = tables.iter().map(|table| table.reach).fold(1.0, f32::max) / f32::from(i16::MAX);

        let (mut groups, mut words) = (Vec::new(), Vec::new());
        tables.iter().for_each(|table| table.write(scale, &mut groups, &mut words));
        let header = Header {
            tuples: tables.len() as u8,
            largest_exponent: self.design.largest_tile.exponent(),
            file_bytes: (self.least_tuples_bytes() + 2 * words.len()) as u32,
            scale,
            bias: model.optimism + 8.0 * tables.iter().map(|table| table.stand_in).sum::<f32>(),
        };
        let mut bytes = header.to_bytes().to_vec();
        bytes.extend(self.design.tuples.iter().flat_map(|tuple| tuple.to_bytes()));
        bytes.extend(groups.into_iter().flat_map(u32::to_le_bytes));
        bytes.extend(words.into_iter().flat_map(u16::to_le_bytes));
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        let baseline = model.baseline().iter().map(SharedF32::get).collect();
        let bytes = Parts { tuples: &bytes, baseline, fit: Vec::new() }.write();
        let (met, kept) = tables.iter().fold((0, 0), |(met, kept), table| (met + table.met, kept + table.kept));
        Ok(PackedWeights { bytes, met, kept })
    }
}

/// The lowest cut at which the rows take at most `room` words.
fn lowest_cut(model: &Model, room: usize) -> Importance {
    // `words[i]` counts the 16-bit words that are in the file only if the cut is below importance `i`.
    let mut words = vec![0_usize; usize::from(Importance::MAX) + 1];
    for first in (0..model.layout.weights()).step_by(GROUP_LEN) {
        let mut of_group = 0;
        for row in model.rows(first..first + GROUP_LEN) {
            let mut from_here_on = 0;
            for errors in row.errors.iter().rev() {
                from_here_on = importance(errors).max(from_here_on);
                words[usize::from(from_here_on)] += 1;
            }
            words[usize::from(from_here_on)] += 1;
            of_group = from_here_on.max(of_group);
        }
        words[usize::from(of_group)] += 1;
    }
    let mut taken = 0;
    let first_left_out = words.iter().rposition(|count| {
        taken += count;
        taken > room
    });
    first_left_out.unwrap_or(0) as Importance
}

/// One tuple's table, without the weights that the cut removes.
struct Pruned<'a> {
    model: &'a Model,
    indices: Range<usize>,
    cut: Importance,
    /// The value that replaces every pruned weight. The file holds differences from it, so that such weights are 0.
    stand_in: f32,
    /// The largest of those differences.
    reach: f32,
    met: usize,
    kept: usize,
}

impl<'a> Pruned<'a> {
    fn new(model: &'a Model, table: &Table, cut: Importance) -> Self {
        let indices = table.start as usize..table.start as usize + table.tuple.table_len();
        let (mut met, mut kept, mut lowest, mut highest) = (0, 0, 0.0_f32, 0.0_f32);
        let (mut dropped_sum, mut dropped_size) = (0.0, 0.0);
        for Row { weights, errors } in model.rows(indices.clone()) {
            let len = kept_len(errors, cut);
            for at in (0..ROW_LEN).filter(|&at| importance(&errors[at]) > 0) {
                let (weight, size) = (weights[at].get(), f64::from(errors[at][1].get()));
                met += 1;
                if at < len {
                    (kept, lowest, highest) = (kept + 1, lowest.min(weight), highest.max(weight));
                } else {
                    (dropped_sum, dropped_size) = (dropped_sum + size * f64::from(weight), dropped_size + size);
                }
            }
        }
        let stand_in = if dropped_size > 0.0 { (dropped_sum / dropped_size) as f32 } else { 0.0 };
        Self { model, indices, cut, stand_in, reach: (highest - stand_in).max(stand_in - lowest), met, kept }
    }

    fn write(&self, scale: f32, groups: &mut Vec<u32>, words: &mut Vec<u16>) {
        let rounded = |(weight, errors): (&SharedF32, _)| match importance(errors) {
            0 => 0,
            _ => (((weight.get() - self.stand_in) / scale).round() as i16).cast_unsigned(),
        };
        for first in self.indices.clone().step_by(GROUP_LEN) {
            let rows = || self.model.rows(first..first + GROUP_LEN);
            let lens: Vec<_> = rows().map(|row| kept_len(row.errors, self.cut)).collect();
            let kept = lens.iter().rfold(0, |kept, &len| kept << 1 | u32::from(len > 0));
            groups.extend([kept, words.len() as u32]);
            if kept == 0 {
                continue;
            }
            let mut bound = kept.count_ones() as u16 + 1;
            words.push(bound);
            for &len in lens.iter().filter(|&&len| len > 0) {
                bound += len as u16;
                words.push(bound);
            }
            for (Row { weights, errors }, len) in rows().zip(lens) {
                words.extend(weights.iter().zip(errors).take(len).map(rounded));
            }
        }
    }
}
