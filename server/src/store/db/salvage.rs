//! Copying every row that can still be read from a damaged SQLite file into a new one.
//!
//! A scan ends at the first page that it cannot read. So the next one starts at a key beyond that page, and the rows in
//! between are read backwards from there. Indexes are not read, and the new file gets its own.

use futures_util::TryStreamExt;
use sqlx::AssertSqlSafe;

use super::{
    connection::Db,
    copy,
    error::{DbError, Result},
    row::Row,
    tables::{self, Table, Type},
    value::{Value, params},
};

/// These are worked out again from the games.
const DERIVED: [&str; 3] = ["ranks", "rank_counts", "tile_counts"];

/// At how many positions a scan is tried between two bad pages.
const PROBES: u64 = 1024;

/// Fills the empty `to`, which has the same `version` of the schema. Returns a line for each table that lost rows.
pub(super) async fn copy_readable(from: &mut Db, to: &mut Db, version: i64) -> Result<Vec<String>> {
    to.script("PRAGMA foreign_keys = OFF").await?;
    to.begin_write().await?;
    let mut losses = Vec::new();
    for table in tables::of_schema(version).iter().filter(|table| !DERIVED.contains(&table.name)) {
        let sql = "SELECT name FROM pragma_table_info($1) WHERE pk > 0 ORDER BY pk";
        let key = to.all(sql, params![table.name]).await?.iter().map(|row| row.get("name")).collect::<Result<_>>()?;
        let mut rescue = Rescue { table, key, from, to, kept: 0, is_whole: true };
        rescue.run().await?;
        if !rescue.is_whole {
            losses.push(format!("{}: some rows could not be read, and {} could", table.name, rescue.kept));
        }
        let orphans = drop_orphans(to, table.name).await?;
        if orphans > 0 {
            losses.push(format!("{}: {orphans} left out with the lost rows that they belonged to", table.name));
        }
    }
    to.commit().await?;
    Ok(losses)
}

struct Rescue<'a> {
    table: &'a Table,
    /// The columns of the primary key. Scans start at values of the first.
    key: Vec<String>,
    from: &'a mut Db,
    to: &'a mut Db,
    kept: u64,
    is_whole: bool,
}

/// How far a scan came.
struct Scan {
    is_finished: bool,
    /// The position of its last row.
    last: Option<u64>,
}

impl Rescue<'_> {
    async fn run(&mut self) -> Result<()> {
        let mut scan = self.scan(None, "ASC").await?;
        let mut reached = 0;
        while !scan.is_finished {
            self.is_whole = false;
            reached = reached.max(scan.last.unwrap_or(0));
            let beyond = self.readable_after(reached).await;
            let back_to = self.scan(beyond.map(|beyond| ("<", beyond)), "DESC").await?.last;
            self.search_gap(reached, back_to.or(beyond).unwrap_or(reached.saturating_add(PROBES))).await?;
            let Some(beyond) = beyond else { break };
            (scan, reached) = (self.scan(Some((">=", beyond)), "ASC").await?, beyond);
        }
        Ok(())
    }

    /// Reads any sound pages that lie between two bad ones.
    async fn search_gap(&mut self, mut position: u64, end: u64) -> Result<()> {
        let step = (end.saturating_sub(position) / PROBES).max(1);
        while let Some(next) = position.checked_add(step).filter(|&next| next < end && self.key_at(next).is_some()) {
            position = self.scan(Some((">=", next)), "ASC").await?.last.unwrap_or(0).max(next);
        }
        Ok(())
    }

    /// A position from which a scan can start, sought in steps that double.
    async fn readable_after(&mut self, position: u64) -> Option<u64> {
        for beyond in (0..u64::BITS).map_while(|step| position.checked_add(1 << step)) {
            let sql = AssertSqlSafe(self.select(Some(">="), "ASC") + " LIMIT 1");
            if self.from.all(sql, vec![self.key_at(beyond)?]).await.is_ok() {
                return Some(beyond);
            }
        }
        None
    }

    async fn scan(&mut self, bound: Option<(&str, u64)>, order: &str) -> Result<Scan> {
        let sql = AssertSqlSafe(self.select(bound.map(|(comparison, _)| comparison), order));
        let params = Vec::from_iter(bound.and_then(|(_, position)| self.key_at(position)));
        let insert = format!("INSERT OR IGNORE INTO {} ({})", self.table.name, copy::column_list(self.table));
        let (mut rows, mut batch, mut last, mut read) = (self.from.stream(sql, params), Vec::new(), None, 0);
        let kept_before = self.kept;
        let is_finished = loop {
            let row = match rows.try_next().await {
                Ok(Some(row)) => row,
                Ok(None) => break true,
                Err(DbError::Statement(_)) => break false,
                Err(error) => return Err(error),
            };
            read += 1;
            last = position_of(&row, &self.key[0]).or(last);
            match copy::values(self.table, &row) {
                Err(DbError::Damaged(_)) => {}
                values => batch.push(values?),
            }
            if batch.len() == 512 {
                self.kept += keep(self.to, &insert, std::mem::take(&mut batch)).await?;
            }
        };
        self.kept += keep(self.to, &insert, batch).await?;
        // SQLite gives the rows in a zeroed part of a page as nulls, with no error, and the new file refuses those.
        self.is_whole &= self.kept - kept_before == read;
        Ok(Scan { is_finished, last })
    }

    fn select(&self, comparison: Option<&str>, order: &str) -> String {
        let filter = comparison.map(|comparison| format!("WHERE {} {comparison} $1", self.key[0])).unwrap_or_default();
        let order = self.key.iter().map(|column| format!("{column} {order}")).collect::<Vec<_>>().join(", ");
        format!(
            "SELECT {} FROM {} NOT INDEXED {filter} ORDER BY {order}",
            copy::column_list(self.table),
            self.table.name
        )
    }

    /// The inverse of [`position_of`]. A table whose key is text is read only from its two ends.
    fn key_at(&self, position: u64) -> Option<Value> {
        match self.table.columns.iter().find(|column| column.name == self.key[0])?.stored_as {
            Type::Int => i64::try_from(position).ok().map(Value::from),
            Type::Blob => Some(position.to_be_bytes().into()),
            Type::Text => None,
        }
    }
}

/// A number that rises with a row's key: the key itself, or its first eight bytes.
fn position_of(row: &Row, key: &str) -> Option<u64> {
    let of_blob = || Some(u64::from_be_bytes(*row.get::<Option<Vec<u8>>>(key).ok()??.first_chunk()?));
    row.get(key).ok().or_else(of_blob)
}

/// Returns how many of the rows were new.
async fn keep(to: &mut Db, insert: &str, rows: Vec<Vec<Value>>) -> Result<u64> {
    let before = to.rows_changed();
    to.insert_rows(insert, rows, "").await?;
    Ok(to.rows_changed() - before)
}

/// Treats the rows that refer to lost ones as if those had been deleted. Returns how many went with them.
async fn drop_orphans(db: &mut Db, table: &str) -> Result<u64> {
    let sql = "SELECT k.\"from\" AS child, k.\"table\" AS parent, k.on_delete, c.name AS parent_key \
               FROM pragma_foreign_key_list($1) k, pragma_table_info(k.\"table\") c WHERE c.pk = 1";
    let mut dropped = 0;
    for reference in db.all(sql, params![table]).await? {
        let [child, parent, key] = ["child", "parent", "parent_key"].map(|column| reference.get::<String>(column));
        let (child, parent, key) = (child?, parent?, key?);
        let orphans = format!("WHERE {child} IS NOT NULL AND {child} NOT IN (SELECT {key} FROM {parent})");
        if reference.get::<String>("on_delete")? == "SET NULL" {
            db.execute(AssertSqlSafe(format!("UPDATE {table} SET {child} = NULL {orphans}")), params![]).await?;
        } else {
            dropped += db.execute(AssertSqlSafe(format!("DELETE FROM {table} {orphans}")), params![]).await?;
        }
    }
    Ok(dropped)
}
