//! What is particular to SQLite.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    time::{Duration, Instant, SystemTime},
};

use parking_lot::Mutex;
use sqlx::{
    ConnectOptions, SqlitePool,
    sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous},
};

use super::{
    Access,
    database::Refusal,
    direct::Holder,
    schema,
    sql::{Connection, Db, params, read_rows},
};
use crate::error::{Error, Result};

const READERS: u32 = 4;
pub(super) const WAIT: Duration = Duration::from_secs(5);
pub(super) const CACHED_STATEMENTS: usize = 256;
/// SQLite folds the WAL into the database at 4 MiB, unless readers keep it from ever being empty.
pub(super) const WAL_LIMIT_BYTES: u64 = 16 << 20;
const NOT_A_DATABASE: &str = "26";
const TABLES: &str = "SELECT name FROM sqlite_schema WHERE type = 'table'";

pub(super) struct Sqlite {
    /// For reads, and for the bulk writes of a migration or a copy.
    pub(super) pool: SqlitePool,
    pub(super) writer: Holder,
    /// A file that is read without SQLite's locks, and when it was last written.
    unlocked: Option<(PathBuf, SystemTime)>,
    wal: PathBuf,
    wal_checked: Mutex<Instant>,
    lock: Mutex<Option<File>>,
}

impl Sqlite {
    pub(super) async fn open(path: &Path, access: Access) -> Result<Self, Refusal> {
        let path = match fs::canonicalize(path) {
            Ok(path) if !path.is_file() => return Err(Refusal::Unreachable("it is not a file".into())),
            Ok(path) => inspect(&path, access).await.map(|()| path)?,
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
            Err(_) if !access.creates() => return Err(Refusal::Missing),
            Err(_) if !path.parent().is_some_and(Path::is_dir) => {
                return Err(Refusal::Unreachable("its folder does not exist".into()));
            }
            Err(_) => path.into(),
        };
        let lock = access.locks().then(|| lock(&path)).transpose()?;

        let mut options =
            options(&path).synchronous(SqliteSynchronous::Full).pragma("fullfsync", "ON").busy_timeout(WAIT);
        let (wal, mut writer, mut unlocked) = (beside(&path, "-wal"), Holder::default(), None);
        if !matches!(access, Access::Read | Access::CopyFrom) {
            let file = path.clone();
            let opened = tokio::task::spawn_blocking(move || Holder::open(&file, access.creates())).await;
            writer = opened.map_err(|error| Error::Internal(error.to_string()))??;
        } else if wal.exists() {
            // A connection that can write would fold a killed server's WAL in when it closes.
            options = options.read_only(true);
        } else if is_read_only(&path)? {
            // Otherwise a file in WAL mode would need a WAL beside it, which could not be made or not be removed.
            options = options.read_only(true).immutable(true);
            unlocked = Some((path.clone(), fs::metadata(&path)?.modified()?));
        }
        let pool = pool(options, if access == Access::Serve { READERS } else { 1 }).await?;
        if access.creates() {
            schema::migrate(&mut Db::new(Connection::Sqlite(pool.acquire().await?))).await?;
        }
        Ok(Self { pool, writer, unlocked, wal, wal_checked: Mutex::new(Instant::now()), lock: Mutex::new(lock) })
    }

    /// The writer closes last, and so folds the WAL in and removes it.
    pub(super) async fn close(&self) {
        self.pool.close().await;
        self.writer.close().await;
        self.lock.lock().take();
    }

    /// Refuses if another user's process has written to the file while this one could not lock it.
    pub(super) fn require_undisturbed(&self) -> Result<()> {
        let modified = |path| fs::metadata(path).and_then(|file| file.modified()).ok();
        match &self.unlocked {
            Some((path, then)) if modified(path) != Some(*then) => {
                Err(Error::Unavailable("the database changed while it was read; run this as its owner"))
            }
            _ => Ok(()),
        }
    }

    /// Empties a WAL that is past its limit, if the readers let go within a moment. A backup may hold it for longer,
    /// and play must not wait.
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

/// Every connection opens its files now and keeps them, so the store works on when descriptors run out.
async fn pool(options: SqliteConnectOptions, size: u32) -> Result<SqlitePool, sqlx::Error> {
    let pool = SqlitePoolOptions::new().min_connections(size).max_connections(size).acquire_timeout(WAIT * 2);
    (pool.idle_timeout(None).max_lifetime(None).test_before_acquire(false))
        .after_connect(|connection, _| Box::pin(async { sqlx::query(TABLES).execute(connection).await.map(drop) }))
        .connect_with(options)
        .await
}

/// Looks at an existing file without changing it.
async fn inspect(path: &Path, access: Access) -> Result<(), Refusal> {
    // With no WAL the file is whole, and `immutable` keeps SQLite from leaving one beside a stranger's database.
    let options = options(path).read_only(true).immutable(!beside(path, "-wal").exists());
    let pool = SqlitePoolOptions::new().max_connections(1).connect_lazy_with(options);
    let look = async {
        let mut connection = pool.acquire().await?;
        sqlx::query(TABLES).execute(&mut *connection).await?;
        Ok(Db::new(Connection::Sqlite(connection)))
    };
    let outcome = match look.await {
        // SQLite takes a file of one byte for an empty one.
        Ok(_) if fs::metadata(path)?.len() == 1 => Err(Refusal::Foreign),
        Ok(mut db) => schema::inspect(&mut db, TABLES, access).await,
        Err(sqlx::Error::Database(error)) if error.code().as_deref() == Some(NOT_A_DATABASE) => Err(Refusal::Foreign),
        Err(error) => Err(error.into()),
    };
    pool.close().await;
    outcome
}

/// SQLite is asked, since closing a descriptor of our own would drop every lock that this process has on the file.
fn is_read_only(path: &Path) -> Result<bool, Refusal> {
    let refuses = rusqlite::Connection::open(path).and_then(|connection| connection.is_readonly(rusqlite::MAIN_DB));
    Ok(refuses.map_err(Error::from)? || fs::metadata(path)?.permissions().readonly())
}

fn lock(path: &Path) -> Result<File, Refusal> {
    let file = File::options().append(true).create(true).open(beside(path, ".lock"))?;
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

/// What SQLite's own checks of the file's pages, indexes and references find.
pub(super) async fn file_faults(db: &mut Db) -> Result<Vec<String>> {
    let sql = "SELECT integrity_check FROM pragma_integrity_check WHERE integrity_check <> 'ok' UNION ALL \
               SELECT DISTINCT 'a row of ' || \"table\" || ' refers to none of ' || parent FROM pragma_foreign_key_check";
    let found = read_rows(db.all(sql, params![]).await?, |row| row.next::<String>())?;
    Ok(found.iter().flat_map(|text| text.lines()).map(|line| format!("the file is damaged: {line}")).collect())
}
