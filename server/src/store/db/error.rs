//! The errors of both databases, as one type.

use sqlx::postgres::{PgDatabaseError, PgSeverity};

use crate::domain::error::Error;

pub(crate) type Result<T, E = DbError> = std::result::Result<T, E>;

const QUERY_CANCELED: &str = "57014";

#[derive(Debug, thiserror::Error)]
pub(crate) enum DbError {
    /// The database answered that a statement failed, so the statement changed nothing.
    #[error("{0}")]
    Statement(String),
    /// There was no connection, or it broke, or time ran out. A statement that had been sent may have been committed.
    #[error("{0}")]
    Connection(String),
    #[error("{0}")]
    Unavailable(&'static str),
    /// A stored value is not one that the server writes. The text says what kind of value it should be.
    #[error("{}", Error::damaged(.0))]
    Damaged(&'static str),
    /// A statement and the code around it disagree.
    #[error("{0}")]
    Bug(String),
}

impl From<sqlx::Error> for DbError {
    fn from(error: sqlx::Error) -> Self {
        match error {
            sqlx::Error::ColumnDecode { .. } | sqlx::Error::ColumnNotFound(_) | sqlx::Error::Decode(_) => {
                Self::Bug(error.to_string())
            }
            sqlx::Error::Database(error) => {
                let severity = error.try_downcast_ref().map(PgDatabaseError::severity);
                let ends_session = matches!(severity, Some(PgSeverity::Fatal | PgSeverity::Panic));
                // Trying the writes of a batch apart would not help with a statement that ran out of time.
                if ends_session || error.code().is_some_and(|code| code == QUERY_CANCELED) {
                    Self::Connection(error.message().into())
                } else {
                    Self::Statement(error.message().into())
                }
            }
            sqlx::Error::Io(error) => Self::Connection(error.to_string()),
            _ => Self::Connection(error.to_string()),
        }
    }
}

impl From<rusqlite::Error> for DbError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Statement(error.to_string())
    }
}

impl From<DbError> for Error {
    fn from(error: DbError) -> Self {
        match error {
            DbError::Statement(cause) | DbError::Connection(cause) => Self::Database(cause),
            DbError::Unavailable(cause) => Self::Unavailable(cause),
            DbError::Damaged(what) => Self::damaged(what),
            DbError::Bug(cause) => Self::Internal(cause),
        }
    }
}
