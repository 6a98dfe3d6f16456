//! Each contest's standings, read once for all the requests and sockets that want them.
//!
//! Moves announce nothing, so that they stay as cheap in a contest as outside. Instead each socket looks at the shared
//! standings about three times a second, and the first to find them too old reads them again. That also spreads the
//! sockets' messages evenly over time.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock, Weak},
    time::Duration,
};

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use tokio::{
    sync::Mutex,
    time::{self, Instant},
};
use twenty48_protocol as api;
use uuid::Uuid;

use crate::{
    clock::Clock,
    domain::{
        error::{Error, Result},
        keys::PlayerKey,
        page::MAX_LIMIT,
        standings::Standings,
    },
    store::Store,
};

/// A socket takes standings that are this old, and looks again after at most this long. Twice this and one read must
/// stay under the second that the API promises.
const FRESH_FOR: Duration = Duration::from_millis(350);
/// A read is followed by a rest of twice its length, up to this, so that a crowd of requests cannot keep a core busy.
const LONGEST_REST: Duration = Duration::from_millis(100);

pub(crate) struct StandingsReaders {
    store: Arc<Store>,
    clock: Clock,
    in_use: parking_lot::Mutex<HashMap<Uuid, Weak<Reader>>>,
}

/// Reads one contest. It lives as long as a request or a socket uses it.
struct Reader {
    store: Arc<Store>,
    contest: Uuid,
    last: Mutex<Option<Reading>>,
}

struct Reading {
    /// Every change from before this time is in the outcome.
    began: Instant,
    ended: Instant,
    outcome: Result<Arc<Shared>>,
}

impl StandingsReaders {
    pub(crate) fn new(store: Arc<Store>, clock: Clock) -> Self {
        Self { store, clock, in_use: parking_lot::Mutex::default() }
    }

    /// Standings that hold every change from before this call.
    pub(crate) async fn read(&self, contest: Uuid) -> Result<Arc<Standings>> {
        self.reader(contest).get(Duration::ZERO).await.map(|shared| shared.standings.clone())
    }

    pub(crate) async fn follow(&self, contest: Uuid, viewer: Option<PlayerKey>, limit: u32) -> Result<StandingsFeed> {
        let reader = self.reader(contest);
        let current = reader.get(Duration::ZERO).await?;
        let contest = current.standings.contest(viewer, self.clock.now());
        Ok(StandingsFeed { reader, clock: self.clock.clone(), viewer, limit, current, contest, next_look: next_look() })
    }

    fn reader(&self, contest: Uuid) -> Arc<Reader> {
        let mut in_use = self.in_use.lock();
        in_use.get(&contest).and_then(Weak::upgrade).unwrap_or_else(|| {
            let reader = Arc::new(Reader { store: self.store.clone(), contest, last: Mutex::new(None) });
            in_use.retain(|_, reader| reader.strong_count() > 0);
            in_use.insert(contest, Arc::downgrade(&reader));
            reader
        })
    }
}

impl Reader {
    /// Standings whose read began at most `max_age` before this call. It is safe to cancel.
    async fn get(&self, max_age: Duration) -> Result<Arc<Shared>> {
        let called = Instant::now();
        let mut last = self.last.lock().await;
        if let Some(last) = &*last {
            if last.began + max_age > called {
                return last.outcome.clone();
            }
            let rested = last.ended + ((last.ended - last.began) * 2).min(LONGEST_REST);
            if rested > Instant::now() {
                time::sleep_until(rested).await;
            }
        }
        let began = Instant::now();
        let outcome = Box::pin(self.store.standings(self.contest)).await;
        let outcome = outcome.map(|read| Arc::new(Shared { standings: Arc::new(read), first_page: OnceLock::new() }));
        last.insert(Reading { began, ended: Instant::now(), outcome }).outcome.clone()
    }
}

/// The jitter moves sockets that opened together apart.
fn next_look() -> Instant {
    Instant::now() + FRESH_FOR.mul_f64(rand::random_range(0.7..1.0))
}

/// Standings, and their first page as JSON, which is written once for all sockets.
struct Shared {
    standings: Arc<Standings>,
    first_page: OnceLock<Vec<Box<RawValue>>>,
}

impl Shared {
    fn first(&self, limit: u32) -> &[Box<RawValue>] {
        let to_json = |entry| to_raw_value(&entry).expect("an entry is plain data");
        let page = self.first_page.get_or_init(|| self.standings.entries(0, MAX_LIMIT).map(to_json).collect());
        &page[..page.len().min(limit as usize)]
    }
}

/// One socket's subscription to the first `limit` entries of a contest's standings.
pub(crate) struct StandingsFeed {
    reader: Arc<Reader>,
    clock: Clock,
    viewer: Option<PlayerKey>,
    limit: u32,
    current: Arc<Shared>,
    /// The contest as this viewer sees it.
    contest: api::Contest,
    next_look: Instant,
}

/// An [`api::Message::Standings`] whose entries are JSON already.
#[derive(Serialize)]
#[serde(tag = "type", rename = "standings")]
struct StandingsMessage<'a> {
    contest: &'a api::Contest,
    total: u32,
    entries: &'a [Box<RawValue>],
    next: Option<String>,
}

impl StandingsFeed {
    /// The socket's message, as JSON.
    pub(crate) fn message(&self) -> String {
        let (contest, entries) = (&self.contest, self.current.first(self.limit));
        let next = self.current.standings.cursor_before(entries.len());
        let message = StandingsMessage { contest, total: contest.entrants, entries, next };
        serde_json::to_string(&message).expect("a message is plain data")
    }

    /// Waits until more than the time has changed in [`Self::message`]. `None` means that the contest has been deleted.
    /// It is safe to cancel.
    pub(crate) async fn changed(&mut self) -> Option<()> {
        loop {
            time::sleep_until(self.next_look).await;
            let next_look = next_look();
            let outcome = self.reader.get(FRESH_FOR).await;
            self.next_look = next_look;
            match outcome {
                Ok(newer) => {
                    if self.replace(newer) {
                        return Some(());
                    }
                }
                Err(Error::NotFound(_)) => return None,
                // The next look makes up for a read that failed.
                Err(_) => {}
            }
        }
    }

    /// Returns whether the viewer would see a difference.
    fn replace(&mut self, newer: Arc<Shared>) -> bool {
        let contest = newer.standings.contest(self.viewer, self.clock.now());
        self.contest.now = contest.now;
        let [old_page, new_page] = [&self.current, &newer].map(|of| of.first(self.limit).iter().map(|json| json.get()));
        let differs = contest != self.contest || old_page.ne(new_page);
        (self.current, self.contest) = (newer, contest);
        differs
    }
}
