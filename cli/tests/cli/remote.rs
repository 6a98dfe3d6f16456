//! A server to call, and a home folder for the program to remember its players in.

use std::{
    fs,
    net::SocketAddr,
    process::{Command, Output},
};

use serde_json::Value;
use tempfile::TempDir;
use twenty48_client::{Client, protocol::Replay};
use twenty48_core::{Game, Seed};
use twenty48_server::{Config, Server, testing::ScratchDatabase};

use crate::program::admin;

/// The tests block on the program, so they need tokio's `multi_thread` flavour for the server to go on.
pub struct Site {
    pub client: Client,
    pub server: Server,
    database: ScratchDatabase,
}

impl Site {
    pub async fn start() -> Self {
        Self::with(|_| {}).await
    }

    pub async fn with(configure: impl FnOnce(&mut Config)) -> Self {
        let database = ScratchDatabase::new().await;
        let mut config = Config::new(SocketAddr::from(([127, 0, 0, 1], 0)), database.database());
        config.rate_limits = false;
        configure(&mut config);
        let server = Server::start(config).await.unwrap();
        Self { client: Client::new(&server.address().to_string()).unwrap(), server, database }
    }

    pub fn url(&self) -> &str {
        self.client.server()
    }

    pub async fn admin(&self, arguments: &[&str]) -> String {
        admin(&self.database.database(), arguments).await
    }

    /// Signs a player up, and uploads `replay(number, turns)` for it.
    pub async fn rank(&self, name: &str, number: u8, turns: u32) -> Client {
        let client = self.client.with_token(&self.client.create_player(Some(name)).await.unwrap().token);
        client.upload(&replay(number, turns)).await.unwrap();
        client
    }
}

pub struct Home(pub TempDir);

impl Home {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn command(&self, server: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_twenty48"));
        command.args(arguments).current_dir(&self.0).env("TWENTY48_HOME", self.0.path()).env("TWENTY48_SERVER", server);
        command
    }

    pub fn run(&self, server: &str, arguments: &[&str]) -> Output {
        self.command(server, arguments).output().unwrap()
    }

    /// What a run that succeeds prints.
    #[track_caller]
    pub fn text(&self, server: &str, arguments: &[&str]) -> String {
        let output = self.run(server, arguments);
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, server: &str, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.text(server, &[arguments, &["--json"]].concat())).unwrap()
    }

    /// What a run that fails says.
    #[track_caller]
    pub fn error(&self, server: &str, arguments: &[&str]) -> String {
        let output = self.run(server, arguments);
        assert!(matches!(output.status.code(), Some(1 | 2)) && output.stdout.is_empty(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    pub fn write_replay(&self, name: &str, replay: &Replay) {
        self.write(name, serde_json::to_vec(replay).unwrap());
    }

    /// A client for the player that was saved last.
    pub fn client(&self, site: &Site) -> Client {
        let saved: Value = serde_json::from_slice(&fs::read(self.0.path().join("players.json")).unwrap()).unwrap();
        site.client.with_token(saved["players"].as_array().unwrap().last().unwrap()["token"].as_str().unwrap())
    }
}

/// Sends a signal such as `STOP` to a process of the test's own.
#[cfg(unix)]
pub fn signal(process: u32, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {process}")]).status().unwrap().success());
}

/// A game of this many turns, or a whole one if it ends sooner.
pub fn replay(number: u8, turns: u32) -> Replay {
    let (mut game, mut moves) = (Game::new(Seed::new([number; 32])), Vec::new());
    while let Some(direction) = game.board().legal_moves().next().filter(|_| game.turn() < turns) {
        game.play(direction);
        moves.push(direction);
    }
    Replay::new(game.seed(), moves, false)
}
