//! `twenty48 admin` on a database that an earlier release wrote, and that no server of this one has migrated.

use std::fs;

use twenty48_server::{Database, testing::ScratchDatabase};

use crate::program::{Program, admin, complaint, try_admin};

const VERSION_1: &[u8] = include_bytes!("../../../server/tests/fixtures/v1.db");
const WHOLE: &str = "3 players, 9 games and";

async fn older_site() -> (ScratchDatabase, Database) {
    let scratch = ScratchDatabase::new().await;
    scratch.restore_without_migrating(VERSION_1).await;
    let database = scratch.database();
    (scratch, database)
}

/// Also the way to tell that a database still has schema 1.
async fn refuses(database: &Database, command: &[&str]) {
    let line = complaint(&try_admin(database, command).await);
    assert!(line.contains("is from an older twenty48 (schema 1") && line.contains("twenty48 serve"), "{line}");
}

#[tokio::test]
async fn commands_that_write_are_refused_until_a_server_has_upgraded_it() {
    let (_scratch, database) = older_site().await;
    let players = admin(&database, &["players"]).await;
    let id = &players.lines().nth(1).unwrap()[..36];
    for command in [&["pair", id][..], &["rename", id, "Grace"], &["remove-player", id], &["remove-game", id]] {
        refuses(&database, command).await;
    }
    drop(Program::serve(&database));
    assert_eq!(admin(&database, &["players"]).await, players);
    assert!(admin(&database, &["rename", id, "Grace"]).await.ends_with(" to Grace\n"));
}

#[tokio::test]
async fn a_backup_keeps_the_older_schema_so_that_the_older_release_can_restore_it() {
    let (_scratch, database) = older_site().await;
    let folder = tempfile::tempdir().unwrap();
    let backup = Database::file(folder.path().join("backup.db"));
    admin(&database, &["backup", &backup.argument()]).await;
    for database in [&database, &backup] {
        assert!(admin(database, &["verify"]).await.contains(WHOLE));
        refuses(database, &["pair", "anyone"]).await;
    }
}

#[tokio::test]
async fn the_released_files_are_read_without_a_change_to_any_byte() {
    let killed = [
        ("", &include_bytes!("../../../server/tests/fixtures/v1-killed.db")[..]),
        ("-wal", include_bytes!("../../../server/tests/fixtures/v1-killed.db-wal")),
    ];
    for (files, whole) in [(&[("", VERSION_1)][..], WHOLE), (&killed, "2 players, 5 games and")] {
        let (scratch, target) = (ScratchDatabase::sqlite(), ScratchDatabase::new().await);
        let (database, path) = (scratch.database(), |suffix: &str| scratch.database().argument() + suffix);
        files.iter().for_each(|(suffix, bytes)| fs::write(path(suffix), bytes).unwrap());

        assert!(admin(&database, &["verify"]).await.contains(whole));
        admin(&database, &["players"]).await;
        admin(&database, &["backup", &path(".backup")]).await;
        refuses(&database, &["pair", "anyone"]).await;
        let copy = ["copy", "--from", &database.argument(), "--to", &target.database().argument()];
        assert!(admin(&database, &copy).await.contains(whole));
        assert!(files.iter().all(|(suffix, bytes)| fs::read(path(suffix)).unwrap() == *bytes));
        Program::serve(&target.database()).player("Newcomer").await;
    }
}

#[tokio::test]
async fn verify_finds_damage_that_a_migrated_copy_would_not_have() {
    // This byte of SQLite's header ends the number of free pages.
    let (scratch, mut bytes) = (ScratchDatabase::sqlite(), VERSION_1.to_vec());
    bytes[39] += 1;
    fs::write(scratch.database().argument(), bytes).unwrap();
    let output = try_admin(&scratch.database(), &["verify"]).await;
    assert!(complaint(&output).contains("faults") && output.stdout.starts_with(b"the file is damaged: "), "{output:?}");
}

#[tokio::test]
async fn a_site_that_is_named_as_the_target_of_a_copy_by_mistake_is_not_migrated() {
    let ((_source, from), (_target, to)) = (older_site().await, older_site().await);
    let output = try_admin(&from, &["copy", "--from", &from.argument(), "--to", &to.argument()]).await;
    assert!(String::from_utf8_lossy(&output.stderr).contains("the target is in use: it already has"), "{output:?}");
    refuses(&to, &["pair", "anyone"]).await;
}
