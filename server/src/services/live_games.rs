//! The list of the games that are being played now.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use twenty48_protocol as api;

use crate::{
    clock::Clock,
    domain::{error::Result, game::Snapshot, page::MAX_LIMIT, view},
    live::shared_read::SharedRead,
    store::Store,
};

/// Finding the best games means going through all that are live. So a list that is full, and may be the best of very
/// many, is given out again for this long.
const FULL_LIST_LASTS: SignedDuration = SignedDuration::from_secs(1);

type List = Arc<[Snapshot]>;

pub(crate) struct LiveGames {
    store: Arc<Store>,
    clock: Clock,
    newest: SharedRead<Result<List>>,
    /// The last list if it was full, and when its read began.
    full: Mutex<Option<(List, Timestamp)>>,
}

impl LiveGames {
    pub(super) fn new(store: Arc<Store>, clock: Clock) -> Self {
        Self { store, clock, newest: SharedRead::new(), full: Mutex::new(None) }
    }

    /// The best come first.
    pub(crate) async fn list(&self, limit: u32) -> Result<Vec<api::Game>> {
        let games = self.newest.get(self.recent_or_read()).await?;
        Ok(games.iter().take(limit as usize).map(view::game).collect())
    }

    async fn recent_or_read(&self) -> Result<List> {
        let now = self.clock.now();
        if let Some((games, read_at)) = &*self.full.lock()
            && now.duration_since(*read_at).abs() < FULL_LIST_LASTS
        {
            return Ok(games.clone());
        }
        let games = List::from(self.store.live_games(MAX_LIMIT).await?);
        *self.full.lock() = (games.len() == MAX_LIMIT as usize).then(|| (games.clone(), now));
        Ok(games)
    }
}
