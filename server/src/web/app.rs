//! The state that every route and socket of a running server shares.

use std::sync::Arc;

use axum::extract::State;
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use utoipa_axum::router::OpenApiRouter;

use super::idle::IdleConnections;
use crate::{config::Config, services::Services};

pub(crate) type AppState = State<Arc<App>>;

/// Routes that also describe themselves in the OpenAPI document.
pub(crate) type Routes = OpenApiRouter<Arc<App>>;

pub(crate) struct App {
    pub(crate) config: Config,
    pub(crate) services: Services,
    /// It is cancelled when the server begins to shut down.
    pub(crate) stopping: CancellationToken,
    /// The connections, requests and sockets that a shutdown waits for.
    pub(crate) tasks: TaskTracker,
    pub(super) idle: IdleConnections,
}

impl App {
    pub(crate) fn new(config: Config, services: Services) -> Self {
        let idle = IdleConnections::new(config.max_idle_connections);
        Self { config, services, stopping: CancellationToken::new(), tasks: TaskTracker::new(), idle }
    }
}
