//! An open database of either kind, which lends connections.

use super::{
    access::{Access, Refusal},
    connection::{Connection, Db},
    error::Result,
    location::{Database, Location, OpenError},
    postgres::Postgres,
    schema,
    sqlite::Sqlite,
};

/// Each class of read has connections of its own, so that a crowd of readers of one class never delays the other.
#[derive(Clone, Copy)]
pub(crate) enum ReadClass {
    /// What play waits for: a token, or a game by its id. Each of these reads a few rows through an index.
    Play,
    /// Pages, lists, replays and admin commands.
    Browse,
}

pub(crate) struct Backend {
    pub(super) database: Database,
    /// The version of the schema. It is below the one that was asked for only if the access only reads.
    pub(crate) schema: i64,
    pub(super) access: Access,
    pub(super) driver: Driver,
}

pub(super) enum Driver {
    Sqlite(Sqlite),
    Postgres(Box<Postgres>),
}

impl Backend {
    pub(crate) async fn open(database: &Database, access: Access) -> Result<Self, OpenError> {
        Self::open_as_of(database, access, schema::LATEST).await
    }

    /// Opens the database as a release would whose newest schema is `known`.
    pub(crate) async fn open_as_of(database: &Database, access: Access, known: i64) -> Result<Self, OpenError> {
        let open = async {
            Ok::<_, Refusal>(match &database.0 {
                Location::Sqlite(path) => {
                    let (sqlite, schema) = Sqlite::open(path, access, known).await?;
                    (Driver::Sqlite(sqlite), schema)
                }
                Location::Postgres { options, .. } => {
                    let (postgres, schema) = Postgres::open(options, access, known).await?;
                    (Driver::Postgres(Box::new(postgres)), schema)
                }
            })
        };
        let (driver, schema) = open.await.map_err(|refusal| refusal.of(database))?;
        Ok(Self { database: database.clone(), schema, access, driver })
    }

    pub(super) fn postgres(&self) -> Option<&Postgres> {
        if let Driver::Postgres(postgres) = &self.driver { Some(postgres) } else { None }
    }

    pub(super) fn sqlite(&self) -> Option<&Sqlite> {
        if let Driver::Sqlite(sqlite) = &self.driver { Some(sqlite) } else { None }
    }

    /// A connection for single statements.
    pub(super) async fn reader(&self, class: ReadClass) -> Result<Db> {
        Ok(Db::new(match (&self.driver, class) {
            (Driver::Sqlite(sqlite), ReadClass::Play) => Connection::Sqlite(sqlite.play.acquire().await?),
            (Driver::Sqlite(sqlite), ReadClass::Browse) => Connection::Sqlite(sqlite.browse.acquire().await?),
            (Driver::Postgres(postgres), ReadClass::Play) => Connection::Postgres(postgres.play.lend().await?),
            (Driver::Postgres(postgres), ReadClass::Browse) => Connection::Postgres(postgres.browse.lend().await?),
        }))
    }

    /// A connection whose statements all see the same instant.
    pub(super) async fn snapshot(&self, class: ReadClass) -> Result<Db> {
        let mut db = self.reader(class).await?;
        db.begin_read().await?;
        Ok(db)
    }

    /// A connection for writing outside the group commit.
    pub(crate) async fn bulk_writer(&self) -> Result<Db> {
        Ok(Db::new(match &self.driver {
            Driver::Sqlite(sqlite) => Connection::Sqlite(sqlite.browse.acquire().await?),
            Driver::Postgres(postgres) => Connection::Postgres(postgres.writers.lend().await?),
        }))
    }

    /// A connection for the group commit. On SQLite its statements block the thread.
    pub(super) async fn writer(&self) -> Result<Db> {
        match &self.driver {
            Driver::Sqlite(sqlite) => Ok(Db::new(Connection::Direct(sqlite.writer.lend().await?))),
            Driver::Postgres(_) => self.bulk_writer().await,
        }
    }

    /// Resolves if a newer release migrates the database while this process has it open.
    pub(super) async fn outdated(&self) -> OpenError {
        match &self.driver {
            // A server holds the file's lock for as long as it runs, and a migration needs that lock.
            Driver::Sqlite(_) => std::future::pending().await,
            Driver::Postgres(postgres) => {
                Refusal::Newer { found: postgres.newer_schema().await, known: self.schema }.of(&self.database)
            }
        }
    }

    /// It is safe to call this twice.
    pub(crate) async fn close(&self) {
        match &self.driver {
            Driver::Sqlite(sqlite) => sqlite.close().await,
            Driver::Postgres(postgres) => postgres.close().await,
        }
    }
}
