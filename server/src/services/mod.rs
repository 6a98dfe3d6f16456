//! What the server does for its callers, whether they use HTTP or a socket. Each service owns its rate limits.

pub(crate) mod admin;
pub(crate) mod admin_checks;
mod contests;
pub(crate) mod exports;
mod fair_play;
pub(crate) mod games;
mod hints;
mod housekeeping;
mod leaderboards;
pub(crate) mod limit;
mod live_games;
pub(crate) mod players;
mod pool;
pub(crate) mod read_only_admin;
mod replays;
mod reviews;
mod searches;
mod turns;

use std::sync::Arc;

use self::{
    contests::Contests, exports::Exports, fair_play::FairPlay, games::Games, hints::Hints, leaderboards::Leaderboards,
    limit::Limits, live_games::LiveGames, players::Players, replays::Replays, reviews::Reviews,
};
use crate::{
    clock::Clock,
    config::Config,
    domain::error::Result,
    live::{hub::Hub, shared_read::SharedRead, socket_caps::SocketCaps},
    metrics::Metrics,
    store::{Access, OpenError, Store},
};

pub(crate) struct Services {
    pub(crate) players: Players,
    pub(crate) games: Arc<Games>,
    pub(crate) live_games: LiveGames,
    pub(crate) replays: Arc<Replays>,
    pub(crate) exports: Exports,
    pub(crate) hints: Hints,
    pub(crate) reviews: Reviews,
    pub(crate) fair_play: FairPlay,
    pub(crate) leaderboards: Leaderboards,
    pub(crate) contests: Arc<Contests>,
    pub(crate) socket_caps: SocketCaps,
    pub(crate) metrics: Metrics,
    store: Arc<Store>,
    hub: Arc<Hub>,
    clock: Clock,
    health: SharedRead<Result<()>>,
}

impl Services {
    pub(crate) async fn open(config: &Config) -> Result<Self, OpenError> {
        let hub = Arc::new(Hub::new());
        let listener = Arc::new({
            let hub = hub.clone();
            move |event| hub.on_event(event)
        });
        let store = Arc::new(Store::open(&config.database, Access::Serve, config.clock.clone(), listener).await?);
        // Deadlines may have passed while no server was running. If this fails, the background tries again and says why.
        drop(store.settle_overdue().await);
        let metrics = Metrics::new(store.metrics());
        let limits = Limits::new(config.rate_limits.then(|| config.clock.clone()));
        let replays = Arc::new(Replays::new(store.clone(), &metrics));
        let games = Arc::new(Games::new(store.clone(), hub.clone(), replays.clone(), config, &limits, &metrics));
        let hints = Hints::new(games.clone(), config.engines.clone(), &limits, &metrics);
        let contests = Arc::new(Contests::new(store.clone(), config, &limits));
        let per_address = if config.rate_limits { config.max_sockets_per_address } else { usize::MAX };
        Ok(Self {
            players: Players::new(store.clone(), hub.clone(), contests.clone(), &config.site, &limits),
            live_games: LiveGames::new(store.clone(), config.clock.clone()),
            exports: Exports::new(store.clone(), &limits),
            reviews: Reviews::new(replays.clone(), &hints, config, &limits, &metrics),
            fair_play: FairPlay::new(store.clone(), &hints, config, &metrics),
            leaderboards: Leaderboards::new(store.clone(), &hub, config.clock.clone()),
            contests,
            socket_caps: SocketCaps::new(config.max_sockets, per_address, metrics.sockets.clone()),
            hints,
            games,
            replays,
            metrics,
            store,
            hub,
            clock: config.clock.clone(),
            health: SharedRead::new(),
        })
    }

    /// Succeeds while moves can be played.
    pub(crate) async fn check_health(&self) -> Result<()> {
        self.health.get(self.store.ping()).await
    }

    /// Keeps watchers up to date, ends contests, works out reviews, checks games and deletes what has expired, for ever.
    pub(crate) async fn run_in_background(&self) {
        tokio::join!(
            self.store.follow(),
            self.hub.refresh(&self.store),
            self.leaderboards.run_feeds(),
            self.contests.keep_deadlines(),
            self.reviews.work(),
            self.fair_play.work(self.hub.ranks_changed.subscribe()),
            housekeeping::run(&self.store, &self.clock)
        );
    }

    /// Resolves if a newer release migrates the database.
    pub(crate) async fn outdated(&self) -> OpenError {
        self.store.outdated().await
    }

    /// Finishes the writes in flight, and closes the database.
    pub(crate) async fn close(&self) {
        self.store.close().await;
    }
}
