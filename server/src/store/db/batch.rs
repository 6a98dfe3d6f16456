//! A batch of writes, and one attempt to commit them all in a single transaction.
//!
//! A write is either a plain move or a *compound write*: a function that runs any statements in the transaction.

use std::panic::AssertUnwindSafe;

use futures_util::{FutureExt, future::BoxFuture};
use jiff::Timestamp;
use tokio::sync::oneshot;

use super::{
    connection::Db,
    error::{DbError, Result},
    event_log,
    plain_move::PlainMove,
};
use crate::domain::{error::Error, event::Event, keys::GameKey};

/// The function of a compound write. It may run more than once, so it must have no effect outside the database.
pub(crate) trait Statements<T>:
    for<'a> FnOnce(&'a mut Db) -> BoxFuture<'a, Result<T, Error>> + Clone + Send + 'static
{
}

impl<T, F> Statements<T> for F where
    F: for<'a> FnOnce(&'a mut Db) -> BoxFuture<'a, Result<T, Error>> + Clone + Send + 'static
{
}

/// Takes the outcome of a write to its caller. Dropping it tells the caller that the write may not have been saved.
pub(super) type Reply<T> = oneshot::Sender<Result<T, Error>>;

/// A compound write with the type of its result hidden, so that different ones fit in one queue.
pub(super) trait Compound: Send {
    /// Runs the statements and keeps their outcome. It returns the error, if there is one.
    fn run<'a>(&'a mut self, db: &'a mut Db) -> BoxFuture<'a, Option<Error>>;

    /// Sends the outcome of the last run.
    fn answer(self: Box<Self>);
}

struct Pending<F, T> {
    statements: F,
    outcome: Option<Result<T, Error>>,
    reply: Reply<T>,
}

pub(super) fn compound<T: Send + 'static>(statements: impl Statements<T>, reply: Reply<T>) -> Box<dyn Compound> {
    Box::new(Pending { statements, outcome: None, reply })
}

impl<F: Statements<T>, T: Send> Compound for Pending<F, T> {
    fn run<'a>(&'a mut self, db: &'a mut Db) -> BoxFuture<'a, Option<Error>> {
        let statements = self.statements.clone();
        Box::pin(async move {
            let outcome = AssertUnwindSafe(async { statements(db).await }).catch_unwind().await;
            let outcome = outcome.unwrap_or_else(|_| Err(Error::Internal("a write panicked".into())));
            self.outcome.insert(outcome).as_ref().err().cloned()
        })
    }

    fn answer(self: Box<Self>) {
        if let Some(outcome) = self.outcome {
            drop(self.reply.send(outcome));
        }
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
        // On PostgreSQL, moves alone are one statement, which is a transaction by itself and needs no write lock.
        let needs_transaction = !self.compound.is_empty() || !db.is_postgres();
        if needs_transaction {
            db.begin_write().await?;
        }

        // Of two moves in one game, the first is tried and the second loses.
        self.moves.sort_by_key(|(plain, _)| plain.game);
        let tried = self.moves.chunk_by(|a, b| a.0.game == b.0.game).map(|rivals| &rivals[0].0).collect::<Vec<_>>();
        let mut moved = match db.write_moves(&tried).await {
            Err(error @ DbError::Statement(_)) => return roll_back(db, error).await,
            moved => moved?,
        };
        moved.sort_unstable();

        for write in &mut self.compound {
            let rows_before = db.rows_changed();
            // A refusal that changed no row, which is the usual kind, leaves the transaction fit for the other writes.
            if let Some(error) = write.run(db).await
                && (error.is_failure() || db.rows_changed() != rows_before)
            {
                return roll_back(db, error).await;
            }
        }
        let mut events = std::mem::take(&mut db.events);
        events.sort_unstable();
        events.dedup();
        let has_logged = match event_log::record(db, &events, now).await {
            Err(error @ DbError::Statement(_)) => return roll_back(db, error).await,
            has_logged => has_logged?,
        };
        if needs_transaction {
            db.commit().await?;
        }
        Ok(Attempt::Committed(Changes { moved, events, has_logged }))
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

async fn roll_back(db: &mut Db, cause: impl Into<Error>) -> Result<Attempt> {
    db.roll_back().await?;
    Ok(Attempt::RolledBack(cause.into()))
}
