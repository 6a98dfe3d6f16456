//! The ways in which people name a SQLite database.

use std::{fs, path::Path};

use crate::program::{Program, command, complaint};

fn serve(folder: &Path, name: &str) -> std::process::Command {
    let mut command = command(&["serve", "--listen", "127.0.0.1:0", "--database", name]);
    command.current_dir(folder);
    command
}

fn files_in(folder: &Path) -> Vec<String> {
    let names = fs::read_dir(folder).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    names.filter(|name| ![".lock", "-wal", "-shm"].iter().any(|end| name.ends_with(end))).collect()
}

#[tokio::test]
async fn a_uri_names_the_same_file_as_its_path() {
    let folder = tempfile::tempdir().unwrap();
    let player = Program::start(serve(folder.path(), "my site.db")).client.create_player(None).await.unwrap().player;
    let url = url::Url::from_file_path(folder.path().join("my site.db")).unwrap();
    let names = ["sqlite:my site.db", "file:my%20site.db", "SQLite://my site.db?mode=rwc", " sqlite3:./my site.db\n"];
    for name in names.into_iter().chain(cfg!(unix).then_some(url.as_str())) {
        assert_eq!(Program::start(serve(folder.path(), name)).client.player(player.id).await.unwrap(), player);
    }
    assert_eq!(files_in(folder.path()), ["my site.db"]);
}

#[test]
fn a_name_that_cannot_be_honoured_is_refused_and_makes_no_file() {
    let folder = tempfile::tempdir().unwrap();
    for (name, cause) in [
        (":memory:", "in memory"),
        ("sqlite::memory:", "in memory"),
        ("sqlite://:memory:", "in memory"),
        ("file:site?mode=memory&cache=shared", "in memory"),
        ("file:site.db?mode=ro", "no options"),
        ("sqlite:", "the path of a SQLite file"),
        ("postgres:site", "postgres:// URL"),
        ("mysql://127.0.0.1/site", "postgres:// URL"),
    ] {
        let line = complaint(&serve(folder.path(), name).output().unwrap());
        assert!(line.contains(cause), "{name}: {line}");
    }
    assert_eq!(files_in(folder.path()), [""; 0]);
}

#[cfg(unix)]
#[tokio::test]
async fn a_file_that_already_has_such_a_name_still_opens() {
    for (file, name) in [
        ("sqlite:x.db", "sqlite:x.db"),
        ("file:x.db", "file:x.db"),
        (":memory:", ":memory:"),
        ("x.db?mode=rwc", "sqlite://x.db?mode=rwc"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(file), include_bytes!("../../../server/tests/fixtures/v1.db")).unwrap();
        let output = command(&["admin", "--database", name, "verify"]).current_dir(&folder).output().unwrap();
        assert!(output.stdout.starts_with(b"Verified 3 players"), "{name}: {output:?}");
        drop(Program::start(serve(folder.path(), name)));
        assert_eq!(files_in(folder.path()), [file]);
    }
}
