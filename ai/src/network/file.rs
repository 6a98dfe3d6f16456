//! Reads a weights file in place, without copying it. docs/training.md gives its layout.
//!
//! A table is cut into *rows* of 16 weights, and 32 rows make a *group*. A file keeps only the rows that matter,
//! each up to its last weight that matters. Every other weight is 0.

use super::Tuple;
use crate::Packed;

/// The first bytes of every weights file.
pub const MAGIC: [u8; 8] = *b"2048NTUP";
/// The version of the layout.
pub const VERSION: u16 = 1;
/// The most tuples in one network.
pub const MAX_TUPLES: usize = 12;
/// The weights in a row.
pub const ROW_LEN: usize = 16;
/// The rows in a group.
pub const GROUP_ROWS: usize = 32;
/// The weights in a group.
pub const GROUP_LEN: usize = ROW_LEN * GROUP_ROWS;
/// The size of [`Header::to_bytes`].
pub const HEADER_BYTES: usize = 24;
/// The size of the CRC-32 that ends a file.
pub const CHECKSUM_BYTES: usize = 4;
/// With [`Header::scale`] and [`Header::bias`] below this, every value that a search can reach is finite.
const MAX_FACTOR: f32 = 1e9;
/// A lost board is worth 0, but the weights of a nearly lost one can add up to less. So values below this are mapped
/// onto a curve that stays above 0 and keeps their order.
const KNEE: f32 = 4096.0;

/// Why some bytes are not a network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WeightsError {
    /// They do not start as a weights file does.
    #[error("it is not a weights file; `twenty48 ai train` writes those")]
    Foreign,
    /// They have this format version, which this program cannot read.
    #[error("it is a weights file of version {0}, which this program cannot read")]
    Version(u16),
    /// They are cut short, or something follows them.
    #[error("it is damaged: it has {found} bytes and should have {expected}")]
    Length {
        /// What the header says, or the size of a header if that is cut short.
        expected: usize,
        /// The number of bytes given.
        found: usize,
    },
    /// They changed after they were written.
    #[error("it is damaged: its checksum does not match")]
    Checksum,
    /// The named part does not follow the format.
    #[error("it is damaged: its {0} is not valid")]
    Invalid(&'static str),
}

/// The start of a weights file, which describes the network as a whole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Header {
    /// How many tuples follow.
    pub tuples: u8,
    /// The exponent of the largest tile that the network judges. A search halves larger ones.
    pub largest_exponent: u8,
    /// The size of the whole file.
    pub file_bytes: u32,
    /// The points that one unit of a weight is worth.
    pub scale: f32,
    /// The value of a board whose weights are all 0.
    pub bias: f32,
}

impl Header {
    /// The exponents that [`Header::largest_exponent`] may be: from 2048 to the last that leaves room for a merge.
    pub const LARGEST_EXPONENTS: core::ops::RangeInclusive<u8> = 11..=Packed::MAX_EXPONENT - 1;

    /// The start of a file.
    pub fn to_bytes(self) -> [u8; HEADER_BYTES] {
        let mut bytes = [0; HEADER_BYTES];
        bytes[..8].copy_from_slice(&MAGIC);
        bytes[8..10].copy_from_slice(&VERSION.to_le_bytes());
        bytes[10..12].copy_from_slice(&[self.tuples, self.largest_exponent]);
        bytes[12..16].copy_from_slice(&self.file_bytes.to_le_bytes());
        bytes[16..20].copy_from_slice(&self.scale.to_le_bytes());
        bytes[20..].copy_from_slice(&self.bias.to_le_bytes());
        bytes
    }

    /// Reads the start of a file, and leaves the rest unchecked.
    pub fn read(file: &[u8]) -> Result<Self, WeightsError> {
        if !file.starts_with(&MAGIC) {
            return Err(WeightsError::Foreign);
        }
        let too_short = WeightsError::Length { expected: HEADER_BYTES, found: file.len() };
        let bytes: &[u8; HEADER_BYTES] = file.first_chunk().ok_or(too_short)?;
        let word = |at: usize| u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]]);
        match u16::from_le_bytes([bytes[8], bytes[9]]) {
            VERSION => Ok(Self {
                tuples: bytes[10],
                largest_exponent: bytes[11],
                file_bytes: word(12),
                scale: f32::from_bits(word(16)),
                bias: f32::from_bits(word(20)),
            }),
            other => Err(WeightsError::Version(other)),
        }
    }

    /// The value of a board whose weights add up to `sum`. Sums are exact, so every path and symmetry agrees.
    #[inline]
    pub fn points(&self, sum: i32) -> f32 {
        self.points_above(0.0, sum)
    }

    /// The same, for a network that adds `baseline` points to the board's value.
    #[inline]
    pub fn points_above(&self, baseline: f32, sum: i32) -> f32 {
        let points = self.bias + baseline + self.scale * sum as f32;
        if points >= KNEE { points } else { KNEE * KNEE / (2.0 * KNEE - points) }
    }

    fn is_valid(&self) -> bool {
        (1..=MAX_TUPLES).contains(&usize::from(self.tuples))
            && Self::LARGEST_EXPONENTS.contains(&self.largest_exponent)
            && self.scale.abs() < MAX_FACTOR
            && self.bias.abs() < MAX_FACTOR
    }
}

/// The parts of a weights file. Weights are indexed as if the tuples' tables were joined in order.
#[derive(Clone, Copy)]
pub struct WeightsFile<'a> {
    header: Header,
    tuples: &'a [[u8; 8]],
    /// For each group: which of its rows are kept, a bit each, and where in `words` it starts.
    groups: &'a [[u8; 8]],
    /// For each group: where each kept row starts and where the last ends, counted from the group's start.
    /// The rows follow those bounds.
    words: &'a [[u8; 2]],
}

impl<'a> WeightsFile<'a> {
    /// Checks every byte of a file. No input makes this panic.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, WeightsError> {
        let (_, content, checksum) = Self::framed(bytes)?;
        if crc32fast::hash(content) != checksum {
            return Err(WeightsError::Checksum);
        }
        let file = Self::open(bytes)?;
        let whole = (0..file.groups.len()).all(|group| file.rows_of(group).all(|(_, row)| row.is_some()));
        if whole { Ok(file) } else { Err(WeightsError::Invalid("list of rows")) }
    }

    /// Finds the parts of a file without checking its checksum or rows. This suits a file built into the program.
    pub fn open(bytes: &'a [u8]) -> Result<Self, WeightsError> {
        let (header, content, _) = Self::framed(bytes)?;
        let rest = content.get(HEADER_BYTES..).filter(|_| header.is_valid()).ok_or(WeightsError::Invalid("header"))?;
        let (tuples, rest) = records(rest, header.tuples.into()).ok_or(WeightsError::Invalid("list of tuples"))?;
        let weights: Option<usize> = tuples.iter().map(|tuple| Some(Tuple::from_bytes(tuple)?.table_len())).sum();
        let weights = weights.ok_or(WeightsError::Invalid("list of tuples"))?;
        let (groups, rest) = records(rest, weights / GROUP_LEN).ok_or(WeightsError::Invalid("list of groups"))?;
        Ok(Self { header, tuples, groups, words: rest.as_chunks().0 })
    }

    /// The header, all that the checksum covers, and the checksum.
    fn framed(bytes: &[u8]) -> Result<(Header, &[u8], u32), WeightsError> {
        let header = Header::read(bytes)?;
        let (expected, found) = (header.file_bytes as usize, bytes.len());
        let parts = bytes.split_last_chunk().filter(|_| expected == found);
        let (content, checksum) = parts.ok_or(WeightsError::Length { expected, found })?;
        Ok((header, content, u32::from_le_bytes(*checksum)))
    }

    /// The file's header.
    #[inline]
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Its tuples, in the order of their tables.
    pub fn tuples(&self) -> impl Iterator<Item = Tuple> + use<'a> {
        self.tuples.iter().filter_map(Tuple::from_bytes)
    }

    /// One weight, in at most three reads that depend on each other.
    #[inline]
    pub fn weight(&self, index: usize) -> i16 {
        let find = || {
            let (kept, start) = self.group(index / GROUP_LEN)?;
            let bit = 1 << (index / ROW_LEN % GROUP_ROWS);
            if kept & bit == 0 {
                return None;
            }
            self.row(start, (kept & (bit - 1)).count_ones() as usize)?.get(index % ROW_LEN)
        };
        find().map_or(0, |&bytes| i16::from_le_bytes(bytes))
    }

    /// Every kept row: the index of its first weight, and its weights as little-endian `i16`.
    pub fn rows(&self) -> impl Iterator<Item = (usize, &'a [[u8; 2]])> {
        (0..self.groups.len()).flat_map(|group| self.rows_of(group)).filter_map(|(first, row)| Some((first, row?)))
    }

    fn rows_of(&self, group: usize) -> impl Iterator<Item = (usize, Option<&'a [[u8; 2]]>)> {
        let (mut kept, start) = self.group(group).unwrap_or_default();
        (0..kept.count_ones() as usize).map(move |rank| {
            let row = kept.trailing_zeros() as usize;
            kept &= kept - 1;
            (group * GROUP_LEN + row * ROW_LEN, self.row(start, rank).filter(|row| row.len() <= ROW_LEN))
        })
    }

    #[inline]
    fn group(&self, group: usize) -> Option<(u32, usize)> {
        let both = u64::from_le_bytes(*self.groups.get(group)?);
        Some((both as u32, (both >> 32) as usize))
    }

    /// The kept row that has `rank` others before it, in the group that starts at `start`.
    #[inline]
    fn row(&self, start: usize, rank: usize) -> Option<&'a [[u8; 2]]> {
        let group = self.words.get(start..)?;
        let bound = |at: usize| group.get(at).map(|&bytes| usize::from(u16::from_le_bytes(bytes)));
        group.get(bound(rank)?..bound(rank + 1)?)
    }
}

/// Splits `count` records of 8 bytes off the front.
fn records(bytes: &[u8], count: usize) -> Option<(&[[u8; 8]], &[u8])> {
    bytes.split_at_checked(count * 8).map(|(front, rest)| (front.as_chunks().0, rest))
}
