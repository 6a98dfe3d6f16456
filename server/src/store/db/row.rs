//! A row that a query returned, whose columns are read by name.

use std::{str::FromStr, sync::Arc};

use jiff::Timestamp;
use rusqlite::types::FromSql;
use sqlx::{Decode, Postgres, Row as _, Sqlite, Type, postgres::PgRow, sqlite::SqliteRow};
use twenty48_core::Board;
use uuid::Uuid;

use super::error::{DbError, Result};
use crate::domain::keys::{ContestKey, EntrantKey, GameKey, PlayerKey};

/// No two columns of a query may have one name, so a join names them apart with `AS`.
pub(crate) struct Row(AnyRow);

enum AnyRow {
    Sqlite(SqliteRow),
    Postgres(PgRow),
    Direct { names: Arc<[String]>, values: Vec<rusqlite::types::Value> },
}

impl From<SqliteRow> for Row {
    fn from(row: SqliteRow) -> Self {
        Self(AnyRow::Sqlite(row))
    }
}

impl From<PgRow> for Row {
    fn from(row: PgRow) -> Self {
        Self(AnyRow::Postgres(row))
    }
}

impl Row {
    pub(super) fn direct(names: Arc<[String]>, values: Vec<rusqlite::types::Value>) -> Self {
        Self(AnyRow::Direct { names, values })
    }

    pub(crate) fn get<T: FromColumn>(&self, column: &str) -> Result<T> {
        T::read(self, column)
    }

    /// For a column that holds one of a fixed set of words.
    pub(crate) fn word<T: FromStr>(&self, column: &str) -> Result<T> {
        self.get::<String>(column)?.parse().map_err(|_| DbError::Damaged("word"))
    }

    fn decode<T>(&self, column: &str) -> Result<T>
    where
        T: for<'r> Decode<'r, Sqlite> + for<'r> Decode<'r, Postgres> + Type<Sqlite> + Type<Postgres> + FromSql,
    {
        match &self.0 {
            // Its tables are strict, so a value of another type is damage.
            AnyRow::Sqlite(row) => row.try_get(column).map_err(|error| match error {
                sqlx::Error::ColumnDecode { .. } => DbError::Damaged("row"),
                error => error.into(),
            }),
            AnyRow::Postgres(row) => Ok(row.try_get(column)?),
            AnyRow::Direct { names, values } => {
                let index = names.iter().position(|name| name == column);
                let index = index.ok_or_else(|| sqlx::Error::ColumnNotFound(column.into()))?;
                T::column_result((&values[index]).into()).map_err(|_| DbError::Damaged("row"))
            }
        }
    }
}

/// A type that a column can be read as.
pub(crate) trait FromColumn: Sized {
    fn read(row: &Row, column: &str) -> Result<Self>;
}

/// Each line reads a type that the drivers decode, and converts it. `None` means that the stored value is damaged.
macro_rules! from_column {
    ($($target:ty: $what:literal => |$value:ident: $stored:ty| $convert:expr;)*) => {$(
        impl FromColumn for $target {
            fn read(row: &Row, column: &str) -> Result<Self> {
                let $value: $stored = row.decode(column)?;
                $convert.ok_or(DbError::Damaged($what))
            }
        }
    )*};
}

from_column! {
    Option<i64>: "number" => |number: Option<i64>| Some(number);
    i64: "number" => |number: Option<i64>| number;
    u32: "number" => |number: i64| number.try_into().ok();
    Option<u32>: "number" => |number: Option<i64>| number.map(u32::try_from).transpose().ok();
    u64: "number" => |number: i64| number.try_into().ok();
    bool: "flag" => |number: i64| Some(number != 0);
    GameKey: "key" => |number: i64| Some(GameKey(number));
    PlayerKey: "key" => |number: i64| Some(PlayerKey(number));
    ContestKey: "key" => |number: i64| Some(ContestKey(number));
    EntrantKey: "key" => |number: i64| Some(EntrantKey(number));
    Timestamp: "time" => |time: Option<i64>| time.and_then(|time| Timestamp::from_microsecond(time).ok());
    Option<Timestamp>: "time" => |time: Option<i64>| time.map(Timestamp::from_microsecond).transpose().ok();
    Option<String>: "text" => |text: Option<String>| Some(text);
    String: "text" => |text: Option<String>| text;
    Option<Vec<u8>>: "blob" => |bytes: Option<Vec<u8>>| Some(bytes);
    Uuid: "blob" => |bytes: Vec<u8>| Uuid::from_slice(&bytes).ok();
    Option<Uuid>: "blob" => |bytes: Option<Vec<u8>>| bytes.map(|bytes| Uuid::from_slice(&bytes)).transpose().ok();
}

impl<const N: usize> FromColumn for [u8; N] {
    fn read(row: &Row, column: &str) -> Result<Self> {
        row.decode::<Vec<u8>>(column)?.try_into().map_err(|_| DbError::Damaged("blob"))
    }
}

impl FromColumn for Board {
    fn read(row: &Row, column: &str) -> Result<Self> {
        Self::from_exponents(row.get(column)?).map_err(|_| DbError::Damaged("board"))
    }
}
