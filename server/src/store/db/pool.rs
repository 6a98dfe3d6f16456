//! Pools of connections to PostgreSQL, on which every wait has a deadline.
//!
//! A connection can go silent without breaking, as after a failover. sqlx's own pool pings each connection that comes
//! back and waits for ever for the answer, so it would lose its places one by one.

use std::{sync::Arc, time::Duration};

use deadpool::managed::{self, Metrics, Object, PoolError, QueueMode, RecycleError, RecycleResult};
use futures_util::future::{BoxFuture, join_all};
use parking_lot::Mutex;
use sqlx::{ConnectOptions, Connection as _, Executor, PgConnection, postgres::PgConnectOptions};
use tokio::time::{self, Instant};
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

const SILENT: &str = "the database does not answer";

/// Shared by all the connections of a process. When one of them goes silent, the others most likely have too, so all
/// that exist are given up at once and not each at its own deadline.
#[derive(Clone, Default)]
pub(super) struct Silence(Arc<Mutex<CancellationToken>>);

impl Silence {
    /// The deadline of a connection that is about to be made.
    pub(super) fn deadline(&self, limit: Duration) -> Deadline {
        Deadline { limit, silence: self.clone(), given_up: self.0.lock().clone(), is_unanswered: false }
    }
}

/// Limits each wait on one connection.
pub(super) struct Deadline {
    pub(super) limit: Duration,
    silence: Silence,
    given_up: CancellationToken,
    /// Whether the connection has broken or owes an answer, so that it cannot be used again.
    pub(super) is_unanswered: bool,
}

impl Deadline {
    pub(super) async fn wait<T>(&mut self, answer: impl Future<Output = sqlx::Result<T>>) -> Result<T> {
        self.is_unanswered = true;
        let outcome = match self.unless_given_up(time::timeout(self.limit, answer)).await? {
            Ok(outcome) => outcome.map_err(DbError::from),
            Err(_) => Err(self.give_up_all()),
        };
        self.is_unanswered = matches!(outcome, Err(DbError::Connection(_)));
        outcome
    }

    /// For work that may take any time. It ends early only if another connection goes silent.
    pub(super) async fn unless_given_up<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        self.given_up.run_until_cancelled(work).await.ok_or_else(|| DbError::Connection(SILENT.into()))
    }

    fn give_up_all(&self) -> DbError {
        let mut current = self.silence.0.lock();
        if !self.given_up.is_cancelled() {
            tracing::warn!("a connection to the database has gone silent, so all of them are being replaced");
            std::mem::take(&mut *current).cancel();
        }
        DbError::Connection(SILENT.into())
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
            Ok(Ok(session)) => Ok(Lent(Some(session))),
            Ok(Err(PoolError::Backend(error))) => Err(DbError::Connection(error.to_string())),
            Ok(Err(_)) => Err(DbError::Connection("the database has been closed".into())),
            Err(_) => Err(DbError::Connection("no connection could be had in time".into())),
        }
    }

    /// Makes the next borrowers get new connections.
    pub(super) fn drop_idle(&self) {
        self.0.retain(|_, _| false);
    }

    /// It waits a moment for the connections that are lent out.
    pub(super) async fn close(&self) {
        let close_all = async {
            while self.0.status().size > 0 {
                let idle = self.0.retain(|_, _| false).removed;
                if join_all(idle.into_iter().map(|session| close(session.connection))).await.is_empty() {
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

/// A borrowed connection. It goes back to its pool only if it has answered all that it was asked.
pub(super) struct Lent(Option<Object<Connector>>);

impl Lent {
    pub(super) fn parts(&mut self) -> (&mut PgConnection, &mut Deadline) {
        let Session { connection, deadline, .. } = &mut **self.0.as_mut().expect("it is taken only on drop");
        (connection, deadline)
    }

    /// Runs statements that take no parameters, in one round trip.
    pub(super) async fn script(&mut self, sql: impl sqlx::SqlSafeStr) -> Result<()> {
        let (connection, deadline) = self.parts();
        deadline.wait(connection.execute(sqlx::raw_sql(sql))).await.map(drop)
    }

    /// Ends a transaction that its borrower has left open.
    pub(super) async fn roll_back(mut self) {
        if !self.parts().1.is_unanswered && self.script("ROLLBACK").await.is_err() {
            self.abandon();
        }
    }

    /// Keeps it from going back to its pool.
    pub(super) fn abandon(&mut self) {
        self.parts().1.is_unanswered = true;
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        match self.0.take() {
            Some(session) if session.deadline.is_unanswered => drop(Object::take(session)),
            Some(mut session) => session.used_at = Instant::now(),
            None => {}
        }
    }
}
