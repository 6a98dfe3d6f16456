//! One connection type over both databases, so that each query is written once.

use std::fmt::Write;

use futures_util::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use sqlx::{AssertSqlSafe, Encode, Postgres, SqlSafeStr, SqlStr, Sqlite, Type, pool::PoolConnection, query::Query};

use super::{
    direct::Direct,
    error::{DbError, Result},
    plain_move::{self, PlainMove},
    row::Row,
    value::{Value, params},
};
use crate::domain::{event::Event, keys::GameKey};

/// Takes the write lock, which makes the compound writes of all servers take turns.
///
/// So only one transaction at a time ever waits for a row, since a batch of plain moves skips a locked one, and servers
/// cannot deadlock. The lock also makes the keys of `events` commit in order.
const BEGIN_POSTGRES_WRITE: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(2048, 1)";

pub(super) enum Connection {
    Sqlite(PoolConnection<Sqlite>),
    Postgres(PoolConnection<Postgres>),
    Direct(Direct),
}

/// Runs the first body on either of sqlx's connections, and the second on the direct one.
macro_rules! either {
    ($connection:expr, |$pooled:ident| $body:expr, |$direct:pat_param| $direct_body:expr $(,)?) => {
        match $connection {
            Connection::Sqlite($pooled) => $body,
            Connection::Postgres($pooled) => $body,
            Connection::Direct($direct) => $direct_body,
        }
    };
}

/// A borrowed connection. Dropping it rolls back any transaction that it has open.
pub(crate) struct Db {
    connection: Option<Connection>,
    in_transaction: bool,
    rows_changed: u64,
    /// The events of the open transaction. They are announced if it commits.
    pub(crate) events: Vec<Event>,
}

impl Db {
    pub(super) fn new(connection: Connection) -> Self {
        Self { connection: Some(connection), in_transaction: false, rows_changed: 0, events: Vec::new() }
    }

    pub(super) fn connection(&mut self) -> &mut Connection {
        self.connection.as_mut().expect("the connection is taken only on drop")
    }

    pub(super) fn is_postgres(&self) -> bool {
        matches!(self.connection, Some(Connection::Postgres(_)))
    }

    /// How many rows the statements on this connection have inserted, updated or deleted so far.
    pub(super) fn rows_changed(&self) -> u64 {
        self.rows_changed
    }

    /// Returns how many rows changed.
    pub(crate) async fn execute(&mut self, sql: impl SqlSafeStr, params: Vec<Value>) -> Result<u64> {
        self.run(sql.into_sql_str(), params).await
    }

    async fn run(&mut self, sql: SqlStr, params: Vec<Value>) -> Result<u64> {
        let changed = either!(
            self.connection(),
            |pooled| bind(sql, params).execute(&mut **pooled).await?.rows_affected(),
            |direct| direct.execute(sql.as_str(), &params)?,
        );
        self.rows_changed += changed;
        Ok(changed)
    }

    /// For a `SELECT` whose rows may be too many to hold at once.
    pub(crate) fn stream(&mut self, sql: impl SqlSafeStr, params: Vec<Value>) -> BoxStream<'_, Result<Row>> {
        self.fetch(sql.into_sql_str(), params)
    }

    fn fetch(&mut self, sql: SqlStr, params: Vec<Value>) -> BoxStream<'_, Result<Row>> {
        either!(
            self.connection(),
            |pooled| bind(sql, params).fetch(&mut **pooled).map_ok(Row::from).err_into().boxed(),
            |direct| match direct.all(sql.as_str(), &params) {
                Ok(rows) => stream::iter(rows).map(Ok).boxed(),
                Err(error) => stream::iter([Err(error)]).boxed(),
            },
        )
    }

    /// For a `SELECT`, or for a change with a `RETURNING` clause.
    pub(crate) async fn all(&mut self, sql: impl SqlSafeStr, params: Vec<Value>) -> Result<Vec<Row>> {
        let sql = sql.into_sql_str();
        let is_change = !sql.as_str().starts_with("SELECT");
        let rows: Vec<_> = self.fetch(sql, params).try_collect().await?;
        if is_change {
            self.rows_changed += rows.len() as u64;
        }
        Ok(rows)
    }

    /// For a statement that gives at most one row. It runs to its end, so that a late failure is not missed.
    pub(crate) async fn optional(&mut self, sql: impl SqlSafeStr, params: Vec<Value>) -> Result<Option<Row>> {
        Ok(self.all(sql, params).await?.pop())
    }

    /// For a statement that always gives one row.
    pub(crate) async fn one(&mut self, sql: impl SqlSafeStr, params: Vec<Value>) -> Result<Row> {
        self.optional(sql, params).await?.ok_or_else(|| DbError::Bug("a statement gave no row".into()))
    }

    /// Runs `{head} VALUES (…), (…) {tail}`, in as many statements as the limit on parameters calls for.
    pub(crate) async fn insert_rows(&mut self, head: &str, mut rows: Vec<Vec<Value>>, tail: &str) -> Result<()> {
        const ROWS_PER_STATEMENT: usize = 512;
        // SQLite takes quadratic time to prepare many `$n` parameters, so it gets `?`, which PostgreSQL lacks.
        let numbered = self.is_postgres();
        while !rows.is_empty() {
            let rest = rows.split_off(rows.len().min(ROWS_PER_STATEMENT));
            let sql = format!("{head} VALUES {} {tail}", placeholders(rows.len(), rows[0].len(), numbered));
            self.execute(AssertSqlSafe(sql), rows.into_iter().flatten().collect()).await?;
            rows = rest;
        }
        Ok(())
    }

    /// Returns the games that were still at the revision that their move built on.
    pub(super) async fn write_moves(&mut self, moves: &[&PlainMove]) -> Result<Vec<GameKey>> {
        match self.connection() {
            _ if moves.is_empty() => Ok(Vec::new()),
            Connection::Direct(direct) => plain_move::write_to_sqlite(direct.connection(), moves),
            Connection::Postgres(connection) => plain_move::write_to_postgres(connection, moves).await,
            Connection::Sqlite(_) => unreachable!("SQLite's group commit has the direct connection"),
        }
    }

    /// Runs statements that take no parameters. On PostgreSQL they take one round trip in all.
    pub(super) async fn script(&mut self, sql: impl SqlSafeStr) -> Result<()> {
        either!(
            self.connection(),
            |pooled| Ok(sqlx::raw_sql(sql).execute(&mut **pooled).await.map(drop)?),
            |direct| Ok(direct.connection().execute_batch(sql.into_sql_str().as_str())?)
        )
    }

    pub(super) async fn table_names(&mut self) -> Result<Vec<String>> {
        let sql = match self.is_postgres() {
            true => "SELECT CAST(tablename AS TEXT) AS name FROM pg_tables WHERE schemaname = current_schema()",
            false => "SELECT name FROM sqlite_schema WHERE type = 'table'",
        };
        self.all(sql, params![]).await?.iter().map(|row| row.get("name")).collect()
    }

    /// What SQLite's own checks of the file's pages, indexes and references find. PostgreSQL is not asked.
    pub(crate) async fn file_faults(&mut self) -> Result<Vec<String>> {
        if self.is_postgres() {
            return Ok(Vec::new());
        }
        let sql = "SELECT integrity_check AS fault FROM pragma_integrity_check WHERE integrity_check <> 'ok' UNION ALL \
                   SELECT DISTINCT 'a row of ' || \"table\" || ' refers to none of ' || parent FROM pragma_foreign_key_check";
        let rows = self.all(sql, params![]).await?;
        let found = rows.iter().map(|row| row.get("fault")).collect::<Result<Vec<String>>>()?;
        Ok(found.iter().flat_map(|text| text.lines()).map(|line| format!("the file is damaged: {line}")).collect())
    }

    pub(super) async fn begin_read(&mut self) -> Result<()> {
        self.in_transaction = true;
        self.script(if self.is_postgres() { "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" } else { "BEGIN" }).await
    }

    /// Waits until no other process has such a transaction open.
    pub(crate) async fn begin_write(&mut self) -> Result<()> {
        self.in_transaction = true;
        match self.connection() {
            Connection::Sqlite(_) => self.script("BEGIN IMMEDIATE").await,
            Connection::Postgres(_) => self.script(BEGIN_POSTGRES_WRITE).await,
            Connection::Direct(direct) => direct.begin_write(),
        }
    }

    pub(crate) async fn commit(&mut self) -> Result<()> {
        match self.connection() {
            Connection::Direct(direct) => direct.commit()?,
            _ => self.script("COMMIT").await?,
        }
        self.in_transaction = false;
        Ok(())
    }

    /// Undoes the open transaction, if there is one, and forgets its events.
    pub(super) async fn roll_back(&mut self) -> Result<()> {
        self.events.clear();
        let in_transaction = self.in_transaction;
        match self.connection() {
            Connection::Direct(direct) => direct.roll_back()?,
            _ if in_transaction => self.script("ROLLBACK").await?,
            _ => {}
        }
        self.in_transaction = false;
        Ok(())
    }

    /// Gives up a connection whose state is unknown. A SQLite one stays open, as no file descriptor may be left to
    /// open it again.
    pub(super) fn abandon(mut self) {
        if let Some(Connection::Postgres(inner)) = self.connection.take_if(|c| matches!(c, Connection::Postgres(_))) {
            drop(inner.detach());
        }
    }
}

impl Drop for Db {
    fn drop(&mut self) {
        let connection = self.connection.take().filter(|_| self.in_transaction);
        let (Some(connection), Ok(runtime)) = (connection, tokio::runtime::Handle::try_current()) else { return };
        // This fails only if the transaction has already ended or the connection is dead, which the pool detects.
        either!(
            connection,
            |pooled| drop(runtime.spawn(async {
                let mut pooled = pooled;
                drop(sqlx::query("ROLLBACK").execute(&mut *pooled).await);
            })),
            |rolls_itself_back| drop(rolls_itself_back),
        );
    }
}

fn bind<'q, D: sqlx::Database>(sql: SqlStr, params: Vec<Value>) -> Query<'q, D, D::Arguments>
where
    Option<i64>: Encode<'q, D> + Type<D>,
    Option<String>: Encode<'q, D> + Type<D>,
    Option<Vec<u8>>: Encode<'q, D> + Type<D>,
{
    params.into_iter().fold(sqlx::query(sql), |query, value| match value {
        Value::Int(number) => query.bind(number),
        Value::Text(text) => query.bind(text),
        Value::Blob(bytes) => query.bind(bytes),
    })
}

/// `($1, $2), ($3, $4)`, or the same with `?`.
fn placeholders(rows: usize, columns: usize, numbered: bool) -> String {
    let mut sql = String::new();
    for index in 0..rows * columns {
        sql += match (index, index % columns) {
            (0, _) => "(",
            (_, 0) => "), (",
            _ => ", ",
        };
        if numbered { write!(sql, "${}", index + 1) } else { write!(sql, "?") }.expect("a String takes any text");
    }
    sql + ")"
}
