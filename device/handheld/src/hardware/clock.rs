//! The source of time, which is real in the firmware and simulated in tests.

use core::time::Duration;

/// A monotonic clock.
pub trait Clock {
    fn now(&self) -> Duration;

    /// Returns at once if `deadline` has passed.
    async fn sleep_until(&self, deadline: Duration);

    async fn sleep(&self, length: Duration) {
        self.sleep_until(self.now() + length).await;
    }

    /// Tells a simulated clock how long an ESP32 would have taken for the work just done. A real clock ignores this.
    fn spend(&self, _estimate: Duration) {}
}
