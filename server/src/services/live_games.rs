//! The list of the games that are being played now.

use std::sync::Arc;

use twenty48_protocol as api;

use crate::{
    domain::{error::Result, game::Snapshot, page::MAX_LIMIT, view},
    live::shared_read::SharedRead,
    store::Store,
};

pub(crate) struct LiveGames {
    store: Arc<Store>,
    newest: SharedRead<Result<Arc<[Snapshot]>>>,
}

impl LiveGames {
    pub(super) fn new(store: Arc<Store>) -> Self {
        Self { store, newest: SharedRead::new() }
    }

    /// The best come first.
    pub(crate) async fn list(&self, limit: u32) -> Result<Vec<api::Game>> {
        let games = self.newest.get(async { self.store.live_games(MAX_LIMIT).await.map(Arc::from) }).await?;
        Ok(games.iter().take(limit as usize).map(view::game).collect())
    }
}
