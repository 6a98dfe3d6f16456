//! The migrations, and how to tell whether a database is ours and which version of the schema it has.

use sqlx::{
    SqlStr,
    migrate::{Migration, MigrationType, Migrator},
};

use super::{
    access::{Access, Refusal},
    connection::{Connection, Db},
    looks,
    value::params,
};

/// Each migration's description, and its SQL for SQLite and for PostgreSQL. Never edit one that has been released.
pub(super) const MIGRATIONS: &[(&str, &str, &str)] = &[
    (
        "twenty48",
        include_str!("../../../../migrations/sqlite/0001_twenty48.sql"),
        include_str!("../../../../migrations/postgres/0001_twenty48.sql"),
    ),
    (
        "named lists",
        include_str!("../../../../migrations/sqlite/0002_named_lists.sql"),
        include_str!("../../../../migrations/postgres/0002_named_lists.sql"),
    ),
    (
        "tile counts",
        include_str!("../../../../migrations/sqlite/0003_tile_counts.sql"),
        include_str!("../../../../migrations/postgres/0003_tile_counts.sql"),
    ),
    (
        "fair play",
        include_str!("../../../../migrations/sqlite/0004_fair_play.sql"),
        include_str!("../../../../migrations/postgres/0004_fair_play.sql"),
    ),
    (
        "moderation",
        include_str!("../../../../migrations/sqlite/0005_moderation.sql"),
        include_str!("../../../../migrations/postgres/0005_moderation.sql"),
    ),
    (
        "contests",
        include_str!("../../../../migrations/sqlite/0006_contests.sql"),
        include_str!("../../../../migrations/postgres/0006_contests.sql"),
    ),
    (
        "token labels",
        include_str!("../../../../migrations/sqlite/0007_token_labels.sql"),
        include_str!("../../../../migrations/postgres/0007_token_labels.sql"),
    ),
    (
        "pairing requests",
        include_str!("../../../../migrations/sqlite/0008_pairing_requests.sql"),
        include_str!("../../../../migrations/postgres/0008_pairing_requests.sql"),
    ),
    (
        "expiry",
        include_str!("../../../../migrations/sqlite/0009_expiry.sql"),
        include_str!("../../../../migrations/postgres/0009_expiry.sql"),
    ),
];

/// The version of the schema that the queries are written for. A version is the number of migrations applied.
pub(super) const LATEST: i64 = MIGRATIONS.len() as i64;

const HISTORY_TABLE: &str = "_sqlx_migrations";

/// The version of the database's schema, or 0 if it is empty. It only reads.
///
/// It refuses a database that is not ours, or that a release whose newest schema is `known` cannot use for `access`.
pub(super) async fn inspect(db: &mut Db, access: Access, known: i64) -> Result<i64, Refusal> {
    // The tables are read first, so that another server's first migration shows in both reads or only in the history.
    let tables = db.table_names().await?;
    let mut history = Vec::new();
    if tables.iter().any(|table| table == HISTORY_TABLE) {
        for row in db.all("SELECT version, description FROM _sqlx_migrations ORDER BY version", params![]).await? {
            history.push((row.get::<i64>("version")?, row.get::<String>("description")?));
        }
    }
    let found = match (history.first(), history.last()) {
        (Some((1, first)), Some(&(found, _))) if first == MIGRATIONS[0].0 => found,
        (None, _) if tables.iter().all(|table| table == HISTORY_TABLE) => 0,
        _ => return Err(Refusal::Foreign),
    };
    match found {
        0 if !access.migrates() => Err(Refusal::Missing),
        _ if found > known => Err(Refusal::Newer { found, known }),
        _ if found < known && access == Access::Admin => Err(Refusal::Older { found, known }),
        _ => Ok(found),
    }
}

/// Applies the missing migrations up to `version`, each in a transaction. The caller keeps other servers out.
pub(super) async fn migrate(db: &mut Db, version: i64) -> Result<(), Refusal> {
    let is_sqlite = !db.is_postgres();
    let migrations = MIGRATIONS.iter().zip(1..=version).map(|(&(description, sqlite, postgres), version)| {
        let sql = SqlStr::from_static(if is_sqlite { sqlite } else { postgres });
        Migration::new(version, description.into(), MigrationType::Simple, sql, false)
    });
    let migrator = Migrator::with_migrations(migrations.collect());
    // With `run` in place of `run_direct`, this future could not be spawned.
    let outcome = match db.connection() {
        Connection::Sqlite(connection) => migrator.run_direct(None, &mut **connection, false).await,
        Connection::Postgres(lent) => migrator.run_direct(None, lent.parts().0, false).await,
        Connection::Direct(_) | Connection::Piped(_) => unreachable!("migrations run on a connection from a pool"),
    };
    outcome.map_err(|error| Refusal::Unreachable(error.to_string()))?;
    if version == LATEST {
        looks::fill_in(db).await?;
    }
    Ok(())
}
