//! Exports of a player's finished games.
//!
//! An export is read in batches, each in a short read of its own. So its memory does not grow with its length, and it
//! holds no connection to the database while it waits for its client.

use std::{sync::Arc, time::Duration};

use tokio::sync::Mutex;
use twenty48_core::Direction;
use twenty48_protocol::{ExportedGame, Replay};
use uuid::Uuid;

use super::limit::{Limit, Limits};
use crate::{
    domain::{
        caller::Address,
        error::{Error, Result},
        game::GameRecord,
        keys::GameKey,
    },
    store::Store,
};

pub(crate) struct Exports {
    store: Arc<Store>,
    /// All exports take turns to read, so that together they keep only one connection from pages and lists.
    turn: Arc<Mutex<()>>,
    starts: Limit<Address>,
}

/// An export that is under way.
pub(crate) struct Export {
    store: Arc<Store>,
    turn: Arc<Mutex<()>>,
    player: Uuid,
    done_up_to: GameKey,
    /// Games that began after the export did are left out, so that it ends even if its player never stops.
    last: GameKey,
}

impl Exports {
    pub(super) fn new(store: Arc<Store>, limits: &Limits) -> Self {
        let starts = limits.limit("exports from this address", 100, Duration::from_secs(1));
        Self { store, turn: Arc::default(), starts }
    }

    pub(crate) async fn start(&self, address: Address, player: Uuid) -> Result<Export> {
        self.starts.take(address)?;
        let last = self.store.newest_game_of(player).await?;
        Ok(Export { store: self.store.clone(), turn: self.turn.clone(), player, done_up_to: GameKey(0), last })
    }
}

impl Export {
    /// The next games, in the order in which they began. It is empty at the end.
    pub(crate) async fn next_batch(&mut self) -> Result<Vec<ExportedGame>> {
        let _turn = self.turn.lock().await;
        let games = self.store.finished_games(self.player, self.done_up_to, self.last).await?;
        self.done_up_to = games.last().map_or(self.last, |(game, _)| game.key);
        games.into_iter().map(|(game, moves)| exported(&game, moves)).collect()
    }
}

fn exported(game: &GameRecord, moves: Vec<Direction>) -> Result<ExportedGame> {
    let (seed, finished_at) =
        game.public_seed().zip(game.finished_at).ok_or_else(|| Error::damaged("finished game"))?;
    let (mode, replay) = (game.kind.policy().mode, Replay::new(seed, moves, game.is_assisted()));
    Ok(ExportedGame { id: game.id, mode, score: game.state.score(), finished_at, replay })
}
