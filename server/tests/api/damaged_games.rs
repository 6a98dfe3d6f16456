//! A damaged game fails alone, and can be removed.

use twenty48_client::Page;
use twenty48_protocol::{BoardName, Code, Game, NewContest, Period, Scope, Status, Uuid};
use twenty48_server::ReadOnlyAdmin;

use crate::harness::{App, HOUR, User, long_replay, refused, soon};

/// What is set in a game's row, and the word by which an error must name the cause.
const UNREADABLE: [(&str, &str); 9] = [
    ("board = seed", "`board`"),
    ("mode = 'rankef'", "`mode`"),
    ("status = 'ovfr'", "`status`"),
    ("tail = board", "`tail`"),
    ("seed = board", "`seed`"),
    ("score = -4", "`score`"),
    ("moved_at = 9223372036854775807", "`moved_at`"),
    ("assisted = 1, assisted_by = 'hinu'", "`assisted_by`"),
    ("finished_at = CASE status WHEN 'active' THEN 1 END", "`finished_at`"),
];

fn the(game: &Game) -> String {
    let hex = game.id.simple();
    if is_postgres() { format!("id = '\\x{hex}'") } else { format!("id = x'{hex}'") }
}

fn is_postgres() -> bool {
    std::env::var_os("TWENTY48_TEST_POSTGRES").is_some()
}

async fn damage(app: &App, game: &Game, columns: &str) {
    assert_eq!(app.database.tamper(format!("UPDATE games SET {columns} WHERE {}", the(game)).leak()).await, 1);
}

/// SQLite's tables are strict, so only a fault of the disk leaves such a value. This lifts the rule for one statement.
fn store_wrong_type(app: &App, game: &Game, column: &str) {
    let run = |sql: &str| rusqlite::Connection::open(app.database.database().argument())?.execute_batch(sql);
    let rewrite = |from, to| {
        run(&format!(
            "PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = replace(sql, '{from}', '{to}') \
             WHERE name = 'games'"
        ))
    };
    rewrite(") STRICT", ") /**/").unwrap();
    run(&format!("UPDATE games SET {column} = 1.5 WHERE {}", the(game))).unwrap();
    rewrite(") /**/", ") STRICT").unwrap();
}

async fn faults(app: &App) -> Vec<String> {
    let admin = app.admin().await;
    let faults = admin.verify(&mut |_, _| {}).await.unwrap().faults;
    admin.close().await;
    faults
}

async fn remove(app: &App, which: impl ToString) {
    let admin = app.admin().await;
    admin.remove_game(&which.to_string()).await.unwrap();
    admin.close().await;
}

/// Her games, oldest first, read a game a page and then as an export. Her scores must be readable too.
async fn lists(app: &App, ada: &User) -> [Vec<Uuid>; 2] {
    let (mut paged, mut next) = (Vec::new(), None::<String>);
    loop {
        let page = next.as_deref().map_or(Page::first(1), |cursor| Page::at(cursor, 1));
        let page = ada.games_of(ada.id, None, page).await.unwrap();
        paged.splice(0..0, page.games.iter().map(|game| game.id));
        next = page.next;
        if next.is_none() {
            break;
        }
    }
    app.raw.get(&format!("players/{}/scores", ada.id)).await.json(200);
    let (mut export, mut exported) = (ada.export_games(ada.id).await.unwrap(), Vec::new());
    while let Some(game) = export.next_game().await.unwrap() {
        exported.push(game.id);
    }
    [paged, exported]
}

/// Ada has the best game of all, which `spoil` damages. The error must name `cause`.
async fn a_finished_game(app: &App, number: u64, cause: &str, spoil: impl AsyncFnOnce(&Game)) {
    let (ada, bob) = (app.player(&format!("Ada {number}")).await, app.player(&format!("Bob {number}")).await);
    let older = ada.uploaded(number * 10, 20).await;
    let damaged = ada.uploaded(number * 10 + 1, 90).await;
    let newer = ada.uploaded(number * 10 + 2, 8).await;
    let second = bob.uploaded(number * 10 + 3, 50).await;
    spoil(&damaged).await;

    let detail = refused(app.anyone.game(damaged.id).await, Code::Internal).detail;
    assert!(detail.contains(cause) && detail.contains(&damaged.id.to_string()), "{detail}");
    let entries = app.entries(BoardName::Overall, Period::All).await;
    let shown = Vec::from_iter(entries.iter().map(|entry| (entry.rank, entry.game_id, entry.score)));
    assert_eq!(shown, [(1, damaged.id, damaged.score), (2, second.id, second.score)], "{cause}");
    app.anyone.leaderboard_socket(BoardName::Overall, Period::All, 5).await.unwrap();
    assert_eq!(lists(app, &ada).await, [[older.id, newer.id]; 2], "{cause}");
    let database = app.database.database();
    assert_eq!(ReadOnlyAdmin(&database).games(None, false, 1).await.unwrap()[0].game.id, second.id);
    let found = faults(app).await;
    assert!(found.contains(&detail) && found.iter().all(|fault| !fault.starts_with("player")), "{found:?}");
    assert_eq!(app.raw.get("/healthz").await.status, 200);

    remove(app, if number.is_multiple_of(2) { damaged.id } else { ada.id }).await;
    assert_eq!(faults(app).await, [""; 0], "{cause}");
    assert_eq!(ada.me().await.unwrap().best_score, older.score);
    let admin = app.admin().await;
    for user in [ada, bob] {
        admin.remove_player(&user.player).await.unwrap();
    }
    admin.close().await;
}

#[tokio::test]
async fn a_finished_game_fails_alone_and_can_be_removed() {
    let app = App::start().await;
    for ((columns, cause), number) in UNREADABLE.into_iter().zip(1..) {
        a_finished_game(&app, number, cause, async |game| damage(&app, game, columns).await).await;
    }
    if !is_postgres() {
        for (column, number) in ["score", "board", "assisted", "voided"].into_iter().zip(20..) {
            a_finished_game(&app, number, column, async |game| store_wrong_type(&app, game, column)).await;
        }
    }
}

#[tokio::test]
async fn removing_a_game_that_reads_well_and_is_wrong_leaves_everything_true() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let kept = ada.uploaded(1, 20).await;
    for (columns, number) in ["score = score + 4", "status = 'over'", "turn = 3"].into_iter().zip(2..) {
        let game = ada.uploaded(number, 60).await;
        damage(&app, &game, columns).await;
        remove(&app, game.id).await;
        assert_eq!(faults(&app).await, [""; 0], "{columns}");
    }
    let long = ada.upload(&long_replay(1, 600)).await.unwrap().game;
    app.database.tamper("DELETE FROM moves WHERE first_turn = 256").await;
    assert!(refused(app.anyone.replay(long.id).await, Code::Internal).detail.contains(&long.id.to_string()));
    assert_eq!(lists(&app, &ada).await[1], [kept.id]);
    remove(&app, long.id).await;
    assert_eq!(faults(&app).await, [""; 0]);
}

#[tokio::test]
async fn a_game_whose_id_is_damaged_is_named_by_its_row() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let kept = ada.uploaded(1, 20).await;
    damage(&app, &ada.uploaded(2, 60).await, "id = seed").await;
    assert_eq!(app.names(BoardName::Overall, Period::All).await, ["Ada"]);
    assert_eq!(lists(&app, &ada).await, [[kept.id]; 2]);
    assert!(faults(&app).await[0].starts_with("game row:2: "));
    assert!(app.admin().await.remove_game("row:1").await.is_err(), "a slip of the finger removes no sound game");
    remove(&app, "row:2").await;
    assert_eq!(faults(&app).await, [""; 0]);
}

#[tokio::test]
async fn an_export_goes_on_past_a_whole_batch_of_damaged_games() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    ada.uploaded(1, 20).await;
    app.database.repeat_game(120).await;
    app.database.tamper("UPDATE games SET board = seed").await;
    let sound = ada.uploaded(2, 20).await;
    assert_eq!(lists(&app, &ada).await, [[sound.id]; 2]);
}

#[tokio::test]
async fn its_player_can_be_ranked_again_banned_merged_backed_up_and_removed() {
    let app = App::start().await;
    let (ada, bob, admin) = (app.player("Ada").await, app.player("Bob").await, app.admin().await);
    let sound = ada.uploaded(1, 20).await;
    damage(&app, &ada.uploaded(2, 60).await, "board = seed").await;
    damage(&app, &ada.uploaded(3, 40).await, "mode = 'devicf'").await;

    admin.rebuild_ranks(&mut |_, _| {}).await.unwrap();
    assert!(admin.ban(&ada.player).await.unwrap() && admin.unban(&ada.player).await.unwrap());
    assert_eq!(ada.me().await.unwrap().best_score, sound.score);
    let code = bob.create_pairing(Scope::Full).await.unwrap().code;
    ada.raw.post(&format!("pairings/{code}/claim"), r#"{"merge": true}"#).await.json(200);
    assert_eq!(bob.me().await.unwrap().best_score, sound.score);
    let folder = tempfile::tempdir().unwrap();
    ReadOnlyAdmin(&app.database.database()).backup(&folder.path().join("backup.db"), &mut |_, _| {}).await.unwrap();

    // These are enough for a removal in steps.
    app.database.repeat_game(1100).await;
    app.database.tamper("UPDATE players SET games = games + 1100").await;
    admin.remove_player(&bob.player).await.unwrap();
    assert_eq!(faults(&app).await, [""; 0]);
}

/// Ada's game in a contest is going when `spoil` damages it, and so is Bob's, which is sound.
async fn a_game_in_play(cause: &str, ends_early: bool, spoil: impl AsyncFnOnce(&App, &Game)) {
    let app = App::start().await;
    let (ada, bob) = (app.player("Ada").await, app.player("Bob").await);
    let contest = bob.create_contest(&NewContest::new("Class".into(), 30)).await.unwrap();
    bob.start_contest(contest.id).await.unwrap();
    let going = async |user: &User| {
        user.join_contest(contest.code.as_deref().unwrap(), None).await.unwrap();
        user.play_until(&user.new_contest_game(contest.id).await.unwrap(), 5).await
    };
    let (damaged, sound) = (going(&ada).await, going(&bob).await);
    let _also_watched = app.anyone.game_socket(damaged.id).await.unwrap();
    let mut watcher = app.anyone.game_socket(sound.id).await.unwrap();
    spoil(&app, &damaged).await;

    assert_eq!(app.raw.get("games").await.json(200)["games"].as_array().unwrap().len(), 1, "{cause}");
    assert_eq!(app.anyone.standing(contest.id, bob.id).await.unwrap().score, f64::from(sound.score));
    bob.raw.get(&format!("contests/{}/games", contest.id)).await.json(200);
    ada.resign(ada.new_contest_game(contest.id).await.unwrap().id).await.unwrap();
    // An event of an unknown kind makes the hub read all watched games again, in one group.
    app.database.tamper("UPDATE players SET name = 'Rob' WHERE name = 'Bob'").await;
    app.database
        .tamper("INSERT INTO events (kind, subject, created_at) VALUES ('unknown', 0, 1000000000000000000)")
        .await;
    assert_eq!(soon(watcher.changed()).await.unwrap().player.name, "Rob");

    if ends_early {
        bob.end_contest(contest.id).await.unwrap();
    } else {
        app.clock.advance(HOUR);
    }
    assert_eq!(soon(watcher.changed()).await.map(|game| game.id).unwrap(), sound.id);
    assert_eq!(app.anyone.game(sound.id).await.unwrap().status, Status::Resigned);
    remove(&app, damaged.id).await;
    assert_eq!(faults(&app).await, [""; 0], "{cause}");
}

#[tokio::test]
async fn a_game_in_play_spoils_no_list_watcher_or_contest() {
    let cases = [(0, true), (1, false), (2, true), (6, true)].map(async |(index, ends_early)| {
        let (columns, cause) = UNREADABLE[index];
        a_game_in_play(cause, ends_early, async |app, game| damage(app, game, columns).await).await;
    });
    futures_util::future::join_all(cases).await;
    if !is_postgres() {
        a_game_in_play("type", true, async |app, game| store_wrong_type(app, game, "tail")).await;
    }
}
