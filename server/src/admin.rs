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

    async fn open_for(database: &Database, access: Access) -> Result<Self> {
        Ok(Self { store: Store::open(database, access, Clock::default(), Arc::new(drop)).await? })
    }

    pub async fn close(self) {
        self.store.close().await;
    }

    /// Finds a player by id, or by name in any letter case.
    pub async fn player(&self, name_or_id: &str) -> Result<Player> {
        let found = match (name_or_id.trim().parse(), Name::parse(name_or_id)) {
            (Ok(id), _) => self.store.player(id).await,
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
        if part.trim().parse::<Uuid>().is_ok() {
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

    pub async fn remove_game(&self, id: Uuid) -> Result<Game> {
        Ok(view::game(&self.store.remove_game(id).await?))
    }

    /// The game that gives a player its `best_score`.
    pub async fn best_game(&self, player: &Player) -> Result<Option<Uuid>> {
        Ok(self.store.best_game(player).await?)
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
