//! The admin commands that change a site. They work beside running servers, which learn of each change through events.

use std::{io, path::PathBuf, sync::Arc};

use jiff::Timestamp;
use twenty48_protocol::{Pairing, Player, Scope};
use uuid::Uuid;

use crate::{
    clock::Clock,
    domain::{
        error::Error,
        keys::GameKey,
        list::{Leaderboard, List},
        name::Name,
        page::Position,
    },
    store::{Access, Database, OpenError, RemovedGame, Store, Verdict},
};

pub(super) type Result<T, E = AdminError> = std::result::Result<T, E>;

/// A function that is told how much is done, and of how much.
pub(super) type Progress<'a> = &'a mut (dyn FnMut(u64, u64) + Send);

#[derive(Debug, thiserror::Error)]
pub enum AdminError {
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error("no player has the name or id {0:?}; `twenty48 admin players` lists them, and finds similar names")]
    NoPlayer(String),
    #[error("{} already exists, and a backup or a salvage never replaces a file", .0.display())]
    Exists(PathBuf),
    #[error("cannot write {}: {}", .0.display(), .1)]
    Write(PathBuf, io::Error),
    #[error("{0}")]
    Refused(String),
}

impl From<Error> for AdminError {
    fn from(error: Error) -> Self {
        Self::Refused(error.to_string())
    }
}

pub struct Admin {
    pub(super) store: Store,
}

impl Admin {
    /// It refuses a database of an older release. A server must migrate that first.
    pub async fn open(database: &Database) -> Result<Self> {
        Self::open_at(database, Clock::default()).await
    }

    /// The same, with the clock of a test's server.
    pub async fn open_at(database: &Database, clock: Clock) -> Result<Self> {
        Ok(Self { store: Store::open(database, Access::Admin, clock, Arc::new(drop)).await? })
    }

    pub async fn close(self) {
        self.store.close().await;
    }

    /// Finds a player by id, by the address of its page, or by name in any letter case.
    pub async fn player(&self, name_or_id: &str) -> Result<Player> {
        find_player(&self.store, name_or_id).await
    }

    pub async fn pair(&self, player: &Player, scope: Scope) -> Result<Pairing> {
        Ok(self.store.create_pairing(player.id, scope, None).await?)
    }

    /// A locked name stays locked. Blocked words do not bind the operator.
    pub async fn rename(&self, player: &Player, name: &str) -> Result<Player> {
        Ok(self.store.impose_name(player.id, Name::parse(name)?, false).await?)
    }

    /// Gives a player a name that only the operator can change.
    pub async fn rename_and_lock(&self, player: &Player, name: &str) -> Result<Player> {
        Ok(self.store.impose_name(player.id, Name::parse(name)?, true).await?)
    }

    /// False if the name was not locked.
    pub async fn unlock(&self, player: &Player) -> Result<bool> {
        Ok(self.store.unlock_name(player.id).await?)
    }

    /// False if the player was banned already.
    pub async fn ban(&self, player: &Player) -> Result<bool> {
        Ok(self.store.set_banned(player.id, true).await?)
    }

    /// False if the player was not banned.
    pub async fn unban(&self, player: &Player) -> Result<bool> {
        Ok(self.store.set_banned(player.id, false).await?)
    }

    /// Returns how many players were gone through.
    pub async fn rebuild_ranks(&self, progress: Progress<'_>) -> Result<u64> {
        Ok(self.store.rebuild_ranks(progress).await?)
    }

    /// Deletes the players who signed up before `cutoff` and have no move, contest or paired device. Returns how many.
    pub async fn prune(&self, cutoff: Timestamp) -> Result<u64> {
        Ok(self.store.prune(cutoff, true).await?)
    }

    /// How many players [`Self::prune`] would delete.
    pub async fn count_prunable(&self, cutoff: Timestamp) -> Result<u64> {
        Ok(self.store.prune(cutoff, false).await?)
    }

    pub async fn remove_player(&self, player: &Player) -> Result<()> {
        Ok(self.store.remove_player(player.id).await?)
    }

    /// Takes a game's id or the address of its page, or a player's name, id or page for that player's best game. A game
    /// whose id is damaged is `row:N`.
    pub async fn remove_game(&self, which: &str) -> Result<RemovedGame> {
        if let Some(row) = which.trim().strip_prefix("row:").and_then(|row| row.parse().ok()) {
            match self.store.remove_game_without_id(GameKey(row)).await {
                Err(Error::NotFound(_)) => {}
                removed => return Ok(removed?),
            }
        }
        if let Some(id) = id_in(which) {
            match self.store.remove_game(id).await {
                Err(Error::NotFound(_)) => {}
                removed => return Ok(removed?),
            }
        }
        let player = player_if_no_game(&self.store, which).await?;
        let list = List::all_time(Leaderboard::of_best_score(player.bot));
        let best = match self.store.page(list, Position::Around(player.id), 1).await {
            Err(Error::NotRanked) => None,
            page => page?.entries.first().map(|(place, _)| place.game),
        };
        let best = best.ok_or_else(|| AdminError::Refused("that player has no ranked game".into()))?;
        Ok(self.store.remove_game_at(best).await?)
    }

    /// Takes a contest's id or the address of one of its pages, and returns its name. The games stay with their players.
    pub async fn remove_contest(&self, which: &str) -> Result<String> {
        let unknown = || AdminError::Refused(format!("{which:?} is not the id or the address of a contest"));
        match self.store.delete_contest(id_in(which).ok_or_else(unknown)?, None).await {
            Err(Error::NotFound(_)) => Err(unknown()),
            removed => Ok(removed?.name),
        }
    }

    pub async fn verify(&self, progress: Progress<'_>) -> Result<Verdict> {
        Ok(self.store.verify(progress).await?)
    }
}

pub(super) async fn open_store(database: &Database, access: Access) -> Result<Store> {
    Ok(Store::open(database, access, Clock::default(), Arc::new(drop)).await?)
}

pub(super) async fn find_player(store: &Store, name_or_id: &str) -> Result<Player> {
    let found = match id_in(name_or_id) {
        Some(id) => store.player(id).await,
        None => store.player_named(name_or_id.trim()).await,
    };
    found.map_err(|error| match error {
        Error::NotFound(_) => AdminError::NoPlayer(name_or_id.into()),
        error => error.into(),
    })
}

/// Like [`find_player`], for text that could have named a game and did not.
pub(super) async fn player_if_no_game(store: &Store, which: &str) -> Result<Player> {
    find_player(store, which).await.map_err(|error| match (error, id_in(which)) {
        (AdminError::NoPlayer(_), Some(id)) => AdminError::Refused(format!("no game or player has the id {id}")),
        (error, _) => error,
    })
}

/// The id that `text` is, or that is in its path if it is an address. No name is long enough to hold one.
pub(super) fn id_in(text: &str) -> Option<Uuid> {
    text.trim().split(['/', '?', '#']).find_map(|part| part.parse().ok())
}
