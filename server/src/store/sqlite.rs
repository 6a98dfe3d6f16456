//! What is particular to SQLite.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use sqlx::{
    AssertSqlSafe, ConnectOptions, Row, SqliteConnection, SqlitePool,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteRow, SqliteSynchronous},
};

use super::{
    Access, GameKey,
    database::Refusal,
    record::PlainMove,
    schema,
    sql::{Connection, Db, placeholders},
};
use crate::error::Result;

const READERS: u32 = 4;
const WAIT: Duration = Duration::from_secs(5);
/// SQLite folds the WAL into the database at 4 MiB, unless readers keep it from ever being empty.
const WAL_LIMIT_BYTES: u64 = 16 << 20;
const NOT_A_DATABASE: &str = "26";
const TABLES: &str = "SELECT name FROM sqlite_schema WHERE type = 'table'";

pub(super) struct Sqlite {
    pub(super) readers: SqlitePool,
    pub(super) writer: SqlitePool,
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
        let lock = (access != Access::Admin).then(|| lock(&path)).transpose()?;

        let options = options(&path).synchronous(SqliteSynchronous::Full).busy_timeout(WAIT);
        let writing = (options.clone().create_if_missing(true).journal_mode(SqliteJournalMode::Wal))
            .pragma("journal_size_limit", WAL_LIMIT_BYTES.to_string())
            .pragma("cache_size", "-16384")
            // Without this, macOS syncs only as far as the drive's cache.
            .pragma("fullfsync", "ON");
        let writer = pool(writing, 1).await?;
        let mut db = Db::new(Connection::Sqlite(writer.acquire().await?));
        if access.creates() {
            schema::migrate(&mut db).await?;
            // SQLite opens a file that it may not write as read-only, and says so only here.
            db.begin_write().await?;
            db.commit().await?;
        }
        let readers = pool(options, if access == Access::Serve { READERS } else { 1 }).await?;
        Ok(Self {
            readers,
            writer,
            wal: beside(&path, "-wal"),
            wal_checked: Mutex::new(Instant::now()),
            lock: Mutex::new(lock),
        })
    }

    /// The writer closes last, and so folds the WAL in and removes it.
    pub(super) async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
        self.lock.lock().take();
    }

    /// Looks at most once a second.
    pub(super) fn wal_needs_truncating(&self) -> bool {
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
    options.statement_cache_capacity(256).row_buffer_size(1024).disable_statement_logging()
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

/// Empties the WAL if the readers let go within a moment. A backup may hold it for longer, and play must not wait.
pub(super) async fn truncate_wal(db: &mut Db) -> Result<()> {
    let outcome = db.script("PRAGMA busy_timeout = 50; PRAGMA wal_checkpoint(TRUNCATE)").await;
    db.script(AssertSqlSafe(format!("PRAGMA busy_timeout = {}", WAIT.as_millis()))).await?;
    outcome
}

/// The statements for a batch of up to `rows` moves. Batches are padded to a few sizes, so each is prepared once.
struct Statements {
    rows: usize,
    all_or_none: Arc<str>,
    those_that_can: Arc<str>,
}

static STATEMENTS: LazyLock<[Statements; 16]> = LazyLock::new(|| {
    [1, 2, 4, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, super::writer::MAX_BATCH].map(|rows| {
        let update = format!(
            "WITH batch (size) AS (VALUES (?)), next AS MATERIALIZED (VALUES {}) \
             UPDATE games SET revision = column2 + 1, board = column3, score = column4, turn = column5, \
             tail = column6, moved_at = column7 FROM next WHERE key = column1 AND revision = column2",
            placeholders(rows, 7, false)
        );
        let current = "SELECT COUNT(*) FROM next CROSS JOIN games ON key = column1 AND revision = column2";
        let all_or_none = format!("{update} AND ({current}) = (SELECT size FROM batch)").into();
        Statements { rows, all_or_none, those_that_can: format!("{update} RETURNING key").into() }
    })
});

/// Writes a batch in one statement, and returns the games that were still at the revision that their move built on.
pub(super) async fn write_moves(connection: &mut SqliteConnection, moves: &[&PlainMove]) -> Result<Vec<GameKey>> {
    let statements = STATEMENTS.iter().find(|fit| fit.rows >= moves.len()).expect("the last size is the largest");
    // The padding stays unbound, which SQLite reads as null and so as no game.
    let query = |sql: &Arc<str>| {
        moves.iter().fold(sqlx::query(AssertSqlSafe(sql.clone())).bind(moves.len() as i64), |query, plain| {
            (query.bind(plain.game.0).bind(plain.built_on).bind(&plain.board[..]).bind(plain.score).bind(plain.turn))
                .bind(&plain.tail[..])
                .bind(plain.moved_at)
        })
    };
    // sqlx wakes this task for each row that it returns, so rows are asked for only after a conflict, which is rare.
    if query(&statements.all_or_none).execute(&mut *connection).await?.rows_affected() > 0 {
        return Ok(moves.iter().map(|plain| plain.game).collect());
    }
    let written = query(&statements.those_that_can).try_map(|row: SqliteRow| row.try_get(0).map(GameKey));
    Ok(written.fetch_all(connection).await?)
}
