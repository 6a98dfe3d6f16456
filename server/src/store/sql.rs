//! One connection type over both databases, so that each query is written once.

use std::fmt::Write;

use futures_util::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use jiff::Timestamp;
use rusqlite::types::FromSql;
use sqlx::{
    AssertSqlSafe, Decode, Encode, Postgres, Row as _, SqlSafeStr, Sqlite, Type, pool::PoolConnection, postgres::PgRow,
    query::Query, sqlite::SqliteRow,
};
use uuid::Uuid;

use super::{Event, GameKey, damaged, direct::Direct, postgres, record::PlainMove};
use crate::error::{Error, Result};

/// A statement's parameters: `params![a, b]` binds `$1` and `$2`.
macro_rules! params {
    ($($value:expr),* $(,)?) => { vec![$($crate::store::sql::Value::from($value)),*] };
}
pub(super) use params;

/// Every column is one of three types, which both databases have.
#[derive(Clone, Debug, Hash)]
pub(super) enum Value {
    Int(Option<i64>),
    Text(String),
    Blob(Option<Vec<u8>>),
}

macro_rules! value_from {
    ($($source:ty => |$value:ident| $into:expr;)*) => {
        $(impl From<$source> for Value {
            fn from($value: $source) -> Self {
                $into
            }
        })*
    };
}

value_from! {
    i64 => |number| Self::Int(Some(number));
    u32 => |number| i64::from(number).into();
    bool => |flag| i64::from(flag).into();
    Timestamp => |time| time.as_microsecond().into();
    Option<Timestamp> => |time| Self::Int(time.map(Timestamp::as_microsecond));
    &str => |text| Self::Text(text.into());
    String => |text| Self::Text(text);
    Uuid => |id| id.into_bytes().into();
    Option<Uuid> => |id| Self::Blob(id.map(Vec::from));
}

impl<const N: usize> From<[u8; N]> for Value {
    fn from(bytes: [u8; N]) -> Self {
        Self::Blob(Some(bytes.into()))
    }
}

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
pub(super) struct Db {
    connection: Option<Connection>,
    in_transaction: bool,
    /// What the open transaction has to tell.
    pub(super) events: Vec<Event>,
}

impl Db {
    pub(super) fn new(connection: Connection) -> Self {
        Self { connection: Some(connection), in_transaction: false, events: Vec::new() }
    }

    pub(super) fn connection(&mut self) -> &mut Connection {
        self.connection.as_mut().expect("the connection is taken only on drop")
    }

    pub(super) fn is_postgres(&self) -> bool {
        matches!(self.connection, Some(Connection::Postgres(_)))
    }

    /// Returns how many rows changed.
    pub(super) async fn execute(&mut self, sql: impl SqlSafeStr, params: Vec<Value>) -> Result<u64> {
        either!(
            self.connection(),
            |pooled| Ok(bind(sql, params).execute(&mut **pooled).await?.rows_affected()),
            |direct| direct.execute(sql.into_sql_str().as_str(), &params),
        )
    }

    pub(super) fn stream(&mut self, sql: impl SqlSafeStr, params: Vec<Value>) -> BoxStream<'_, Result<Row>> {
        either!(
            self.connection(),
            |pooled| bind(sql, params).fetch(&mut **pooled).map_ok(Row::from).err_into().boxed(),
            |direct| match direct.all(sql.into_sql_str().as_str(), &params) {
                Ok(rows) => stream::iter(rows).map(|row| Ok(Row { inner: AnyRow::Direct(row), column: 0 })).boxed(),
                Err(error) => stream::iter([Err(error)]).boxed(),
            },
        )
    }

    pub(super) async fn all(&mut self, sql: impl SqlSafeStr, params: Vec<Value>) -> Result<Vec<Row>> {
        self.stream(sql, params).try_collect().await
    }

    /// For a statement that gives at most one row. It runs to its end, so that a late failure is not missed.
    pub(super) async fn optional(&mut self, sql: impl SqlSafeStr, params: Vec<Value>) -> Result<Option<Row>> {
        Ok(self.all(sql, params).await?.pop())
    }

    /// For a statement that gives one number.
    pub(super) async fn number(&mut self, sql: impl SqlSafeStr, params: Vec<Value>) -> Result<i64> {
        self.optional(sql, params).await?.ok_or(sqlx::Error::RowNotFound)?.int()
    }

    /// Runs `{head} VALUES (…), (…) {tail}`, in as many statements as the limit on parameters calls for.
    pub(super) async fn insert_rows(&mut self, head: &str, mut rows: Vec<Vec<Value>>, tail: &str) -> Result<()> {
        const ROWS_A_STATEMENT: usize = 512;
        // SQLite looks each `$n` up in a list, which is quadratic, and PostgreSQL has no `?`.
        let numbered = self.is_postgres();
        while !rows.is_empty() {
            let rest = rows.split_off(rows.len().min(ROWS_A_STATEMENT));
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
            Connection::Direct(direct) => direct.write_moves(moves),
            Connection::Postgres(connection) => postgres::write_moves(connection, moves).await,
            Connection::Sqlite(_) => unreachable!("SQLite's group commit has the direct connection"),
        }
    }

    pub(super) async fn script(&mut self, sql: impl SqlSafeStr) -> Result<()> {
        either!(self.connection(), |pooled| Ok(sqlx::raw_sql(sql).execute(&mut **pooled).await.map(drop)?), |direct| {
            direct.script(sql.into_sql_str().as_str())
        },)
    }

    pub(super) async fn begin_read(&mut self) -> Result<()> {
        self.begin("BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await
    }

    /// Waits until no other process has such a transaction open.
    pub(super) async fn begin_write(&mut self) -> Result<()> {
        self.begin("BEGIN IMMEDIATE", postgres::BEGIN_WRITE).await
    }

    async fn begin(&mut self, sqlite: &'static str, postgres: &'static str) -> Result<()> {
        self.in_transaction = true;
        match self.connection() {
            Connection::Sqlite(_) => self.execute(sqlite, params![]).await.map(drop),
            // As a script, so that several statements take one round trip.
            Connection::Postgres(_) => self.script(postgres).await,
            Connection::Direct(direct) => direct.begin(),
        }
    }

    pub(super) async fn commit(&mut self) -> Result<()> {
        match self.connection() {
            Connection::Direct(direct) => direct.commit()?,
            _ => self.script("COMMIT").await?,
        }
        self.in_transaction = false;
        Ok(())
    }

    /// Lets go of a connection whose state is unknown. A SQLite one stays open, since reopening needs descriptors.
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

fn bind<'q, D: sqlx::Database>(sql: impl SqlSafeStr, params: Vec<Value>) -> Query<'q, D, D::Arguments>
where
    Option<i64>: Encode<'q, D> + Type<D>,
    String: Encode<'q, D> + Type<D>,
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

/// A row, whose columns are read once each, from left to right.
pub(super) struct Row {
    inner: AnyRow,
    column: usize,
}

enum AnyRow {
    Sqlite(SqliteRow),
    Postgres(PgRow),
    Direct(Vec<rusqlite::types::Value>),
}

impl From<SqliteRow> for Row {
    fn from(row: SqliteRow) -> Self {
        Self { inner: AnyRow::Sqlite(row), column: 0 }
    }
}

impl From<PgRow> for Row {
    fn from(row: PgRow) -> Self {
        Self { inner: AnyRow::Postgres(row), column: 0 }
    }
}

impl Row {
    /// Goes back to the first column.
    pub(super) fn rewind(&mut self) -> &mut Self {
        self.column = 0;
        self
    }

    pub(super) fn next<T>(&mut self) -> Result<T>
    where
        T: for<'r> Decode<'r, Sqlite> + for<'r> Decode<'r, Postgres> + Type<Sqlite> + Type<Postgres> + FromSql,
    {
        self.column += 1;
        Ok(match &self.inner {
            AnyRow::Sqlite(row) => row.try_get(self.column - 1)?,
            AnyRow::Postgres(row) => row.try_get(self.column - 1)?,
            AnyRow::Direct(row) => {
                let value = row.get(self.column - 1).and_then(|value| T::column_result(value.into()).ok());
                value.ok_or_else(|| damaged("row"))?
            }
        })
    }

    pub(super) fn int<T: TryFrom<i64>>(&mut self) -> Result<T> {
        self.next::<i64>()?.try_into().map_err(|_| damaged("number"))
    }

    pub(super) fn flag(&mut self) -> Result<bool> {
        Ok(self.next::<i64>()? != 0)
    }

    pub(super) fn word<T: std::str::FromStr>(&mut self) -> Result<T> {
        self.next::<String>()?.parse().map_err(|_| damaged("word"))
    }

    pub(super) fn bytes<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.next::<Vec<u8>>()?.try_into().map_err(|_| damaged("blob"))
    }

    pub(super) fn uuid(&mut self) -> Result<Uuid> {
        self.bytes().map(Uuid::from_bytes)
    }

    pub(super) fn optional_time(&mut self) -> Result<Option<Timestamp>> {
        self.next::<Option<i64>>()?.map(Timestamp::from_microsecond).transpose().map_err(|_| damaged("time"))
    }

    pub(super) fn time(&mut self) -> Result<Timestamp> {
        self.optional_time()?.ok_or_else(|| damaged("time"))
    }
}

/// Reads each row with `read`.
pub(super) fn read_rows<T>(rows: Vec<Row>, read: impl Fn(&mut Row) -> Result<T>) -> Result<Vec<T>, Error> {
    rows.into_iter().map(|mut row| read(&mut row)).collect()
}
