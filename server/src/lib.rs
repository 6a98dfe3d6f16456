//! The twenty48 server: routes, sockets, live games and the store.
//!
//! This crate is internal. Programs should use the HTTP API, or `twenty48-client`.

mod admin;
mod app;
mod clock;
mod cursor;
mod error;
mod feeds;
mod games;
mod hints;
mod http;
mod hub;
mod limits;
mod metrics;
mod name;
mod pool;
mod secrets;
mod server;
mod socket;
mod store;
mod view;

pub use admin::{Admin, AdminError};
pub use clock::Clock;
pub use server::{Config, Server, StartError};
pub use store::{Database, OpenError, Verdict};

/// Support for tests and benchmarks that run a real server.
pub mod testing {
    pub use crate::store::ScratchDatabase;
}
