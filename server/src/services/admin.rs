//! The admin commands that change a site. They work beside running servers, which learn of each change through events.

use std::{io, path::PathBuf, sync::Arc};

use twenty48_protocol::{Game, Pairing, Player, Scope};
use uuid::Uuid;

use crate::{
    clock::Clock,
    domain::{
        error::Error,
        list::{Leaderboard, List},
        name::Name,
        page::Position,
        view,
    },
    store::{Access, Database, OpenError, Store, Verdict},
};

pub(super) type Result<T> = std::result::Result<T, AdminError>;

/// A function that is told how much is done, and of how much.
pub(super) type Progress<'a> = &'a mut (dyn FnMut(u64, u64) + Send);

#[derive(Debug, thiserror::Error)]
pub enum AdminError {
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error("no player has the name or id {0:?}; `twenty48 admin players` lists them")]
    NoPlayer(String),
    #[error("{} already exists, and a backup never replaces a file", .0.display())]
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
    store: Store,
}

impl Admin {
    /// It refuses a database of an older release. A server must migrate that first.
    pub async fn open(database: &Database) -> Result<Self> {
        Ok(Self { store: open_store(database, Access::Admin).await? })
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

    pub async fn rename(&self, player: &Player, name: &str) -> Result<Player> {
        Ok(self.store.rename(player.id, Name::parse(name)?).await?)
    }

    pub async fn remove_player(&self, player: &Player) -> Result<()> {
        Ok(self.store.remove_player(player.id).await?)
    }

    /// Takes a game's id or the address of its page, or a player's name, id or page for that player's best game.
    pub async fn remove_game(&self, which: &str) -> Result<Game> {
        let id = id_in(which);
        if let Some(id) = id {
            match self.store.remove_game(id).await {
                Err(Error::NotFound(_)) => {}
                removed => return Ok(view::game(&removed?)),
            }
        }
        let player = self.player(which).await.map_err(|error| match (error, id) {
            (AdminError::NoPlayer(_), Some(id)) => AdminError::Refused(format!("no game or player has the id {id}")),
            (error, _) => error,
        })?;
        let list = List::all_time(Leaderboard::of_best_score(player.bot));
        let best = match self.store.page(list, Position::Around(player.id), 1).await {
            Err(Error::NotRanked) => None,
            page => page?.entries.first().map(|(_, entry)| entry.game_id),
        };
        let best = best.ok_or_else(|| AdminError::Refused("that player has no ranked game".into()))?;
        Ok(view::game(&self.store.remove_game(best).await?))
    }

    pub async fn verify(&self, progress: Progress<'_>) -> Result<Verdict> {
        Ok(self.store.verify(progress).await?)
    }
}

pub(super) async fn open_store(database: &Database, access: Access) -> Result<Store> {
    Ok(Store::open(database, access, Clock::default(), Arc::new(drop)).await?)
}

pub(super) async fn find_player(store: &Store, name_or_id: &str) -> Result<Player> {
    let found = match (id_in(name_or_id), Name::parse(name_or_id)) {
        (Some(id), _) => store.player(id).await,
        (_, Ok(name)) => store.player_named(&name).await,
        _ => Err(Error::NotFound("player")),
    };
    found.map_err(|error| match error {
        Error::NotFound(_) => AdminError::NoPlayer(name_or_id.into()),
        error => error.into(),
    })
}

/// The id that `text` is, or that is in its path if it is an address. No name is long enough to hold one.
pub(super) fn id_in(text: &str) -> Option<Uuid> {
    text.trim().split(['/', '?', '#']).find_map(|part| part.parse().ok())
}
