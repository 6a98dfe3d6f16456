//! Copying every row of a site from one database to another, of either kind.

use std::hash::{DefaultHasher, Hash, Hasher};

use futures_util::{TryStreamExt, stream::BoxStream};
use sqlx::AssertSqlSafe;

use super::{
    backend::{Backend, ReadClass},
    connection::Db,
    error::DbError,
    row::Row,
    tables::{self, Table, Type},
    value::{Value, params},
};
use crate::domain::error::{Error, Result};

/// Copies one instant of `source` into the empty `target`, reads it back, and only then commits.
///
/// Both must have the same version of the schema. `progress` is told how many rows are done, and of how many.
pub(crate) async fn copy(
    source: &Backend,
    target: &Backend,
    progress: &mut (dyn FnMut(u64, u64) + Send),
) -> Result<()> {
    let (from, to) = (&mut source.snapshot(ReadClass::Browse).await?, &mut target.bulk_writer().await?);
    let version = from.one("SELECT MAX(version) AS version FROM _sqlx_migrations", params![]).await?.get("version")?;
    if version != target.schema {
        return Err(Error::Unavailable("a server has just migrated the database; run this again"));
    }
    to.begin_write().await?;
    if to.is_postgres() {
        // No server is running on the target, and reading the source may take any time.
        to.script("SET LOCAL idle_in_transaction_session_timeout = 0").await?;
    }
    require_empty(to, version).await?;
    let (tables, mut done, mut total) = (tables::of_schema(version), 0, 0);
    for table in &tables {
        total += count(table, from).await?;
    }
    for table in &tables {
        copy_table(table, from, to, &mut |rows| {
            done += rows;
            progress(done, total);
        })
        .await?;
    }
    Ok(to.commit().await?)
}

/// Refuses a target, with this `version` of the schema, that holds any data.
pub(super) async fn require_empty(target: &mut Db, version: i64) -> Result<()> {
    for table in tables::of_schema(version) {
        if count(&table, target).await? > 0 {
            return Err(Error::Invalid(format!("the target is in use: it already has {}", table.name)));
        }
    }
    Ok(())
}

async fn copy_table(table: &Table, from: &mut Db, to: &mut Db, copied: &mut (dyn FnMut(u64) + Send)) -> Result<()> {
    let (mut sent, mut arrived) = (0, 0);
    let head = format!("INSERT INTO {} ({})", table.name, column_list(table));
    let mut batches = rows(table, from).try_chunks(512).map_err(|error| error.1);
    while let Some(batch) = batches.try_next().await? {
        let values = batch.iter().map(|row| read(table, row, &mut sent)).collect::<Result<_, _>>()?;
        to.insert_rows(&head, values, "").await?;
        copied(batch.len() as u64);
    }
    let mut written = rows(table, to);
    while let Some(row) = written.try_next().await? {
        read(table, &row, &mut arrived)?;
    }
    drop(written);
    if sent != arrived {
        return Err(Error::Internal(format!("the copy of {} differs from the source", table.name)));
    }
    // SQLite moves its sequence past the keys that are inserted, and PostgreSQL must be told to.
    if to.is_postgres() && table.columns.iter().any(|column| column.name == "key") {
        let sql = format!("SELECT setval(pg_get_serial_sequence('{0}', 'key'), MAX(key)) FROM {0}", table.name);
        to.script(AssertSqlSafe(sql)).await?;
    }
    Ok(())
}

pub(super) fn column_list(table: &Table) -> String {
    table.columns.iter().map(|column| column.name).collect::<Vec<_>>().join(", ")
}

async fn count(table: &Table, db: &mut Db) -> Result<u64, DbError> {
    db.one(AssertSqlSafe(format!("SELECT COUNT(*) AS total FROM {}", table.name)), params![]).await?.get("total")
}

fn rows<'a>(table: &Table, db: &'a mut Db) -> BoxStream<'a, Result<Row, DbError>> {
    db.stream(AssertSqlSafe(format!("SELECT {} FROM {}", column_list(table), table.name)), params![])
}

pub(super) fn values(table: &Table, row: &Row) -> Result<Vec<Value>, DbError> {
    let values = table.columns.iter().map(|column| match column.stored_as {
        Type::Int => row.get(column.name).map(Value::Int),
        Type::Text => row.get(column.name).map(Value::Text),
        Type::Blob => row.get(column.name).map(Value::Blob),
    });
    values.collect()
}

/// Reads a row, and adds it to a checksum that does not depend on the order of the rows.
fn read(table: &Table, row: &Row, checksum: &mut u64) -> Result<Vec<Value>, DbError> {
    let values = values(table, row)?;
    let mut hasher = DefaultHasher::new();
    values.hash(&mut hasher);
    *checksum = checksum.wrapping_add(hasher.finish());
    Ok(values)
}
