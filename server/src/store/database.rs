//! Naming a database and opening it.

use std::{fmt, path::PathBuf, str::FromStr};

use sqlx::postgres::PgConnectOptions;

use super::{
    GameKey,
    postgres::Postgres,
    sql::{Connection, Db},
    sqlite::Sqlite,
};
use crate::error::{Error, Result};

/// A SQLite file or a `postgres://` URL. It never displays a password.
#[derive(Clone)]
pub struct Database(pub(super) Location);

#[derive(Clone)]
pub(super) enum Location {
    Sqlite(PathBuf),
    Postgres { url: String, options: Box<PgConnectOptions> },
}

impl Database {
    pub fn file(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self(Location::Sqlite(std::path::absolute(&path).unwrap_or(path)))
    }

    /// The text that parses as this database, with any password.
    pub fn argument(&self) -> String {
        match &self.0 {
            Location::Sqlite(path) => path.display().to_string(),
            Location::Postgres { url, .. } => url.clone(),
        }
    }
}

impl FromStr for Database {
    type Err = OpenError;

    fn from_str(text: &str) -> Result<Self, OpenError> {
        let text = text.trim();
        match text.split_once("://").map(|(scheme, rest)| (scheme.to_ascii_lowercase(), rest)) {
            None if text.is_empty() => Err(OpenError::Unnamed),
            None => Ok(Self::file(text)),
            Some((scheme, path)) if scheme == "sqlite" && !path.is_empty() => Ok(Self::file(path)),
            Some((scheme, _)) if scheme == "postgres" || scheme == "postgresql" => {
                let options = text.parse().map_err(|error: sqlx::Error| OpenError::BadUrl(error.to_string()))?;
                Ok(Self(Location::Postgres { url: text.into(), options: Box::new(options) }))
            }
            _ => Err(OpenError::BadName),
        }
    }
}

impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Location::Sqlite(path) => path.display().fmt(f),
            Location::Postgres { options, .. } => {
                let (user, host, port) = (options.get_username(), options.get_host(), options.get_port());
                write!(f, "postgres://{user}@{host}:{port}/{}", options.get_database().unwrap_or(user))
            }
        }
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Why a database cannot be used. Each is one line, and none has changed the database.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("a database is the path of a SQLite file or a postgres:// URL")]
    BadName,
    #[error("the database's name is empty; --database and TWENTY48_DATABASE take a SQLite file or a postgres:// URL")]
    Unnamed,
    #[error("the PostgreSQL URL cannot be read: {0}")]
    BadUrl(String),
    #[error("cannot open the database {0}: {1}")]
    Unreachable(Database, String),
    #[error("there is no twenty48 database at {0}; name one with --database")]
    Missing(Database),
    #[error("{0} is not a twenty48 database; name a new or empty one")]
    Foreign(Database),
    #[error("{database} is from a newer twenty48 (schema {found}, and this one knows {known}); upgrade the program")]
    Newer { database: Database, found: i64, known: i64 },
    #[error("{0} is in use by a twenty48 server or a copy; stop that first")]
    InUse(Database),
}

/// What a process wants of a database.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    /// Creates or upgrades it. A SQLite file takes one server, and PostgreSQL any number.
    Serve,
    /// Works beside running servers, on a database that exists.
    Admin,
    /// The same, and it only reads.
    Read,
    /// Keeps servers out of a database that exists.
    CopyFrom,
    /// Keeps servers out, and creates it.
    CopyTo,
}

impl Access {
    pub(super) fn locks(self) -> bool {
        !matches!(self, Self::Admin | Self::Read)
    }

    pub(super) fn creates(self) -> bool {
        matches!(self, Self::Serve | Self::CopyTo)
    }
}

/// Why opening failed, before the database's name is put to it.
pub(super) enum Refusal {
    Unreachable(String),
    Missing,
    Foreign,
    Newer { found: i64, known: i64 },
    InUse,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Unreachable(match error {
            Error::Database(cause) => cause,
            _ => error.to_string(),
        })
    }
}

impl From<sqlx::Error> for Refusal {
    fn from(error: sqlx::Error) -> Self {
        Error::from(error).into()
    }
}

impl From<std::io::Error> for Refusal {
    fn from(error: std::io::Error) -> Self {
        Self::Unreachable(error.to_string())
    }
}

pub(super) enum Backend {
    Sqlite(Sqlite),
    Postgres(Postgres),
}

impl Backend {
    pub(super) async fn open(database: &Database, access: Access) -> Result<Self, OpenError> {
        let opened = match &database.0 {
            Location::Sqlite(path) => Sqlite::open(path, access).await.map(Self::Sqlite),
            Location::Postgres { options, .. } => Postgres::open(options, access).await.map(Self::Postgres),
        };
        let database = database.clone();
        opened.map_err(|refusal| match refusal {
            Refusal::Unreachable(cause) => OpenError::Unreachable(database, cause),
            Refusal::Missing => OpenError::Missing(database),
            Refusal::Foreign => OpenError::Foreign(database),
            Refusal::Newer { found, known } => OpenError::Newer { database, found, known },
            Refusal::InUse => OpenError::InUse(database),
        })
    }

    pub(super) async fn reader(&self) -> Result<Db> {
        Ok(Db::new(match self {
            Self::Sqlite(sqlite) => Connection::Sqlite(sqlite.pool.acquire().await?),
            Self::Postgres(postgres) => Connection::Postgres(postgres.readers.acquire().await?),
        }))
    }

    /// For writing outside the group commit.
    pub(super) async fn bulk_writer(&self) -> Result<Db> {
        Ok(Db::new(match self {
            Self::Sqlite(sqlite) => Connection::Sqlite(sqlite.pool.acquire().await?),
            Self::Postgres(postgres) => Connection::Postgres(postgres.writers.acquire().await?),
        }))
    }

    /// For the group commit. On SQLite its statements block the thread.
    pub(super) async fn writer(&self) -> Result<Db> {
        match self {
            Self::Sqlite(sqlite) => Ok(Db::new(Connection::Direct(sqlite.writer.lend().await?))),
            Self::Postgres(_) => self.bulk_writer().await,
        }
    }

    /// Tells other servers, if there can be any, that these games changed, and whether `events` has new rows.
    pub(super) fn nudge(&self, games: impl Iterator<Item = GameKey>, events: bool) {
        if let Self::Postgres(postgres) = self {
            postgres.nudge(games, events);
        }
    }

    pub(super) async fn close(&self) {
        match self {
            Self::Sqlite(sqlite) => sqlite.close().await,
            Self::Postgres(postgres) => postgres.close().await,
        }
    }
}
