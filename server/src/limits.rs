//! The rate limits. They count in this process, so each server has its own.
//!
//! This is the generic cell rate algorithm. The usual crates cannot give a permit back, which the limit on unknown
//! pairing codes needs: every claim must wait for a permit, and only a miss may use it up.

use std::{
    collections::HashMap,
    hash::Hash,
    net::{IpAddr, Ipv6Addr},
    time::Duration,
};

use parking_lot::Mutex;

use crate::{
    clock::Clock,
    error::{Error, Result},
    store::PlayerKey,
};

/// What counts as one client: an IPv4 address, or an IPv6 /64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address(IpAddr);

impl From<IpAddr> for Address {
    fn from(address: IpAddr) -> Self {
        Self(match address.to_canonical() {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        })
    }
}

pub(crate) struct Limits {
    pub(crate) new_players: Limit<Address>,
    pub(crate) unknown_codes: Limit<Address>,
    pub(crate) new_games: Limit<PlayerKey>,
    pub(crate) searches: Limit<Address>,
    pub(crate) moves: Limit<PlayerKey>,
}

impl Limits {
    /// With no clock, nothing is limited.
    pub(crate) fn new(clock: Option<Clock>) -> Self {
        let second = Duration::from_secs(1);
        Self {
            new_players: Limit::new(&clock, "new players from this address", 200, second),
            unknown_codes: Limit::new(&clock, "unknown pairing codes from this address", 100, second * 60),
            new_games: Limit::new(&clock, "new games and uploads by this player", 200, second / 5),
            searches: Limit::new(&clock, "hints, analyses and reviews from this address", 200, second / 100),
            moves: Limit::new(&clock, "moves by this player", 2000, second / 2000),
        }
    }

    pub(crate) fn forget_idle(&self) {
        [&self.new_players, &self.unknown_codes, &self.searches].into_iter().for_each(Limit::forget_idle);
        [&self.new_games, &self.moves].into_iter().for_each(Limit::forget_idle);
    }
}

/// So many at once, and then one an interval. Times are in microseconds.
pub(crate) struct Limit<K> {
    clock: Option<Clock>,
    what: &'static str,
    interval: i64,
    burst: i64,
    /// When each key will have all of its permits back.
    full_at: Mutex<HashMap<K, i64>>,
}

impl<K: Eq + Hash> Limit<K> {
    fn new(clock: &Option<Clock>, what: &'static str, at_once: i64, interval: Duration) -> Self {
        let interval = interval.as_micros() as i64;
        Self { clock: clock.clone(), what, interval, burst: at_once * interval, full_at: Mutex::default() }
    }

    pub(crate) fn take(&self, key: K) -> Result<()> {
        let Some(retry_after) = self.wait_for(key, false) else { return Ok(()) };
        Err(Error::RateLimited { what: self.what, retry_after })
    }

    /// Takes the next permit, and sleeps until it is due.
    pub(crate) async fn wait(&self, key: K) {
        if let Some(wait) = self.wait_for(key, true) {
            Box::pin(tokio::time::sleep(wait)).await;
        }
    }

    pub(crate) fn give_back(&self, key: K) {
        self.full_at.lock().entry(key).and_modify(|full_at| *full_at -= self.interval);
    }

    /// How long until there is a permit, if there is none now. A refusal takes none, unless it `books` the next.
    fn wait_for(&self, key: K, books: bool) -> Option<Duration> {
        let now = self.clock.as_ref()?.now().as_microsecond();
        let mut keys = self.full_at.lock();
        let full_at = keys.entry(key).or_default();
        // The upper bound keeps a clock that is set back from locking anyone out for long.
        *full_at = (*full_at).clamp(now, now + self.burst + 10_000_000);
        let wait = *full_at + self.interval - self.burst - now;
        if wait <= 0 || books {
            *full_at += self.interval;
        }
        (wait > 0).then(|| Duration::from_micros(wait as u64))
    }

    fn forget_idle(&self) {
        let Some(now) = self.clock.as_ref().map(|clock| clock.now().as_microsecond()) else { return };
        let mut keys = self.full_at.lock();
        keys.retain(|_, full_at| *full_at > now);
        keys.shrink_to_fit();
    }
}
