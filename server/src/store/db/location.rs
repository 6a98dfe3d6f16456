//! The name of a database, as an operator gives it, and the reasons why it may not open.

use std::{fmt, path::PathBuf, str::FromStr};

use sqlx::postgres::PgConnectOptions;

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

/// Why a database cannot be used. Each message is one line, and the database has not been changed.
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
    #[error(
        "{database} is from an older twenty48 (schema {found}, and this one writes {known}); \
         back it up, and start `twenty48 serve` on it once to upgrade it"
    )]
    Older { database: Database, found: i64, known: i64 },
    #[error("{0} must be upgraded, and servers of an older twenty48 are using it; stop them all first")]
    OlderServers(Database),
    #[error("{0} is in use by a twenty48 server or a copy; stop that first")]
    InUse(Database),
}
