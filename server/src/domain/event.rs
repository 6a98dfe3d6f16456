//! Events, by which the store tells the rest of the server that something has changed.

use std::sync::Arc;

use super::keys::{GameKey, PlayerKey};

/// A reason to read the database again. An event may arrive twice, and it never carries the new data itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Event {
    /// The player was renamed, merged or deleted, or lost a token.
    Player(PlayerKey),
    /// The game was deleted or ended at its deadline, or another server changed it.
    Game(GameKey),
    /// This server changed the game, so only other servers need to be told.
    Saved(GameKey),
    /// A leaderboard changed.
    Ranks,
    /// Another server may have changed any game.
    AnyGame,
    /// Anything may have changed.
    Anything,
}

pub(crate) type Listener = Arc<dyn Fn(Event) + Send + Sync>;
