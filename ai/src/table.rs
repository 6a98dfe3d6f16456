//! The transposition table: values of boards that a search reaches by more than one path.

use crate::Packed;

/// One slot of a transposition table, 16 bytes. A table is a slice of any length, even 0.
///
/// A search wipes the table before it uses it, so one table serves any engine, and an answer never depends on the
/// searches before it.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    board: Packed,
    value: f32,
    /// The moves that were looked ahead from `board`, which is never 0 in a slot that is in use.
    depth: u8,
}

impl Entry {
    /// An unused slot. It is all zeros, so a static table takes no room in flash.
    pub const EMPTY: Self = Self { board: Packed(0), value: 0.0, depth: 0 };
}

pub(crate) struct Table<'a>(&'a mut [Entry]);

impl<'a> Table<'a> {
    pub(crate) fn wiped(entries: &'a mut [Entry]) -> Self {
        entries.fill(Entry::EMPTY);
        Self(entries)
    }

    /// The slot for a board, from the high bits of its 32-bit FNV-1a hash.
    #[inline]
    pub(crate) fn slot(&self, board: Packed) -> usize {
        let mix = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        let hash = board.0.to_le_bytes().into_iter().fold(0x811c_9dc5, mix);
        ((u64::from(hash) * u64::from(self.0.len() as u32)) >> 32) as usize
    }

    /// Finds only a value of exactly this depth. Other depths are on a different scale, and would skew a comparison.
    #[inline]
    pub(crate) fn get(&self, slot: usize, board: Packed, depth: u8) -> Option<f32> {
        self.0.get(slot).filter(|entry| entry.board == board && entry.depth == depth).map(|entry| entry.value)
    }

    #[inline]
    pub(crate) fn put(&mut self, slot: usize, board: Packed, depth: u8, value: f32) {
        if let Some(entry) = self.0.get_mut(slot) {
            *entry = Entry { board, value, depth };
        }
    }
}
