//! A SQLite file with a page of zeros: what still works, what `verify` says, and what `salvage` saves.

use std::fs;

use twenty48_client::protocol::{Code, Seed};
use twenty48_server::{Database, testing::ScratchDatabase};

use crate::{
    program::{Program, admin, complaint, eventually, try_admin},
    remote::replay,
};

const PAGE_BYTES: usize = 4096;
const PLAYERS: u32 = 400;

/// Zeroes one leaf of a table or an index for each of `places`, which count its leaves from 0. Returns their rows.
fn zero(database: &Database, name: &str, places: &[u32]) -> u32 {
    let connection = rusqlite::Connection::open(database.argument()).unwrap();
    let sql = "SELECT pageno, ncell FROM dbstat WHERE name = ?1 AND pagetype = 'leaf' ORDER BY path LIMIT 1 OFFSET ?2";
    let leaf = |place| connection.query_row(sql, (name, place), |row| Ok((row.get(0)?, row.get(1)?))).unwrap();
    let leaves: Vec<(u32, u32)> = places.iter().map(leaf).collect();
    drop(connection);
    let mut file = fs::read(database.argument()).unwrap();
    leaves.iter().for_each(|&(page, _)| file[(page as usize - 1) * PAGE_BYTES..][..PAGE_BYTES].fill(0));
    fs::write(database.argument(), file).unwrap();
    leaves.iter().map(|&(_, rows)| rows).sum()
}

async fn faults(database: &Database) -> String {
    let output = try_admin(database, &["verify"]).await;
    assert!(complaint(&output).contains("faults"));
    String::from_utf8(output.stdout).unwrap()
}

/// The new database, which `verify` has passed, and what the command printed.
async fn salvage(damaged: &Database) -> (ScratchDatabase, String) {
    let (new, before) = (ScratchDatabase::sqlite(), fs::read(damaged.argument()).unwrap());
    let printed = admin(damaged, &["salvage", &new.database().argument()]).await;
    admin(&new.database(), &["verify"]).await;
    assert!(fs::read(damaged.argument()).unwrap() == before);
    (new, printed)
}

#[tokio::test]
async fn a_zeroed_page_of_seeds_fails_only_the_writes_that_touch_it_and_loses_no_game() {
    let scratch = ScratchDatabase::sqlite();
    let database = scratch.database();
    scratch.fill(PLAYERS).await;
    let mut server = Program::serve(&database);
    let (ada, token) = server.player("Ada").await;
    let mut game = ada.practice(Seed::new([200; 32])).await.unwrap();
    let mut removed = Vec::new();
    for number in 1..=4 {
        let id = ada.upload(&replay(number, 10)).await.unwrap().game.id;
        admin(&database, &["remove-game", &id.to_string()]).await;
        removed.push(replay(number, 10));
    }
    server.stop("TERM").await;
    zero(&database, "seeds", &[0]);

    let mut server = Program::serve(&database);
    let (ada, mut failures) = (server.client.with_token(&token), 0);
    for number in 100..160 {
        let (started, moved) =
            tokio::join!(ada.practice(Seed::new([number; 32])), ada.play(&game, game.legal_moves[0]));
        game = moved.unwrap().game;
        if let Err(refusal) = started {
            assert_eq!(refusal.code(), Some(Code::Unavailable));
            assert_eq!(server.health().await, 200);
            failures += 1;
        }
    }
    // A write also touches the bad page if it has to split a full one next to it.
    assert!((1..60).contains(&failures), "{failures} new games failed");
    eventually(async || server.log().contains("malformed").then_some(())).await;
    assert!(!server.log().contains("changes get 503"), "{}", server.log());
    let found = faults(&database).await;
    assert!(found.lines().all(|line| line.starts_with("the file is damaged: table seeds: ")), "{found}");
    let unused = ScratchDatabase::sqlite();
    complaint(&try_admin(&database, &["salvage", &unused.database().argument()]).await);
    server.stop("TERM").await;

    let (new, printed) = salvage(&database).await;
    assert!(printed.contains(&format!("{} players, {} games", PLAYERS + 1, PLAYERS + 61 - failures)), "{printed}");
    let server = Program::serve(&new.database());
    let ada = server.client.with_token(&token);
    assert_eq!(ada.game(game.id).await.unwrap(), game);
    let mut still_taken = 0;
    for replay in removed {
        still_taken += u32::from(ada.upload(&replay).await.is_err_and(|error| error.code() == Some(Code::SeedTaken)));
    }
    assert!(still_taken > 0, "the seeds of deleted games were not kept");
}

#[tokio::test]
async fn verify_names_any_table_or_index_and_salvage_loses_only_the_rows_on_the_bad_pages() {
    let original = ScratchDatabase::sqlite();
    original.fill(PLAYERS).await;
    for (name, places, named) in [
        ("games_by_player", &[0][..], "table games, index games_by_player: "),
        ("ranks", &[1], "table ranks: "),
        ("games", &[0, 3, 4, 5, 7, 12], "table games: "),
        ("players", &[2], "table players: "),
    ] {
        let scratch = ScratchDatabase::sqlite();
        let database = scratch.database();
        fs::copy(original.database().argument(), database.argument()).unwrap();
        let rows = zero(&database, name, places);
        let found = faults(&database).await;
        assert!(found.contains(named), "{found}");
        let players = PLAYERS - if name == "players" { rows } else { 0 };
        let games = if name == "games" { PLAYERS - rows } else { players };
        let (_, printed) = salvage(&database).await;
        assert!(printed.contains(&format!("{players} players, {games} games")), "{printed}");
        assert_eq!(printed.contains("could not be read"), games < PLAYERS, "{printed}");
    }
}

#[tokio::test]
async fn salvage_tells_of_rows_that_a_zeroed_sector_has_emptied_with_no_error() {
    let (scratch, new) = (ScratchDatabase::sqlite(), ScratchDatabase::sqlite());
    let database = scratch.database();
    scratch.fill(PLAYERS).await;
    let sql = "SELECT pageno FROM dbstat WHERE name = 'games' AND pagetype = 'leaf' ORDER BY path LIMIT 1 OFFSET 2";
    let page: u32 =
        rusqlite::Connection::open(database.argument()).unwrap().query_row(sql, (), |row| row.get(0)).unwrap();
    let mut file = fs::read(database.argument()).unwrap();
    file[page as usize * PAGE_BYTES - 1024..][..1024].fill(0);
    fs::write(database.argument(), file).unwrap();
    let output = try_admin(&database, &["salvage", &new.database().argument()]).await;
    assert!(String::from_utf8_lossy(&output.stdout).contains("games: some rows could not be read"), "{output:?}");
}
