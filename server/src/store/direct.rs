//! SQLite's one write connection, whose statements run on the thread that calls them.
//!
//! sqlx gives each SQLite connection a thread, and wakes one side or the other for every statement and every row. A
//! commit would spend longer on those hand-overs than on its sync, so the writer has a thread and calls SQLite itself.

use std::{
    path::Path,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use rusqlite::{CachedStatement, Connection, ErrorCode, OpenFlags, ToSql, types::ToSqlOutput};
use tokio::sync::{Mutex, OwnedMappedMutexGuard, OwnedMutexGuard};

use super::{
    GameKey,
    record::PlainMove,
    sql::Value,
    sqlite::{CACHED_STATEMENTS, WAIT, WAL_LIMIT_BYTES},
};
use crate::error::{Error, Result};

/// SQLite keeps no queue for its write lock, and a busy writer takes it again within microseconds. So that another
/// process gets a turn, a writer that has not rested for [`STINT`] rests for [`REST`], and one that waits asks more
/// often than that.
const STINT: Duration = Duration::from_millis(250);
const REST: Duration = Duration::from_micros(500);
const ASK_AGAIN: Duration = Duration::from_micros(100);

/// Holds the connection from start to close, so that writes go on when descriptors run out. The default holds none.
#[derive(Default)]
pub(super) struct Holder(Arc<Mutex<Option<Connection>>>);

/// The connection, on loan. Every call blocks, so it is never for an async thread.
pub(super) struct Direct {
    connection: OwnedMappedMutexGuard<Option<Connection>, Connection>,
    stint: Stint,
}

/// A run of transactions with no rest between them.
struct Stint {
    began: Instant,
    last_commit: Instant,
}

impl Stint {
    /// Whether a transaction that is ready at `now` must wait for a rest.
    fn ends(&mut self, now: Instant) -> bool {
        let (has_rested, is_long) = (now - self.last_commit >= REST, now - self.began >= STINT);
        if has_rested || is_long {
            self.began = now;
        }
        is_long && !has_rested
    }
}

impl Holder {
    /// Creates the file if there is none.
    pub(super) fn open(path: &Path, checks_writing: bool) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path, flags)?;
        connection.busy_timeout(WAIT)?;
        connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        // Without `fullfsync`, macOS syncs only as far as the drive's cache. The read opens the WAL's files.
        connection.execute_batch(&format!(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON; \
             PRAGMA journal_size_limit = {WAL_LIMIT_BYTES}; PRAGMA temp_store = MEMORY; \
             SELECT 1 FROM sqlite_schema LIMIT 0"
        ))?;
        if checks_writing {
            // SQLite opens a file that it may not write as read-only, and says so only here.
            connection.execute_batch("BEGIN IMMEDIATE; COMMIT")?;
        }
        connection.busy_timeout(Duration::ZERO)?;
        Ok(Self(Arc::new(Mutex::new(Some(connection)))))
    }

    pub(super) async fn lend(&self) -> Result<Direct> {
        let connection = OwnedMutexGuard::try_map(self.0.clone().lock_owned().await, Option::as_mut);
        let connection = connection.map_err(|_| Error::Unavailable("the database is not open for writing"))?;
        Ok(Direct { connection, stint: Stint { began: Instant::now(), last_commit: Instant::now() } })
    }

    /// The last connection to close folds the WAL in and removes it.
    pub(super) async fn close(&self) {
        let connection = self.0.lock().await.take();
        drop(tokio::task::spawn_blocking(move || drop(connection)).await);
    }
}

impl Direct {
    /// Takes the write lock.
    pub(super) fn begin(&mut self) -> Result<()> {
        let start = Instant::now();
        if self.stint.ends(start) {
            thread::sleep(REST);
        }
        let mut begin = self.connection.prepare_cached("BEGIN IMMEDIATE")?;
        loop {
            match begin.raw_execute() {
                Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) && start.elapsed() < WAIT => {
                    thread::sleep(ASK_AGAIN);
                }
                outcome => return Ok(outcome.map(drop)?),
            }
        }
    }

    pub(super) fn commit(&mut self) -> Result<()> {
        self.execute("COMMIT", &[])?;
        self.stint.last_commit = Instant::now();
        Ok(())
    }

    /// Returns how many rows changed.
    pub(super) fn execute(&self, sql: &str, params: &[Value]) -> Result<u64> {
        Ok(self.bind(sql, params)?.raw_execute()? as u64)
    }

    pub(super) fn all(&self, sql: &str, params: &[Value]) -> Result<Vec<Vec<rusqlite::types::Value>>> {
        let mut statement = self.bind(sql, params)?;
        let columns = statement.column_count();
        let rows = statement.raw_query().mapped(|row| (0..columns).map(|column| row.get(column)).collect());
        Ok(rows.collect::<Result<_, _>>()?)
    }

    pub(super) fn script(&self, sql: &str) -> Result<()> {
        Ok(self.connection.execute_batch(sql)?)
    }

    /// SQLite numbers `$n` in the order in which they first appear, so each is bound by its name.
    fn bind(&self, sql: &str, params: &[Value]) -> Result<CachedStatement<'_>> {
        let mut statement = self.connection.prepare_cached(sql)?;
        for index in 1..=statement.parameter_count() {
            let number = statement.parameter_name(index).map_or(Some(index), |name| name[1..].parse().ok());
            let value = number.and_then(|number| params.get(number.checked_sub(1)?));
            let value = value.ok_or_else(|| Error::Internal(format!("a parameter has no value in: {sql}")))?;
            statement.raw_bind_parameter(index, value)?;
        }
        Ok(statement)
    }

    pub(super) fn write_moves(&self, moves: &[&PlainMove]) -> Result<Vec<GameKey>> {
        let mut update = self.connection.prepare_cached(
            "UPDATE games SET revision = ?2 + 1, board = ?3, score = ?4, turn = ?5, tail = ?6, moved_at = ?7 \
             WHERE key = ?1 AND revision = ?2",
        )?;
        let mut written = Vec::with_capacity(moves.len());
        for &&PlainMove { game, built_on, board, score, turn, tail, moved_at } in moves {
            if update.execute((game.0, built_on, board, score, turn, tail, moved_at))? > 0 {
                written.push(game);
            }
        }
        Ok(written)
    }
}

/// The next borrower never finds a transaction open.
impl Drop for Direct {
    fn drop(&mut self) {
        if !self.connection.is_autocommit() {
            drop(self.script("ROLLBACK"));
        }
    }
}

impl ToSql for Value {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        match self {
            Self::Int(number) => number.to_sql(),
            Self::Text(text) => text.to_sql(),
            Self::Blob(bytes) => bytes.to_sql(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_writer_with_no_gaps_of_its_own_is_made_to_rest() {
        let rests_in_a_second = |gap| {
            let start = Instant::now();
            let mut stint = Stint { began: start, last_commit: start };
            let rests = (1..=100).filter(|&commit| {
                stint.last_commit = start + Duration::from_millis(10) * commit - gap;
                stint.ends(stint.last_commit + gap)
            });
            rests.count()
        };
        assert_eq!([REST / 10, REST].map(rests_in_a_second), [4, 0]);
    }
}
