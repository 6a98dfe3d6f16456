//! Tracks the damage: the parts of the panel that no longer match the scene, and must be painted again.

use heapless::Vec;

use super::scene::{MAX_ITEMS, Scene};
use crate::geometry::{HEIGHT, Rect, SCREEN};

/// Damage is tracked in squares of this many pixels a side, and painted a row of squares at a time.
pub(super) const SQUARE: i16 = 8;

pub struct Damage {
    /// The fingerprint and bounds of each item of the last scene.
    shown: Vec<(u32, Rect), MAX_ITEMS>,
    /// A bit for each square of each row.
    rows: [u32; (HEIGHT / SQUARE) as usize],
}

impl Damage {
    pub const fn new() -> Self {
        Self { shown: Vec::new(), rows: [0; _] }
    }

    /// Marks where an item has come or gone since the last scene.
    pub fn compare(&mut self, scene: &Scene) {
        let mut gone = core::mem::take(&mut self.shown);
        self.shown.extend(scene.items.iter().map(|item| (scene.fingerprint(item), item.bounds)));
        for index in 0..self.shown.len() {
            match gone.iter().position(|&old| old == self.shown[index]) {
                Some(same) => drop(gone.swap_remove(same)),
                None => self.mark(self.shown[index].1),
            }
        }
        gone.iter().for_each(|&(_, bounds)| self.mark(bounds));
    }

    pub fn mark(&mut self, area: Rect) {
        let Some(area) = area.overlap(SCREEN) else { return };
        let columns = (2 << ((area.right() - 1) / SQUARE)) - (1 << (area.x / SQUARE));
        for row in area.y / SQUARE..=(area.bottom() - 1) / SQUARE {
            self.rows[row as usize] |= columns;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.iter().all(|&squares| squares == 0)
    }

    /// Removes the topmost run of damaged squares.
    pub fn take(&mut self) -> Option<Rect> {
        let (row, squares) = (0..).zip(&mut self.rows).find(|(_, squares)| **squares != 0)?;
        let first = squares.trailing_zeros();
        let count = (*squares >> first).trailing_ones();
        *squares &= u32::MAX << (first + count);
        Some(Rect::new(first as i16 * SQUARE, row * SQUARE, count as i16 * SQUARE, SQUARE))
    }
}
