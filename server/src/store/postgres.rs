//! What is particular to PostgreSQL.
//!
//! Servers cannot deadlock, because only one transaction at a time ever waits for a row: jobs take one advisory lock
//! first, and a batch of moves skips a locked game. That lock also makes the keys of `events` commit in order.

use std::{collections::BTreeSet, time::Duration};

use parking_lot::Mutex;
use sqlx::{
    ConnectOptions, Connection as _, PgConnection, PgPool,
    postgres::{PgConnectOptions, PgListener, PgPoolOptions},
};
use tokio::{sync::Notify, time};

use super::{
    Access, Event, GameKey, Listener,
    database::Refusal,
    record::PlainMove,
    schema,
    sql::{Connection, Db},
};
use crate::error::Result;

pub(super) const BEGIN_WRITE: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(2048, 1)";
/// Each connection of a server shares the lock that a copy takes for itself.
const SHARE_SITE: &str = "SELECT pg_try_advisory_lock_shared(2048, 2)";
const TAKE_SITE: &str = "SELECT pg_try_advisory_lock(2048, 2)";

/// Every query has an index to use, but a plan made while a table was small would scan it for ever after.
const READER_SETTINGS: &str = "SET enable_seqscan = off; SET jit = off";
/// A commit waits for the disk whatever the site's default, and a frozen server cannot keep the jobs' lock.
const WRITER_SETTINGS: &str = "SET enable_seqscan = off; SET jit = off; SET enable_hashjoin = off; \
    SET enable_mergejoin = off; SET plan_cache_mode = force_generic_plan; \
    SET default_transaction_isolation = 'read committed'; SET idle_in_transaction_session_timeout = '20s'; \
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

const READERS: u32 = 8;
const WAIT: Duration = Duration::from_secs(3);
const CHANNEL: &str = "twenty48";
const NUDGE_PAUSE: Duration = Duration::from_millis(20);
/// A payload holds 8,000 bytes, and a key at most 20.
const KEYS_A_NUDGE: usize = 350;
/// A server can die between a commit and its nudge, so watched games are looked at this often regardless.
const SWEEP: Duration = Duration::from_secs(5);

pub(super) struct Postgres {
    pub(super) readers: PgPool,
    pub(super) writers: PgPool,
    site_lock: Mutex<Option<PgConnection>>,
    /// Tells this server's nudges from the others'.
    origin: String,
    unsent: Mutex<Unsent>,
    has_unsent: Notify,
}

#[derive(Default)]
struct Unsent {
    games: BTreeSet<GameKey>,
    events: bool,
}

impl Postgres {
    pub(super) async fn open(options: &PgConnectOptions, access: Access) -> Result<Self, Refusal> {
        let options = options.clone().application_name("twenty48").disable_statement_logging();
        // A pool would retry in silence, and then report only that time ran out.
        let first = time::timeout(WAIT * 3, options.connect()).await;
        let mut first = first.map_err(|_| Refusal::Unreachable("it does not answer".into()))??;
        let serves = access == Access::Serve;
        if access.locks() {
            let lock = if serves { SHARE_SITE } else { TAKE_SITE };
            if !sqlx::query_scalar(lock).fetch_one(&mut first).await? {
                return Err(Refusal::InUse);
            }
        }
        let postgres = Self {
            readers: pool(&options, READERS, READER_SETTINGS, serves),
            writers: pool(&options, 2, WRITER_SETTINGS, serves),
            site_lock: Mutex::new(Some(first)),
            origin: format!("{:x}", rand::random::<u64>()),
            unsent: Mutex::default(),
            has_unsent: Notify::new(),
        };
        let mut db = Db::new(Connection::Postgres(postgres.readers.acquire().await?));
        let tables = "SELECT CAST(tablename AS TEXT) FROM pg_tables WHERE schemaname = current_schema()";
        schema::inspect(&mut db, tables, access).await?;
        if access.creates() {
            schema::migrate(&mut db).await?;
        }
        Ok(postgres)
    }

    pub(super) async fn close(&self) {
        self.readers.close().await;
        self.writers.close().await;
        let site_lock = self.site_lock.lock().take();
        if let Some(mut connection) = site_lock {
            // Closing alone would free the lock only when the backend gets round to exiting.
            drop(sqlx::query("SELECT pg_advisory_unlock_all()").execute(&mut connection).await);
            drop(connection.close().await);
        }
    }

    pub(super) fn nudge(&self, games: impl Iterator<Item = GameKey>, events: bool) {
        let mut unsent = self.unsent.lock();
        unsent.games.extend(games);
        unsent.events |= events;
        self.has_unsent.notify_one();
    }

    /// Sends nudges, for ever. They go after the commit, because `NOTIFY` makes the commits that hold it queue up.
    pub(super) async fn send_nudges(&self) {
        loop {
            self.has_unsent.notified().await;
            let Unsent { games, events } = std::mem::take(&mut *self.unsent.lock());
            let games = games.iter().map(|game| game.0.to_string()).collect::<Vec<_>>();
            let news = games.chunks(KEYS_A_NUDGE).map(|keys| keys.join(" ")).chain(events.then(|| "events".into()));
            let payloads = news.map(|news| format!("{} {news}", self.origin)).collect::<Vec<_>>();
            let notify = sqlx::query("SELECT pg_notify($1, payload) FROM unnest($2) AS payload");
            if let Err(error) = notify.bind(CHANNEL).bind(payloads).execute(&self.readers).await {
                tracing::debug!(%error, "a nudge was lost");
            }
            time::sleep(NUDGE_PAUSE).await;
        }
    }

    /// Hears the other servers' nudges, for ever. `has_events` is woken when `events` has new rows.
    pub(super) async fn hear_nudges(&self, listener: &Listener, has_events: &Notify) {
        let hear = async {
            loop {
                if let Err(error) = self.hear_until_lost(listener, has_events).await {
                    tracing::debug!(%error, "cannot listen for nudges");
                }
                time::sleep(Duration::from_millis(200)).await;
            }
        };
        let sweep = async {
            loop {
                time::sleep(SWEEP).await;
                listener(Event::AnyGame);
            }
        };
        tokio::join!(hear, sweep);
    }

    async fn hear_until_lost(&self, listener: &Listener, has_events: &Notify) -> Result<(), sqlx::Error> {
        let mut nudges = PgListener::connect_with(&self.readers).await?;
        nudges.eager_reconnect(false);
        nudges.listen(CHANNEL).await?;
        listener(Event::AnyGame);
        while let Some(nudge) = nudges.try_recv().await? {
            let mut words = nudge.payload().split(' ');
            if words.next() == Some(&self.origin) {
                continue;
            }
            for word in words {
                match word.parse() {
                    Ok(key) => listener(Event::Game(GameKey(key))),
                    Err(_) => has_events.notify_one(),
                }
            }
        }
        Ok(())
    }
}

fn pool(options: &PgConnectOptions, size: u32, settings: &'static str, serves: bool) -> PgPool {
    (PgPoolOptions::new().max_connections(size).acquire_timeout(WAIT))
        .after_connect(move |connection, _| {
            Box::pin(async move {
                if serves {
                    sqlx::query(SHARE_SITE).execute(&mut *connection).await?;
                }
                sqlx::Executor::execute(connection, settings).await.map(drop)
            })
        })
        .connect_lazy_with(options.clone())
}

/// Writes a batch in one statement, and so in one round trip.
pub(super) async fn write_moves(connection: &mut PgConnection, moves: &[&PlainMove]) -> Result<Vec<GameKey>> {
    let column = |of: fn(&PlainMove) -> i64| moves.iter().map(|plain| of(plain)).collect::<Vec<_>>();
    let written = sqlx::query_scalar(
        "UPDATE games SET revision = next.built_on + 1, board = next.board, score = next.score, turn = next.turn, \
             tail = next.tail, moved_at = next.moved_at \
         FROM unnest($1, $2, $3, $4, $5, $6, $7) AS next (key, built_on, board, score, turn, tail, moved_at), \
             LATERAL (SELECT ctid FROM games WHERE key = next.key AND revision = next.built_on \
                      FOR NO KEY UPDATE SKIP LOCKED) AS free \
         WHERE games.ctid = free.ctid RETURNING games.key",
    );
    let written = (written.bind(column(|plain| plain.game.0)).bind(column(|plain| plain.built_on)))
        .bind(moves.iter().map(|plain| &plain.board[..]).collect::<Vec<_>>())
        .bind(column(|plain| plain.score))
        .bind(column(|plain| plain.turn))
        .bind(moves.iter().map(|plain| &plain.tail[..]).collect::<Vec<_>>())
        .bind(column(|plain| plain.moved_at));
    Ok(written.fetch_all(connection).await?.into_iter().map(GameKey).collect())
}

/// Moves each sequence past the keys that a copy put in.
pub(super) async fn catch_up_sequences(db: &mut Db) -> Result<()> {
    db.script(
        "SELECT setval(pg_get_serial_sequence('players', 'key'), max(key)) FROM players; \
         SELECT setval(pg_get_serial_sequence('games', 'key'), max(key)) FROM games",
    )
    .await
}
