//! `twenty48 replay review`, and games from 2048verse.

use serde_json::json;

use crate::remote::{Home, Site, replay};

/// No address at all, so a command that needed one would fail.
const NO_SERVER: &str = "://";
/// Two 2s in the top row, a move right that merges them, and a new 4.
const VERSE: &str = "4x4-1_¾ú0¾úwÂ3n";

#[tokio::test(flavor = "multi_thread")]
async fn a_review_needs_no_server_and_equals_the_servers() {
    let (home, site) = (Home::new(), Site::start().await);
    let game = serde_json::to_vec(&replay(1, u32::MAX)).unwrap();
    for file in [&game[..], VERSE.as_bytes()] {
        home.write("game", file);
        let printed = home.json(NO_SERVER, &["replay", "review", "game"]);
        assert_eq!(site.client.review_file(file).await.unwrap(), serde_json::from_value(printed).unwrap());
    }
}

#[test]
fn the_text_has_the_summary_and_each_moment_with_its_board() {
    let (home, mut game) = (Home::new(), replay(1, u32::MAX));
    home.write_replay("game", &game);
    let review = &home.json(NO_SERVER, &["replay", "review", "game"])["review"];
    let text = home.text(NO_SERVER, &["replay", "review", "game"]);
    assert!(text.lines().all(|line| line.len() <= 80), "{text}");
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words.starts_with(review["summary"].as_str().unwrap()), "{text}");
    let turning_point = review["turning_point"].as_u64().unwrap();
    for moment in review["moments"].as_array().unwrap().iter().rev() {
        let (turn, kind) = (moment["turn"].as_u64().unwrap(), moment["kind"].as_str().unwrap().replace('_', " "));
        let mark = if turn == turning_point { ", the turning point" } else { "" };
        let heading = format!("Move {}: {kind}{mark} {}", turn + 1, moment["reason"].as_str().unwrap());
        let (_, pictures) = words.split_once(&heading).unwrap_or_else(|| panic!("no {heading} in {text}"));
        game.moves.truncate(turn as usize);
        let row =
            game.play().unwrap().board().values()[3].map(|tile| if tile == 0 { ".".into() } else { tile.to_string() });
        assert!(pictures.split("Move ").next().unwrap().contains(&format!("{} |", row.join(" "))), "{text}");
    }
}

#[test]
fn weights_with_no_fit_give_a_review_without_chances() {
    let home = Home::new();
    home.write_replay("game", &replay(1, u32::MAX));
    let weights = concat!(env!("CARGO_MANIFEST_DIR"), "/../ai/src/network/handheld.weights");
    let text = home.text(NO_SERVER, &["replay", "review", "game", "--weights", weights]).replace('\n', " ");
    assert!(text.contains("the turning point") && !text.contains("engine's chance"), "{text}");
    assert!(home.error(NO_SERVER, &["replay", "review", "game", "--weights", "game"]).contains("as weights"));
}

#[test]
fn a_game_from_2048verse_is_verified_and_never_uploaded() {
    let home = Home::new();
    home.write("saved.vrs", VERSE.chars().map(|character| character as u8).collect::<Vec<_>>());
    home.write("pasted.txt", format!("{VERSE}\r\n"));
    for file in ["saved.vrs", "pasted.txt"] {
        let expected = json!({
            "seed": null, "assisted": false, "board": [[0, 0, 0, 4], [0, 0, 0, 0], [0, 0, 0, 0], [0, 4, 0, 0]],
            "score": 4, "turn": 1, "max_tile": 4, "won": false, "over": false,
        });
        assert_eq!(home.json(NO_SERVER, &["replay", "verify", file]), expected);
        let error = home.error(NO_SERVER, &["replay", "upload", file]);
        assert!(error.contains("2048verse") && error.contains("no seed"), "{error}");
    }
    for (contents, cause) in [("3x3-1_000", "3×3"), ("replay_$.+", "old format")] {
        home.write("other", contents);
        for action in ["verify", "review", "upload"] {
            let error = home.error(NO_SERVER, &["replay", action, "other"]);
            assert!(error.contains("2048verse") && error.contains(cause) && error.lines().count() == 1, "{error}");
        }
    }
}
