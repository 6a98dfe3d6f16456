//! Connecting to PostgreSQL, and the advisory locks by which servers share it.
//!
//! | Lock | Held by |
//! |---|---|
//! | 1, the write lock | Each transaction of compound writes, shared. A write that names `Lock::Site` takes it exclusively |
//! | 2, the site lock | Every connection of every server, shared. A migration or a copy takes it exclusively |
//! | 3, the start lock | A process, while it takes the site lock and brings the schema up to date |
//! | 4, the commit lock | A transaction, while it writes its events and counts and commits; see `batch.rs` |
//!
//! Servers of different releases rely on these numbers, so they never change. `lock.rs` has the other locks.

use std::time::Duration;

use futures_util::future::join_all;
use parking_lot::Mutex;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection as _, Executor, PgConnection, postgres::PgConnectOptions};
use tokio::{
    sync::watch,
    time::{self, Instant},
};
use tokio_util::task::AbortOnDropHandle;

use super::{
    access::{Access, Refusal},
    connection::{Connection, Db},
    error::Result,
    notifications::{HEARTBEAT, HEARTBEAT_WAIT, Notifications},
    pool::{self, Connector, KEEPALIVES, Pool, SetUp, Silence, WAIT},
    schema,
};

const SHARE_SITE: &str = "SELECT pg_try_advisory_lock_shared(2048, 2)";
const TAKE_SITE: &str = "SELECT pg_try_advisory_lock(2048, 2)";
const RELEASE_SITE: &str = "SELECT pg_advisory_unlock(2048, 2)";
const TAKE_START: &str = "SELECT pg_advisory_lock(2048, 3)";
const RELEASE_START: &str = "SELECT pg_advisory_unlock(2048, 3)";

/// Every query has an index to use, but a plan that was made while a table was small would go on scanning it.
const SETTINGS: &str = "SET enable_seqscan = off; SET jit = off";
/// A commit waits for the disk whatever the database's default is.
const WRITER_SETTINGS: &str = "SET enable_hashjoin = off; SET enable_mergejoin = off; \
    SET plan_cache_mode = force_generic_plan; SET default_transaction_isolation = 'read committed'; \
    SET bytea_output = hex; \
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

const PLAY_READERS: usize = 5;
const BROWSE_READERS: usize = 4;
/// How many batches of compound writes a process may have under way.
pub(super) const COMPOUND_WRITERS: usize = 3;

/// PostgreSQL cancels a server's statement after this long. A connection that is quiet for longer is given up.
const STATEMENT_TIME: Duration = Duration::from_secs(8);
/// The same for a write that locks the whole site, which may have to go through all of a player's games.
pub(super) const SITE_WRITE_TIME: Duration = Duration::from_secs(60);
/// The time that is added to those for the answer to arrive.
pub(super) const ANSWER_TIME: Duration = Duration::from_secs(2);
/// An admin command may go through every row of a large site in one statement.
const COMMAND_TIME: Duration = Duration::from_secs(3600);

/// A connection that has not been needed for this long is closed.
const IDLE_TIME: Duration = Duration::from_secs(60);

pub(super) struct Postgres {
    pub(super) play: Pool,
    pub(super) browse: Pool,
    pub(super) writers: Pool,
    pub(super) notifications: Notifications,
    /// Holds the site lock even while the pools have no connection.
    first: Mutex<Option<PgConnection>>,
    /// A server has none, since it asks the same question on the connection on which it listens.
    watchdog: Mutex<Option<Watchdog>>,
    /// The version of the schema, once a connection has found it to be newer than this release's.
    newer_schema: watch::Sender<Option<i64>>,
}

impl Postgres {
    /// Returns the version of the schema too.
    pub(super) async fn open(options: &PgConnectOptions, access: Access, known: i64) -> Result<(Self, i64), Refusal> {
        // PgBouncer refuses a connection that sets `extra_float_digits`, and no column holds a float.
        let options = options.clone().application_name("twenty48").extra_float_digits(None).disable_statement_logging();
        let silence = Silence::default();
        let pool = |size, limit, set_up| {
            Pool::new(size, Connector { options: options.clone(), set_up, silence: silence.clone(), limit })
        };
        let start_up = silence.deadline(COMMAND_TIME);
        let first = time::timeout(WAIT * 3, options.connect()).await;
        let mut first = first.map_err(|_| Refusal::Unreachable("it does not answer".into()))??;
        let mut watchdog = Some(Watchdog::start(pool(1, HEARTBEAT_WAIT * 2, set_up(None, String::new()))));
        let migrator = pool(1, COMMAND_TIME, set_up(None, String::new()));
        let schema = start_up.unless_given_up(prepare(&mut first, &migrator, access, known)).await;
        let schema = schema.map_err(Refusal::from).flatten();
        migrator.close().await;
        if let Some(watchdog) = watchdog.take_if(|_| access == Access::Serve || schema.is_err()) {
            watchdog.stop().await;
        }
        let schema = match schema {
            Ok(schema) => schema,
            Err(refusal) => {
                pool::close(first).await;
                return Err(refusal);
            }
        };
        let newer_schema = watch::Sender::new(None);
        let server = (access == Access::Serve).then(|| ServerCheck { known, newer_schema: newer_schema.clone() });
        let (limit, settings) = match server {
            Some(_) => (
                STATEMENT_TIME + ANSWER_TIME,
                format!("{SETTINGS}; SET statement_timeout = {}", STATEMENT_TIME.as_millis()),
            ),
            None => (COMMAND_TIME, SETTINGS.into()),
        };
        let play = pool(PLAY_READERS, limit, set_up(server.clone(), settings.clone()));
        let postgres = Self {
            notifications: Notifications::new(play.clone(), options.clone(), silence.clone()),
            play,
            browse: pool(BROWSE_READERS, limit, set_up(server.clone(), settings.clone())),
            // One more is for plain moves.
            writers: pool(COMPOUND_WRITERS + 1, limit, set_up(server, format!("{settings}; {WRITER_SETTINGS}"))),
            first: Mutex::new(Some(first)),
            watchdog: Mutex::new(watchdog),
            newer_schema,
        };
        Ok((postgres, schema))
    }

    /// Waits until a connection finds that a newer release has migrated the database, and returns that version.
    pub(super) async fn newer_schema(&self) -> i64 {
        let found = self.newer_schema.subscribe().wait_for(Option::is_some).await.ok().and_then(|found| *found);
        found.expect("the sender lives as long as `self`")
    }

    /// Closes the connections that a busy time has left over, for ever.
    pub(super) async fn close_idle(&self) {
        loop {
            time::sleep(IDLE_TIME / 4).await;
            join_all([&self.play, &self.browse, &self.writers].map(|pool| pool.close_idle(IDLE_TIME))).await;
        }
    }

    pub(super) async fn close(&self) {
        let (first, watchdog) = (self.first.lock().take(), self.watchdog.lock().take());
        tokio::join!(
            join_all([&self.play, &self.browse, &self.writers].map(Pool::close)),
            join_all(first.map(pool::close)),
            join_all(watchdog.map(Watchdog::stop))
        );
    }
}

/// Keeps asking whether the database answers, so that a wait that may rightly be long ends soon if it does not.
struct Watchdog {
    pool: Pool,
    task: AbortOnDropHandle<()>,
}

impl Watchdog {
    fn start(pool: Pool) -> Self {
        let asked = pool.clone();
        let task = tokio::spawn(async move {
            loop {
                if let Ok(mut lent) = asked.lend().await {
                    let (connection, deadline) = lent.parts();
                    drop(deadline.heartbeat(connection.ping()).await);
                }
                time::sleep(HEARTBEAT / 2).await;
            }
        });
        Self { pool, task: AbortOnDropHandle::new(task) }
    }

    async fn stop(self) {
        self.pool.close().await;
        drop(self.task);
    }
}

/// Takes the locks that `access` needs on `first`, checks the schema, and migrates it if `access` may.
///
/// A migration runs only while no other server is connected, so no server ever meets tables that it does not know.
async fn prepare(first: &mut PgConnection, pool: &Pool, access: Access, known: i64) -> Result<i64, Refusal> {
    first.execute(KEEPALIVES).await?;
    if access.locks() {
        // Servers that start together take turns here, so that none mistakes another for an older server.
        take_start_lock(first).await?;
        if !try_lock(first, if access == Access::Serve { SHARE_SITE } else { TAKE_SITE }).await? {
            return Err(Refusal::InUse);
        }
    }
    let db = &mut Db::new(Connection::Postgres(pool.lend().await?));
    let mut schema = schema::inspect(db, access, known).await?;
    if access.migrates() && schema == known {
        // This applies nothing, and checks that the migrations that were applied are this release's.
        schema::migrate(db, known).await?;
    } else if access.migrates() {
        take_site_alone(first).await?;
        schema::migrate(db, known).await?;
        first.execute(RELEASE_SITE).await?;
        schema = known;
    }
    if access.locks() {
        first.execute(RELEASE_START).await?;
    }
    Ok(schema)
}

/// It waits for as long as the database answers, since another server's migration takes as long as its data needs.
async fn take_start_lock(connection: &mut PgConnection) -> Result<(), sqlx::Error> {
    let mut taking = connection.execute(TAKE_START);
    if let Ok(taken) = time::timeout(WAIT * 2, &mut taking).await {
        return taken.map(drop);
    }
    tracing::info!("waiting for another server to finish starting; it may be migrating the database");
    taking.await.map(drop)
}

/// It waits a little, since PostgreSQL frees a stopped server's lock a moment after the server has gone.
async fn take_site_alone(connection: &mut PgConnection) -> Result<(), Refusal> {
    let deadline = Instant::now() + WAIT;
    while !try_lock(connection, TAKE_SITE).await? {
        if Instant::now() >= deadline {
            return Err(Refusal::OlderServers);
        }
        time::sleep(Duration::from_millis(50)).await;
    }
    Ok(())
}

async fn try_lock(connection: &mut PgConnection, lock: &'static str) -> Result<bool, sqlx::Error> {
    sqlx::query_scalar(lock).fetch_one(connection).await
}

/// What a server does on each new connection. A server that lost all its connections also lost the site lock, and a
/// newer release may have migrated the database in the meantime.
#[derive(Clone)]
struct ServerCheck {
    known: i64,
    newer_schema: watch::Sender<Option<i64>>,
}

impl ServerCheck {
    async fn run(&self, connection: &mut PgConnection) -> Result<(), sqlx::Error> {
        if !try_lock(connection, SHARE_SITE).await? {
            return Err(sqlx::Error::Protocol("a migration or a copy has the database".into()));
        }
        let found: i64 = sqlx::query_scalar("SELECT MAX(version) FROM _sqlx_migrations").fetch_one(connection).await?;
        if found > self.known {
            self.newer_schema.send_replace(Some(found));
            return Err(sqlx::Error::Protocol("a newer release has migrated the database".into()));
        }
        Ok(())
    }
}

fn set_up(server: Option<ServerCheck>, settings: String) -> SetUp {
    Box::new(move |connection| {
        let (server, settings) = (server.clone(), settings.clone());
        Box::pin(async move {
            if let Some(server) = server {
                server.run(connection).await?;
            }
            connection.execute(AssertSqlSafe(format!("{KEEPALIVES}; {settings}"))).await.map(drop)
        })
    })
}

/// Makes an empty database on a scratch server, which is named by a URL with no database, and returns its URL.
pub(crate) async fn create_scratch_database(server: &str) -> Result<String> {
    let name = format!("scratch_{:x}", rand::random::<u64>());
    let mut connection = PgConnection::connect(&format!("{server}/postgres")).await?;
    connection.execute(AssertSqlSafe(format!("CREATE DATABASE {name}"))).await?;
    Ok(format!("{server}/{name}"))
}
