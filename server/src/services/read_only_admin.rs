//! The admin commands that only read a site. They leave it as it is, and take the database of any earlier release.

use std::{
    fs::{self, File},
    path::Path,
};

use super::admin::{self, AdminError, Progress, Result};
use crate::{
    domain::moderation::ListedPlayer,
    store::{Access, Database, Source, Verdict},
};

/// Each command opens the database and closes it again. They work on a read-only backup too.
pub struct ReadOnlyAdmin<'a>(pub &'a Database);

impl ReadOnlyAdmin<'_> {
    /// The newest players whose name holds `part`, or the one whose id it is.
    pub async fn players(&self, part: &str, only_banned: bool, limit: u32) -> Result<Vec<ListedPlayer>> {
        let source = Source::open(self.0, Access::Read).await?;
        let list = source.with_store(async |store| match admin::id_in(part) {
            Some(_) => {
                let listed = store.listed_player(admin::find_player(store, part).await?.id).await?;
                Ok(Vec::from_iter((listed.banned || !only_banned).then_some(listed)))
            }
            None => Ok(store.players(part.trim(), only_banned, limit).await?),
        });
        list.await
    }

    pub async fn verify(&self, progress: Progress<'_>) -> Result<Verdict> {
        let source = Source::open(self.0, Access::Read).await?;
        // An older database is verified through a copy, and a copy would not have the damage of the file itself.
        let faults = if source.has_older_schema() { source.file_faults().await } else { Ok(Vec::new()) };
        if faults.as_ref().is_ok_and(Vec::is_empty) {
            return source.with_store(async |store| Ok(store.verify(progress).await?)).await;
        }
        source.close().await;
        Ok(Verdict { faults: faults?, ..Verdict::default() })
    }

    /// Writes one instant of the site to a new SQLite file, which appears whole or not at all.
    pub async fn backup(&self, file: &Path, progress: Progress<'_>) -> Result<()> {
        let source = Source::open(self.0, Access::Read).await?;
        let outcome = write_new(file, async |partial| Ok(source.back_up(partial, progress).await?)).await;
        source.close().await;
        outcome
    }

    /// Writes all that can be read of a damaged SQLite file to a new one, and works out the rest again as far as the
    /// games allow. No server may be running. Returns a line for each loss, and the verdict on the new file.
    pub async fn salvage(&self, file: &Path, verifying: Progress<'_>) -> Result<(Vec<String>, Verdict)> {
        let source = Source::open(self.0, Access::CopyFrom).await?;
        let outcome = write_new(file, async |partial| {
            let losses = source.salvage(partial).await?;
            let target = admin::open_store(&Database::file(partial), Access::CopyTo).await?;
            let verdict = async {
                target.recount_all().await?;
                target.verify(verifying).await
            };
            let verdict = verdict.await;
            target.close().await;
            Source::finish_salvage(partial)?;
            Ok((losses, verdict?))
        });
        let outcome = outcome.await;
        source.close().await;
        outcome
    }

    /// Copies a site that no server is running on into an empty database, and then verifies the copy. The copy has this
    /// release's schema.
    pub async fn copy(&self, to: &Database, copying: Progress<'_>, verifying: Progress<'_>) -> Result<Verdict> {
        let copy = Source::open(self.0, Access::CopyFrom).await?.with_store(async |source| {
            refuse_older_site(to).await?;
            let target = admin::open_store(to, Access::CopyTo).await?;
            let outcome = async {
                source.copy_to(&target, copying).await?;
                target.verify(verifying).await
            };
            let outcome = outcome.await;
            target.close().await;
            Ok(outcome?)
        });
        copy.await
    }
}

/// Opening the target of a copy migrates it, which must not happen to another site that was named by mistake.
async fn refuse_older_site(target: &Database) -> Result<()> {
    // If it cannot be read, it is new, or the attempt to open it for writing will say why.
    let Ok(existing) = Source::open(target, Access::Read).await else { return Ok(()) };
    let outcome = if existing.has_older_schema() { existing.require_empty().await } else { Ok(()) };
    existing.close().await;
    Ok(outcome?)
}

/// Makes a file that appears whole or not at all. `fill` is given an empty one in a folder of its own.
async fn write_new<T>(file: &Path, fill: impl AsyncFnOnce(&Path) -> Result<T>) -> Result<T> {
    let cannot_write = |error| AdminError::Write(file.into(), error);
    let file = std::path::absolute(file).map_err(cannot_write)?;
    if file.exists() {
        return Err(AdminError::Exists(file));
    }
    let folder = file.parent().unwrap_or(&file);
    fs::metadata(folder).map_err(cannot_write)?;
    let scratch = tempfile::Builder::new().prefix(".twenty48-backup").tempdir_in(folder).map_err(cannot_write)?;
    // A temporary file is readable only by its owner, as a backup should be: it holds the seeds of games in play.
    let partial = tempfile::NamedTempFile::new_in(&scratch).map_err(cannot_write)?.into_temp_path();
    let filled = fill(&partial).await?;
    File::options().write(true).open(&partial).and_then(|partial| partial.sync_all()).map_err(cannot_write)?;
    partial.persist_noclobber(&file).map_err(|error| cannot_write(error.error))?;
    // Only Unix can open a folder, and it must sync one to make a new name in it durable.
    if cfg!(unix) {
        File::open(folder).and_then(|folder| folder.sync_all()).map_err(cannot_write)?;
    }
    Ok(filled)
}
