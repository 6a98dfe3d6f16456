//! The database, which is the truth. All SQL is in this module, and nothing outside it knows which database it has.
//!
//! Each query is written once. `sqlite` and `postgres` hold what differs: connecting, locking, the batched write of
//! moves, and how news travels. sqlx runs everything but SQLite's group commit, which is `direct`.

mod copy;
mod database;
mod direct;
mod events;
mod games;
mod housekeeping;
mod lane;
mod leaderboard;
mod lists;
mod pairings;
mod players;
mod postgres;
mod ranks;
mod record;
mod removal;
mod schema;
mod scratch;
mod sql;
mod sqlite;
mod verify;
mod writer;

use std::sync::Arc;

use futures_util::future::BoxFuture;

pub(crate) use self::{
    database::Access,
    events::{Event, Listener},
    games::{MAX_ACTIVE_GAMES, Stored},
    leaderboard::{Page, Position},
    lists::Place,
    players::Caller,
    record::{GameKey, GameRecord, PlayerKey, Snapshot},
};
use self::{
    database::Backend,
    sql::{Db, params},
    writer::Writer,
};
pub use self::{
    database::{Database, OpenError},
    scratch::ScratchDatabase,
    verify::Verdict,
};
use crate::{
    clock::Clock,
    error::{Error, Result},
    metrics::CommitMetrics,
};

pub(crate) struct Store {
    backend: Arc<Backend>,
    writer: Writer,
    listener: Listener,
    clock: Clock,
}

impl Store {
    /// `listener` hears of this store's own events as they commit, and of other processes' while `follow` runs.
    pub(crate) async fn open(
        database: &Database,
        access: Access,
        clock: Clock,
        listener: Listener,
    ) -> Result<Self, OpenError> {
        let backend = Arc::new(Backend::open(database, access).await?);
        let writer = Writer::start(&backend, &clock, &listener);
        Ok(Self { backend, writer, listener, clock })
    }

    /// Finishes the writes in flight. A SQLite database is then whole in its one file.
    pub(crate) async fn close(&self) {
        self.writer.stop().await;
        self.backend.close().await;
    }

    pub(crate) fn metrics(&self) -> &CommitMetrics {
        &self.writer.metrics
    }

    pub(crate) async fn ping(&self) -> Result<()> {
        self.read().await?.optional("SELECT key FROM players LIMIT 1", params![]).await.map(drop)
    }

    /// A connection for one statement.
    async fn read(&self) -> Result<Db> {
        self.backend.reader().await
    }

    /// A connection whose statements all see the same instant.
    async fn snapshot(&self) -> Result<Db> {
        let mut db = self.read().await?;
        db.begin_read().await?;
        Ok(db)
    }

    /// Runs `job` in the next group commit, and answers once that is on disk.
    ///
    /// Jobs run one at a time across all processes, so a job may check and then write. It shares its transaction,
    /// so it must refuse before it writes: only [`Error::Database`] and [`Error::Internal`] roll back.
    async fn write<T: Send + 'static>(
        &self,
        job: impl for<'a> FnOnce(&'a mut Db) -> BoxFuture<'a, Result<T>> + Send + 'static,
    ) -> Result<T> {
        self.writer.run(job).await
    }
}

fn damaged(what: &str) -> Error {
    Error::Internal(format!("the database holds a damaged {what}"))
}
