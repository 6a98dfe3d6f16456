//! Deletes what has expired, once a minute, and restores what a wrong clock has had deleted.

use std::time::Duration;

use crate::{clock::Clock, domain::list::KEPT_AFTER_END, store::Store};

const PAUSE: Duration = Duration::from_secs(60);
const LOOK_AT_CLOCK: Duration = Duration::from_millis(250);

pub(super) async fn run(store: &Store, clock: &Clock) {
    let mut began = (clock.now(), clock.monotonic());
    loop {
        if let Err(error) = store.restore_unexpired().await {
            tracing::warn!(%error, "cannot check or restore the day's and the week's lists");
        }
        // The pause ends early if the clock is set far back, so that the lists return at once.
        while clock.monotonic() < began.1 + PAUSE && clock.now() > began.0 - KEPT_AFTER_END {
            tokio::time::sleep(LOOK_AT_CLOCK).await;
        }
        began = (clock.now(), clock.monotonic());
        if let Err(error) = store.delete_expired().await {
            tracing::warn!(%error, "cannot delete what has expired");
        }
    }
}
