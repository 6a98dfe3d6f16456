//! Keeping a damaged game's failure to itself. Reading it gives an error that names it, and lists leave it out.

use std::{
    collections::HashMap,
    fmt::Display,
    str::FromStr,
    sync::LazyLock,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use sqlx::SqlSafeStr;
use uuid::Uuid;

use crate::{
    domain::error::{Error, Result},
    store::db::{
        connection::Db,
        error::DbError,
        row::{FromColumn, Row},
        value::Value,
    },
};

/// A list may be read many times a second, so the log tells of each damaged game only this often.
const WARN_EVERY: Duration = Duration::from_secs(600);

/// A row with columns of one game. If one of them is damaged, the error names the game and the column.
#[derive(Clone, Copy)]
pub(super) struct GameColumns<'a> {
    row: &'a Row,
    key: &'static str,
    id: &'static str,
}

impl<'a> GameColumns<'a> {
    /// For a row that has the game's `key` and `id` under those names.
    pub(super) fn of(row: &'a Row) -> Self {
        Self { row, key: "key", id: "id" }
    }

    /// For a row that has them as `game` and `game_id`.
    pub(super) fn joined(row: &'a Row) -> Self {
        Self { row, key: "game", id: "game_id" }
    }

    pub(super) fn get<T: FromColumn>(self, column: &str) -> Result<T> {
        self.row.get(column).map_err(|error| self.explain(column, error))
    }

    pub(super) fn word<T: FromStr>(self, column: &str) -> Result<T> {
        self.row.word(column).map_err(|error| self.explain(column, error))
    }

    /// What `admin remove-game` takes for this game: its id, or its row if the id itself is damaged.
    pub(super) fn name(self) -> String {
        let by_key = |_| format!("row:{}", self.row.get::<i64>(self.key).unwrap_or_default());
        self.row.get::<Uuid>(self.id).map_or_else(by_key, |id| id.to_string())
    }

    fn explain(self, column: &str, error: DbError) -> Error {
        match error {
            DbError::Damaged(_) => {
                damaged(self.name(), format_args!("its `{}` is not valid", column.trim_start_matches("game_")))
            }
            error => error.into(),
        }
    }
}

pub(super) fn damaged(game: impl Display, cause: impl Display) -> Error {
    Error::Damaged(format!("game {game}: it is damaged, since {cause}"))
}

/// `None`, with a warning in the log, if what was read is a damaged game.
pub(super) fn unless_damaged<T>(read: Result<T>) -> Result<Option<T>> {
    static WARNED: LazyLock<Mutex<HashMap<String, Instant>>> = LazyLock::new(Mutex::default);
    let Err(Error::Damaged(fault)) = read else { return read.map(Some) };
    let mut warned = WARNED.lock();
    if warned.get(&fault).is_none_or(|at| at.elapsed() >= WARN_EVERY) {
        tracing::warn!(target: "twenty48::damage", "{fault}; `twenty48 admin remove-game` removes it");
        warned.insert(fault, Instant::now());
    }
    Ok(None)
}

/// Reads the rows whose games are not damaged.
pub(super) fn sound<T>(rows: &[Row], read: impl Fn(&Row) -> Result<T>) -> Result<Vec<T>> {
    rows.iter().filter_map(|row| unless_damaged(read(row)).transpose()).collect()
}

/// The first `limit` of a query's games that are not damaged. There are fewer only if the query has no more.
///
/// `params` is given the number for the query's `LIMIT`, which is raised to make up for those that are left out.
pub(super) async fn first_sound<T>(
    db: &mut Db,
    sql: impl SqlSafeStr,
    limit: u32,
    params: impl Fn(u32) -> Vec<Value>,
    read: impl Fn(&Row) -> Result<T>,
) -> Result<Vec<T>> {
    let (sql, mut asked) = (sql.into_sql_str(), limit);
    loop {
        let rows = db.all(sql.clone(), params(asked)).await?;
        let mut found = sound(&rows, &read)?;
        if found.len() >= limit as usize || rows.len() < asked as usize {
            found.truncate(limit as usize);
            return Ok(found);
        }
        asked = asked.saturating_mul(2);
    }
}
