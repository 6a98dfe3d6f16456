//! The parts of a running server, which every route and socket shares.

use std::sync::Arc;

use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    feeds::Feeds,
    games::Games,
    hints::Hints,
    hub::Hub,
    limits::Limits,
    metrics::Metrics,
    server::Config,
    socket::Gate,
    store::{Access, OpenError, Store},
};

pub(crate) struct App {
    pub(crate) config: Config,
    pub(crate) store: Arc<Store>,
    pub(crate) hub: Arc<Hub>,
    pub(crate) games: Games,
    pub(crate) hints: Hints,
    pub(crate) feeds: Feeds,
    pub(crate) limits: Limits,
    pub(crate) sockets: Gate,
    pub(crate) metrics: Metrics,
    pub(crate) stopping: CancellationToken,
    /// Connections, requests and sockets, which a shutdown waits for.
    pub(crate) tasks: TaskTracker,
}

impl App {
    pub(crate) async fn open(config: Config) -> Result<Arc<Self>, OpenError> {
        let hub = Arc::new(Hub::new());
        let listener = Arc::new({
            let hub = hub.clone();
            move |event| hub.hear(event)
        });
        let store = Arc::new(Store::open(&config.database, Access::Serve, config.clock.clone(), listener).await?);
        let metrics = Metrics::new(store.metrics());
        let per_address = if config.rate_limits { config.max_sockets_per_address } else { usize::MAX };
        Ok(Arc::new(Self {
            games: Games::new(store.clone(), hub.clone(), config.clock.clone(), config.cached_games, &metrics),
            hints: Hints::new(config.engines.clone(), &metrics),
            feeds: Feeds::new(store.clone(), &hub),
            limits: Limits::new(config.rate_limits.then(|| config.clock.clone())),
            sockets: Gate::new(config.max_sockets, per_address, metrics.sockets.clone()),
            stopping: CancellationToken::new(),
            tasks: TaskTracker::new(),
            config,
            store,
            hub,
            metrics,
        }))
    }
}
