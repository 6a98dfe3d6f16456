//! The `--database` option of `serve` and `admin`.

use twenty48_server::{Database, OpenError};

#[derive(clap::Args)]
pub struct DatabaseOption {
    /// A SQLite file, or a postgres:// URL
    // It stays text here, because clap would repeat a value that it cannot parse, password and all.
    #[arg(long, global = true, env = "TWENTY48_DATABASE", hide_env_values = true, default_value = "twenty48.db")]
    database: String,
}

impl DatabaseOption {
    pub fn parse(&self) -> Result<Database, OpenError> {
        self.database.parse()
    }
}
