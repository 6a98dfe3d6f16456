//! A rate limiter. It counts in this process, so each server has its own counts.
//!
//! This is the generic cell rate algorithm. The usual crates cannot give a permit back, which the limit on unknown
//! pairing codes needs: every claim must have a permit, but only a wrong code may use one up.

use std::{collections::HashMap, hash::Hash, time::Duration};

use parking_lot::Mutex;

use crate::{
    clock::Clock,
    domain::error::{Error, Result},
};

/// How often a limit forgets the keys that have all their permits, in microseconds.
const SWEEP_EVERY: i64 = 60_000_000;

/// What happens to a request that is over a limit. A socket waits, since its requests are in order.
#[derive(Clone, Copy)]
pub(crate) enum OverLimit {
    Refuse,
    Wait,
}

impl OverLimit {
    pub(super) async fn take<K: Eq + Hash>(self, limit: &Limit<K>, key: K) -> Result<()> {
        match self {
            Self::Refuse => limit.take(key)?,
            Self::Wait => limit.wait(key).await,
        }
        Ok(())
    }
}

/// Makes the limits of one server. With no clock, they limit nothing.
pub(super) struct Limits(Option<Clock>);

impl Limits {
    pub(super) fn new(clock: Option<Clock>) -> Self {
        Self(clock)
    }

    /// Allows each key `at_once` permits, and then one more every `interval`. A refusal says "too many `what`".
    pub(super) fn limit<K>(&self, what: &'static str, at_once: i64, interval: Duration) -> Limit<K> {
        let (interval, keys) = (interval.as_micros() as i64, Keys { full_at: HashMap::new(), swept_at: 0 });
        Limit { clock: self.0.clone(), what, interval, burst: at_once * interval, keys: Mutex::new(keys) }
    }
}

/// Times are in microseconds of the monotonic clock, so setting the time of day changes nothing.
pub(super) struct Limit<K> {
    clock: Option<Clock>,
    what: &'static str,
    interval: i64,
    burst: i64,
    keys: Mutex<Keys<K>>,
}

struct Keys<K> {
    /// When each key will have all of its permits back.
    full_at: HashMap<K, i64>,
    swept_at: i64,
}

impl<K: Eq + Hash> Limit<K> {
    /// Takes a permit, or refuses.
    pub(super) fn take(&self, key: K) -> Result<()> {
        let Some(retry_after) = self.wait_for(key, false) else { return Ok(()) };
        Err(Error::RateLimited { what: self.what, retry_after })
    }

    /// Takes the next permit, and sleeps until it is due.
    async fn wait(&self, key: K) {
        if let Some(wait) = self.wait_for(key, true) {
            Box::pin(tokio::time::sleep(wait)).await;
        }
    }

    pub(super) fn give_back(&self, key: K) {
        self.keys.lock().full_at.entry(key).and_modify(|full_at| *full_at -= self.interval);
    }

    /// Adds to the cost of something that has had its permit. The key's next requests pay, if they must.
    pub(super) fn charge(&self, key: K, permits: u32) {
        self.keys.lock().full_at.entry(key).and_modify(|full_at| *full_at += i64::from(permits) * self.interval);
    }

    /// Takes a permit if there is one. If not, it returns how long until the next, and takes that one if it `reserves`.
    fn wait_for(&self, key: K, reserves: bool) -> Option<Duration> {
        let now = self.clock.as_ref()?.monotonic().as_micros() as i64;
        let mut keys = self.keys.lock();
        if now - keys.swept_at >= SWEEP_EVERY {
            keys.full_at.retain(|_, full_at| *full_at > now);
            keys.full_at.shrink_to_fit();
            keys.swept_at = now;
        }
        let full_at = keys.full_at.entry(key).or_default();
        *full_at = now.max(*full_at);
        let wait = *full_at + self.interval - self.burst - now;
        if wait <= 0 || reserves {
            *full_at += self.interval;
        }
        (wait > 0).then(|| Duration::from_micros(wait as u64))
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;

    #[test]
    fn a_key_is_forgotten_only_when_it_has_all_its_permits_back() {
        let (clock, minute) = (Clock::manual(Timestamp::constant(1_800_000_000, 0)), Duration::from_secs(60));
        let limit = Limits::new(Some(clock.clone())).limit("tries", 3, minute);
        ["idle", "busy", "busy", "busy"].into_iter().for_each(|key| limit.take(key).unwrap());
        clock.advance(minute);
        assert_eq!([limit.take("busy").is_ok(), limit.take("busy").is_ok()], [true, false]);
        assert_eq!(limit.keys.lock().full_at.keys().collect::<Vec<_>>(), [&"busy"]);
    }
}
