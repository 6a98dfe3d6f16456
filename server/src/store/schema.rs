//! The migrations, and telling our database from any other.

use sqlx::{
    SqlStr,
    migrate::{Migration, MigrationType, Migrator},
};

use super::{
    Access,
    database::Refusal,
    sql::{Connection, Db, params, read_rows},
};

/// Each migration's description, and its SQL for SQLite and for PostgreSQL. Never edit one that has been released.
const MIGRATIONS: &[(&str, &str, &str)] = &[(
    "twenty48",
    include_str!("../../../migrations/sqlite/0001_twenty48.sql"),
    include_str!("../../../migrations/postgres/0001_twenty48.sql"),
)];

const HISTORY_TABLE: &str = "_sqlx_migrations";

/// Refuses a database that is not ours or is too new. It only reads. `tables_sql` lists the tables.
pub(super) async fn inspect(db: &mut Db, tables_sql: &'static str, access: Access) -> Result<(), Refusal> {
    // The tables first: another server's first migration then shows in the history too, or in neither.
    let tables: Vec<String> = read_rows(db.all(tables_sql, params![]).await?, |row| row.next())?;
    let mut history = Vec::new();
    if tables.iter().any(|table| table == HISTORY_TABLE) {
        let rows = db.all("SELECT version, description FROM _sqlx_migrations ORDER BY version", params![]).await?;
        history = read_rows(rows, |row| Ok((row.next::<i64>()?, row.next::<String>()?)))?;
    }
    let known = MIGRATIONS.len() as i64;
    match (history.first(), history.last()) {
        (Some((1, first)), Some(&(found, _))) if first == MIGRATIONS[0].0 => {
            if found > known {
                Err(Refusal::Newer { found, known })
            } else {
                Ok(())
            }
        }
        (None, _) if tables.iter().all(|table| table == HISTORY_TABLE) => {
            if access.creates() {
                Ok(())
            } else {
                Err(Refusal::Missing)
            }
        }
        _ => Err(Refusal::Foreign),
    }
}

/// Applies the migrations that are missing, each in a transaction. On PostgreSQL, servers take turns at it.
pub(super) async fn migrate(db: &mut Db) -> Result<(), Refusal> {
    let is_sqlite = !db.is_postgres();
    let migrations = MIGRATIONS.iter().zip(1..).map(|(&(description, sqlite, postgres), version)| {
        let sql = SqlStr::from_static(if is_sqlite { sqlite } else { postgres });
        Migration::new(version, description.into(), MigrationType::Simple, sql, false)
    });
    let migrator = Migrator::with_migrations(migrations.collect());
    // `run` would make this future one that cannot be spawned.
    let outcome = match db.connection() {
        Connection::Sqlite(connection) => migrator.run_direct(None, &mut **connection, false).await,
        Connection::Postgres(connection) => migrator.run_direct(None, &mut **connection, false).await,
        Connection::Direct(_) => unreachable!("migrations run on a connection from a pool"),
    };
    outcome.map_err(|error| Refusal::Unreachable(error.to_string()))
}
