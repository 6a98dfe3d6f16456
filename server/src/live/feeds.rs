//! The first page of each leaderboard, kept up to date for the sockets that follow it. One query serves them all.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio::{sync::watch, time};
use twenty48_protocol as api;

use super::hub::Hub;
use crate::{
    clock::Clock,
    domain::{
        error::Result,
        list::{Leaderboard, List, Period},
        page::{MAX_LIMIT, Page, Position},
        view::{self, Selection},
    },
    store::Store,
};

/// The least time between two rounds of queries.
const PAUSE: Duration = Duration::from_millis(200);
/// The longest wait for an event before the next round, since a day or a week can end with no event to say so.
const LONGEST_WAIT: Duration = Duration::from_millis(600);

struct FirstPage {
    page: Page,
    /// Every change from before this time is in the page.
    as_of: Instant,
}

type Newest = Option<Arc<FirstPage>>;

pub(crate) struct Feeds {
    store: Arc<Store>,
    clock: Clock,
    ranks_changed: watch::Receiver<()>,
    senders: Mutex<HashMap<(Leaderboard, Period), watch::Sender<Newest>>>,
}

impl Feeds {
    pub(crate) fn new(store: Arc<Store>, hub: &Hub, clock: Clock) -> Self {
        Self { store, clock, ranks_changed: hub.ranks_changed.subscribe(), senders: Mutex::default() }
    }

    pub(crate) async fn subscribe(&self, selection: Selection, limit: u32) -> Result<Feed> {
        let key = (selection.leaderboard, selection.period);
        let newest = self.senders.lock().entry(key).or_default().subscribe();
        Ok(Feed { selection, limit, newest, current: self.read(key).await? })
    }

    async fn read(&self, (leaderboard, period): (Leaderboard, Period)) -> Result<Arc<FirstPage>> {
        let (as_of, list) = (Instant::now(), List::at(leaderboard, period, self.clock.now()));
        Ok(Arc::new(FirstPage { page: self.store.page(list, Position::Top, MAX_LIMIT).await?, as_of }))
    }

    /// Reads the followed pages again whenever ranks change, for ever.
    pub(crate) async fn run(&self) {
        let mut ranks_changed = self.ranks_changed.clone();
        loop {
            drop(time::timeout(LONGEST_WAIT, ranks_changed.changed()).await);
            let mut senders = self.senders.lock().clone();
            senders.retain(|_, sender| sender.receiver_count() > 0);
            for (key, sender) in senders {
                // If a read fails, the next round makes up for it.
                if let Ok(first_page) = self.read(key).await {
                    sender.send_replace(Some(first_page));
                }
            }
            time::sleep(PAUSE).await;
        }
    }
}

/// One socket's subscription to the first `limit` entries of a leaderboard.
pub(crate) struct Feed {
    selection: Selection,
    limit: u32,
    newest: watch::Receiver<Newest>,
    current: Arc<FirstPage>,
}

impl Feed {
    pub(crate) fn page(&self) -> api::Leaderboard {
        view::leaderboard(self.selection, &self.current.page, self.limit)
    }

    /// Waits until [`Self::page`] has changed. `None` means that the server has stopped. It is safe to cancel.
    pub(crate) async fn changed(&mut self) -> Option<()> {
        loop {
            self.newest.changed().await.ok()?;
            // A round of queries that began before this subscription's own first read may be older than that read.
            let newer = self.newest.borrow_and_update().clone().filter(|page| page.as_of > self.current.as_of);
            let replaced = newer.map(|newer| std::mem::replace(&mut self.current, newer));
            if replaced.is_some_and(|old| !old.page.starts_like(&self.current.page, self.limit)) {
                return Some(());
            }
        }
    }
}
