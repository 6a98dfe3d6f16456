//! Helpers for waiting: until a condition holds, with a time limit, and between retries.

use core::time::Duration;

use embassy_futures::select::{Either, select};

use crate::hardware::Clock;

/// The background work polls shared state this often, so the screens never have to wake it.
pub(crate) const POLL: Duration = Duration::from_millis(50);

pub(crate) async fn until(clock: &impl Clock, mut condition: impl FnMut() -> bool) {
    while !condition() {
        clock.sleep(POLL).await;
    }
}

/// Runs `work`, or drops it and returns `None` if it takes longer than `limit`.
pub(crate) async fn within<T>(clock: &impl Clock, limit: Duration, work: impl Future<Output = T>) -> Option<T> {
    match select(work, clock.sleep(limit)).await {
        Either::First(result) => Some(result),
        Either::Second(()) => None,
    }
}

/// Delays that double up to a limit. Each is cut by up to a third at random, so that a classroom of handhelds does not
/// retry all at once.
pub(crate) struct Backoff {
    longest: Duration,
    failures: u32,
    random: u32,
    retry_at: Duration,
}

impl Backoff {
    const FIRST: Duration = Duration::from_secs(2);

    pub(crate) fn new(longest: Duration, random: u32) -> Self {
        Self { longest, failures: 0, random, retry_at: Duration::ZERO }
    }

    pub(crate) fn is_due(&self, now: Duration) -> bool {
        now >= self.retry_at
    }

    pub(crate) fn reset(&mut self) {
        (self.failures, self.retry_at) = (0, Duration::ZERO);
    }

    pub(crate) fn fail(&mut self, now: Duration) {
        let full = (Self::FIRST * (1 << self.failures)).min(self.longest);
        self.failures = (self.failures + 1).min(16);
        self.random = self.random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        self.retry_at = now + full - full * (self.random >> 24) / (3 * 256);
    }
}
