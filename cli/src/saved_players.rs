//! The tokens that this computer remembers, in a file that only its user can read.

use std::{
    env,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};
use twenty48_client::protocol::read_json;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Contents {
    version: u32,
    /// Oldest first. None is ever dropped: a token that a server refuses today may work after a restore.
    #[serde(default)]
    players: Vec<Saved>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Saved {
    server: String,
    #[serde(flatten)]
    role: Role,
    token: String,
}

/// What a token is used for.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Role {
    bot: bool,
    /// The `--name` that selects this token, if it needs one.
    label: Option<String>,
}

impl Role {
    pub const PERSON: Self = Self { bot: false, label: None };

    pub fn new(bot: bool, name: Option<&str>) -> Self {
        Self { bot, label: name.map(|name| name.trim().to_lowercase()) }
    }
}

/// The file, locked so that programs started together sign up once.
pub struct SavedPlayers {
    folder: PathBuf,
    contents: Contents,
    _lock: File,
}

impl SavedPlayers {
    pub fn open() -> anyhow::Result<Self> {
        let folder = match env::var_os("TWENTY48_HOME").filter(|home| !home.is_empty()) {
            Some(home) => PathBuf::from(home),
            None => dirs::config_dir().context("there is no home folder: set TWENTY48_HOME")?.join("twenty48"),
        };
        let lock = lock(&folder).with_context(|| format!("cannot keep players in {}", folder.display()))?;
        let mut saved = Self { folder, contents: Contents { version: VERSION, players: Vec::new() }, _lock: lock };
        let path = saved.path();
        if let Some(contents) = read(&path).with_context(|| format!("cannot read {}", path.display()))? {
            saved.contents = contents;
        }
        Ok(saved)
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join("players.json")
    }

    /// The tokens of a role, in the order to try them.
    pub fn tokens(&self, server: &str, role: &Role) -> Vec<&str> {
        self.entries(server).filter(|saved| saved.role == *role).map(|saved| saved.token.as_str()).collect()
    }

    /// The tokens of every role.
    pub fn all_tokens(&self, server: &str) -> Vec<&str> {
        self.entries(server).map(|saved| saved.token.as_str()).collect()
    }

    /// Makes this the role's first token. It is saved under the same spelling of the server as the token that it
    /// replaces, so that every spelling that found the old one finds the new one.
    pub fn add(&mut self, server: &str, role: Role, token: &str) -> anyhow::Result<()> {
        let server = self.entries(server).find(|saved| saved.role == role).map_or(server, |saved| &saved.server);
        let new = Saved { server: server.into(), role, token: token.into() };
        self.contents.players.retain(|saved| *saved != new);
        self.contents.players.push(new);
        self.write().with_context(|| format!("cannot write {}", self.path().display()))
    }

    /// A server's entries, newest first. Those saved under exactly this spelling of its address come before the rest,
    /// since a file may hold a player for each spelling.
    fn entries(&self, server: &str) -> impl Iterator<Item = &Saved> {
        let entries =
            self.contents.players.iter().rev().filter(|saved| one_spelling(&saved.server) == one_spelling(server));
        let (exact, others): (Vec<_>, Vec<_>) = entries.partition(|saved| saved.server == server);
        exact.into_iter().chain(others)
    }

    fn write(&self) -> anyhow::Result<()> {
        // A temporary file is private from the start, and replaces the old one atomically.
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        writeln!(file, "{}", serde_json::to_string_pretty(&self.contents)?)?;
        file.as_file().sync_all()?;
        file.persist(self.path())?;
        Ok(())
    }
}

/// Rewrites `127.0.0.1` and `[::1]` as `localhost`, in an address that is in the client's standard form.
fn one_spelling(server: &str) -> String {
    let respell = |host| {
        let (scheme, rest) = server.split_once(host)?;
        (rest.is_empty() || rest.starts_with([':', '/'])).then(|| format!("{scheme}://localhost{rest}"))
    };
    ["://127.0.0.1", "://[::1]"].into_iter().find_map(respell).unwrap_or_else(|| server.into())
}

fn lock(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    // Not truncated, because on Windows a lock also bars other processes from changing the file.
    let file = File::options().write(true).create(true).truncate(false).open(folder.join("players.lock"))?;
    file.lock()?;
    Ok(file)
}

fn read(path: &Path) -> anyhow::Result<Option<Contents>> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        bytes => bytes?,
    };
    if read_json::<serde_json::Value>(&bytes)?["version"].as_u64() > Some(VERSION.into()) {
        bail!("a newer twenty48 wrote it");
    }
    Ok(Some(read_json(&bytes)?))
}
