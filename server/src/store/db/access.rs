//! What a process wants to do with a database, and why that can be refused.

use super::{
    error::DbError,
    location::{Database, OpenError},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    /// Creates or migrates the database. A SQLite file takes one server, and PostgreSQL takes any number.
    Serve,
    /// Reads and writes beside running servers. The database must exist and have this release's schema.
    Admin,
    /// Only reads, beside running servers. The schema may be an older one.
    Read,
    /// Only reads, and keeps servers out. The schema may be an older one.
    CopyFrom,
    /// Creates or migrates the database, and keeps servers out.
    CopyTo,
}

impl Access {
    pub(super) fn locks(self) -> bool {
        !matches!(self, Self::Admin | Self::Read)
    }

    pub(super) fn migrates(self) -> bool {
        matches!(self, Self::Serve | Self::CopyTo)
    }

    pub(super) fn only_reads(self) -> bool {
        matches!(self, Self::Read | Self::CopyFrom)
    }
}

/// An [`OpenError`] that does not name its database yet.
pub(super) enum Refusal {
    Unreachable(String),
    Missing,
    Foreign,
    Older { found: i64, known: i64 },
    Newer { found: i64, known: i64 },
    OlderServers,
    InUse,
}

impl Refusal {
    pub(super) fn of(self, database: &Database) -> OpenError {
        let database = database.clone();
        match self {
            Self::Unreachable(cause) => OpenError::Unreachable(database, cause),
            Self::Missing => OpenError::Missing(database),
            Self::Foreign => OpenError::Foreign(database),
            Self::Older { found, known } => OpenError::Older { database, found, known },
            Self::Newer { found, known } => OpenError::Newer { database, found, known },
            Self::OlderServers => OpenError::OlderServers(database),
            Self::InUse => OpenError::InUse(database),
        }
    }
}

impl From<DbError> for Refusal {
    fn from(error: DbError) -> Self {
        Self::Unreachable(error.to_string())
    }
}

impl From<sqlx::Error> for Refusal {
    fn from(error: sqlx::Error) -> Self {
        DbError::from(error).into()
    }
}

impl From<std::io::Error> for Refusal {
    fn from(error: std::io::Error) -> Self {
        Self::Unreachable(error.to_string())
    }
}
