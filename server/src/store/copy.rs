//! Copying a whole site from one database to another.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    path::Path,
};

use futures_util::{TryStreamExt, stream::BoxStream};
use sqlx::AssertSqlSafe;

use self::Column::{Blob, Int, Text};
use super::{
    Access, Database, Store,
    database::Backend,
    postgres,
    sql::{Db, Row, Value, params},
    sqlite,
};
use crate::error::{Error, Result};

#[derive(Clone, Copy)]
enum Column {
    Int(&'static str),
    Text(&'static str),
    Blob(&'static str),
}

struct Table(&'static str, &'static [Column]);

/// Every table but `events`, each after those that it refers to.
#[rustfmt::skip]
const TABLES: [Table; 8] = [
    Table("players", &[Int("key"), Blob("id"), Text("name"), Text("folded_name"), Int("bot"), Int("games"), Int("created_at")]),
    Table("tokens", &[Blob("id"), Blob("sha256"), Int("player"), Text("scope"), Int("created_at")]),
    Table("pairings", &[Blob("sha256"), Int("player"), Text("scope"), Int("expires_at"), Blob("made_by"), Blob("merged_by")]),
    Table("games", &[
        Int("key"), Blob("id"), Int("player"), Text("mode"), Text("status"), Int("assisted"), Blob("seed"),
        Int("created_at"), Int("finished_at"), Int("listed_at"), Int("revision"), Blob("board"), Int("score"),
        Int("turn"), Blob("tail"), Int("moved_at"),
    ]),
    Table("moves", &[Int("game"), Int("first_turn"), Blob("packed")]),
    Table("seeds", &[Blob("sha256"), Int("game")]),
    Table("ranks", &[Int("player"), Int("list"), Int("minus_score"), Int("finished_at"), Int("game")]),
    Table("rank_counts", &[Int("list"), Int("shift"), Int("bucket"), Int("players")]),
];

impl Table {
    fn columns(&self) -> String {
        self.1.iter().map(|&(Int(name) | Text(name) | Blob(name))| name).collect::<Vec<_>>().join(", ")
    }

    async fn count(&self, db: &mut Db) -> Result<u64> {
        Ok(db.number(AssertSqlSafe(format!("SELECT COUNT(*) FROM {}", self.0)), params![]).await? as u64)
    }

    fn rows<'a>(&self, db: &'a mut Db) -> BoxStream<'a, Result<Row>> {
        db.stream(AssertSqlSafe(format!("SELECT {} FROM {}", self.columns(), self.0)), params![])
    }

    /// Reads a row, and adds it to a digest that does not depend on the order of the rows.
    fn read(&self, row: &mut Row, digest: &mut u64) -> Result<Vec<Value>> {
        let values = self.1.iter().map(|column| match column {
            Int(_) => row.next().map(Value::Int),
            Text(_) => row.next().map(Value::Text),
            Blob(_) => row.next().map(Value::Blob),
        });
        let values = values.collect::<Result<Vec<_>>>()?;
        let mut hasher = DefaultHasher::new();
        values.hash(&mut hasher);
        *digest = digest.wrapping_add(hasher.finish());
        Ok(values)
    }
}

impl Store {
    /// Copies one instant of this site into an empty one, reads it back, and only then commits.
    ///
    /// `progress` is told how many rows are done, and of how many. The target must have had no write yet.
    pub(crate) async fn copy_to(&self, target: &Self, progress: &mut (dyn FnMut(u64, u64) + Send)) -> Result<()> {
        let (from, to) = (&mut self.snapshot().await?, &mut target.backend.bulk_writer().await?);
        to.begin_write().await?;
        let (mut done, mut total) = (0, 0);
        for table in &TABLES {
            if table.count(to).await? > 0 {
                return Err(Error::Invalid(format!("the target is in use: it already has {}", table.0)));
            }
            total += table.count(from).await?;
        }
        for table in &TABLES {
            let (mut sent, mut arrived) = (0, 0);
            let head = format!("INSERT INTO {} ({})", table.0, table.columns());
            let mut batches = table.rows(from).try_chunks(512).map_err(|error| error.1);
            while let Some(mut rows) = batches.try_next().await? {
                done += rows.len() as u64;
                let rows = rows.iter_mut().map(|row| table.read(row, &mut sent)).collect::<Result<_>>()?;
                to.insert_rows(&head, rows, "").await?;
                progress(done, total);
            }
            let mut rows = table.rows(to);
            while let Some(mut row) = rows.try_next().await? {
                table.read(&mut row, &mut arrived)?;
            }
            if sent != arrived {
                return Err(Error::Internal(format!("the copy of {} differs from the source", table.0)));
            }
        }
        if let Backend::Postgres(_) = *target.backend {
            postgres::catch_up_sequences(to).await?;
        }
        to.commit().await
    }

    /// Writes one instant of this site to an empty file, as a SQLite database.
    pub(crate) async fn back_up(&self, file: &Path, progress: &mut (dyn FnMut(u64, u64) + Send)) -> Result<()> {
        if let Backend::Sqlite(sqlite) = &*self.backend {
            let file = file.to_str().ok_or_else(|| Error::Invalid("the backup's path must be UTF-8".into()))?;
            self.read().await?.execute("VACUUM INTO $1", params![file]).await?;
            return sqlite.require_undisturbed();
        }
        let (database, listener) = (Database::file(file), self.listener.clone());
        let target = Self::open(&database, Access::CopyTo, self.clock.clone(), listener).await;
        let target = target.map_err(|error| Error::Internal(error.to_string()))?;
        let outcome = self.copy_to(&target, progress).await;
        target.close().await;
        outcome.and_then(|()| sqlite::leave_wal_mode(file))
    }
}
