//! How servers on one PostgreSQL database tell each other of changes at once, with `NOTIFY` and `LISTEN`.
//!
//! A notification only says what to read again, and it can be lost. The `events` table and a sweep make up for that.

use std::{collections::BTreeSet, time::Duration};

use parking_lot::Mutex;
use sqlx::{
    Executor,
    postgres::{PgConnectOptions, PgListener, PgPoolOptions},
};
use tokio::{
    sync::Notify,
    time::{self, Instant},
};

use super::{
    error::Result,
    pool::{KEEPALIVES, Pool, Silence, WAIT},
};
use crate::domain::{
    event::{Event, Listener},
    keys::GameKey,
};

const CHANNEL: &str = "twenty48";
/// The least time between two sends. The changes in between are sent together.
const SEND_PAUSE: Duration = Duration::from_millis(20);
/// A payload holds 8,000 bytes, and a key takes at most 20.
const KEYS_PER_PAYLOAD: usize = 350;
/// A server can die between a commit and its notification, so all watched games are read again this often.
const SWEEP: Duration = Duration::from_secs(5);

/// A connection that only listens would never notice that it had gone silent, so it asks a question this often.
pub(super) const HEARTBEAT: Duration = Duration::from_secs(1);
pub(super) const HEARTBEAT_WAIT: Duration = Duration::from_secs(4);

pub(super) struct Notifications {
    /// For sending.
    pool: Pool,
    /// For listening.
    options: PgConnectOptions,
    silence: Silence,
    /// Each payload starts with this random word, so that a server can skip its own.
    origin: String,
    unsent: Mutex<Unsent>,
    has_unsent: Notify,
}

#[derive(Default)]
struct Unsent {
    games: BTreeSet<GameKey>,
    events: bool,
}

impl Notifications {
    pub(super) fn new(pool: Pool, options: PgConnectOptions, silence: Silence) -> Self {
        let origin = format!("{:x}", rand::random::<u64>());
        Self { pool, options, silence, origin, unsent: Mutex::default(), has_unsent: Notify::new() }
    }

    /// Queues a notification that these games changed, and of whether the `events` table has new rows.
    pub(super) fn announce(&self, games: impl Iterator<Item = GameKey>, events: bool) {
        let mut unsent = self.unsent.lock();
        unsent.games.extend(games);
        unsent.events |= events;
        if unsent.events || !unsent.games.is_empty() {
            self.has_unsent.notify_one();
        }
    }

    /// Sends and receives for ever. It wakes `has_events` when another server has added rows to `events`.
    pub(super) async fn run(&self, listener: &Listener, has_events: &Notify) {
        let receive = async {
            loop {
                if let Err(error) = self.receive_until_lost(listener, has_events).await {
                    tracing::debug!(%error, "cannot listen for notifications");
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
        tokio::join!(self.send(), receive, sweep);
    }

    /// Notifications go after the commit, because transactions that hold a `NOTIFY` must commit one at a time.
    async fn send(&self) {
        loop {
            self.has_unsent.notified().await;
            let Unsent { games, events } = std::mem::take(&mut *self.unsent.lock());
            let games = games.iter().map(|game| game.0.to_string()).collect::<Vec<_>>();
            let words =
                games.chunks(KEYS_PER_PAYLOAD).map(|keys| keys.join(" ")).chain(events.then(|| "events".into()));
            let payloads = words.map(|words| format!("{} {words}", self.origin)).collect::<Vec<_>>();
            let notify = sqlx::query("SELECT pg_notify($1, payload) FROM unnest($2) AS payload");
            let sent = async {
                let mut lent = self.pool.lend().await?;
                let (connection, deadline) = lent.parts();
                deadline.wait(notify.bind(CHANNEL).bind(payloads).execute(connection)).await
            };
            if let Err(error) = sent.await {
                tracing::debug!(%error, "a notification was lost");
            }
            time::sleep(SEND_PAUSE).await;
        }
    }

    async fn receive_until_lost(&self, listener: &Listener, has_events: &Notify) -> Result<()> {
        let mut deadline = self.silence.deadline(HEARTBEAT_WAIT);
        // sqlx listens only through a pool. This one closes its connection when it gets it back.
        let pool = PgPoolOptions::new().max_connections(1).acquire_timeout(WAIT).idle_timeout(None).max_lifetime(None);
        let pool = pool.after_release(|_, _| Box::pin(async { Ok(false) })).connect_lazy_with(self.options.clone());
        let mut notifications = PgListener::connect_with(&pool).await?;
        notifications.eager_reconnect(false);
        deadline.wait(notifications.execute(KEEPALIVES)).await?;
        deadline.wait(notifications.listen(CHANNEL)).await?;
        listener(Event::AnyGame);
        let mut heartbeat = Instant::now() + HEARTBEAT;
        loop {
            let Ok(received) = time::timeout_at(heartbeat, notifications.try_recv()).await else {
                deadline.heartbeat(notifications.execute("SELECT 1")).await?;
                heartbeat = Instant::now() + HEARTBEAT;
                continue;
            };
            let Some(notification) = received? else { return Ok(()) };
            let mut words = notification.payload().split(' ');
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
    }
}
