//! `twenty48 admin`, beside a running server.

use twenty48_client::{
    Client, Page,
    protocol::{BoardName, Code, Period, Scope},
};
use twenty48_server::{Database, testing::ScratchDatabase};

use crate::{
    crowd::Crowd,
    program::{Program, admin, complaint, eventually, try_admin},
    remote::replay,
};

async fn top(client: &Client) -> Vec<(String, u32)> {
    let page = client.leaderboard(BoardName::Overall, Period::All, Page::first(10)).await.unwrap();
    page.entries.into_iter().map(|entry| (entry.player.name, entry.score)).collect()
}

async fn site() -> (ScratchDatabase, Database, Program) {
    let scratch = ScratchDatabase::new().await;
    let database = scratch.database();
    let server = Program::serve(&database);
    (scratch, database, server)
}

#[tokio::test]
async fn players_are_listed_and_found_by_part_of_a_name_or_by_id() {
    let (_scratch, database, server) = site().await;
    let (zoe, _) = server.player("Zoë").await;
    server.player("100%_sure").await;
    let names = async |search: &str| -> Vec<String> {
        let lines = admin(&database, &["players", "--json", search]).await;
        let players = lines.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        players.map(|player| player["name"].as_str().unwrap().into()).collect()
    };
    assert_eq!(names("").await, ["100%_sure", "Zoë"]);
    assert_eq!(names("OE\u{308}").await, ["Zoë"]);
    assert_eq!(names("%").await, ["100%_sure"]);
    let id = zoe.me().await.unwrap().id.to_string();
    assert_eq!(names(&id).await, ["Zoë"]);
    let cut = try_admin(&database, &["players", "--json", "--limit", "1"]).await;
    assert_eq!(String::from_utf8(cut.stdout).unwrap().lines().count(), 1);
    assert!(String::from_utf8(cut.stderr).unwrap().contains("--limit lists more"));
    assert!(try_admin(&database, &["players", "--limit", "2"]).await.stderr.is_empty());
    assert!(admin(&database, &["players"]).await.lines().last().unwrap().starts_with(&id));
    assert!(complaint(&try_admin(&database, &["pair", "Nobody"]).await).contains("no player has the name or id"));
}

#[tokio::test]
async fn a_code_from_the_operator_gives_a_lost_player_back() {
    let (_scratch, database, server) = site().await;
    let (ada, _) = server.player("Ada").await;
    let line = admin(&database, &["pair", " ada "]).await;
    let claimed = server.client.claim(&line[..8]).await.unwrap();
    assert_eq!(claimed.player, ada.me().await.unwrap());
    server.client.with_token(&claimed.token).create_pairing(Scope::Sync).await.unwrap();
}

#[tokio::test]
async fn a_rename_reaches_open_sockets() {
    let (_scratch, database, server) = site().await;
    let (rude, _) = server.player("Rude").await;
    server.player("Taken").await;
    rude.upload(&replay(1, 50)).await.unwrap();
    let mut socket = rude.game_socket(rude.new_game().await.unwrap().id).await.unwrap();
    socket.play(socket.game().legal_moves[0]).await.unwrap();
    let mut leaderboard = server.client.leaderboard_socket(BoardName::Overall, Period::All, 5).await.unwrap();

    assert!(complaint(&try_admin(&database, &["rename", "Rude", "TAKEN"]).await).contains("another player has"));
    assert_eq!(admin(&database, &["rename", "rude", "Polite"]).await, "Renamed Rude to Polite\n");
    assert_eq!(socket.changed().await.unwrap().player.name, "Polite");
    assert_eq!(socket.play(socket.game().legal_moves[0]).await.unwrap().game.player.name, "Polite");
    assert_eq!(leaderboard.changed().await.unwrap().entries[0].player.name, "Polite");
}

#[tokio::test]
async fn a_removed_game_gives_way_to_the_next_best_and_its_seed_stays_taken() {
    let (_scratch, database, server) = site().await;
    let (ada, _) = server.player("Ada").await;
    let mut games = Vec::new();
    for (number, turns) in [(1, 20), (2, 50), (3, 90), (4, 70)] {
        games.push(ada.upload(&replay(number, turns)).await.unwrap().game);
    }
    admin(&database, &["remove-game", "Ada"]).await;
    admin(&database, &["remove-game", &games[0].player.id.to_string()]).await;
    assert!(complaint(&try_admin(&database, &["remove-game", &games[2].id.to_string()]).await).contains("no game or"));
    assert_eq!(top(&ada).await, [("Ada".into(), games[1].score)]);
    admin(&database, &["remove-game", &format!("{}/games/{}/?turn=3#top", ada.server(), games[1].id)]).await;
    assert_eq!(top(&ada).await, [("Ada".into(), games[0].score)]);
    assert_eq!(ada.me().await.unwrap().games, 1);
    assert_eq!(ada.upload(&replay(3, 90)).await.unwrap_err().code(), Some(Code::SeedTaken));

    // The server has this one cached, and a watcher on it.
    let active = ada.new_game().await.unwrap();
    let mut watcher = twenty48_load::Wire::open(&ada, active.id, None).await.unwrap();
    admin(&database, &["remove-game", &active.id.to_string()]).await;
    assert_eq!(ada.play(&active, active.legal_moves[0]).await.unwrap_err().code(), Some(Code::NotFound));
    assert!(watcher.receive().await.unwrap_err().to_string().contains("1000"));
    assert!(admin(&database, &["verify"]).await.starts_with("Verified 1 players, 1 games and 20 moves"));
}

#[tokio::test]
async fn a_removed_player_is_gone_from_tokens_sockets_and_ranks() {
    let (_scratch, database, server) = site().await;
    let (cheat, _) = server.player("Cheat").await;
    cheat.upload(&replay(1, 50)).await.unwrap();
    let mut socket = cheat.game_socket(cheat.new_game().await.unwrap().id).await.unwrap();
    let mut leaderboard = server.client.leaderboard_socket(BoardName::Overall, Period::All, 5).await.unwrap();
    admin(&database, &["remove-player", &cheat.me().await.unwrap().id.to_string()]).await;
    assert_eq!(cheat.me().await.unwrap_err().code(), Some(Code::Unauthorized));
    socket.play(socket.game().legal_moves[0]).await.unwrap_err();
    assert_eq!(leaderboard.changed().await.unwrap().total, 0);
}

#[tokio::test]
async fn verify_finds_each_kind_of_damage() {
    for (sql, fault) in [
        ("UPDATE games SET score = score + 4", "its moves give"),
        ("UPDATE games SET turn = turn + 300", "its list of moves is not whole"),
        ("UPDATE games SET board = seed", ": it is damaged, since its `board` is not valid"),
        ("UPDATE games SET status = 'over'", "wrongly marked over"),
        ("DELETE FROM seeds", "seed is not marked"),
        ("UPDATE players SET games = 7", "said to have finished 7"),
        ("UPDATE ranks SET finished_at = 1", "not its best games"),
        ("INSERT INTO ranks VALUES (1, '16000015', -400, 5, 1)", "which is no list"),
        ("UPDATE rank_counts SET players = 2", "counts that ranks are summed from"),
        ("UPDATE tile_counts SET points = points + 4", "its statistics are not those of its games"),
    ] {
        let (scratch, database, server) = site().await;
        let game = server.player("Ada").await.0.upload(&replay(1, 50)).await.unwrap().game;
        assert!(scratch.tamper(sql).await > 0);
        let output = try_admin(&database, &["verify"]).await;
        assert!(complaint(&output).contains("faults"));
        assert!(String::from_utf8_lossy(&output.stdout).contains(fault), "{sql}: {output:?}");
        let names_game = output.stdout.starts_with(format!("game {}: ", game.id).as_bytes());
        assert_eq!(names_game, sql.contains("UPDATE games") || sql.contains("seeds"), "{sql}: {output:?}");
    }
}

/// A backup of a site with a player and a game, and the folder that holds it.
async fn backup() -> (tempfile::TempDir, Database) {
    let (_scratch, database, server) = site().await;
    server.player("Ada").await.0.upload(&replay(1, 50)).await.unwrap();
    assert!(complaint(&try_admin(&database, &["backup", "-"]).await).contains("name a file"));
    let folder = tempfile::tempdir().unwrap();
    let backup = Database::file(folder.path().join("backup.db"));
    admin(&database, &["backup", &backup.argument()]).await;
    (folder, backup)
}

#[tokio::test]
async fn reading_a_backup_leaves_it_as_it_was() {
    let (folder, backup) = backup().await;
    let bytes = std::fs::read(backup.argument()).unwrap();
    assert_eq!(bytes[18..20], [1, 1], "a file in WAL mode cannot be read from a read-only folder");
    admin(&backup, &["verify"]).await;
    admin(&backup, &["players"]).await;
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    let copies = ["one.db", "two.db"].map(|name| folder.path().join(name).display().to_string());
    admin(&backup, &["backup", &copies[0]]).await;
    admin(&backup, &["copy", "--from", &backup.argument(), "--to", &copies[1]]).await;
    assert!(std::fs::read(backup.argument()).unwrap() == bytes);
}

// Only Unix can ask another process to stop cleanly.
#[cfg(unix)]
#[tokio::test]
async fn a_killed_servers_files_and_a_read_only_file_in_wal_mode_are_read_as_they_are() {
    let (scratch, folder) = (ScratchDatabase::sqlite(), tempfile::tempdir().unwrap());
    let (database, wal) = (scratch.database(), scratch.database().argument() + "-wal");
    let mut server = Program::serve(&database);
    server.player("Ada").await;
    server.stop("KILL").await;
    let files = || [database.argument(), wal.clone()].map(|file| std::fs::read(file).ok());
    let check = async |backup: &str| {
        let before = files();
        assert!(admin(&database, &["verify"]).await.starts_with("Verified 1 players"));
        admin(&database, &["backup", folder.path().join(backup).to_str().unwrap()]).await;
        assert!(files() == before, "{backup}");
    };
    check("killed.db").await;

    Program::serve(&database).stop("TERM").await;
    let mut permissions = std::fs::metadata(database.argument()).unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(database.argument(), permissions).unwrap();
    check("read-only.db").await;
}

#[tokio::test]
async fn verify_refuses_a_backup_that_has_lost_any_page() {
    const PAGE_BYTES: usize = 4096;
    let (_folder, backup) = backup().await;
    let whole = std::fs::read(backup.argument()).unwrap();
    assert!(whole.len() > 20 * PAGE_BYTES);
    for start in (0..whole.len()).step_by(PAGE_BYTES) {
        let mut bytes = whole.clone();
        bytes[start..start + PAGE_BYTES].fill(0);
        std::fs::write(backup.argument(), bytes).unwrap();
        complaint(&try_admin(&backup, &["verify"]).await);
    }
}

#[tokio::test]
async fn a_backup_taken_under_load_restores() {
    let (_scratch, database, server) = site().await;
    let mut crowd = Crowd::sign_up(&server, 8).await;
    let (ada, token) = server.player("Ada").await;
    let uploaded = ada.upload(&replay(1, 80)).await.unwrap().game;
    let active = ada.new_game().await.unwrap();
    crowd.play_on(&[&server]);
    crowd.make_moves(300).await;

    let folder = tempfile::tempdir().unwrap();
    let (backup, restored) = (folder.path().join("it's monday.db"), folder.path().join("twenty48.db"));
    admin(&database, &["backup", backup.to_str().unwrap()]).await;
    assert!(complaint(&try_admin(&database, &["backup", backup.to_str().unwrap()]).await).contains("already exists"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    crowd.make_moves(100).await;
    ada.delete_me().await.unwrap();

    std::fs::copy(&backup, &restored).unwrap();
    let restored = Database::file(restored);
    assert!(admin(&restored, &["verify"]).await.starts_with("Verified 9 players"));
    let server = Program::serve(&restored);
    let ada = server.client.with_token(&token);
    assert_eq!(ada.game(uploaded.id).await.unwrap(), uploaded);
    assert_eq!(ada.me().await.unwrap().best_score, uploaded.score);
    assert_eq!(ada.play(&active, active.legal_moves[0]).await.unwrap().game.turn, 1);
}

#[tokio::test]
async fn a_copy_keeps_tokens_games_and_ranks_and_refuses_what_is_in_use() {
    let (source, target) = (ScratchDatabase::sqlite(), ScratchDatabase::new().await);
    let (from, to) = (source.database(), target.database());
    let copy = async || try_admin(&from, &["copy", "--from", &from.argument(), "--to", &to.argument()]).await;
    let refusal = async || String::from_utf8(copy().await.stderr).unwrap();
    let old = Program::serve(&from);
    let mut crowd = Crowd::sign_up(&old, 6).await;
    crowd.play_on(&[&old]);
    crowd.make_moves(1800).await;
    assert!(refusal().await.contains(&format!("{from} is in use")));
    drop(old);

    let early = Program::serve(&to);
    assert!(refusal().await.contains(&format!("{to} is in use")));
    drop(early);
    // PostgreSQL frees a killed server's lock a moment later.
    let output = eventually(async || Some(copy().await).filter(|output| output.status.success())).await;
    assert!(output.stdout.starts_with(b"Copied and verified 6 players"), "{output:?}");
    assert!(refusal().await.contains("the target is in use: it already has players"));

    let new = Program::serve(&to);
    new.player("Newcomer").await.0.new_game().await.unwrap();
    crowd.play_on(&[&new]);
    crowd.make_moves(100).await;
    crowd.audit(&new, &to).await;
}

#[tokio::test]
async fn admin_never_makes_a_database() {
    let scratch = ScratchDatabase::sqlite();
    assert!(
        complaint(&try_admin(&scratch.database(), &["players"]).await).contains("there is no twenty48 database at")
    );
    assert!(!std::fs::exists(scratch.database().argument()).unwrap());
}

#[tokio::test]
async fn load_plays_real_games_and_cleans_up_after_itself() {
    let (_scratch, database, server) = site().await;
    let load = |more: &[&str]| {
        let options = ["load", "--server", server.address(), "--sockets", "2", "--seconds", "1", "--json"];
        let output = crate::program::command(&[&options, more].concat()).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()
    };
    load(&["--watchers", "2", "--readers", "1"]);
    assert!(admin(&database, &["verify"]).await.starts_with("Verified 0 players"));
    let moves = load(&["--keep"])["moves"]["count"].as_u64().unwrap();
    let verdict = admin(&database, &["verify"]).await.replace(',', "");
    assert!(moves > 0 && verdict.ends_with(&format!(" {moves} moves\n")), "{moves}: {verdict}");
}
