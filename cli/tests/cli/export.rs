//! `twenty48 export`, and `replay verify` on what it writes.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    thread,
};

use serde_json::{Value, json};
use twenty48_client::protocol::Uuid;

use crate::remote::{Home, Site, replay};

fn parsed(lines: &str) -> Vec<Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn it_saves_a_players_games_and_verify_takes_each_line_and_the_whole() {
    let (home, site) = (Home::new(), Site::start().await);
    assert!(home.error(site.url(), &["export"]).contains("--player ID"));
    home.write_replay("game.json", &replay(1, 40));
    home.text(site.url(), &["replay", "upload", "game.json", "--name", "Ada"]);
    let ada = home.client(&site);
    ada.upload(&replay(2, 1000)).await.unwrap();
    ada.resign(ada.new_game().await.unwrap().id).await.unwrap();

    let text = home.text(site.url(), &["export"]);
    let (games, page) = (parsed(&text), format!("{}/players/{}/", site.url(), ada.me().await.unwrap().id));
    assert_eq!(Vec::from_iter(games.iter().map(|game| &game["mode"])), ["device", "device", "ranked"]);
    assert_eq!(home.text(site.url(), &["export", "--name", " ada"]), text);
    assert_eq!(Home::new().text(site.url(), &["export", "--player", &page]), text);
    assert_eq!(home.text(site.url(), &["export", "-o", "games.jsonl"]), "");
    assert_eq!(fs::read_to_string(home.0.path().join("games.jsonl")).unwrap(), text);

    let mut verdicts = Vec::new();
    for (line, game) in text.lines().zip(&games) {
        home.write("line.json", line);
        verdicts.push(home.json(site.url(), &["replay", "verify", "line.json"]));
        assert_eq!(verdicts.last().unwrap()["score"], game["score"]);
    }
    let from_powershell = format!("\u{feff}{text}\n").replace('\n', "\r\n");
    home.write("utf16.jsonl", Vec::from_iter(from_powershell.encode_utf16().flat_map(u16::to_le_bytes)));
    for file in ["games.jsonl", "utf16.jsonl"] {
        assert_eq!(parsed(&home.text(site.url(), &["replay", "verify", file, "--json"])), verdicts);
    }
    assert!(home.text(site.url(), &["replay", "verify", "games.jsonl"]).contains("Games       3\n"));
    assert!(home.error(site.url(), &["replay", "upload", "games.jsonl"]).contains("more than one game"));

    let newcomer = site.client.create_player(Some("Cy")).await.unwrap().player.id.to_string();
    for output in [&[][..], &["-o", "-"], &["-o", "/dev/stdout"]] {
        let empty = home.run(site.url(), &[&["export", "--player", &newcomer], output].concat());
        assert!(empty.status.success() && empty.stdout.is_empty() && empty.stderr == b"Cy has no finished game.\n");
    }

    assert!(home.error(site.url(), &["export", "--name", "Bob"]).contains("no player named Bob"));
    assert!(home.error(site.url(), &["export", "--player", &Uuid::nil().to_string()]).contains("player"));
    assert!(home.error(site.url(), &["export", "-o", "no/folder"]).contains("cannot write no/folder"));
}

#[test]
fn verify_names_the_line_that_is_wrong_in_a_file_of_any_size() {
    let (home, line) = (Home::new(), json!(replay(1, 30)).to_string() + &" ".repeat(100_000) + "\n");
    let mut illegal = replay(1, 1000);
    illegal.moves.push(illegal.moves[0]);
    home.write("games.jsonl", line.repeat(12) + &json!(illegal).to_string());
    let error = home.error("", &["replay", "verify", "games.jsonl"]);
    assert!(error.starts_with("error: line 13 of games.jsonl is not a legal game"), "{error}");
    home.write("games.jsonl", line.replace("seed", "sead") + &line);
    let error = home.error("", &["replay", "verify", "games.jsonl"]);
    assert_eq!(error, "error: line 1 of games.jsonl is not a replay: missing key `seed`\n");
}

/// A server that knows every player, and answers an export with these bytes after its status line.
fn serve(export: String) -> String {
    let player = json!({"id": Uuid::nil(), "name": "Ada", "bot": false, "games": 2, "best_score": 0,
        "created_at": "2027-01-06T12:00:00.000000Z"});
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head =
                Vec::from_iter(BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()));
            let rest = if head[0].contains("export") { export.clone() } else { format!("\r\n{player}") };
            write!(stream, "HTTP/1.1 200 OK\r\nconnection: close\r\n{rest}").unwrap();
        }
    });
    address
}

fn exported(note: &str) -> Value {
    let mut game = json!(replay(1, 0));
    let more =
        json!({"id": Uuid::nil(), "mode": "blitz", "score": 0, "finished_at": "2027-01-06T12:00:00Z", "note": note});
    game.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    game
}

#[test]
fn an_export_that_is_cut_off_fails_replaces_no_file_and_does_not_verify() {
    let (home, line, player) = (Home::new(), format!("{}\n", exported("")), Uuid::nil().to_string());
    let between_lines = format!("transfer-encoding: chunked\r\n\r\n{:x}\r\n{line}\r\n", line.len());
    let hidden_by_a_proxy = format!("\r\n{line}{}", &line[..line.len() - 2]);
    for server in [between_lines, hidden_by_a_proxy].map(serve) {
        home.write("games.jsonl", "older");
        let error = home.error(&server, &["export", "--player", &player, "--output", "games.jsonl"]);
        assert!(error.starts_with("error: the export was cut off after 1 game"), "{error}");
        assert_eq!(fs::read_to_string(home.0.path().join("games.jsonl")).unwrap(), "older");
        assert_eq!(fs::read_dir(&home.0).unwrap().count(), 1);

        let output = home.run(&server, &["export", "--player", &player]);
        assert_eq!(output.status.code(), Some(1));
        home.write("games.jsonl", output.stdout);
        assert!(
            home.error("", &["replay", "verify", "games.jsonl"]).contains("line 2 of games.jsonl is not a whole game")
        );
    }
}

#[test]
fn a_newer_servers_words_and_keys_are_kept_and_cannot_command_the_terminal() {
    let games = [exported("plain"), exported("a \u{9b}2J \u{202e}")];
    let server = serve(format!("\r\n{}\n{}\n", games[0], games[1]));
    let text = Home::new().text(&server, &["export", "--player", &Uuid::nil().to_string()]);
    assert!(text.is_ascii(), "{text:?}");
    assert_eq!(parsed(&text), games);
}
