//! The part of a migration that SQL cannot do: working out what stored names look like.

use super::{connection::Db, error::Result, value::params};
use crate::domain::name::Looks;

const ROWS_PER_WRITE: i64 = 1000;

/// Fills in the looks that are null. It runs at every start, so it finishes what a stop has cut short, and a migration
/// can have every name worked out again by setting `look` to null.
pub(super) async fn fill_in(db: &mut Db) -> Result<()> {
    loop {
        db.begin_write().await?;
        let sql = "SELECT key, name FROM players WHERE look IS NULL LIMIT $1";
        let mut rows = Vec::new();
        for row in db.all(sql, params![ROWS_PER_WRITE]).await? {
            let Looks { look, folded_look } = Looks::of(&row.get::<String>("name")?);
            rows.push(params![row.get::<i64>("key")?, look, folded_look]);
        }
        let is_last = (rows.len() as i64) < ROWS_PER_WRITE;
        let head = "UPDATE players SET look = found.column2, folded_look = found.column3 FROM (";
        db.insert_rows(head, rows, ") AS found WHERE key = found.column1").await?;
        db.commit().await?;
        if is_last {
            return Ok(());
        }
    }
}
