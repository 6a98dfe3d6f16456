//! Opening a SQLite file: its lock, its readers and the size of its write-ahead log (WAL).

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant, SystemTime},
};

use parking_lot::Mutex;
use sqlx::{
    ConnectOptions, SqlitePool,
    sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous},
};

use super::{
    access::{Access, Refusal},
    connection::{Connection, Db},
    direct::{CACHED_STATEMENTS, Holder, WAIT, WAL_LIMIT_BYTES},
    error::{DbError, Result},
    schema,
};

/// How many connections a server has for each class of read.
const READERS: u32 = 4;
/// A server's reads of pages and lists yield their core after this many steps of SQLite's virtual machine. Otherwise
/// Linux may leave a move waiting behind a long one until the scheduler's next tick, which takes some milliseconds.
const STEPS_BETWEEN_YIELDS: i32 = 2000;
const NOT_A_DATABASE: &str = "26";
/// Any read makes a connection open its files.
const FIRST_READ: &str = "SELECT COUNT(*) FROM sqlite_schema";

pub(super) struct Sqlite {
    pub(super) play: SqlitePool,
    /// It also does the bulk writes of a migration or a copy.
    pub(super) browse: SqlitePool,
    pub(super) writer: Holder,
    /// A file that is read without SQLite's locks, and when it was last written.
    unlocked: Option<(PathBuf, SystemTime)>,
    wal: PathBuf,
    wal_checked: Mutex<Instant>,
    lock: Mutex<Option<File>>,
}

impl Sqlite {
    /// Returns the version of the schema too.
    pub(super) async fn open(path: &Path, access: Access, known: i64) -> Result<(Self, i64), Refusal> {
        // On Windows, std's own `canonicalize` gives a path that starts with `\\?\`, like one on a network share.
        let (path, mut schema) = match dunce::canonicalize(path) {
            Ok(path) if !path.is_file() => return Err(Refusal::Unreachable("it is not a file".into())),
            Ok(path) => inspect(&path, access, known).await.map(|found| (path, found))?,
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
            Err(_) if !access.migrates() => return Err(Refusal::Missing),
            Err(_) if !path.parent().is_some_and(Path::is_dir) => {
                return Err(Refusal::Unreachable("its folder does not exist".into()));
            }
            Err(_) => (path.into(), 0),
        };
        let lock = access.locks().then(|| lock(&path)).transpose()?;

        let mut options =
            options(&path).synchronous(SqliteSynchronous::Full).pragma("fullfsync", "ON").busy_timeout(WAIT);
        let (wal, mut writer, mut unlocked) = (beside(&path, "-wal"), Holder::default(), None);
        if !access.only_reads() {
            let file = path.clone();
            let opened = tokio::task::spawn_blocking(move || Holder::open(&file, access.migrates())).await;
            writer = opened.map_err(|error| DbError::Bug(error.to_string()))??;
        } else if wal.exists() {
            // A connection that can write would move a killed server's WAL into the file when it closes.
            options = options.read_only(true);
        } else if is_read_only(&path)? {
            // Otherwise a file in WAL mode would need a WAL beside it, which could not be made or not be removed.
            options = options.read_only(true).immutable(true);
            unlocked = Some((path.clone(), fs::metadata(&path)?.modified()?));
        }
        let serves = access == Access::Serve;
        let browse = pool(options.clone(), if serves { READERS } else { 1 }, serves).await?;
        if access.migrates() {
            schema::migrate(&mut Db::new(Connection::Sqlite(browse.acquire().await?)), known).await?;
            schema = known;
        }
        let play = if serves { pool(options, READERS, false).await? } else { browse.clone() };
        let (wal_checked, lock) = (Mutex::new(Instant::now()), Mutex::new(lock));
        Ok((Self { play, browse, writer, unlocked, wal, wal_checked, lock }, schema))
    }

    /// The writer closes last, and so moves the WAL into the file and removes it.
    pub(super) async fn close(&self) {
        self.play.close().await;
        self.browse.close().await;
        self.writer.close().await;
        self.lock.lock().take();
    }

    /// Refuses if another user's process has written to the file while this one could not lock it.
    pub(super) fn require_undisturbed(&self) -> Result<()> {
        let modified = |path| fs::metadata(path).and_then(|file| file.modified()).ok();
        match &self.unlocked {
            Some((path, then)) if modified(path) != Some(*then) => {
                Err(DbError::Unavailable("the database changed while it was read; run this as its owner"))
            }
            _ => Ok(()),
        }
    }

    /// Empties a WAL that is past its limit, if the readers finish within a moment. A backup may read for longer, and
    /// play must not wait for it.
    pub(super) async fn trim_wal(&self, db: &mut Db) -> Result<()> {
        if !self.wal_needs_truncating() {
            return Ok(());
        }
        let outcome = db.script("PRAGMA busy_timeout = 50; PRAGMA wal_checkpoint(TRUNCATE)").await;
        db.script("PRAGMA busy_timeout = 0").await?;
        outcome
    }

    /// Looks at most once a second.
    fn wal_needs_truncating(&self) -> bool {
        let mut checked = self.wal_checked.lock();
        if checked.elapsed() < Duration::from_secs(1) {
            return false;
        }
        *checked = Instant::now();
        fs::metadata(&self.wal).is_ok_and(|wal| wal.len() > WAL_LIMIT_BYTES)
    }
}

fn options(path: &Path) -> SqliteConnectOptions {
    let options = SqliteConnectOptions::new().filename(path).pragma("temp_store", "MEMORY");
    options.statement_cache_capacity(CACHED_STATEMENTS).row_buffer_size(1024).disable_statement_logging()
}

/// Every connection opens its files now and keeps them, so the store goes on working when file descriptors run out.
async fn pool(options: SqliteConnectOptions, size: u32, gives_way: bool) -> Result<SqlitePool, sqlx::Error> {
    let pool = SqlitePoolOptions::new().min_connections(size).max_connections(size).acquire_timeout(WAIT * 2);
    (pool.idle_timeout(None).max_lifetime(None).test_before_acquire(false))
        .after_connect(move |connection, _| {
            Box::pin(async move {
                if gives_way {
                    connection.lock_handle().await?.set_progress_handler(STEPS_BETWEEN_YIELDS, give_way);
                }
                sqlx::query(FIRST_READ).execute(connection).await.map(drop)
            })
        })
        .connect_with(options)
        .await
}

/// A connection's own thread calls this in the midst of a statement. True lets the statement go on.
fn give_way() -> bool {
    thread::yield_now();
    true
}

/// The version of an existing file's schema. The file is not changed.
async fn inspect(path: &Path, access: Access, known: i64) -> Result<i64, Refusal> {
    // With no WAL the file is whole, and `immutable` keeps SQLite from leaving one beside another program's database.
    let options = options(path).read_only(true).immutable(!beside(path, "-wal").exists());
    let pool = SqlitePoolOptions::new().max_connections(1).connect_lazy_with(options);
    let look = async {
        let mut connection = pool.acquire().await?;
        sqlx::query(FIRST_READ).execute(&mut *connection).await?;
        Ok(Db::new(Connection::Sqlite(connection)))
    };
    let outcome = match look.await {
        // SQLite takes a file of one byte for an empty one.
        Ok(_) if fs::metadata(path)?.len() == 1 => Err(Refusal::Foreign),
        Ok(mut db) => schema::inspect(&mut db, access, known).await,
        Err(sqlx::Error::Database(error)) if error.code().as_deref() == Some(NOT_A_DATABASE) => Err(Refusal::Foreign),
        Err(error) => Err(error.into()),
    };
    pool.close().await;
    outcome
}

/// SQLite is asked, since closing a descriptor of our own would drop every lock that this process has on the file.
fn is_read_only(path: &Path) -> Result<bool, Refusal> {
    let refuses = rusqlite::Connection::open(path).and_then(|connection| connection.is_readonly(rusqlite::MAIN_DB));
    Ok(refuses.map_err(DbError::from)? || fs::metadata(path)?.permissions().readonly())
}

/// Locks `FILE.lock` until the returned file is dropped or the process ends.
fn lock(path: &Path) -> Result<File, Refusal> {
    // Windows refuses to lock a file that is open only for appending.
    let file = File::options().write(true).create(true).truncate(false).open(beside(path, ".lock"))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Refusal::InUse),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Takes a file that no process has open out of WAL mode, so that it can be read where nothing can be written.
pub(super) fn leave_wal_mode(path: &Path) -> Result<()> {
    Ok(rusqlite::Connection::open(path)?.execute_batch("PRAGMA journal_mode = DELETE")?)
}

#[cfg(test)]
mod tests {
    use std::io::{Seek, Write};

    use super::*;

    #[test]
    fn the_lock_file_is_open_for_writing_and_not_for_appending() {
        let folder = tempfile::tempdir().unwrap();
        let Ok(mut file) = lock(&folder.path().join("twenty48.db")) else { panic!("the lock is free") };
        for _ in 0..2 {
            file.rewind().unwrap();
            file.write_all(b"x").unwrap();
        }
        assert_eq!(file.metadata().unwrap().len(), 1);
    }
}
