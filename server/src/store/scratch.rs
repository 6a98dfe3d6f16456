//! Throwaway databases, for tests and benchmarks.

use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tempfile::TempDir;

use super::{Access, Database, database::Backend, sql::params};

/// Names a scratch PostgreSQL server, as a URL with no database and no query.
const POSTGRES_VARIABLE: &str = "TWENTY48_TEST_POSTGRES";

/// A new, empty database. A SQLite one is deleted on drop, and a PostgreSQL one goes with its scratch server.
pub struct ScratchDatabase {
    database: Database,
    _folder: Option<TempDir>,
}

impl ScratchDatabase {
    /// On PostgreSQL if `TWENTY48_TEST_POSTGRES` is set, and otherwise on SQLite.
    pub async fn new() -> Self {
        match std::env::var(POSTGRES_VARIABLE) {
            Ok(server) => Self::postgres(&server).await,
            Err(_) => Self::sqlite(),
        }
    }

    pub fn sqlite() -> Self {
        let folder = tempfile::tempdir().expect("the temporary folder takes a new folder");
        Self { database: Database::file(folder.path().join("twenty48.db")), _folder: Some(folder) }
    }

    pub async fn postgres(server: &str) -> Self {
        let name = format!("scratch_{:x}", rand::random::<u64>());
        let mut admin = PgConnection::connect(&format!("{server}/postgres")).await.expect("the scratch server answers");
        let create = sqlx::query(AssertSqlSafe(format!("CREATE DATABASE {name}")));
        create.execute(&mut admin).await.expect("the scratch server makes a database");
        Self { database: format!("{server}/{name}").parse().expect("a name keeps a URL valid"), _folder: None }
    }

    pub fn database(&self) -> Database {
        self.database.clone()
    }

    /// Runs a statement behind the store's back, to damage a database that a server has set up. Returns the rows changed.
    pub async fn tamper(&self, sql: &'static str) -> u64 {
        let backend = Backend::open(&self.database, Access::Admin).await.expect("a server has set the database up");
        let changed = async { backend.writer().await?.execute(sql, params![]).await }.await;
        backend.close().await;
        changed.expect("the statement is valid")
    }
}
