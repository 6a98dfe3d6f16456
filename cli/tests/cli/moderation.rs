//! A site's options and the commands that moderate it, as an operator and a player at a terminal meet them.

use std::{fs, path::Path, process::Output};

use twenty48_client::{
    Page,
    protocol::{BoardName, Code, NewContest, Period},
};
use twenty48_server::testing::ScratchDatabase;

use crate::{
    program::{Program, admin, command, complaint, try_admin},
    remote::replay,
};

/// Uploads a game as the person that `home` remembers, or as a new one.
fn upload(server: &Program, home: &Path, options: &[&str]) -> Output {
    let file = home.join("game.json");
    fs::write(&file, serde_json::to_vec(&replay(7, 30)).unwrap()).unwrap();
    let arguments = ["replay", "upload", file.to_str().unwrap(), "--server", server.client.server()];
    command(&[&arguments, options].concat()).env("TWENTY48_HOME", home).output().unwrap()
}

#[tokio::test]
async fn the_terminal_explains_each_refusal_of_a_moderated_site() {
    let (scratch, home) = (ScratchDatabase::new().await, tempfile::tempdir().unwrap());
    let (database, home) = (scratch.database(), home.path());
    let words = home.join("words.txt");
    // As Notepad saves "Unicode".
    fs::write(&words, Vec::from_iter("\u{feff}blimey\r\n".encode_utf16().flat_map(u16::to_le_bytes))).unwrap();
    let options = ["--invite-code", "open sesame", "--blocked-words", words.to_str().unwrap()];
    let server = Program::serve_with(&database, &options);
    let refusal = |options: &[&str]| complaint(&upload(&server, home, options));

    assert!(refusal(&[]).contains("only with an invite code. Give it with --invite CODE"));
    assert!(refusal(&["--invite", "barley"]).contains("not this site's invite code"));
    assert!(refusal(&["--invite", "Open-Sesame", "--name", "Blimey"]).contains("a word that this site does not allow"));
    assert!(upload(&server, home, &["--invite", "Open-Sesame", "--name", "Rude"]).status.success());

    let renamed = admin(&database, &["rename", "rude", "Polite", "--lock"]).await;
    assert_eq!(renamed, "Renamed Rude to Polite, and locked that name\n");
    assert!(refusal(&["--name", "Rude"]).contains("locked this player's name. Leave out --name"));
    assert_eq!(admin(&database, &["players", "--banned", "--json"]).await, "");
    assert!(admin(&database, &["ban", "polite"]).await.contains("is banned"));
    assert!(refusal(&[]).contains("banned by the site's operator"));
    assert!(admin(&database, &["players", "--banned"]).await.ends_with("Polite (banned) (locked)\n"));
    assert!(admin(&database, &["unban", "polite"]).await.contains("no longer banned"));
    assert!(admin(&database, &["unlock", "polite"]).await.contains("may change its name"));
    assert!(upload(&server, home, &["--name", "Reformed"]).status.success());
}

#[tokio::test]
async fn the_sites_options_reach_its_route_and_a_bad_list_of_words_stops_the_start() {
    let (scratch, folder) = (ScratchDatabase::sqlite(), tempfile::tempdir().unwrap());
    let (database, file) = (scratch.database(), folder.path().join("words.txt"));
    for (bytes, cause) in [(&b"one\n--\n"[..], "line 2 has nothing"), (b"gr\xfc\xdfe", "save it as UTF-8")] {
        fs::write(&file, bytes).unwrap();
        let mut serve = command(&["serve", "--listen", "127.0.0.1:0", "--database", &database.argument()]);
        let line = complaint(&serve.arg("--blocked-words").arg(&file).output().unwrap());
        assert!(line.contains("words.txt") && line.contains(cause), "{line}");
    }
    let options = "--site-name=Hill --contact=ng@example.org --default-board=Offline --public-address=example.org/";
    let server = Program::serve_with(&database, &Vec::from_iter(options.split(' ')));
    let site = server.client.site().await.unwrap();
    assert_eq!((&*site.name, site.default_board, site.invite_only), ("Hill", BoardName::Device, false));
    assert_eq!([site.contact.unwrap(), site.address.unwrap()], ["ng@example.org", "http://example.org"]);
}

#[tokio::test]
async fn rebuilding_the_ranks_mends_each_kind_of_damage_to_them() {
    let scratch = ScratchDatabase::new().await;
    scratch.fill(60).await;
    let (database, server) = (scratch.database(), Program::serve(&scratch.database()));
    server.player("Ada").await.0.upload(&replay(1, 90)).await.unwrap();
    let top = async || server.client.leaderboard(BoardName::Overall, Period::All, Page::first(100)).await.unwrap();
    let before = top().await;
    for sql in [
        "DELETE FROM ranks",
        "DELETE FROM rank_counts",
        "UPDATE ranks SET minus_score = -4 WHERE player = 55",
        "UPDATE rank_counts SET players = players + 2",
        "INSERT INTO ranks VALUES (1, '16000015', -400, 5, 1), (999, 'all/overall', -400, 5, 1), (1, 'all/bots', -4, 5, 1)",
    ] {
        scratch.tamper(sql).await;
        assert!(!try_admin(&database, &["verify"]).await.status.success(), "{sql}");
        assert_eq!(admin(&database, &["rebuild-ranks"]).await, "Rebuilt the ranks of 61 players\n");
        admin(&database, &["verify"]).await;
        assert_eq!(top().await, before, "{sql}");
    }
}

#[tokio::test]
async fn prune_takes_an_age_as_people_write_it() {
    let scratch = ScratchDatabase::new().await;
    let (database, server) = (scratch.database(), Program::serve(&scratch.database()));
    let (idle, _) = server.player("Idle").await;
    scratch.tamper("UPDATE players SET created_at = created_at - 3456000000000").await;
    for (age, found) in [("39d", 1), ("41 Days", 0), ("1 month", 1), ("6w", 0), ("950h", 1), ("1y", 0)] {
        let line = admin(&database, &["prune", "--dry-run", "--older-than", age]).await;
        assert!(line.starts_with(&format!("Would delete {found} player")), "{age}, of a player 40 days old: {line}");
    }
    for age in ["30", "-30d", "soon"] {
        let output = try_admin(&database, &["prune", &format!("--older-than={age}")]).await;
        assert!(String::from_utf8(output.stderr).unwrap().contains("a number and its unit"), "{age}");
    }
    let output = try_admin(&database, &["prune", "--older-than=6M"]).await;
    assert!(String::from_utf8(output.stderr).unwrap().contains("minutes or months"));
    idle.me().await.unwrap();
    assert!(admin(&database, &["prune", "--older-than", "30d"]).await.starts_with("Deleted 1 player from before"));
    assert_eq!(idle.me().await.unwrap_err().code(), Some(Code::Unauthorized));
}

#[tokio::test]
async fn an_operator_finds_a_name_that_is_only_in_a_contest_and_removes_the_contest() {
    let scratch = ScratchDatabase::new().await;
    let (database, server) = (scratch.database(), Program::serve(&scratch.database()));
    let (ian, _) = server.player("\u{406}an").await;
    let contest = ian.create_contest(&NewContest::new("Rude cup".into(), 5)).await.unwrap();
    ian.join_contest(&contest.code.unwrap(), Some("Rudeword")).await.unwrap();
    for part in ["RUDE", "ian"] {
        assert!(admin(&database, &["players", part]).await.ends_with("\u{406}an (in contests: Rudeword)\n"), "{part}");
    }
    let page = format!("http://example.org/contests/{}/projector", contest.id);
    assert_eq!(admin(&database, &["remove-contest", &page]).await, "Removed the contest Rude cup\n");
    assert_eq!(ian.contest(contest.id).await.unwrap_err().code(), Some(Code::NotFound));
    assert!(complaint(&try_admin(&database, &["remove-contest", &page]).await).contains("address of a contest"));
}
