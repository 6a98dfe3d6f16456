//! What HTTP routes and sockets have in common: connections, reading requests, reporting errors, and logging.

pub(crate) mod app;
pub(crate) mod connection;
pub(crate) mod extract;
mod idle;
mod lull;
pub(crate) mod observe;
pub(crate) mod problem;
pub(crate) mod public_address;
pub(crate) mod query;
pub(crate) mod site_path;
