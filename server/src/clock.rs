//! The time of day, which a test can control.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use parking_lot::Mutex;

/// The system's clock, or one that moves only when told to. Timeouts always use the system's.
#[derive(Clone, Debug, Default)]
pub struct Clock(Option<Arc<Mutex<Timestamp>>>);

impl Clock {
    /// A clock that stands at `start`.
    pub fn manual(start: Timestamp) -> Self {
        Self(Some(Arc::new(Mutex::new(start))))
    }

    /// Moves a manual clock, and all its clones.
    pub fn advance(&self, by: Duration) {
        *self.0.as_ref().expect("only a manual clock can be advanced").lock() += by;
    }

    /// It is rounded to the microsecond, as the database stores it.
    pub fn now(&self) -> Timestamp {
        let now = self.0.as_ref().map_or_else(Timestamp::now, |now| *now.lock());
        Timestamp::from_microsecond(now.as_microsecond()).expect("a time rounded toward 1970 is in range")
    }
}
