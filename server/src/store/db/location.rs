//! The name of a database, as an operator gives it, and the reasons why it may not open.

use std::{
    env, fmt,
    path::{Path, PathBuf},
    str::FromStr,
};

use percent_encoding::percent_decode_str;
use sqlx::postgres::{PgConnectOptions, PgSslMode};

const MEMORY: &str = ":memory:";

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

    /// Takes what follows the scheme of a `sqlite:` or `file:` URI.
    fn from_uri(uri: &str) -> Result<Self, OpenError> {
        let (path, query) = uri.split_once('?').unwrap_or((uri, ""));
        match percent_decode_str(path).decode_utf8().as_deref() {
            Ok(path) if path.eq_ignore_ascii_case(MEMORY) || query.contains("mode=memory") => Err(OpenError::InMemory),
            Ok("") | Err(_) => Err(OpenError::BadName),
            // This one asks for what a server does anyway.
            Ok(path) if matches!(query, "" | "mode=rwc") => Ok(Self::file(path)),
            Ok(_) => Err(OpenError::SqliteOptions),
        }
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
        let (scheme, rest) = text.split_once(':').unwrap_or(("", text));
        match (&*scheme.to_ascii_lowercase(), rest.strip_prefix("//")) {
            _ if text.is_empty() => Err(OpenError::Unnamed),
            ("postgres" | "postgresql", Some(_)) => {
                let options = text.parse().map_err(|error: sqlx::Error| OpenError::BadUrl(error.to_string()))?;
                Ok(Self(Location::Postgres { url: text.into(), options: Box::new(check_certificate(options, text)) }))
            }
            // Release 0.1.0 took these as the names of files, whatever they looked like.
            ("sqlite", Some(path)) if Path::new(path).is_file() => Ok(Self::file(path)),
            _ if !text.contains("://") && Path::new(text).is_file() => Ok(Self::file(text)),
            ("sqlite" | "sqlite3", path) => Self::from_uri(path.unwrap_or(rest)),
            ("file", path) => Self::from_uri(path.map_or(rest, |path| path.strip_prefix("localhost").unwrap_or(path))),
            _ if text.eq_ignore_ascii_case(MEMORY) => Err(OpenError::InMemory),
            ("postgres" | "postgresql", None) => Err(OpenError::BadName),
            _ if text.contains("://") => Err(OpenError::BadName),
            _ => Ok(Self::file(text)),
        }
    }
}

/// sqlx ignores a root certificate unless `sslmode` asks for a check. The host's name is checked too, because sqlx also
/// trusts the system's roots, from which anyone can get a certificate for some other name. As for PostgreSQL's own
/// clients, `system` stands for those roots alone.
fn check_certificate(options: PgConnectOptions, url: &str) -> PgConnectOptions {
    let query = form_urlencoded::parse(url.split_once('?').unwrap_or_default().1.as_bytes());
    let named = query.filter(|(key, _)| matches!(&**key, "sslrootcert" | "ssl-root-cert" | "ssl-ca")).last();
    // The variable may have been set for another database, so it does not by itself make TLS a must.
    let by_variable = env::var("PGSSLROOTCERT")
        .ok()
        .filter(|_| !matches!(options.get_ssl_mode(), PgSslMode::Allow | PgSslMode::Prefer));
    let root = named.map(|(_, root)| root.into_owned()).or(by_variable);
    let is_local = options.get_socket().is_some() || options.get_host().starts_with('/');
    match (root.as_deref(), options.get_ssl_mode()) {
        (None | Some(""), _) | (_, PgSslMode::Disable) => options,
        _ if is_local => options,
        (Some("system"), _) => options.ssl_root_cert_from_pem(Vec::new()).ssl_mode(PgSslMode::VerifyFull),
        (_, PgSslMode::VerifyCa) => options,
        _ => options.ssl_mode(PgSslMode::VerifyFull),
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
    #[error(
        "twenty48 cannot keep its database in memory; name a file, in a temporary folder if it is to be thrown away"
    )]
    InMemory,
    #[error("a SQLite database takes no options after a `?`; give only the path of its file")]
    SqliteOptions,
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
