//! SQLite's one write connection, whose statements run on the thread that calls them.
//!
//! sqlx runs each SQLite connection on a thread of its own, and switches threads for every statement and every row. A
//! commit would spend longer on those switches than on its sync, so the group commit calls SQLite through rusqlite.

use std::{
    path::Path,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use rusqlite::{CachedStatement, Connection, ErrorCode, OpenFlags, ToSql, types::ToSqlOutput};
use tokio::sync::{Mutex, OwnedMappedMutexGuard, OwnedMutexGuard};

use super::{
    error::{DbError, Result},
    row::Row,
    value::Value,
};

/// How long a connection waits for another process's lock.
pub(super) const WAIT: Duration = Duration::from_secs(5);
pub(super) const CACHED_STATEMENTS: usize = 256;
/// SQLite checkpoints the WAL at 4 MiB, but it can grow past this if there is always a reader.
pub(super) const WAL_LIMIT_BYTES: u64 = 16 << 20;

/// SQLite keeps no queue for its write lock, and a busy writer takes it again within microseconds. So that another
/// process gets a turn, a writer that has been busy for [`STINT`] pauses for [`REST`], and a writer that is waiting
/// tries again more often than that.
const STINT: Duration = Duration::from_millis(250);
const REST: Duration = Duration::from_micros(500);
const ASK_AGAIN: Duration = Duration::from_micros(100);

/// Keeps the connection open from start to close, so that writes go on when file descriptors run out. The default
/// holds none, for a database that is only read.
#[derive(Default)]
pub(super) struct Holder(Arc<Mutex<Option<Connection>>>);

/// The borrowed connection. Every call blocks, so it must not be used on an async thread.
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
        let connection = connection.map_err(|_| DbError::Unavailable("the database is not open for writing"))?;
        Ok(Direct { connection, stint: Stint { began: Instant::now(), last_commit: Instant::now() } })
    }

    pub(super) async fn close(&self) {
        let connection = self.0.lock().await.take();
        drop(tokio::task::spawn_blocking(move || drop(connection)).await);
    }
}

impl Direct {
    pub(super) fn connection(&self) -> &Connection {
        &self.connection
    }

    /// Begins a transaction that holds SQLite's write lock.
    pub(super) fn begin_write(&mut self) -> Result<()> {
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

    /// After some errors, such as a full disk, SQLite has already rolled the transaction back.
    pub(super) fn roll_back(&self) -> Result<()> {
        if self.connection.is_autocommit() { Ok(()) } else { self.execute("ROLLBACK", &[]).map(drop) }
    }

    /// Returns how many rows changed.
    pub(super) fn execute(&self, sql: &str, params: &[Value]) -> Result<u64> {
        Ok(self.bind(sql, params)?.raw_execute()? as u64)
    }

    pub(super) fn all(&self, sql: &str, params: &[Value]) -> Result<Vec<Row>> {
        let mut statement = self.bind(sql, params)?;
        let names: Arc<[String]> = statement.column_names().map(String::from).collect();
        let rows = statement.raw_query().mapped(|row| {
            let values = (0..names.len()).map(|column| row.get(column)).collect::<Result<_, _>>()?;
            Ok(Row::direct(names.clone(), values))
        });
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// SQLite numbers `$n` in the order in which they first appear, so each is bound by its name.
    fn bind(&self, sql: &str, params: &[Value]) -> Result<CachedStatement<'_>> {
        let mut statement = self.connection.prepare_cached(sql)?;
        for index in 1..=statement.parameter_count() {
            let number = statement.parameter_name(index).map_or(Some(index), |name| name[1..].parse().ok());
            let value = number.and_then(|number| params.get(number.checked_sub(1)?));
            let value = value.ok_or_else(|| DbError::Bug(format!("a parameter has no value in: {sql}")))?;
            statement.raw_bind_parameter(index, value)?;
        }
        Ok(statement)
    }
}

/// The next borrower never finds a transaction open.
impl Drop for Direct {
    fn drop(&mut self) {
        drop(self.roll_back());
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
