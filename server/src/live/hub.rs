//! The hub, which passes each change of a game to its watchers, and lets sockets notice that a player has changed.

use std::{
    collections::{HashMap, HashSet},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{
    sync::{
        Notify,
        broadcast::{
            self,
            error::{RecvError, TryRecvError},
        },
        watch,
    },
    time::{self, Instant},
};
use twenty48_protocol::PlayerSummary;

use crate::{
    domain::{
        event::Event,
        game::Snapshot,
        keys::{GameKey, PlayerKey},
    },
    store::Store,
};

/// A watcher that is more than this many updates behind skips to the newest game.
const BACKLOG: usize = 16;
/// Up to this many watchers of a game get every move. In a larger audience each watcher pauses between updates, for a
/// time that grows with the audience, so that one game costs at most 5,000 messages a second.
const SMALL_AUDIENCE: usize = 8;
const PAUSE_PER_WATCHER: Duration = Duration::from_micros(200);
const EPOCHS: usize = 1024;

pub(crate) struct Hub {
    watched: Mutex<HashMap<GameKey, Channel>>,
    /// Watched games that must be read again.
    stale: Mutex<HashSet<GameKey>>,
    has_stale: Notify,
    /// A player's *epoch* is a counter that goes up when the player changes. Many players share each counter, which
    /// only makes a socket check its token needlessly now and then.
    epochs: Box<[AtomicU64]>,
    pub(crate) ranks_changed: watch::Sender<()>,
}

struct Channel {
    updates: broadcast::Sender<Update>,
    player: PlayerKey,
    version: Version,
}

#[derive(Clone)]
struct Update {
    snapshot: Arc<Snapshot>,
    audience: usize,
}

/// Tells whether a snapshot is newer than another. It includes the player, since a rename does not change a revision.
pub(crate) struct Version(i64, Arc<PlayerSummary>);

impl Version {
    pub(crate) fn of(snapshot: &Snapshot) -> Self {
        Self(snapshot.game.revision, snapshot.player.clone())
    }

    pub(crate) fn revision(&self) -> i64 {
        self.0
    }

    pub(crate) fn is_behind(&self, snapshot: &Snapshot) -> bool {
        self.0 < snapshot.game.revision || self.0 == snapshot.game.revision && self.1 != snapshot.player
    }
}

impl Hub {
    pub(crate) fn new() -> Self {
        Self {
            watched: Mutex::default(),
            stale: Mutex::default(),
            has_stale: Notify::new(),
            epochs: (0..EPOCHS).map(|_| AtomicU64::new(0)).collect(),
            ranks_changed: watch::Sender::new(()),
        }
    }

    pub(crate) fn on_event(&self, event: Event) {
        match event {
            Event::Player(player) => {
                self.epoch_of(player).fetch_add(1, Ordering::SeqCst);
                self.mark_stale(|channel| channel.player == player);
            }
            Event::Game(game) if self.watched.lock().contains_key(&game) => {
                self.stale.lock().insert(game);
                self.has_stale.notify_one();
            }
            Event::Game(_) | Event::Saved(_) => {}
            Event::Ranks => self.ranks_changed.send_replace(()),
            Event::AnyGame => self.mark_stale(|_| true),
            Event::Anything => {
                self.epochs.iter().for_each(|epoch| _ = epoch.fetch_add(1, Ordering::SeqCst));
                self.mark_stale(|_| true);
                self.ranks_changed.send_replace(());
            }
        }
    }

    /// While this stays the same, so do the player's name and tokens.
    pub(crate) fn epoch(&self, player: PlayerKey) -> u64 {
        self.epoch_of(player).load(Ordering::SeqCst)
    }

    fn epoch_of(&self, player: PlayerKey) -> &AtomicU64 {
        &self.epochs[player.0 as usize % EPOCHS]
    }

    fn mark_stale(&self, is_stale: impl Fn(&Channel) -> bool) {
        let watched = self.watched.lock();
        self.stale.lock().extend(watched.iter().filter(|(_, channel)| is_stale(channel)).map(|(&game, _)| game));
        self.has_stale.notify_one();
    }

    /// Passes a committed game to its watchers, unless they have had it. It never waits for them.
    /// Returns whether that changed the player that they see.
    pub(crate) fn publish(&self, snapshot: &Arc<Snapshot>) -> bool {
        let mut watched = self.watched.lock();
        let channel = watched.get_mut(&snapshot.game.key).filter(|channel| channel.version.is_behind(snapshot));
        let Some(channel) = channel else { return false };
        channel.player = snapshot.game.player;
        let Version(_, old_player) = std::mem::replace(&mut channel.version, Version::of(snapshot));
        drop(channel.updates.send(Update { snapshot: snapshot.clone(), audience: channel.updates.receiver_count() }));
        old_player != snapshot.player
    }

    /// Publishes a snapshot whose player came from checking a token. That name may be from before a rename, so if it
    /// differs from the one that the watchers have, the game is read again.
    pub(crate) fn publish_as_caller(&self, snapshot: &Arc<Snapshot>) {
        if self.publish(snapshot) {
            self.on_event(Event::Game(snapshot.game.key));
        }
    }

    /// `snapshot` may already be out of date, so the caller reads the game again afterwards.
    pub(crate) fn watch(self: &Arc<Self>, snapshot: &Snapshot) -> Watch {
        let (game, player) = (snapshot.game.key, snapshot.game.player);
        let channel = || Channel { updates: broadcast::Sender::new(BACKLOG), player, version: Version::of(snapshot) };
        let updates = self.watched.lock().entry(game).or_insert_with(channel).updates.subscribe();
        Watch { hub: self.clone(), game, updates: Some(updates), paused_until: None }
    }

    /// Reads stale games again and publishes them, for ever.
    pub(crate) async fn refresh(&self, store: &Store) {
        loop {
            self.has_stale.notified().await;
            let keys = self.stale.lock().drain().collect::<Vec<_>>();
            for keys in keys.chunks(256) {
                let Ok(snapshots) = store.games(keys).await else {
                    self.stale.lock().extend(keys);
                    self.has_stale.notify_one();
                    time::sleep(Duration::from_millis(200)).await;
                    continue;
                };
                // Dropping a deleted game's channel is what tells its watchers.
                for gone in keys.iter().filter(|&&key| snapshots.iter().all(|snapshot| snapshot.game.key != key)) {
                    self.watched.lock().remove(gone);
                }
                snapshots.into_iter().for_each(|snapshot| _ = self.publish(&Arc::new(snapshot)));
            }
        }
    }
}

/// One socket's subscription to one game.
pub(crate) struct Watch {
    hub: Arc<Hub>,
    game: GameKey,
    /// It is `None` only while the watch is being dropped.
    updates: Option<broadcast::Receiver<Update>>,
    paused_until: Option<Instant>,
}

impl Watch {
    /// The next version of the game, or `None` once it has been deleted. It is safe to cancel.
    pub(crate) async fn next(&mut self) -> Option<Arc<Snapshot>> {
        if let Some(until) = self.paused_until {
            Box::pin(time::sleep_until(until)).await;
        }
        let mut skips = self.paused_until.is_some();
        let updates = self.updates.as_mut()?;
        let mut update = loop {
            match updates.recv().await {
                Ok(update) => break update,
                Err(RecvError::Lagged(_)) => skips = true,
                Err(RecvError::Closed) => return None,
            }
        };
        while skips && let Some(newer) = self.try_update() {
            update = newer;
        }
        // The jitter keeps a crowd from waking all at once.
        let pause = || PAUSE_PER_WATCHER.mul_f64(update.audience as f64 * rand::random_range(0.5..1.5));
        self.paused_until = (update.audience > SMALL_AUDIENCE).then(|| Instant::now() + pause());
        Some(update.snapshot)
    }

    /// The next version of the game, if one is waiting.
    pub(crate) fn try_next(&mut self) -> Option<Arc<Snapshot>> {
        self.try_update().map(|update| update.snapshot)
    }

    fn try_update(&mut self) -> Option<Update> {
        loop {
            match self.updates.as_mut()?.try_recv() {
                Err(TryRecvError::Lagged(_)) => {}
                update => return update.ok(),
            }
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let mut watched = self.hub.watched.lock();
        self.updates = None;
        if watched.get(&self.game).is_some_and(|channel| channel.updates.receiver_count() == 0) {
            watched.remove(&self.game);
        }
    }
}
