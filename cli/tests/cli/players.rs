//! Which remembered player or bot a command acts as.

use std::{cell::Cell, fs};

use serde_json::{Value, json};

use crate::remote::{Home, Site, replay};

const BOT: [&str; 5] = ["bot", "--engine", "heuristic", "--depth", "1"];

struct Computer {
    home: Home,
    site: Site,
    uploads: Cell<u8>,
}

impl Computer {
    async fn new() -> Self {
        Self { home: Home::new(), site: Site::start().await, uploads: Cell::new(0) }
    }

    /// Who a command acted as, and what it wrote to standard error.
    #[track_caller]
    fn run(&self, command: &[&str], options: &[&str]) -> (String, String) {
        let output = self.home.run(self.site.url(), &[command, options, &["--json"]].concat());
        assert!(output.status.success(), "{output:?}");
        let result: Value = serde_json::from_slice(&output.stdout).unwrap();
        (result["game"]["player"]["name"].as_str().unwrap().into(), String::from_utf8(output.stderr).unwrap())
    }

    #[track_caller]
    fn person(&self, options: &[&str]) -> (String, String) {
        self.home.write_replay("game.json", &replay(self.uploads.replace(self.uploads.get() + 1), 9));
        self.run(&["replay", "upload", "game.json"], options)
    }

    #[track_caller]
    fn bot(&self, options: &[&str]) -> (String, String) {
        self.run(&BOT, options)
    }

    /// Signs up somewhere else, and gives the token.
    async fn sign_up(&self, name: &str, bot: bool) -> String {
        let client = &self.site.client;
        if bot { client.create_bot(Some(name)).await } else { client.create_player(Some(name)).await }.unwrap().token
    }

    /// An operator's code for a new player.
    async fn code(&self, name: &str, bot: bool) -> String {
        self.sign_up(name, bot).await;
        self.site.admin(&["pair", name]).await.split(' ').next().unwrap().into()
    }

    fn spelled(&self, host: &str) -> String {
        self.site.url().replace("127.0.0.1", host)
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn pairing_names_the_player_that_it_leaves_and_the_name_goes_back() {
    let computer = Computer::new().await;
    computer.person(&["--name", "Ada"]);
    let (name, said) = computer.person(&["--pair", &computer.code("Bea", false).await]);
    assert!(name == "Bea" && said.contains("You were Ada") && said.contains("--name='Ada'"), "{said}");
    let (name, said) = computer.person(&["--name", " ada"]);
    assert!(name == "Ada" && said.contains("You were Bea"), "{said}");
    assert_eq!(computer.person(&[]), ("Ada".into(), String::new()));
    assert_eq!(computer.person(&["--name", "Countess"]).0, "Countess");
    assert_eq!(computer.person(&["--name", "Bea"]).0, "Bea");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_code_recovers_a_bot_and_displaces_no_other() {
    let computer = Computer::new().await;
    assert_eq!(computer.bot(&["--pair", &computer.code("Deep Tile", true).await]).0, "Deep Tile");
    let (name, said) = computer.bot(&["--pair", &computer.code("Hal", true).await]);
    assert!(name == "Hal" && said.contains("still runs Deep Tile") && said.contains("bot --name='Hal'"), "{said}");
    assert_eq!(computer.bot(&[]).0, "Deep Tile");
    for name in ["Deep Tile", "Hal"] {
        assert_eq!(computer.bot(&["--name", name]).0, name);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_code_of_the_wrong_kind_is_refused_and_its_token_kept() {
    let computer = Computer::new().await;
    computer.person(&["--name", "Ada"]);
    let (hal, bea) = (computer.code("Hal", true).await, computer.code("Bea", false).await);
    let error = computer.home.error(computer.site.url(), &["replay", "upload", "game.json", "--pair", &hal]);
    assert!(error.contains("the bot Hal") && error.contains("twenty48 bot --name='Hal'"), "{error}");
    let error = computer.home.error(computer.site.url(), &["bot", "--pair", &bea]);
    assert!(error.contains("the person Bea") && error.contains("twenty48 play --name='Bea'"), "{error}");
    assert_eq!(computer.person(&[]).0, "Ada");
    assert_eq!(computer.bot(&["--name", "Hal"]).0, "Hal");
    assert_eq!(computer.person(&["--name", "Bea"]).0, "Bea");
}

#[tokio::test(flavor = "multi_thread")]
async fn every_spelling_of_this_machine_finds_the_same_player() {
    let computer = Computer::new().await;
    let (token, localhost) = (computer.sign_up("Ada", false).await, computer.spelled("localhost"));
    let saved = json!({"server": computer.spelled("[::1]"), "bot": false, "label": null, "token": token});
    computer.home.write("players.json", json!({"version": 1, "players": [saved]}).to_string());
    assert_eq!(computer.person(&[]).0, "Ada");
    assert_eq!(computer.person(&["--server", &localhost]).0, "Ada");
    computer.person(&["--pair", &computer.code("Bea", false).await]);
    computer.person(&["--server", &localhost, "--name", "Ada"]);
    assert_eq!(computer.person(&[]).0, "Ada");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_version_1_file_keeps_all_its_entries_and_the_same_ones_in_use() {
    let computer = Computer::new().await;
    let (url, localhost) = (computer.site.url(), computer.spelled("localhost"));
    let mut players = Vec::new();
    for (server, bot, label, name) in [
        (url, false, None, "Hidden"),
        (url, false, None, "Ada"),
        (url, true, None, "Unnamed"),
        (url, true, Some("hal"), "Renamed"),
        (url, true, Some("other"), "Hal"),
        (&localhost, false, None, "Bea"),
        ("http://127.0.0.1:1", false, None, "Elsewhere"),
    ] {
        players.push(json!({"server": server, "bot": bot, "label": label, "token": computer.sign_up(name, bot).await}));
    }
    computer.home.write("players.json", json!({"version": 1, "players": players}).to_string());
    assert_eq!(computer.person(&[]).0, "Ada");
    assert_eq!(computer.person(&["--server", &localhost]).0, "Bea");
    assert_eq!(computer.bot(&[]).0, "Unnamed");
    assert_eq!(computer.bot(&["--name", "Hal"]).0, "Renamed");

    assert_eq!(computer.person(&["--name", "Hidden"]).0, "Hidden");
    assert_eq!(computer.person(&["--server", &localhost]).0, "Bea");
    players.rotate_left(1);
    let saved: Value = serde_json::from_slice(&fs::read(computer.home.0.path().join("players.json")).unwrap()).unwrap();
    assert_eq!(saved, json!({"version": 1, "players": players}));
}
