//! Reads and writes the parts of a weights file. docs/training.md gives its layout.
//!
//! Version 1 holds only the tuples' weights, and the handheld reads it. Version 2 wraps such a file together with a
//! baseline and a fit, either of which may be empty.

use twenty48_ai::network::{
    WeightsError,
    file::{CHECKSUM_BYTES, HEADER_BYTES, Header, MAGIC},
};

const WRAPPED: u16 = 2;
/// The bytes that version 2 adds to its parts.
pub const WRAPPING_BYTES: usize = HEADER_BYTES + CHECKSUM_BYTES;

/// The contents of a weights file of either version.
#[derive(Clone, Debug, Default)]
pub struct Parts<'a> {
    /// A whole file of version 1.
    pub tuples: &'a [u8],
    /// The [baseline](crate::baseline)'s weights, or none.
    pub baseline: Vec<f32>,
    /// The numbers of a [`Fit`](crate::forecast::Fit), or none.
    pub fit: Vec<f32>,
}

/// The length that a file should have, from its first [`HEADER_BYTES`].
pub(crate) fn expected_bytes(start: &[u8]) -> Result<usize, WeightsError> {
    match Header::read(start) {
        Err(WeightsError::Version(WRAPPED)) => Ok(word(start, 12)),
        header => Ok(header?.file_bytes as usize),
    }
}

impl<'a> Parts<'a> {
    /// Splits a file, and leaves the tuples' part unchecked. No input makes this panic.
    pub fn read(file: &'a [u8]) -> Result<Self, WeightsError> {
        if Header::read(file) != Err(WeightsError::Version(WRAPPED)) {
            return Ok(Self { tuples: file, ..Self::default() });
        }
        let (expected, found) = (expected_bytes(file)?, file.len());
        if expected != found {
            return Err(WeightsError::Length { expected, found });
        }
        let content = &file[..found - CHECKSUM_BYTES];
        if crc32fast::hash(content) as usize != word(file, content.len()) {
            return Err(WeightsError::Checksum);
        }
        let split = || {
            let (baseline, rest) = numbers(content.get(HEADER_BYTES..)?, word(file, 16))?;
            let (fit, tuples) = numbers(rest, word(file, 20))?;
            Some(Self { tuples, baseline, fit })
        };
        split().ok_or(WeightsError::Invalid("list of parts"))
    }

    /// A file of the lowest version that can hold these parts.
    pub fn write(&self) -> Vec<u8> {
        if self.baseline.is_empty() && self.fit.is_empty() {
            return self.tuples.to_vec();
        }
        let len = WRAPPING_BYTES + 4 * (self.baseline.len() + self.fit.len()) + self.tuples.len();
        let mut file = MAGIC.to_vec();
        let words = [WRAPPED.into(), len, self.baseline.len(), self.fit.len()];
        file.extend(words.into_iter().flat_map(|word| (word as u32).to_le_bytes()));
        file.extend(self.baseline.iter().chain(&self.fit).flat_map(|number| number.to_le_bytes()));
        file.extend(self.tuples);
        file.extend(crc32fast::hash(&file).to_le_bytes());
        file
    }
}

fn word(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]]) as usize
}

/// Splits `count` numbers off the front. They must be small enough that no sum of them overflows.
fn numbers(bytes: &[u8], count: usize) -> Option<(Vec<f32>, &[u8])> {
    let (front, rest) = bytes.split_at_checked(count.checked_mul(4)?)?;
    let numbers: Vec<_> = front.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
    numbers.iter().all(|number| number.abs() < 1e9).then_some((numbers, rest))
}
