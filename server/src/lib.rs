//! The twenty48 server. `ARCHITECTURE.md` describes its layers, each of which uses only those below it.
//!
//! This crate is internal. Programs should use the HTTP API, or `twenty48-client`.

mod announcement;
mod clock;
mod config;
mod domain;
mod http;
mod live;
mod metrics;
mod openapi;
mod router;
mod server;
mod services;
mod socket;
mod store;
mod web;

pub use clock::Clock;
pub use config::Config;
pub use domain::{blocked_words::BlockedWords, judgement::reviewed_game, moderation::ListedPlayer, site::SiteOptions};
pub use server::{Server, StartError};
pub use services::{
    admin::{Admin, AdminError},
    admin_checks::CheckOutcome,
    read_only_admin::ReadOnlyAdmin,
};
pub use store::{Database, OpenError, RemovedGame, Verdict};

/// Support for tests and benchmarks that run a real server.
pub mod testing {
    pub use crate::store::{Population, ScratchDatabase};
}
