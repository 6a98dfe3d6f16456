//! The first page of each leaderboard, kept up to date for the sockets that follow it. One query serves them all.

use std::{collections::HashMap, sync::Arc, time::Duration};

use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::{
    sync::watch,
    time::{self, Instant},
};
use twenty48_protocol::{Message, SocketMessage};

use super::{hub::Hub, shared_read::SharedRead};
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

/// The least time between the starts of two rounds of queries.
const PAUSE: Duration = Duration::from_millis(200);
/// The longest wait for an event before the next round, since a day or a week can end with no event to say so.
const LONGEST_WAIT: Duration = Duration::from_millis(600);
/// Sockets get a new page in groups, one after another, since a move would wait behind a crowd that woke all at once.
const GROUPS: usize = 128;
/// A change may wait for one round to end, and then for its group's turn in the next. So two whole rounds, and the time
/// that another process's event takes, must fit in a second.
const BETWEEN_GROUPS: Duration = Duration::from_micros(2500);

struct FirstPage {
    page: Page,
    /// Every change from before this time is in the page.
    as_of: Instant,
    /// The socket's message for each `limit`, which is written once for all sockets.
    messages: Mutex<HashMap<u32, String>>,
}

type Newest = Option<Arc<FirstPage>>;
type Key = (Leaderboard, Period);

/// Those who follow one leaderboard in one period.
struct Audience {
    read: SharedRead<Result<Arc<FirstPage>>>,
    groups: Vec<watch::Sender<Newest>>,
}

impl Audience {
    fn new() -> Arc<Self> {
        Arc::new(Self { read: SharedRead::new(), groups: (0..GROUPS).map(|_| watch::Sender::new(None)).collect() })
    }

    fn groups_in_use(&self) -> impl Iterator<Item = &watch::Sender<Newest>> {
        self.groups.iter().filter(|group| !group.is_closed())
    }

    async fn hand_out(&self, first_page: Arc<FirstPage>) {
        let mut due = Instant::now();
        for group in Vec::from_iter(self.groups_in_use()) {
            time::sleep_until(due).await;
            group.send_replace(Some(first_page.clone()));
            due += BETWEEN_GROUPS;
        }
    }
}

pub(crate) struct Feeds {
    store: Arc<Store>,
    clock: Clock,
    ranks_changed: watch::Receiver<()>,
    audiences: Mutex<HashMap<Key, Arc<Audience>>>,
}

impl Feeds {
    pub(crate) fn new(store: Arc<Store>, hub: &Hub, clock: Clock) -> Self {
        Self { store, clock, ranks_changed: hub.ranks_changed.subscribe(), audiences: Mutex::default() }
    }

    pub(crate) async fn subscribe(&self, selection: Selection, limit: u32) -> Result<Feed> {
        let key = (selection.leaderboard, selection.period);
        let audience = self.audiences.lock().entry(key).or_insert_with(Audience::new).clone();
        let newest = audience.groups[rand::random_range(..GROUPS)].subscribe();
        Ok(Feed { selection, limit, newest, current: audience.read.get(self.read(key)).await? })
    }

    async fn read(&self, (leaderboard, period): Key) -> Result<Arc<FirstPage>> {
        let (as_of, list) = (Instant::now(), List::at(leaderboard, period, self.clock.now()));
        let page = self.store.page(list, Position::Top, MAX_LIMIT).await?;
        Ok(Arc::new(FirstPage { page, as_of, messages: Mutex::default() }))
    }

    /// Reads the followed pages again whenever ranks change, for ever.
    pub(crate) async fn run(&self) {
        let mut ranks_changed = self.ranks_changed.clone();
        loop {
            drop(time::timeout(LONGEST_WAIT, ranks_changed.changed()).await);
            let mut audiences = self.audiences.lock().clone();
            audiences.retain(|_, audience| audience.groups_in_use().next().is_some());
            let (next_round, mut pages) = (Instant::now() + PAUSE, Vec::new());
            for (&key, audience) in &audiences {
                // If a read fails, the next round makes up for it.
                pages.extend(self.read(key).await.map(|first_page| audience.hand_out(first_page)));
            }
            join_all(pages).await;
            time::sleep_until(next_round).await;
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
    /// The socket's message, as JSON.
    pub(crate) fn message(&self) -> String {
        let write = || {
            let message = Message::Leaderboard(view::leaderboard(self.selection, &self.current.page, self.limit));
            serde_json::to_string(&SocketMessage { message, id: None }).expect("a message is plain data")
        };
        self.current.messages.lock().entry(self.limit).or_insert_with(write).clone()
    }

    /// Waits until [`Self::message`] has changed. `None` means that the server has stopped. It is safe to cancel.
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
