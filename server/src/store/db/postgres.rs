//! Connecting to PostgreSQL, and the advisory locks by which servers share it.
//!
//! | Lock | Held by |
//! |---|---|
//! | 1, the write lock | Each transaction of compound writes; see `connection.rs` |
//! | 2, the site lock | Every connection of every server, shared. A migration or a copy takes it exclusively |
//! | 3, the start lock | A process, while it takes the site lock and brings the schema up to date |
//!
//! Servers of different releases rely on these numbers, so they never change.

use std::time::Duration;

use parking_lot::Mutex;
use sqlx::{
    AssertSqlSafe, ConnectOptions, Connection as _, Executor, PgConnection, PgPool,
    postgres::{PgConnectOptions, PgPoolOptions},
};
use tokio::{
    sync::watch,
    time::{self, Instant},
};

use super::{
    access::{Access, Refusal},
    connection::{Connection, Db},
    error::Result,
    notifications::Notifications,
    schema,
};

const SHARE_SITE: &str = "SELECT pg_try_advisory_lock_shared(2048, 2)";
const TAKE_SITE: &str = "SELECT pg_try_advisory_lock(2048, 2)";
const RELEASE_SITE: &str = "SELECT pg_advisory_unlock(2048, 2)";
const TAKE_START: &str = "SELECT pg_advisory_lock(2048, 3)";
const RELEASE_START: &str = "SELECT pg_advisory_unlock(2048, 3)";

/// Every query has an index to use, but a plan that was made while a table was small would go on scanning it.
const READER_SETTINGS: &str = "SET enable_seqscan = off; SET jit = off";
/// A commit waits for the disk whatever the database's default is, and a frozen server cannot keep the write lock.
const WRITER_SETTINGS: &str = "SET enable_seqscan = off; SET jit = off; SET enable_hashjoin = off; \
    SET enable_mergejoin = off; SET plan_cache_mode = force_generic_plan; \
    SET default_transaction_isolation = 'read committed'; SET idle_in_transaction_session_timeout = '20s'; \
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

/// One of these listens for notifications.
const PLAY_READERS: u32 = 6;
const BROWSE_READERS: u32 = 4;
const WAIT: Duration = Duration::from_secs(3);

pub(super) struct Postgres {
    pub(super) play: PgPool,
    pub(super) browse: PgPool,
    pub(super) writers: PgPool,
    pub(super) notifications: Notifications,
    /// Holds the site lock even while the pools have no connection.
    first: Mutex<Option<PgConnection>>,
    /// The version of the schema, once a connection has found it to be newer than this release's.
    newer_schema: watch::Sender<Option<i64>>,
}

impl Postgres {
    /// Returns the version of the schema too.
    pub(super) async fn open(options: &PgConnectOptions, access: Access, known: i64) -> Result<(Self, i64), Refusal> {
        let options = options.clone().application_name("twenty48").disable_statement_logging();
        // A pool would retry in silence, and then report only that time ran out.
        let first = time::timeout(WAIT * 3, options.connect()).await;
        let mut first = first.map_err(|_| Refusal::Unreachable("it does not answer".into()))??;
        let schema = match prepare(&mut first, &options, access, known).await {
            Ok(schema) => schema,
            Err(refusal) => {
                close(first).await;
                return Err(refusal);
            }
        };
        let newer_schema = watch::Sender::new(None);
        let server = (access == Access::Serve).then(|| ServerCheck { known, newer_schema: newer_schema.clone() });
        let play = pool(&options, PLAY_READERS, READER_SETTINGS, server.clone());
        let postgres = Self {
            notifications: Notifications::new(play.clone()),
            play,
            browse: pool(&options, BROWSE_READERS, READER_SETTINGS, server.clone()),
            writers: pool(&options, 2, WRITER_SETTINGS, server),
            first: Mutex::new(Some(first)),
            newer_schema,
        };
        Ok((postgres, schema))
    }

    /// Waits until a connection finds that a newer release has migrated the database, and returns that version.
    pub(super) async fn newer_schema(&self) -> i64 {
        let found = self.newer_schema.subscribe().wait_for(Option::is_some).await.ok().and_then(|found| *found);
        found.expect("the sender lives as long as `self`")
    }

    pub(super) async fn close(&self) {
        tokio::join!(self.play.close(), self.browse.close(), self.writers.close());
        let first = self.first.lock().take();
        if let Some(first) = first {
            close(first).await;
        }
    }
}

/// Takes the locks that `access` needs on `first`, checks the schema, and migrates it if `access` may.
///
/// A migration runs only while no other server is connected, so no server ever meets tables that it does not know.
async fn prepare(
    first: &mut PgConnection,
    options: &PgConnectOptions,
    access: Access,
    known: i64,
) -> Result<i64, Refusal> {
    if access.locks() {
        // Servers that start together take turns here, so that none mistakes another for an older server.
        take_start_lock(first).await?;
        if !try_lock(first, if access == Access::Serve { SHARE_SITE } else { TAKE_SITE }).await? {
            return Err(Refusal::InUse);
        }
    }
    let pool = PgPoolOptions::new().max_connections(1).acquire_timeout(WAIT).connect_lazy_with(options.clone());
    let inspect_and_migrate = async {
        let db = &mut Db::new(Connection::Postgres(pool.acquire().await?));
        let found = schema::inspect(db, access, known).await?;
        if !access.migrates() {
            return Ok(found);
        }
        if found == known {
            // This applies nothing, and checks that the migrations that were applied are this release's.
            return schema::migrate(db, known).await.map(|()| known);
        }
        take_site_alone(first).await?;
        schema::migrate(db, known).await?;
        first.execute(RELEASE_SITE).await?;
        Ok(known)
    };
    let outcome = inspect_and_migrate.await;
    pool.close().await;
    if access.locks() && outcome.is_ok() {
        first.execute(RELEASE_START).await?;
    }
    outcome
}

/// It waits with no time limit, since another server's migration takes as long as its data needs.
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

async fn close(mut connection: PgConnection) {
    // Closing alone would free the locks only when PostgreSQL's process for this connection has exited.
    drop(connection.execute("SELECT pg_advisory_unlock_all()").await);
    drop(connection.close().await);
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

fn pool(options: &PgConnectOptions, size: u32, settings: &'static str, server: Option<ServerCheck>) -> PgPool {
    (PgPoolOptions::new().max_connections(size).acquire_timeout(WAIT))
        .after_connect(move |connection, _| {
            let server = server.clone();
            Box::pin(async move {
                if let Some(server) = server {
                    server.run(connection).await?;
                }
                connection.execute(settings).await.map(drop)
            })
        })
        .connect_lazy_with(options.clone())
}

/// Makes an empty database on a scratch server, which is named by a URL with no database, and returns its URL.
pub(crate) async fn create_scratch_database(server: &str) -> Result<String> {
    let name = format!("scratch_{:x}", rand::random::<u64>());
    let mut connection = PgConnection::connect(&format!("{server}/postgres")).await?;
    connection.execute(AssertSqlSafe(format!("CREATE DATABASE {name}"))).await?;
    Ok(format!("{server}/{name}"))
}
