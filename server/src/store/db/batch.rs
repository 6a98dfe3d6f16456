//! A batch of writes, and one attempt to commit them all in a single transaction.
//!
//! A write is either a plain move or a *compound write*: a function that runs any statements in the transaction.

use std::panic::AssertUnwindSafe;

use futures_util::{
    FutureExt,
    future::{BoxFuture, join_all},
};
use jiff::Timestamp;
use tokio::sync::oneshot;

use super::{
    connection::{BEGIN_POSTGRES_WRITE, Connection, Db, SharedRows},
    error::{DbError, Result},
    event_log,
    lock::{Locks, Turn},
    pipeline::Pipeline,
    plain_move::PlainMove,
    pool::Lent,
    postgres::{ANSWER_TIME, SITE_WRITE_TIME},
};
use crate::domain::{error::Error, event::Event, keys::GameKey};

/// It makes the keys of `events` commit in order, and keeps two batches from waiting for each other's shared rows.
const TAKE_COMMIT_LOCK: &str = "SELECT pg_advisory_xact_lock(2048, 4)";

/// The function of a compound write. It may run more than once, so it must have no effect outside the database.
pub(crate) trait Statements<T>:
    for<'a> FnOnce(&'a mut Db) -> BoxFuture<'a, Result<T, Error>> + Clone + Send + 'static
{
}

impl<T, F> Statements<T> for F where
    F: for<'a> FnOnce(&'a mut Db) -> BoxFuture<'a, Result<T, Error>> + Clone + Send + 'static
{
}

/// Takes the outcome of a write to its caller: `None` if it did not run, because another process had one of its locks.
/// Dropping it tells the caller that the write may not have been saved.
pub(super) type Reply<T> = oneshot::Sender<Option<Result<T, Error>>>;

/// A compound write with the type of its result hidden, so that different ones fit in one queue.
pub(super) trait Compound: Send {
    fn locks_site(&self) -> bool;

    /// Runs the statements and keeps their outcome. It returns an error if the transaction must not be committed.
    fn run<'a>(&'a mut self, db: &'a mut Db) -> BoxFuture<'a, Result<(), Error>>;

    /// Sends the outcome of the last run.
    fn answer(self: Box<Self>);
}

struct Pending<F, T> {
    statements: F,
    /// SQLite needs none.
    locks: Option<(Locks, Turn)>,
    outcome: Option<Result<T, Error>>,
    reply: Reply<T>,
}

pub(super) fn compound<T: Send + 'static>(
    locks: Option<(Locks, Turn)>,
    statements: impl Statements<T>,
    reply: Reply<T>,
) -> Box<dyn Compound> {
    Box::new(Pending { statements, locks, outcome: None, reply })
}

impl<F: Statements<T>, T: Send> Compound for Pending<F, T> {
    fn locks_site(&self) -> bool {
        matches!(self.locks, Some((Locks::Site, _)))
    }

    fn run<'a>(&'a mut self, db: &'a mut Db) -> BoxFuture<'a, Result<(), Error>> {
        let statements = self.statements.clone();
        Box::pin(async move {
            self.outcome = None;
            if let Some((locks, _)) = &self.locks
                && !locks.try_take(db).await?
            {
                return Ok(());
            }
            let rows_before = db.rows_changed();
            let outcome = AssertUnwindSafe(async { statements(db).await }).catch_unwind().await;
            match self.outcome.insert(outcome.unwrap_or_else(|_| Err(Error::Internal("a write panicked".into())))) {
                // A refusal that changed no row, which is the usual kind, leaves the transaction fit for the others.
                Err(error) if error.is_failure() || db.rows_changed() != rows_before => Err(error.clone()),
                _ => Ok(()),
            }
        })
    }

    fn answer(self: Box<Self>) {
        drop(self.reply.send(self.outcome));
    }
}

#[derive(Default)]
pub(super) struct Batch {
    /// Each reply says whether the game was still at the revision that its move built on.
    pub(super) moves: Vec<(PlainMove, oneshot::Sender<bool>)>,
    pub(super) compound: Vec<Box<dyn Compound>>,
}

pub(super) enum Attempt {
    Committed(Changes),
    /// One of the writes ended in this error after it had, or may have, changed something. Nothing was saved.
    RolledBack(Error),
}

/// What a committed batch changed.
pub(super) struct Changes {
    /// The games that its plain moves were written to, in order.
    pub(super) moved: Vec<GameKey>,
    pub(super) events: Vec<Event>,
    /// Whether any of the events went into the `events` table.
    pub(super) has_logged: bool,
    /// False if there were only refusals, which show nothing about whether the disk takes writes.
    pub(super) has_written: bool,
}

impl Changes {
    /// Takes the events of the open transaction, and writes those that other processes need.
    async fn log(db: &mut Db, moved: Vec<GameKey>, has_changed_rows: bool, now: Timestamp) -> Result<Self> {
        let mut events = std::mem::take(&mut db.events);
        events.sort_unstable();
        events.dedup();
        let has_logged = event_log::record(db, &events, now).await?;
        Ok(Self { has_written: has_changed_rows || has_logged || !moved.is_empty(), moved, events, has_logged })
    }
}

impl Batch {
    pub(super) fn len(&self) -> usize {
        self.moves.len() + self.compound.len()
    }

    /// Takes the later half of the writes out, as a batch of their own.
    pub(super) fn split(&mut self) -> Self {
        let kept = self.len() / 2;
        let moves = self.moves.split_off(kept.min(self.moves.len()));
        Self { moves, compound: self.compound.split_off(kept - self.moves.len()) }
    }

    /// After an `Err`, which is a failure of the database as a whole, the batch may or may not have been saved.
    pub(super) async fn attempt(&mut self, db: &mut Db, now: Timestamp) -> Result<Attempt> {
        let outcome = match db.connection() {
            // Moves and compound writes never share a batch on PostgreSQL. Moves alone are one statement, and so a
            // transaction by themselves.
            Connection::Postgres(_) if self.compound.is_empty() => {
                async {
                    let moved = self.write_moves(db).await?;
                    Changes::log(db, moved, false, now).await.map(Ok)
                }
                .await
            }
            Connection::Postgres(lent) => {
                let outcome = self.write_side_by_side(lent, now).await;
                if matches!(outcome, Ok(Err(_)) | Err(DbError::Statement(_))) {
                    lent.script("ROLLBACK").await?;
                }
                outcome
            }
            _ => {
                db.begin_write().await?;
                let outcome = self.write_in_turn(db, now).await;
                if matches!(outcome, Ok(Ok(_))) { db.commit().await } else { db.roll_back() }?;
                outcome
            }
        };
        match outcome {
            Ok(Ok(changes)) => Ok(Attempt::Committed(changes)),
            Ok(Err(error)) => Ok(Attempt::RolledBack(error)),
            Err(error @ DbError::Statement(_)) => Ok(Attempt::RolledBack(error.into())),
            Err(error) => Err(error),
        }
    }

    /// Returns the games that were written, in order.
    async fn write_moves(&mut self, db: &mut Db) -> Result<Vec<GameKey>> {
        // Of two moves in one game, the first is tried and the second loses.
        self.moves.sort_by_key(|(plain, _)| plain.game);
        let tried = self.moves.chunk_by(|a, b| a.0.game == b.0.game).map(|rivals| &rivals[0].0).collect::<Vec<_>>();
        let mut moved = db.write_moves(&tried).await?;
        moved.sort_unstable();
        Ok(moved)
    }

    /// For SQLite, inside a transaction. The inner error is a write's own.
    async fn write_in_turn(&mut self, db: &mut Db, now: Timestamp) -> Result<Result<Changes, Error>> {
        let (rows_before, moved) = (db.rows_changed(), self.write_moves(db).await?);
        for write in &mut self.compound {
            if let Err(error) = write.run(db).await {
                return Ok(Err(error));
            }
        }
        Ok(Ok(Changes::log(db, moved, db.rows_changed() != rows_before, now).await?))
    }

    /// For PostgreSQL. It commits unless there is an error, and the inner error is a write's own.
    async fn write_side_by_side(&mut self, lent: &mut Lent, now: Timestamp) -> Result<Result<Changes, Error>> {
        let pipeline = Pipeline::default();
        BEGIN_POSTGRES_WRITE.iter().try_for_each(|sql| pipeline.send(sql, &[]))?;
        let limit = &mut lent.parts().1.limit;
        if self.compound.iter().any(|write| write.locks_site()) && *limit <= SITE_WRITE_TIME + ANSWER_TIME {
            *limit = SITE_WRITE_TIME + ANSWER_TIME;
            pipeline.send(&format!("SET LOCAL statement_timeout = {}", SITE_WRITE_TIME.as_millis()), &[])?;
        }
        let piped = || Db::new(Connection::Piped(pipeline.clone()));
        let work = async {
            let runs = self.compound.iter_mut().map(|write| {
                let mut db = piped();
                async move { write.run(&mut db).await.map(|()| db) }
            });
            let (mut all, mut rows_changed) = (piped(), 0);
            for run in join_all(runs).await {
                let mut db = match run {
                    Ok(db) => db,
                    Err(error) => return Ok(Err(error)),
                };
                rows_changed += db.rows_changed();
                all.events.append(&mut db.events);
                all.shared_rows.append(&mut db.shared_rows);
            }
            let changes = Changes::log(&mut all, Vec::new(), rows_changed > 0, now).await?;
            // The rest goes in one message, so no batch holds what others need while it waits for the network.
            let mut shared = std::mem::take(&mut all.shared_rows);
            if !shared.is_empty() {
                pipeline.send(TAKE_COMMIT_LOCK, &[])?;
            }
            while let Some(SharedRows { head, mut rows, tail }) = shared.pop() {
                rows.extend(shared.extract_if(.., |other| other.head == head).flat_map(|other| other.rows));
                all.insert_rows(head, rows, tail).await?;
            }
            pipeline.ask("COMMIT", &[]).await.map(|_| Ok(changes))
        };
        pipeline.run(lent, work).await?
    }

    /// Answers every caller. Even a refusal waits for the commit, since it may depend on another write's rows.
    pub(super) fn answer(self, moved: Vec<GameKey>) {
        let mut moved = moved.into_iter().peekable();
        for (plain, reply) in self.moves {
            let _ = reply.send(moved.next_if_eq(&plain.game).is_some());
        }
        self.compound.into_iter().for_each(|write| write.answer());
    }
}
