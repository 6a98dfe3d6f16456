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

#[derive(Serialize, Deserialize)]
struct Saved {
    server: String,
    bot: bool,
    /// The `--name` that picks a bot.
    label: Option<String>,
    token: String,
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

    /// Newest first.
    pub fn tokens(&self, server: &str, bot: bool, label: Option<&str>) -> Vec<&str> {
        let matches = |saved: &&Saved| saved.server == server && saved.bot == bot && saved.label.as_deref() == label;
        self.contents.players.iter().rev().filter(matches).map(|saved| saved.token.as_str()).collect()
    }

    pub fn add(&mut self, server: &str, bot: bool, label: Option<String>, token: &str) -> anyhow::Result<()> {
        self.contents.players.push(Saved { server: server.into(), bot, label, token: token.into() });
        self.write().with_context(|| format!("cannot write {}", self.path().display()))
    }

    fn write(&self) -> anyhow::Result<()> {
        // A temporary file is private from the start, and takes the old one's place whole or not at all.
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        writeln!(file, "{}", serde_json::to_string_pretty(&self.contents)?)?;
        file.as_file().sync_all()?;
        file.persist(self.path())?;
        Ok(())
    }
}

fn lock(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let file = File::create(folder.join("players.lock"))?;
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
