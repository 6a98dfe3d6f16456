//! Emulated time, which is counted in cycles of the 240 MHz processor and goes on through a power cut.

use std::time::Duration;

pub const MICROSECOND: u64 = 240;
pub const MILLISECOND: u64 = 1000 * MICROSECOND;
pub const SECOND: u64 = 1000 * MILLISECOND;
pub const NEVER: u64 = u64::MAX;

/// The peripherals run at 80 MHz.
pub const BUS_TICK: u64 = 3;

/// Rounds up, so that running for this many cycles takes the whole of `time`.
pub fn from_duration(time: Duration) -> u64 {
    (time.as_nanos() * u128::from(MICROSECOND)).div_ceil(1000).try_into().unwrap_or(NEVER)
}

pub fn to_duration(cycles: u64) -> Duration {
    Duration::new(cycles / SECOND, (cycles % SECOND * 1000 / MICROSECOND) as u32)
}
