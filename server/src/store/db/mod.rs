//! Connections to SQLite and PostgreSQL, the group commit, migrations and copies.
//!
//! sqlx runs everything but SQLite's group commit, which calls SQLite directly through rusqlite.

pub(super) mod access;
pub(super) mod backend;
mod batch;
mod committer;
pub(super) mod connection;
pub(super) mod copy;
mod direct;
pub(super) mod error;
pub(super) mod event_log;
mod file_check;
pub(super) mod grouped;
pub(super) mod location;
pub(super) mod lock;
mod looks;
mod notifications;
mod pipeline;
pub(super) mod plain_move;
mod pool;
pub(super) mod postgres;
mod queue;
pub(super) mod row;
mod salvage;
mod schema;
pub(super) mod source;
mod sqlite;
pub(super) mod store;
mod tables;
#[cfg(test)]
mod tests;
pub(super) mod value;
mod writer;
