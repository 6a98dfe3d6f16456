//! Finds how much stack and heap the firmware has used, from how much of RAM no longer holds its first pattern.

use std::{fmt, ops::Range, time::Duration};

use anyhow::{Result, ensure};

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
    /// The TLS thread's, which is in the heap too.
    pub tls_stack: Share,
    pub heap: Share,
    /// Of the main loop, apart from erases and start-up.
    pub longest_turn: Duration,
}

/// The peaks of the two stacks and of the heap since the power came on.
pub fn peaks(firmware: &Firmware, bus: &mut Bus, tls_stack: Option<Range<u32>>) -> Result<[Share; 3]> {
    let stack = stack_peak(bus, firmware.address_of("_stack_end")?..firmware.address_of("_stack_start")?)?;
    let tls_stack = tls_stack.map(|stack| stack_peak(bus, stack)).transpose()?.unwrap_or_default();

    // The allocator takes the first hole that fits, so the highest word that it has touched marks a region's peak.
    let is_heap = |name: &str| name.starts_with("twenty48_firmware::") && name.ends_with("::HEAP");
    let mut heap = Share::default();
    for region in firmware.symbols.iter().filter(|symbol| is_heap(&symbol.name)) {
        heap.used += span(bus.ram(region.address, region.size)?.chunks_exact(4));
        heap.size += region.size;
    }
    ensure!(heap.size > 0, "the firmware has no HEAP");
    Ok([stack, tls_stack, heap])
}

fn stack_peak(bus: &mut Bus, stack: Range<u32>) -> Result<Share> {
    let size = stack.end - stack.start;
    Ok(Share { used: span(bus.ram(stack.start + STACK_GUARD_BYTES, size - STACK_GUARD_BYTES)?.rchunks_exact(4)), size })
}

/// The bytes up to the end of the last word that is touched.
fn span<'a>(mut words: impl DoubleEndedIterator<Item = &'a [u8]> + ExactSizeIterator) -> u32 {
    words.rposition(|word| word != [UNTOUCHED; 4]).map_or(0, |last| 4 * (last as u32 + 1))
}
