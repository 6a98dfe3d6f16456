//! One connection type over both databases, so that each query is written once.

use std::fmt::Write;

use futures_util::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use sqlx::{AssertSqlSafe, Encode, SqlSafeStr, SqlStr, Sqlite, Type, pool::PoolConnection, query::Query};

use super::{
    direct::Direct,
    error::{DbError, Result},
    pipeline::Pipeline,
    plain_move::{self, PlainMove},
    pool::{Lent, State},
    row::Row,
    value::{Value, params},
};
use crate::domain::{event::Event, keys::GameKey};

/// PostgreSQL ends a transaction whose process has said nothing for this long, so a frozen one cannot keep its locks.
pub(super) const BEGIN_POSTGRES_WRITE: [&str; 2] =
    ["BEGIN ISOLATION LEVEL READ COMMITTED", "SET LOCAL idle_in_transaction_session_timeout = '3s'"];

pub(super) enum Connection {
    Sqlite(PoolConnection<Sqlite>),
    /// SQLite's connection for the group commit.
    Direct(Direct),
    Postgres(Lent),
    /// One write's share of a connection to PostgreSQL.
    Piped(Pipeline),
}

/// The arguments of a call of [`Db::insert_shared_rows`] that has been put off.
pub(super) struct SharedRows {
    pub(super) head: &'static str,
    pub(super) rows: Vec<Vec<Value>>,
    pub(super) tail: &'static str,
}

/// A borrowed connection. Dropping it rolls back any transaction that it has open.
pub(crate) struct Db {
    connection: Option<Connection>,
    in_transaction: bool,
    rows_changed: u64,
    pub(super) shared_rows: Vec<SharedRows>,
    /// The events of the open transaction. They are announced if it commits.
    pub(crate) events: Vec<Event>,
}

impl Db {
    pub(super) fn new(connection: Connection) -> Self {
        let (shared_rows, events) = (Vec::new(), Vec::new());
        Self { connection: Some(connection), in_transaction: false, rows_changed: 0, shared_rows, events }
    }

    pub(super) fn connection(&mut self) -> &mut Connection {
        self.connection.as_mut().expect("the connection is taken only on drop")
    }

    pub(super) fn is_postgres(&self) -> bool {
        matches!(self.connection, Some(Connection::Postgres(_) | Connection::Piped(_)))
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
        let changed = match self.connection() {
            Connection::Sqlite(pooled) => bind(sql, params).execute(&mut **pooled).await?.rows_affected(),
            Connection::Direct(direct) => direct.execute(sql.as_str(), &params)?,
            Connection::Postgres(lent) => {
                let (connection, deadline) = lent.parts();
                deadline.wait(bind(sql, params).execute(connection)).await?.rows_affected()
            }
            Connection::Piped(pipeline) => pipeline.ask(sql.as_str(), &params).await?.rows_changed,
        };
        self.rows_changed += changed;
        Ok(changed)
    }

    /// For a change whose result is not needed. In a compound write on PostgreSQL it takes no round trip of its own.
    pub(crate) async fn send(&mut self, sql: impl SqlSafeStr, params: Vec<Value>) -> Result<()> {
        let sql = sql.into_sql_str();
        let Connection::Piped(pipeline) = self.connection() else { return self.run(sql, params).await.map(drop) };
        pipeline.send(sql.as_str(), &params)?;
        self.rows_changed += 1;
        Ok(())
    }

    /// For a `SELECT` whose rows may be too many to hold at once. It is not for a compound write.
    pub(crate) fn stream(&mut self, sql: impl SqlSafeStr, params: Vec<Value>) -> BoxStream<'_, Result<Row>> {
        let sql = sql.into_sql_str();
        match self.connection() {
            Connection::Sqlite(pooled) => bind(sql, params).fetch(&mut **pooled).map_ok(Row::from).err_into().boxed(),
            Connection::Postgres(lent) => {
                let (connection, deadline) = lent.parts();
                let rows = (bind(sql, params).fetch(connection), deadline);
                stream::try_unfold(rows, |(mut rows, deadline)| async move {
                    let row = deadline.wait(rows.try_next()).await?;
                    deadline.state = if row.is_some() { State::Asked } else { State::Ready };
                    Ok(row.map(|row| (row.into(), (rows, deadline))))
                })
                .boxed()
            }
            Connection::Direct(_) | Connection::Piped(_) => unreachable!("a compound write reads with `all`"),
        }
    }

    /// For a `SELECT`, or for a change with a `RETURNING` clause.
    pub(crate) async fn all(&mut self, sql: impl SqlSafeStr, params: Vec<Value>) -> Result<Vec<Row>> {
        self.fetch(sql.into_sql_str(), params).await
    }

    async fn fetch(&mut self, sql: SqlStr, params: Vec<Value>) -> Result<Vec<Row>> {
        let is_change = !sql.as_str().starts_with("SELECT");
        let rows = match self.connection() {
            Connection::Sqlite(pooled) => into_rows(bind(sql, params).fetch_all(&mut **pooled).await?),
            Connection::Direct(direct) => direct.all(sql.as_str(), &params)?,
            Connection::Postgres(lent) => {
                let (connection, deadline) = lent.parts();
                into_rows(deadline.wait(bind(sql, params).fetch_all(connection)).await?)
            }
            Connection::Piped(pipeline) => into_rows(pipeline.ask(sql.as_str(), &params).await?.rows),
        };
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
            self.send(AssertSqlSafe(sql), rows.into_iter().flatten().collect()).await?;
            rows = rest;
        }
        Ok(())
    }

    /// As [`Self::insert_rows`], for a table whose rows no lock covers, because unrelated writes all change them.
    ///
    /// On PostgreSQL the rows of a whole batch go in one statement, as it commits. So the write must not read them back.
    pub(crate) async fn insert_shared_rows(
        &mut self,
        head: &'static str,
        rows: Vec<Vec<Value>>,
        tail: &'static str,
    ) -> Result<()> {
        if rows.is_empty() || !matches!(self.connection(), Connection::Piped(_)) {
            return self.insert_rows(head, rows, tail).await;
        }
        self.rows_changed += rows.len() as u64;
        self.shared_rows.push(SharedRows { head, rows, tail });
        Ok(())
    }

    /// Returns the games that were still at the revision that their move built on.
    pub(super) async fn write_moves(&mut self, moves: &[&PlainMove]) -> Result<Vec<GameKey>> {
        match self.connection() {
            _ if moves.is_empty() => Ok(Vec::new()),
            Connection::Direct(direct) => plain_move::write_to_sqlite(direct.connection(), moves),
            Connection::Postgres(connection) => plain_move::write_to_postgres(connection, moves).await,
            Connection::Sqlite(_) | Connection::Piped(_) => unreachable!("only the group commit writes moves"),
        }
    }

    /// Runs statements that take no parameters.
    pub(super) async fn script(&mut self, sql: impl SqlSafeStr) -> Result<()> {
        match self.connection() {
            Connection::Sqlite(pooled) => Ok(sqlx::raw_sql(sql).execute(&mut **pooled).await.map(drop)?),
            Connection::Direct(direct) => Ok(direct.connection().execute_batch(sql.into_sql_str().as_str())?),
            Connection::Postgres(lent) => lent.script(sql).await,
            Connection::Piped(_) => unreachable!("a compound write runs one statement at a time"),
        }
    }

    pub(super) async fn table_names(&mut self) -> Result<Vec<String>> {
        let sql = match self.is_postgres() {
            true => "SELECT CAST(tablename AS TEXT) AS name FROM pg_tables WHERE schemaname = current_schema()",
            false => "SELECT name FROM sqlite_schema WHERE type = 'table'",
        };
        self.all(sql, params![]).await?.iter().map(|row| row.get("name")).collect()
    }

    pub(super) async fn begin_read(&mut self) -> Result<()> {
        self.in_transaction = true;
        self.script(if self.is_postgres() { "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" } else { "BEGIN" }).await
    }

    /// Waits until no other process has a transaction of compound writes open.
    pub(crate) async fn begin_write(&mut self) -> Result<()> {
        self.in_transaction = true;
        match self.connection() {
            Connection::Sqlite(_) => self.script("BEGIN IMMEDIATE").await,
            Connection::Direct(direct) => direct.begin_write(),
            Connection::Postgres(_) | Connection::Piped(_) => {
                let begin = BEGIN_POSTGRES_WRITE.join("; ");
                self.script(AssertSqlSafe(format!("{begin}; SELECT pg_advisory_xact_lock(2048, 1)"))).await
            }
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

    /// Undoes SQLite's open transaction, if there is one, and forgets its events.
    pub(super) fn roll_back(&mut self) -> Result<()> {
        self.events.clear();
        if let Connection::Direct(direct) = self.connection() {
            direct.roll_back()?;
        }
        self.in_transaction = false;
        Ok(())
    }
}

impl Drop for Db {
    fn drop(&mut self) {
        let connection = self.connection.take().filter(|_| self.in_transaction);
        let (Some(connection), Ok(runtime)) = (connection, tokio::runtime::Handle::try_current()) else { return };
        match connection {
            // This fails only if the transaction has already ended.
            Connection::Sqlite(mut pooled) => {
                runtime.spawn(async move { drop(sqlx::query("ROLLBACK").execute(&mut *pooled).await) });
            }
            Connection::Postgres(lent) => lent.roll_back(),
            Connection::Direct(_) | Connection::Piped(_) => {}
        }
    }
}

fn into_rows(rows: Vec<impl Into<Row>>) -> Vec<Row> {
    rows.into_iter().map(Into::into).collect()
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

/// `($1, $2, …)` and its parameters, to follow `IN`. The values are repeated up to a power of two, so that there are few
/// different statements to prepare.
pub(crate) fn list_of<T: Copy + Into<Value>>(values: &[T]) -> (String, Vec<Value>) {
    let count = values.len().next_power_of_two();
    (placeholders(1, count, true), values.iter().cycle().take(count).map(|&value| value.into()).collect())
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
