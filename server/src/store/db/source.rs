//! A database that is only read, and so may have the schema of any release up to this one.

use std::{path::Path, sync::Arc};

use tempfile::TempPath;

use super::{
    access::Access,
    backend::{Backend, ReadClass},
    copy,
    location::{Database, OpenError},
    salvage, schema, sqlite,
    store::Store,
    value::params,
};
use crate::{
    clock::Clock,
    domain::error::{Error, Result},
};

pub(crate) struct Source {
    backend: Arc<Backend>,
}

impl Source {
    /// `access` is `Read` or `CopyFrom`.
    pub(crate) async fn open(database: &Database, access: Access) -> Result<Self, OpenError> {
        Ok(Self { backend: Arc::new(Backend::open(database, access).await?) })
    }

    pub(crate) async fn close(&self) {
        self.backend.close().await;
    }

    pub(crate) fn has_older_schema(&self) -> bool {
        self.backend.schema < schema::LATEST
    }

    /// Refuses if it holds any data, and so cannot be the target of a copy.
    pub(crate) async fn require_empty(&self) -> Result<()> {
        copy::require_empty(&mut self.backend.reader(ReadClass::Browse).await?, self.backend.schema).await
    }

    /// What the database's own checks find wrong with its file.
    pub(crate) async fn file_faults(&self) -> Result<Vec<String>> {
        Ok(self.backend.reader(ReadClass::Browse).await?.file_faults().await?)
    }

    /// Writes one instant of the site to an empty file, as a SQLite database.
    ///
    /// The backup has the same version of the schema as the site, so the release that ran the site can restore it.
    pub(crate) async fn back_up(&self, file: &Path, progress: &mut (dyn FnMut(u64, u64) + Send)) -> Result<()> {
        if let Some(sqlite) = self.backend.sqlite() {
            let file = file.to_str().ok_or_else(|| Error::Invalid("the backup's path must be UTF-8".into()))?;
            self.backend.reader(ReadClass::Browse).await?.execute("VACUUM INTO $1", params![file]).await?;
            return Ok(sqlite.require_undisturbed()?);
        }
        let target = Backend::open_as_of(&Database::file(file), Access::CopyTo, self.backend.schema).await;
        let target = target.map_err(internal)?;
        let outcome = copy::copy(&self.backend, &target, progress).await;
        target.close().await;
        outcome?;
        Ok(sqlite::leave_wal_mode(file)?)
    }

    /// Writes the rows of a SQLite file that can still be read to an empty file, but for those that are derived from
    /// games. Returns a line for each table that lost some.
    pub(crate) async fn salvage(&self, file: &Path) -> Result<Vec<String>> {
        if self.backend.sqlite().is_none() {
            return Err(Error::Invalid("only a SQLite file can be salvaged".into()));
        }
        let target = Backend::open_as_of(&Database::file(file), Access::CopyTo, self.backend.schema).await;
        let target = target.map_err(internal)?;
        let losses = async {
            let (from, to) = (&mut self.backend.reader(ReadClass::Browse).await?, &mut target.bulk_writer().await?);
            salvage::copy_readable(from, to, self.backend.schema).await
        };
        let losses = losses.await;
        target.close().await;
        Ok(losses?)
    }

    /// Fails unless all of a salvaged file that has been closed is in that one file.
    pub(crate) fn finish_salvage(file: &Path) -> Result<()> {
        Ok(sqlite::leave_wal_mode(file)?)
    }

    /// Lends `work` a store with the site's data, and then closes the database.
    ///
    /// The queries know only the newest schema. So for an older one, the store is a migrated backup in the system's
    /// temporary folder, and the database itself stays as it is.
    pub(crate) async fn with_store<T, E: From<Error> + From<OpenError>>(
        self,
        work: impl AsyncFnOnce(&Store) -> Result<T, E>,
    ) -> Result<T, E> {
        let outcome = async {
            let copy = if self.has_older_schema() { Some(self.temporary_backup().await?) } else { None };
            let backend = match &copy {
                Some((file, _folder)) => Arc::new(Backend::open(&Database::file(&**file), Access::CopyTo).await?),
                None => self.backend.clone(),
            };
            let store = Store::on(backend, Clock::default(), Arc::new(drop))?;
            let outcome = work(&store).await;
            store.close().await;
            outcome
        };
        let outcome = outcome.await;
        self.close().await;
        outcome
    }

    /// The file is readable only by its owner. The folder takes SQLite's other files with it when it is dropped.
    async fn temporary_backup(&self) -> Result<(TempPath, tempfile::TempDir)> {
        let no_room = |error| internal(format_args!("cannot make a temporary copy of the older database: {error}"));
        let folder = tempfile::Builder::new().prefix("twenty48-").tempdir().map_err(no_room)?;
        let file = tempfile::NamedTempFile::new_in(&folder).map_err(no_room)?.into_temp_path();
        self.back_up(&file, &mut |_, _| {}).await?;
        Ok((file, folder))
    }
}

fn internal(error: impl std::fmt::Display) -> Error {
    Error::Internal(error.to_string())
}
