//! Finds how much stack and heap the firmware has used, from how much of RAM no longer holds its first pattern.

use std::{fmt, time::Duration};

use anyhow::{Context, Result};

use crate::{
    bus::{Bus, UNTOUCHED},
    firmware::Firmware,
};

/// esp-hal keeps its guard against overflow within this many bytes of the stack's end.
const STACK_GUARD_BYTES: u32 = 128;

/// How many bytes are used, and how many there are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Share {
    pub used: u32,
    pub size: u32,
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} bytes", self.used, self.size)
    }
}

/// The most that the firmware has needed, over all the boots of one emulator.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// The main task's. The Wi-Fi library's tasks have their stacks in the heap.
    pub stack: Share,
    pub heap: Share,
    /// Of the main loop, apart from erases and start-up.
    pub longest_turn: Duration,
}

/// The peaks of the stack and of the heap since the power came on.
pub fn peaks(firmware: &Firmware, bus: &mut Bus) -> Result<[Share; 2]> {
    let (top, end) = (firmware.address_of("_stack_start")?, firmware.address_of("_stack_end")?);
    let words = bus.ram(end + STACK_GUARD_BYTES, top - end - STACK_GUARD_BYTES)?.rchunks_exact(4);
    let stack = Share { used: span(words), size: top - end };

    // The allocator takes the first hole that fits, so the highest word that it has touched marks the peak.
    let is_heap = |name: &str| name.starts_with("twenty48_firmware::") && name.ends_with("::HEAP");
    let heap = firmware.symbols.iter().find(|symbol| is_heap(&symbol.name)).context("the firmware has no HEAP")?;
    let words = bus.ram(heap.address, heap.size)?.chunks_exact(4);
    Ok([stack, Share { used: span(words), size: heap.size }])
}

/// The bytes up to the end of the last word that is touched.
fn span<'a>(mut words: impl DoubleEndedIterator<Item = &'a [u8]> + ExactSizeIterator) -> u32 {
    words.rposition(|word| word != [UNTOUCHED; 4]).map_or(0, |last| 4 * (last as u32 + 1))
}
