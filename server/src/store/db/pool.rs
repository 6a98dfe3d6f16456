//! Pools of connections to PostgreSQL, on which every wait has a deadline.
//!
//! A connection can go silent without breaking, as after a failover. sqlx's own pool pings each connection that comes
//! back and waits for ever for the answer, so it would lose its places one by one.

use std::{sync::Arc, time::Duration};

use deadpool::managed::{self, Metrics, Object, PoolError, QueueMode, RecycleError, RecycleResult};
use futures_util::future::{BoxFuture, join_all};
use parking_lot::Mutex;
use sqlx::{ConnectOptions, Connection as _, Executor, PgConnection, postgres::PgConnectOptions};
use tokio::{
    runtime::Handle,
    time::{self, Instant},
};
use tokio_util::sync::CancellationToken;

use super::error::{DbError, Result};

/// The time allowed for getting a connection, whether it is free, in use or yet to be made.
pub(super) const WAIT: Duration = Duration::from_secs(3);
/// A connection that has been idle for longer is pinged before it is used.
const TRUSTED_FOR: Duration = Duration::from_secs(1);
/// Connections are replaced at this age, so that they follow a host name to a new machine.
const LIFETIME: Duration = Duration::from_secs(1800);
const PING_WAIT: Duration = Duration::from_secs(2);
const CLOSE_WAIT: Duration = Duration::from_secs(1);

/// With these, PostgreSQL notices within a minute that a connection has been given up, and frees its locks.
pub(super) const KEEPALIVES: &str =
    "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3";

const SILENT: &str = "the database does not answer";

/// Shared by all the connections of a process. When a heartbeat gets no answer, the other connections have most likely
/// gone silent too, so all that exist are given up at once and not each at its own deadline.
#[derive(Clone, Default)]
pub(super) struct Silence(Arc<Mutex<CancellationToken>>);

impl Silence {
    /// The deadline of a connection that is about to be made.
    pub(super) fn deadline(&self, limit: Duration) -> Deadline {
        Deadline { limit, silence: self.clone(), given_up: self.0.lock().clone(), state: State::Ready }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Ready,
    /// It has been asked something, and not all of the answer has been read.
    Asked,
    /// It has broken or run out of time, and cannot be used again.
    Lost,
}

/// Limits each wait on one connection.
pub(super) struct Deadline {
    pub(super) limit: Duration,
    silence: Silence,
    given_up: CancellationToken,
    pub(super) state: State,
}

impl Deadline {
    pub(super) async fn wait<T>(&mut self, answer: impl Future<Output = sqlx::Result<T>>) -> Result<T> {
        self.state = State::Asked;
        let outcome = match self.unless_given_up(time::timeout(self.limit, answer)).await {
            Ok(Ok(outcome)) => outcome.map_err(DbError::from),
            _ => Err(DbError::Connection(SILENT.into())),
        };
        self.state = if matches!(outcome, Err(DbError::Connection(_))) { State::Lost } else { State::Ready };
        outcome
    }

    /// Waits for an answer that takes the database no work. If none comes, every connection is given up.
    pub(super) async fn heartbeat<T>(&mut self, answer: impl Future<Output = sqlx::Result<T>>) -> Result<T> {
        let start = Instant::now();
        let outcome = self.wait(answer).await;
        let mut current = self.silence.0.lock();
        if outcome.is_err() && start.elapsed() >= self.limit && !self.given_up.is_cancelled() {
            tracing::warn!("a connection to the database has gone silent, so all of them are being replaced");
            std::mem::take(&mut *current).cancel();
        }
        outcome
    }

    /// For work that may take any time. It ends early only if a heartbeat gets no answer.
    pub(super) async fn unless_given_up<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        self.given_up.run_until_cancelled(work).await.ok_or_else(|| DbError::Connection(SILENT.into()))
    }
}

/// What is done on each new connection.
pub(super) type SetUp = Box<dyn for<'a> Fn(&'a mut PgConnection) -> BoxFuture<'a, sqlx::Result<()>> + Send + Sync>;

pub(super) struct Connector {
    pub(super) options: PgConnectOptions,
    pub(super) set_up: SetUp,
    pub(super) silence: Silence,
    /// How long a connection may take to answer.
    pub(super) limit: Duration,
}

pub(super) struct Session {
    connection: PgConnection,
    deadline: Deadline,
    used_at: Instant,
}

impl managed::Manager for Connector {
    type Type = Session;
    type Error = DbError;

    async fn create(&self) -> Result<Session> {
        let deadline = self.silence.deadline(self.limit);
        let mut connection = self.options.connect().await?;
        (self.set_up)(&mut connection).await?;
        Ok(Session { connection, deadline, used_at: Instant::now() })
    }

    async fn recycle(&self, session: &mut Session, metrics: &Metrics) -> RecycleResult<DbError> {
        if session.deadline.given_up.is_cancelled() || metrics.age() > LIFETIME {
            return Err(RecycleError::message("the connection is being replaced"));
        }
        if session.used_at.elapsed() > TRUSTED_FOR {
            session.deadline.limit = PING_WAIT;
            session.deadline.wait(session.connection.ping()).await?;
        }
        session.deadline.limit = self.limit;
        Ok(())
    }
}

#[derive(Clone)]
pub(super) struct Pool(managed::Pool<Connector>);

impl Pool {
    /// It connects only as connections are needed.
    pub(super) fn new(size: usize, connector: Connector) -> Self {
        let pool = managed::Pool::builder(connector).max_size(size).queue_mode(QueueMode::Lifo).build();
        Self(pool.expect("a pool with no timeouts of its own needs no runtime"))
    }

    pub(super) async fn lend(&self) -> Result<Lent> {
        match time::timeout(WAIT, self.0.get()).await {
            Ok(Ok(session)) => Ok(Lent { session: Some(session), is_being_cleared: false }),
            Ok(Err(PoolError::Backend(error))) => Err(DbError::Connection(error.to_string())),
            Ok(Err(_)) => Err(DbError::Connection("the database has been closed".into())),
            Err(_) => Err(DbError::Connection("no connection could be had in time".into())),
        }
    }

    /// Makes the next borrowers get new connections.
    pub(super) fn drop_idle(&self) {
        self.0.retain(|_, _| false);
    }

    /// Closes the connections that have not been needed for so long. Returns how many there were.
    pub(super) async fn close_idle(&self, idle_for: Duration) -> usize {
        let idle = self.0.retain(|session, _| session.used_at.elapsed() < idle_for).removed;
        join_all(idle.into_iter().map(|session| close(session.connection))).await.len()
    }

    /// It waits a moment for the connections that are lent out.
    pub(super) async fn close(&self) {
        let close_all = async {
            while self.0.status().size > 0 {
                if self.close_idle(Duration::ZERO).await == 0 {
                    time::sleep(Duration::from_millis(2)).await;
                }
            }
        };
        drop(time::timeout(CLOSE_WAIT, close_all).await);
        self.0.close();
    }
}

pub(super) async fn close(mut connection: PgConnection) {
    // Closing alone would free the locks only when PostgreSQL's process for this connection has exited.
    let close = async {
        connection.execute("SELECT pg_advisory_unlock_all()").await?;
        connection.close().await
    };
    drop(time::timeout(CLOSE_WAIT, close).await);
}

/// A borrowed connection. It goes back to its pool only once it has answered all that it was asked.
pub(super) struct Lent {
    /// It is `None` only once the connection has been handed on.
    session: Option<Object<Connector>>,
    is_being_cleared: bool,
}

impl Lent {
    pub(super) fn parts(&mut self) -> (&mut PgConnection, &mut Deadline) {
        let Session { connection, deadline, .. } = &mut **self.session.as_mut().expect("it has not been handed on");
        (connection, deadline)
    }

    /// Runs statements that take no parameters, in one round trip.
    pub(super) async fn script(&mut self, sql: impl sqlx::SqlSafeStr) -> Result<()> {
        let (connection, deadline) = self.parts();
        deadline.wait(connection.execute(sqlx::raw_sql(sql))).await.map(drop)
    }

    /// Ends a transaction that its borrower has left open.
    pub(super) fn roll_back(mut self) {
        self.clear_with("ROLLBACK");
    }

    /// Hands the connection to a task that reads what is still to come and then runs `sql`. It keeps its place in the
    /// pool meanwhile, so that callers who give up cannot pile work on a slow database.
    fn clear_with(&mut self, sql: &'static str) {
        let mut lent = Self { session: self.session.take(), is_being_cleared: true };
        // This holds if the task is dropped before it runs.
        let state = std::mem::replace(&mut lent.parts().1.state, State::Lost);
        if let (Ok(runtime), State::Ready | State::Asked) = (Handle::try_current(), state) {
            runtime.spawn(async move {
                if lent.script(sql).await.is_err() {
                    lent.abandon();
                }
            });
        }
    }

    /// Keeps it from going back to its pool.
    pub(super) fn abandon(&mut self) {
        self.parts().1.state = State::Lost;
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        let Some(session) = &mut self.session else { return };
        match session.deadline.state {
            State::Ready => session.used_at = Instant::now(),
            State::Asked if !self.is_being_cleared => self.clear_with("SELECT 1"),
            State::Asked | State::Lost => drop(self.session.take().map(Object::take)),
        }
    }
}
