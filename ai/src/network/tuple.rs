//! Tuples: the groups of cells whose tiles index a table of weights.

use core::{fmt, str::FromStr};

/// For each rotation and reflection of the board, the cell that each cell is read from.
pub const SYMMETRIES: [[u8; 16]; 8] = {
    let mut symmetries = [[0; 16]; 8];
    let mut at = 0;
    while at < 8 * 16 {
        let (symmetry, cell) = (at / 16, at % 16);
        let turned = if symmetry & 4 == 0 { cell } else { cell % 4 * 4 + cell / 4 };
        let mirrors = [0b0000, 0b0011, 0b1100, 0b1111][symmetry % 4];
        symmetries[symmetry][cell] = (turned ^ mirrors) as u8;
        at += 1;
    }
    symmetries
};

/// From 3 to 6 different cells, numbered row by row from 0 to 15. It is written as hex digits, such as `012456`.
///
/// Their exponents are the hex digits of an index into a table of weights. Neighbouring weights differ in the last
/// cell, so caches and pruning work best when that is an inner cell, whose tiles are small.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tuple {
    cells: [u8; Self::MAX_CELLS],
    len: u8,
}

impl Tuple {
    /// The fewest cells. A smaller table would not fill one group of a weights file.
    pub const MIN_CELLS: usize = 3;
    /// The most cells. Such a table has 16.8 million weights.
    pub const MAX_CELLS: usize = 6;

    /// The tuple of these cells, if they make one.
    pub fn new(cells: &[u8]) -> Option<Self> {
        let sound = |(at, cell): (usize, &u8)| *cell < 16 && !cells[..at].contains(cell);
        if !(Self::MIN_CELLS..=Self::MAX_CELLS).contains(&cells.len()) || !cells.iter().enumerate().all(sound) {
            return None;
        }
        let mut tuple = Self { cells: [0; Self::MAX_CELLS], len: cells.len() as u8 };
        tuple.cells[..cells.len()].copy_from_slice(cells);
        Some(tuple)
    }

    /// Its cells, from the highest digit of an index to the lowest.
    #[inline]
    pub fn cells(&self) -> &[u8] {
        &self.cells[..usize::from(self.len)]
    }

    /// How many weights its table has.
    #[inline]
    pub const fn table_len(self) -> usize {
        1 << (4 * self.len)
    }

    /// The index of a board's weight under each of the [`SYMMETRIES`].
    #[inline]
    pub fn indices(&self, exponents: &[u8; 16]) -> [u32; 8] {
        let mut indices = [0; 8];
        for &cell in self.cells() {
            for (index, symmetry) in indices.iter_mut().zip(&SYMMETRIES) {
                *index = *index << 4 | u32::from(exponents[usize::from(symmetry[usize::from(cell & 15)] & 15)]);
            }
        }
        indices
    }

    /// The form that files hold: the number of cells, the cells, and zeros.
    pub fn to_bytes(self) -> [u8; 8] {
        let [a, b, c, d, e, f] = self.cells;
        [self.len, a, b, c, d, e, f, 0]
    }

    /// The inverse of [`Tuple::to_bytes`].
    pub fn from_bytes(bytes: &[u8; 8]) -> Option<Self> {
        Self::new(bytes[1..].get(..usize::from(bytes[0]))?)
    }
}

impl fmt::Display for Tuple {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cells().iter().try_for_each(|cell| write!(f, "{cell:x}"))
    }
}

/// Text that names no tuple.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a tuple is 3 to 6 different cells, each a hex digit from 0 (top left) to f (bottom right), such as 012456")]
pub struct ParseTupleError;

impl FromStr for Tuple {
    type Err = ParseTupleError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (mut cells, text) = ([0; Self::MAX_CELLS], text.trim());
        let cells = cells.get_mut(..text.len()).ok_or(ParseTupleError)?;
        for (cell, digit) in cells.iter_mut().zip(text.chars()) {
            *cell = digit.to_digit(16).ok_or(ParseTupleError)? as u8;
        }
        Self::new(cells).ok_or(ParseTupleError)
    }
}
