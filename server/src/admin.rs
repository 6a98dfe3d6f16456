//! What an operator does to a site, beside any running servers. They hear of it through `events`.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use twenty48_protocol::{Game, Pairing, Player, Scope};
use uuid::Uuid;

use crate::{
    clock::Clock,
    error::Error,
    name::{self, Name},
    store::{Access, Database, OpenError, Store, Verdict},
    view,
};

type Result<T> = std::result::Result<T, AdminError>;

/// Is told how much is done, and of how much.
type Progress<'a> = &'a mut (dyn FnMut(u64, u64) + Send);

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
    pub async fn open(database: &Database) -> Result<Self> {
        Self::open_for(database, Access::Admin).await
    }

    /// For the methods that only read. It leaves a SQLite file as it is, and so works on a read-only backup.
    pub async fn open_to_read(database: &Database) -> Result<Self> {
        Self::open_for(database, Access::Read).await
    }

    async fn open_for(database: &Database, access: Access) -> Result<Self> {
        Ok(Self { store: Store::open(database, access, Clock::default(), Arc::new(drop)).await? })
    }

    pub async fn close(self) {
        self.store.close().await;
    }

    /// Finds a player by id, by the address of its page, or by name in any letter case.
    pub async fn player(&self, name_or_id: &str) -> Result<Player> {
        let found = match (id_in(name_or_id), Name::parse(name_or_id)) {
            (Some(id), _) => self.store.player(id).await,
            (_, Ok(name)) => self.store.player_named(&name).await,
            _ => Err(Error::NotFound("player")),
        };
        found.map_err(|error| match error {
            Error::NotFound(_) => AdminError::NoPlayer(name_or_id.into()),
            error => error.into(),
        })
    }

    /// The newest players whose name holds `part`, or the one whose id it is.
    pub async fn players(&self, part: &str, limit: u32) -> Result<Vec<Player>> {
        if id_in(part).is_some() {
            return Ok(vec![self.player(part).await?]);
        }
        Ok(self.store.players(&name::fold(part.trim()), limit).await?)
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
        let best = self.store.best_game(&player).await?;
        let best = best.ok_or_else(|| AdminError::Refused("that player has no ranked game".into()))?;
        Ok(view::game(&self.store.remove_game(best).await?))
    }

    pub async fn verify(&self, progress: Progress<'_>) -> Result<Verdict> {
        Ok(self.store.verify(progress).await?)
    }

    /// Writes one instant of the site to a new SQLite file, which appears whole or not at all.
    pub async fn backup(&self, file: &Path, progress: Progress<'_>) -> Result<()> {
        let cannot_write = |error| AdminError::Write(file.into(), error);
        let file = std::path::absolute(file).map_err(cannot_write)?;
        if file.exists() {
            return Err(AdminError::Exists(file));
        }
        let folder = file.parent().unwrap_or(&file);
        fs::metadata(folder).map_err(cannot_write)?;
        let scratch = tempfile::Builder::new().prefix(".twenty48-backup").tempdir_in(folder).map_err(cannot_write)?;
        // A temporary file is for its owner alone, as a backup should be: it holds the seeds of games in play.
        let partial = tempfile::NamedTempFile::new_in(&scratch).map_err(cannot_write)?.into_temp_path();
        self.store.back_up(&partial, progress).await?;
        File::options().append(true).open(&partial).and_then(|partial| partial.sync_all()).map_err(cannot_write)?;
        partial.persist_noclobber(&file).map_err(|error| cannot_write(error.error))?;
        if cfg!(unix) {
            File::open(folder).and_then(|folder| folder.sync_all()).map_err(cannot_write)?;
        }
        Ok(())
    }

    /// Copies a site that no server is running on into an empty database, and then verifies the copy.
    pub async fn copy(
        from: &Database,
        to: &Database,
        copying: Progress<'_>,
        verifying: Progress<'_>,
    ) -> Result<Verdict> {
        let source = Self::open_for(from, Access::CopyFrom).await?;
        let outcome = async {
            let target = Self::open_for(to, Access::CopyTo).await?;
            let outcome = async {
                source.store.copy_to(&target.store, copying).await?;
                target.verify(verifying).await
            };
            let outcome = outcome.await;
            target.close().await;
            outcome
        };
        let outcome = outcome.await;
        source.close().await;
        outcome
    }
}

/// The id that `text` is, or that is in its path if it is an address. No name is long enough to hold one.
fn id_in(text: &str) -> Option<Uuid> {
    text.trim().split(['/', '?', '#']).find_map(|part| part.parse().ok())
}
