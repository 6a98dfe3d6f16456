//! Reading a page of a leaderboard, and following its first page as it changes.

use std::sync::Arc;

use tokio::sync::Semaphore;
use twenty48_protocol as api;
use uuid::Uuid;

use super::{pool::cores, turns::Turns};
use crate::{
    clock::Clock,
    domain::{
        cursor,
        error::{Error, Result},
        list::List,
        page::Position,
        view::{self, Selection},
    },
    live::{
        feeds::{Feed, Feeds},
        hub::Hub,
    },
    store::Store,
};

pub(crate) struct Leaderboards {
    store: Arc<Store>,
    clock: Clock,
    feeds: Feeds,
    /// Pages that lie deep among equal scores take turns, so that together they use one connection and one core.
    long_counts: Semaphore,
    turns: Turns,
}

impl Leaderboards {
    pub(super) fn new(store: Arc<Store>, hub: &Hub, clock: Clock) -> Self {
        let feeds = Feeds::new(store.clone(), hub, clock.clone());
        Self { store, clock, feeds, long_counts: Semaphore::new(1), turns: Turns::new(cores().div_ceil(2)) }
    }

    /// The page at a `cursor`, or the one `around` a player, or else the first.
    pub(crate) async fn page(
        &self,
        selection: Selection,
        cursor: Option<&str>,
        around: Option<Uuid>,
        limit: u32,
    ) -> Result<api::Leaderboard> {
        let Selection { leaderboard, period, .. } = selection;
        let position = match (cursor, around) {
            (Some(_), Some(_)) => return Err(Error::Invalid("give `cursor` or `around`, not both".into())),
            (Some(cursor), None) => cursor::position(leaderboard, period, cursor)?,
            (None, Some(player)) => Position::Around(player),
            (None, None) => Position::Top,
        };
        let list = List::at(leaderboard, period, self.clock.now());
        let page = match self.turns.take(self.store.quick_page(list, position, limit)).await? {
            Some(page) => page,
            None => {
                let _turn = self.long_counts.acquire().await;
                self.store.page(list, position, limit).await?
            }
        };
        Ok(view::leaderboard(selection, &page, limit))
    }

    pub(crate) async fn follow(&self, selection: Selection, limit: u32) -> Result<Feed> {
        self.feeds.subscribe(selection, limit).await
    }

    pub(super) async fn run_feeds(&self) {
        self.feeds.run().await;
    }
}
