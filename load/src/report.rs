//! What a run measured.

use std::time::Duration;

use hdrhistogram::Histogram;

use crate::error::Error;

/// Times from request to reply, to within 1%.
#[derive(Clone, Debug)]
pub struct Latencies(Histogram<u64>);

impl Default for Latencies {
    fn default() -> Self {
        Self(Histogram::new(2).expect("two significant digits are allowed"))
    }
}

impl Latencies {
    pub fn record(&mut self, time: Duration) {
        self.0.record(time.as_nanos() as u64).expect("the histogram grows to fit");
    }

    pub fn count(&self) -> u64 {
        self.0.len()
    }

    pub fn percentile(&self, percent: f64) -> Duration {
        Duration::from_nanos(self.0.value_at_percentile(percent))
    }

    fn add(&mut self, other: Self) {
        self.0.add(other.0).expect("the histogram grows to fit");
    }
}

#[derive(Clone, Debug, Default)]
pub struct Report {
    pub duration: Duration,
    pub moves: Latencies,
    pub hints: Latencies,
    pub pages: Latencies,
    /// The size of all the replies to moves.
    pub reply_bytes: u64,
    /// Games played to their end.
    pub games: u64,
    /// Updates that watchers received.
    pub updates: u64,
    pub failures: u64,
    pub first_failure: Option<String>,
}

impl Report {
    pub fn per_second(&self, latencies: &Latencies) -> f64 {
        latencies.count() as f64 / self.duration.as_secs_f64()
    }

    pub(crate) fn failed(&mut self, error: &Error) {
        self.failures += 1;
        self.first_failure.get_or_insert_with(|| error.to_string());
    }

    pub(crate) fn add(&mut self, part: Self) {
        self.moves.add(part.moves);
        self.hints.add(part.hints);
        self.pages.add(part.pages);
        self.reply_bytes += part.reply_bytes;
        self.games += part.games;
        self.failures += part.failures;
        self.first_failure = self.first_failure.take().or(part.first_failure);
    }
}
