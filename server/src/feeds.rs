//! The first page of each leaderboard, kept fresh while a socket watches it: one query, however many watch.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio::{sync::watch, time};
use twenty48_protocol::{BoardName, Period};

use crate::{
    error::Result,
    http::MAX_LIMIT,
    hub::Hub,
    store::{Page, Position, Store},
};

/// The least time between two rounds of queries.
const PAUSE: Duration = Duration::from_millis(200);
/// The most. A day or a week can turn with no event to say so.
const PATIENCE: Duration = Duration::from_millis(600);

/// A first page, and a time before which all changes are in it.
pub(crate) struct Edition {
    pub(crate) page: Page,
    pub(crate) as_of: Instant,
}

type Newest = Option<Arc<Edition>>;

pub(crate) struct Feeds {
    store: Arc<Store>,
    ranks_changed: watch::Receiver<()>,
    feeds: Mutex<HashMap<(BoardName, Period), watch::Sender<Newest>>>,
}

impl Feeds {
    pub(crate) fn new(store: Arc<Store>, hub: &Hub) -> Self {
        Self { store, ranks_changed: hub.ranks_changed.subscribe(), feeds: Mutex::default() }
    }

    pub(crate) fn subscribe(&self, board: BoardName, period: Period) -> watch::Receiver<Newest> {
        self.feeds.lock().entry((board, period)).or_default().subscribe()
    }

    pub(crate) async fn read(&self, board: BoardName, period: Period) -> Result<Edition> {
        let as_of = Instant::now();
        Ok(Edition { page: self.store.page(board, period, Position::Top, MAX_LIMIT).await?, as_of })
    }

    /// Reads the watched pages again whenever ranks change, for ever.
    pub(crate) async fn run(&self) {
        let mut ranks_changed = self.ranks_changed.clone();
        loop {
            drop(time::timeout(PATIENCE, ranks_changed.changed()).await);
            let mut feeds = self.feeds.lock().clone();
            feeds.retain(|_, feed| feed.receiver_count() > 0);
            for ((board, period), feed) in feeds {
                // A failed read is made good by the next round.
                if let Ok(edition) = self.read(board, period).await {
                    feed.send_replace(Some(Arc::new(edition)));
                }
            }
            time::sleep(PAUSE).await;
        }
    }
}
