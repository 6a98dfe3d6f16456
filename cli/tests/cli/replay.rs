//! `twenty48 replay`, and the player that the program remembers.

use std::{fs, process::Stdio};

use serde_json::{Value, json};
use twenty48_client::protocol::{Direction, Scope};

use crate::remote::{Home, Site, replay};

/// No address at all, so a command that needed one would fail.
const NO_SERVER: &str = "://";

#[test]
fn verify_gives_the_same_result_however_the_file_was_saved() {
    let home = Home::new();
    let vectors = include_str!("../../../core/tests/vectors/games.jsonl").lines();
    let mut vector: Value = serde_json::from_str(vectors.max_by_key(|line| line.len()).unwrap()).unwrap();
    vector["version"] = json!(1);
    home.write("clean.json", vector.to_string());
    let result = home.json(NO_SERVER, &["replay", "verify", "clean.json"]);
    for key in ["seed", "score", "board", "over"] {
        assert_eq!(result[key], vector[key]);
    }

    let moves = vector["moves"].as_str().unwrap();
    let lines: Vec<_> = moves.as_bytes().chunks(72).map(|line| String::from_utf8_lossy(line).to_lowercase()).collect();
    let windows = format!("\u{feff}{vector:#}\n").replace(moves, &lines.join("\n  ")).replace('\n', "\r\n");
    home.write("notepad.json", &windows);
    home.write("powershell.json", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    for file in ["notepad.json", "powershell.json"] {
        assert_eq!(home.json(NO_SERVER, &["replay", "verify", file]), result);
    }
    let piped = fs::File::open(home.0.path().join("clean.json")).unwrap();
    let output = home.command(NO_SERVER, &["replay", "verify", "-", "--json"]).stdin(piped).output().unwrap();
    assert_eq!((serde_json::from_slice::<Value>(&output.stdout).unwrap(), output.stderr.len()), (result, 0));
}

#[test]
fn verify_does_not_trust_a_score() {
    let home = Home::new();
    let mut file = json!(replay(1, 30));
    file["score"] = json!(999_999);
    home.write("game.json", file.to_string());
    let output = home.command(NO_SERVER, &["replay", "verify", "game.json"]).output().unwrap();
    let score = replay(1, 30).play().unwrap().score();
    assert!(String::from_utf8(output.stdout).unwrap().contains(&format!("Score         {score}\n")));
    assert!(String::from_utf8(output.stderr).unwrap().contains("claims a score of 999999"));
}

#[test]
fn a_file_that_is_no_replay_gets_one_line_with_the_cause() {
    let home = Home::new();
    let mut illegal = replay(1, u32::MAX);
    let turn = illegal.moves.len();
    illegal.moves.push(Direction::Up);
    home.write_replay("illegal", &illegal);
    home.write("empty", "");
    home.write("huge", vec![b' '; (1 << 20) + 1]);
    home.write("picture", b"\x89PNG\r\n");
    home.write("newer", r#"{"version": 2}"#);
    fs::create_dir(home.0.path().join("folder")).unwrap();
    for (file, cause) in [
        ("illegal", &*format!("move {turn} ")),
        ("empty", "it is empty"),
        ("huge", "1 MiB"),
        ("picture", "not JSON"),
        ("newer", "`version`"),
        ("folder", "cannot read"),
        ("missing", "cannot read"),
    ] {
        for action in ["verify", "review", "upload"] {
            let error = home.error(NO_SERVER, &["replay", action, file]);
            assert!(error.contains(file) && error.contains(cause) && error.lines().count() == 1, "{error}");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn uploads_go_to_one_remembered_player_for_each_server() {
    let (home, site, other) = (Home::new(), Site::start().await, Site::start().await);
    home.write_replay("1.json", &replay(1, 30));
    home.write_replay("2.json", &replay(2, 60));
    let text = home.text(site.url(), &["replay", "upload", "1.json", "--name", "Ada"]);
    assert!(text.contains("for Ada, number 1 on the overall leaderboard"), "{text}");
    let ada = home.client(&site);
    assert_eq!(home.text(site.url(), &["replay", "upload", "1.json"]), text);

    assert_ne!(home.json(other.url(), &["replay", "upload", "1.json"])["game"]["player"]["name"], "Ada");
    let typed = format!("{}/", site.url().trim_start_matches("http://"));
    home.text(NO_SERVER, &["replay", "upload", "2.json", "--server", &typed, "--name", "Countess"]);
    let me = ada.me().await.unwrap();
    assert_eq!((&*me.name, me.games, me.best_score), ("Countess", 2, replay(2, 60).play().unwrap().score()));
    assert!(
        Home::new()
            .error(site.url(), &["replay", "upload", home.0.path().join("1.json").to_str().unwrap()])
            .contains("seed")
    );
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&fs::metadata(home.0.path().join("players.json")).unwrap()) & 0o777,
        0o600
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn programs_started_together_sign_up_once() {
    let (home, site) = (Home::new(), Site::start().await);
    let uploads = [1, 2, 3, 4].map(|number| {
        home.write_replay(&number.to_string(), &replay(number, 30));
        let mut command = home.command(site.url(), &["replay", "upload", &number.to_string()]);
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    });
    assert!(uploads.map(|mut upload| upload.wait().unwrap().success()).iter().all(|&done| done));
    assert_eq!(home.client(&site).me().await.unwrap().games, 4);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_pairing_code_switches_player_and_a_forgotten_player_is_replaced() {
    let (home, site) = (Home::new(), Site::start().await);
    let upload = |number: u8, options: &[&str]| {
        home.write_replay("game.json", &replay(number, 30));
        home.json(site.url(), &[&["replay", "upload", "game.json"], options].concat())["game"]["player"]["name"].clone()
    };
    assert_eq!(upload(1, &["--name", "Ada"]), "Ada");
    let (ada, bea) = (home.client(&site), site.rank("Bea", 9, 30).await);
    let code = bea.create_pairing(Scope::Sync).await.unwrap().code;
    assert!(home.error(site.url(), &["replay", "upload", "game.json", "--pair", &code]).contains("handheld"));
    bea.claim_with_scope(&code, Scope::Sync).await.expect("the handheld's code is still good");
    assert_eq!(upload(2, &["--pair", &bea.create_pairing(Scope::Full).await.unwrap().code]), "Bea");
    assert_eq!(upload(3, &[]), "Bea");
    assert_eq!(bea.tokens().await.unwrap().last().unwrap().name.as_deref(), Some("Terminal"));
    bea.delete_me().await.unwrap();
    assert_eq!(upload(4, &[]), "Ada");
    ada.delete_me().await.unwrap();
    assert_eq!(upload(5, &[]), home.client(&site).me().await.unwrap().name);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_players_file_is_read_in_version_1_and_left_alone_if_it_cannot_be() {
    let (home, site) = (Home::new(), Site::start().await);
    home.write_replay("game.json", &replay(1, 30));
    for (contents, cause) in [("{\"version\": 1, \"pla", "not JSON"), ("{\"version\": 2, \"players\": 7}", "newer")] {
        home.write("players.json", contents);
        let error = home.error(site.url(), &["replay", "upload", "game.json"]);
        assert!(error.contains("players.json") && error.contains(cause), "{error}");
        assert_eq!(fs::read_to_string(home.0.path().join("players.json")).unwrap(), contents);
    }
    let token = site.client.create_player(Some("Ada")).await.unwrap().token;
    let saved = json!({"version": 1, "players": [{"server": site.url(), "bot": false, "label": null, "token": token}]});
    home.write("players.json", saved.to_string());
    assert_eq!(home.json(site.url(), &["replay", "upload", "game.json"])["game"]["player"]["name"], "Ada");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_replay_wrapped_inside_its_seed_is_the_same_game() {
    let (home, site, game) = (Home::new(), Site::start().await, replay(1, 30));
    let (file, seed) = (json!(game).to_string(), game.seed.to_string());
    home.write("wrapped.json", file.replace(&seed, &format!("{}\r\n\t {}", &seed[..41], &seed[41..])));
    assert_eq!(home.json(site.url(), &["replay", "upload", "wrapped.json"])["game"]["seed"], seed);
    home.write("short.json", file.replace(&seed, &format!("{} {}", &seed[..41], &seed[42..])));
    assert!(home.error(NO_SERVER, &["replay", "verify", "short.json"]).contains("64 hex digits"));
}
