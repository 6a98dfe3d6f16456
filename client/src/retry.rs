//! Whether, and when, to try a request again.

use std::time::Duration;

use tokio::time::{Instant, sleep};
use twenty48_protocol::Problem;

use crate::Error;

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// Whether carrying a request out twice is the same as once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Repeat {
    Safe,
    Unsafe,
}

/// What a failed try means for the next one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outlook {
    /// Another try would fail the same way.
    Final,
    /// Nothing changed, and another try may work.
    NotDone,
    /// The change may have been made, and another try may work.
    MaybeDone,
}

impl Outlook {
    pub(crate) fn of_status(status: u16) -> Self {
        match status {
            429 => Self::NotDone,
            500 | 502..=504 => Self::MaybeDone,
            _ => Self::Final,
        }
    }
}

/// One failed try.
pub(crate) struct Failure {
    pub(crate) error: Error,
    pub(crate) outlook: Outlook,
    pub(crate) retry_after: Option<Duration>,
}

impl Failure {
    pub(crate) fn new(error: Error, outlook: Outlook) -> Self {
        Self { error, outlook, retry_after: None }
    }

    pub(crate) fn refused(problem: Problem, retry_after: Option<Duration>) -> Self {
        let outlook = Outlook::of_status(problem.status);
        Self { error: Error::Refused { problem: Box::new(problem), retry_after }, outlook, retry_after }
    }
}

/// The tries of one call.
pub(crate) struct Retries {
    repeat: Repeat,
    patience: Duration,
    first_failure: Option<Instant>,
    pause: Duration,
    maybe_done: bool,
}

impl Retries {
    pub(crate) fn new(repeat: Repeat, patience: Duration) -> Self {
        Self { repeat, patience, first_failure: None, pause: FIRST_PAUSE, maybe_done: false }
    }

    /// Whether a try that failed may have been carried out all the same.
    pub(crate) fn maybe_done(&self) -> bool {
        self.maybe_done
    }

    /// Waits until the next try is due, or gives the error back if there is to be none.
    pub(crate) async fn wait(&mut self, failure: Failure) -> Result<(), Error> {
        // A server that is still working on the answer has not failed, so waiting for it takes no patience.
        if !self.patience.is_zero() && failure.error.problem().is_some_and(|problem| problem.pending == Some(true)) {
            (self.first_failure, self.pause) = (None, FIRST_PAUSE);
            sleep(failure.retry_after.unwrap_or(LONGEST_PAUSE).clamp(FIRST_PAUSE, LONGEST_PAUSE)).await;
            return Ok(());
        }
        let maybe_done = failure.outlook == Outlook::MaybeDone;
        self.maybe_done |= maybe_done;
        // The jitter keeps the clients of a server that restarts from all coming back at once.
        let pause = self.pause.mul_f64(0.5 + fastrand::f64() / 2.0);
        let pause = pause.max(failure.retry_after.unwrap_or_default());
        let waited = self.first_failure.get_or_insert_with(Instant::now).elapsed();
        let out_of_patience = waited.saturating_add(pause) > self.patience;
        if failure.outlook == Outlook::Final || (maybe_done && self.repeat == Repeat::Unsafe) || out_of_patience {
            return Err(failure.error);
        }
        self.pause = LONGEST_PAUSE.min(self.pause * 2);
        sleep(pause).await;
        Ok(())
    }
}
