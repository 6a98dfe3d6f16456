//! Everything that is stored. All SQL is in this folder, and its methods on [`Store`] are the only way to it.
//!
//! `queries` has each query, written once for both databases. `db` runs them, and is the only part that knows whether
//! the database is SQLite or PostgreSQL.

mod db;
mod queries;
mod scratch;

pub use self::{
    db::location::{Database, OpenError},
    queries::{removal::RemovedGame, verify::Verdict},
    scratch::{Population, ScratchDatabase},
};
pub(crate) use self::{
    db::{access::Access, source::Source, store::Store},
    queries::{
        check_queue::{Due, Older},
        checked_games::Among,
        games::Stored,
    },
};
