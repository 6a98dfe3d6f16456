//! The time of day and the time that has passed, both of which a test can control.

use std::{
    sync::{Arc, LazyLock},
    time::{Duration, Instant},
};

use jiff::{SignedDuration, Timestamp};
use parking_lot::{Mutex, MutexGuard};

static FIRST_READING: LazyLock<Instant> = LazyLock::new(Instant::now);

/// The system's clock, or one that moves only when told to. Timeouts always use the system's.
#[derive(Clone, Debug, Default)]
pub struct Clock(Option<Arc<Mutex<Manual>>>);

#[derive(Debug)]
struct Manual {
    now: Timestamp,
    monotonic: Duration,
}

impl Clock {
    /// A clock that stands at `start`.
    pub fn manual(start: Timestamp) -> Self {
        Self(Some(Arc::new(Mutex::new(Manual { now: start, monotonic: Duration::ZERO }))))
    }

    /// Lets time pass on a manual clock, and on all its clones.
    pub fn advance(&self, by: Duration) {
        let mut manual = self.hands();
        manual.now += by;
        manual.monotonic += by;
    }

    /// Sets a manual clock's time of day forward or back while no time passes, as an operator or NTP may.
    pub fn step(&self, by: SignedDuration) {
        self.hands().now += by;
    }

    /// The time of day, which may jump either way. It is rounded to the microsecond, as the database stores it.
    pub fn now(&self) -> Timestamp {
        let now = self.0.as_ref().map_or_else(Timestamp::now, |manual| manual.lock().now);
        Timestamp::from_microsecond(now.as_microsecond()).expect("a time rounded toward 1970 is in range")
    }

    /// The time since some moment in this process's life. It never jumps, so durations are measured by it.
    pub fn monotonic(&self) -> Duration {
        self.0.as_ref().map_or_else(|| FIRST_READING.elapsed(), |manual| manual.lock().monotonic)
    }

    fn hands(&self) -> MutexGuard<'_, Manual> {
        self.0.as_ref().expect("only a manual clock can be moved").lock()
    }
}
