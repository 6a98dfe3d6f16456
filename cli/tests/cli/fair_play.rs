//! An engine's game that is passed off as a person's, and what the player and the operator are told.

use serde_json::{Value, json};
use twenty48_client::protocol::{AssistedBy, Replay};
use twenty48_core::{Game, Seed};
use twenty48_engines::{Engine, Engines};
use twenty48_server::testing::ScratchDatabase;

use crate::{
    program::{Program, admin, complaint, eventually, try_admin},
    remote::{Home, Site},
};

/// Enough moves for 300 choices.
fn engine_replay(seed: Seed) -> Replay {
    let mut game = Game::new(seed);
    let push = || {
        let best = Engines::built_in().analyse(game.board(), Engine::Heuristic, Some(2), &mut || false).best();
        best.inspect(|&direction| _ = game.play(direction))
    };
    Replay::new(seed, std::iter::from_fn(push).take(350).collect(), false)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bots_replay_with_its_flag_changed_is_found_and_its_uploader_is_told() {
    let (home, bots_site, site) = (Home::new(), Site::start().await, Site::start().await);
    let played = home.json(bots_site.url(), &["bot", "--engine", "heuristic", "--depth", "2"]);
    let id = played["game"]["id"].as_str().unwrap().parse().unwrap();
    let file = serde_json::to_string(&bots_site.client.replay(id).await.unwrap()).unwrap();
    assert!(file.contains(r#""assisted":true"#));
    home.write("game.json", file.replace(r#""assisted":true"#, r#""assisted":false"#));

    let upload = || home.text(site.url(), &["replay", "upload", "game.json"]);
    // On a busy machine the command may stop waiting first. It says so, and can be repeated.
    let text = eventually(async || Some(upload()).filter(|text| !text.contains("overall leaderboard"))).await;
    assert!(
        text.contains("number 1 on the assisted leaderboard.\nA long run of its moves matches an engine's"),
        "{text}"
    );
}

#[tokio::test]
async fn a_game_that_was_queued_before_a_kill_is_checked_after_it_and_the_operator_is_told() {
    let scratch = ScratchDatabase::new().await;
    let database = scratch.database();
    let mut server = Program::serve_with(&database, &["--no-engine-check"]);
    let game = server.player("Ada").await.0.upload(&engine_replay(Seed::new([1; 32]))).await.unwrap().game;
    assert!(!server.client.game_check(game.id).await.unwrap().pending);
    drop(server);

    server = Program::serve(&database);
    let line =
        eventually(async || server.log().lines().find(|line| line.contains("now assisted")).map(str::to_owned)).await;
    for part in ["WARN", "300 of 300 choices in a row are those of the heuristic at depth 2", &game.id.to_string()] {
        assert!(line.contains(part), "{line}");
    }
    assert!(!line.contains("Ada"), "{line}");
    assert_eq!(server.client.game(game.id).await.unwrap().assisted_by, Some(AssistedBy::EngineMatch));
}

#[tokio::test]
async fn an_operator_checks_lists_clears_and_marks_a_game() {
    let scratch = ScratchDatabase::new().await;
    let database = scratch.database();
    let server = Program::serve_with(&database, &["--no-engine-check"]);
    let game = server.player("Ada").await.0.upload(&engine_replay(Seed::new([1; 32]))).await.unwrap().game;
    let (id, score) = (game.id.to_string(), game.score.to_string());
    let cells = async |options: &[&str]| {
        let table = admin(&database, &[&["games"], options].concat()).await;
        table.lines().nth(1).map(|row| row.split_whitespace().collect::<Vec<_>>().join(" "))
    };
    assert_eq!(cells(&[]).await.unwrap(), format!("{id} {score} 350 offline - unassisted Ada"));
    assert_eq!(cells(&["--suspicious"]).await, None);

    let report = admin(&database, &["check"]).await;
    assert!(report.starts_with(&format!("Game {id} of Ada, with ")), "{report}");
    assert!(
        report.ends_with("are those of the heuristic at depth 2\nChecked 1 game, of which 1 matched an engine\n"),
        "{report}"
    );
    assert_eq!(
        cells(&["--suspicious"]).await.unwrap(),
        format!("{id} {score} 350 offline 100% engine_match agreement Ada")
    );
    let listed: Value = serde_json::from_str(&admin(&database, &["games", "--json", &id]).await).unwrap();
    assert_eq!((&listed["agreement"]["agreed"], &listed["game"]["assisted_by"]), (&json!(300), &json!("engine_match")));

    assert!(admin(&database, &["mark", &id, "--clear"]).await.ends_with("is cleared for good\n"));
    assert_eq!(admin(&database, &["check", "--all"]).await, "Checked 0 games, of which 0 matched an engine\n");
    assert_eq!(cells(&["ada"]).await.unwrap(), format!("{id} {score} 350 offline 100% cleared Ada"));
    assert!(admin(&database, &["mark", &id, "--assisted"]).await.ends_with("is marked as assisted\n"));
    assert_eq!(server.client.game(game.id).await.unwrap().assisted_by, Some(AssistedBy::Operator));

    assert!(complaint(&try_admin(&database, &["mark", "Ada", "--clear"]).await).contains("no game has the id"));
    assert!(complaint(&try_admin(&database, &["games", "Nobody"]).await).contains("no player has the name"));
    for flags in [&[][..], &["--clear", "--assisted"]] {
        assert_eq!(try_admin(&database, &[&["mark", &id], flags].concat()).await.status.code(), Some(2));
    }
}
