//! [`Store`]: an open database with this release's schema. The files in `queries/` add a method for each query.

use std::{sync::Arc, time::Duration};

use futures_util::future::OptionFuture;
use tokio::{
    sync::Mutex,
    time::{self, Instant},
};

use super::{
    access::{Access, Refusal},
    backend::{Backend, ReadClass},
    batch::Statements,
    connection::Db,
    copy, event_log,
    grouped::Grouped,
    location::{Database, OpenError},
    lock::Lock,
    plain_move::PlainMove,
    postgres::Postgres,
    schema,
    writer::Writer,
};
use crate::{
    clock::Clock,
    domain::{
        caller::Caller,
        error::Result,
        event::{Event, Listener},
        secrets::Digest,
    },
    metrics::CommitMetrics,
};

const LONGEST_PAUSE: Duration = Duration::from_millis(50);

pub(crate) struct Store {
    backend: Arc<Backend>,
    writer: Writer,
    listener: Listener,
    pub(in crate::store) clock: Clock,
    /// Held during each step of settling a contest.
    pub(in crate::store) settling: Mutex<()>,
    pub(in crate::store) token_checks: Grouped<Digest, Result<Caller>>,
}

impl Store {
    /// `listener` gets this store's own events as they commit, and those of other processes while `follow` runs.
    pub(crate) async fn open(
        database: &Database,
        access: Access,
        clock: Clock,
        listener: Listener,
    ) -> Result<Self, OpenError> {
        Self::on(Arc::new(Backend::open(database, access).await?), clock, listener)
    }

    /// It refuses an older schema, which is what keeps every query away from tables that it was not written for.
    pub(super) fn on(backend: Arc<Backend>, clock: Clock, listener: Listener) -> Result<Self, OpenError> {
        if backend.schema != schema::LATEST {
            return Err(Refusal::Older { found: backend.schema, known: schema::LATEST }.of(&backend.database));
        }
        Ok(Self {
            writer: Writer::start(&backend, &clock, &listener),
            backend,
            listener,
            clock,
            settling: Mutex::new(()),
            token_checks: Grouped::new(),
        })
    }

    /// Finishes the writes in flight. A SQLite database is then whole in its one file.
    pub(crate) async fn close(&self) {
        self.writer.stop().await;
        self.backend.close().await;
    }

    pub(crate) fn metrics(&self) -> &CommitMetrics {
        self.writer.metrics()
    }

    /// Passes other processes' events to the listener and closes idle connections, for ever.
    pub(crate) async fn follow(&self) {
        let close_idle = OptionFuture::from(self.backend.postgres().map(Postgres::close_idle));
        tokio::join!(event_log::follow(&self.backend, &self.listener), close_idle);
    }

    /// Resolves if a newer release migrates the database. From then on, this store can neither read nor write.
    pub(crate) async fn outdated(&self) -> OpenError {
        self.backend.outdated().await
    }

    /// Copies one instant of this site into an empty one. `progress` is told how many rows are done, and of how many.
    pub(crate) async fn copy_to(&self, target: &Self, progress: &mut (dyn FnMut(u64, u64) + Send)) -> Result<()> {
        copy::copy(&self.backend, &target.backend, progress).await
    }

    /// A connection for single statements.
    pub(in crate::store) async fn read(&self, class: ReadClass) -> Result<Db> {
        Ok(self.backend.reader(class).await?)
    }

    /// A connection whose statements all see the same instant.
    pub(in crate::store) async fn snapshot(&self, class: ReadClass) -> Result<Db> {
        Ok(self.backend.snapshot(class).await?)
    }

    /// Runs a compound write in the next group commit, and returns once that is on disk.
    ///
    /// No write with one of its `locks` runs beside it, in any process, so it may check what they cover and then rely on
    /// that. It must change nothing else. If it returns an error, none of its changes are saved, and the other writes in
    /// its batch are not affected.
    pub(in crate::store) async fn write<T: Send + 'static>(
        &self,
        locks: impl IntoIterator<Item = Lock>,
        statements: impl Statements<T>,
    ) -> Result<T> {
        self.writer.write(locks.into_iter().collect(), statements).await
    }

    /// Runs one step of a long job with the whole site locked, and then pauses so that other writes get their turn.
    pub(in crate::store) async fn write_step<T: Send + 'static>(&self, statements: impl Statements<T>) -> Result<T> {
        let start = Instant::now();
        let outcome = self.write([Lock::Site], statements).await?;
        time::sleep(start.elapsed().min(LONGEST_PAUSE)).await;
        Ok(outcome)
    }

    /// Saves a move in the next group commit. False if the game was no longer at the revision that it built on, or if
    /// another server had its row locked.
    pub(in crate::store) async fn write_move(&self, plain: PlainMove) -> Result<bool> {
        self.writer.write_move(plain).await
    }

    /// Succeeds if changes can be saved. It writes to the disk only if the last write failed, to tell a full disk from a
    /// fault that concerns that one write.
    pub(in crate::store) async fn try_writing(&self) -> Result<()> {
        self.write_move(PlainMove::in_no_game()).await?;
        if !self.writer.has_failed() {
            return Ok(());
        }
        self.write([], |db| {
            db.events.push(Event::Ranks);
            Box::pin(async { Ok(()) })
        })
        .await
    }
}
