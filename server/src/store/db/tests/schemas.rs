//! The migrations, and the list of what a copy takes.

use std::{collections::BTreeSet, sync::Arc};

use jiff::{SignedDuration, Timestamp};
use uuid::Uuid;

use crate::{
    clock::Clock,
    domain::{
        error::Error,
        list::{Leaderboard, List, Period},
        name::{self, Name},
        secrets::{hex, sha256},
    },
    store::{
        Access, ScratchDatabase, Store,
        db::{
            backend::Backend,
            connection::Db,
            schema,
            tables::{self, Type},
            value::params,
        },
    },
};

/// Each column of a real database, with its table and type.
async fn columns_in(db: &mut Db) -> BTreeSet<(String, String, Type)> {
    let sql = if db.is_postgres() {
        "SELECT CAST(table_name AS TEXT) AS of_table, CAST(column_name AS TEXT) AS name, CAST(data_type AS TEXT) AS type \
         FROM information_schema.columns WHERE table_schema = current_schema()"
    } else {
        "SELECT t.name AS of_table, c.name, c.type FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'"
    };
    let mut columns = BTreeSet::new();
    for row in db.all(sql, params![]).await.unwrap() {
        let [table, name, stored_as] = ["of_table", "name", "type"].map(|column| row.get::<String>(column).unwrap());
        if ["events", "expiry", "_sqlx_migrations", "sqlite_sequence"].contains(&&*table) {
            continue;
        }
        let stored_as = match &*stored_as {
            "INTEGER" | "bigint" => Type::Int,
            "TEXT" | "text" => Type::Text,
            "BLOB" | "bytea" => Type::Blob,
            other => panic!("a copy cannot take {table}.{name}, whose type is {other}"),
        };
        columns.insert((table, name, stored_as));
    }
    columns
}

#[tokio::test]
async fn a_copy_takes_every_column_of_every_version_of_the_schema() {
    let scratch = ScratchDatabase::new().await;
    for version in 1..=schema::LATEST {
        let backend = Backend::open_as_of(&scratch.database(), Access::CopyTo, version).await.unwrap();
        let real = columns_in(&mut backend.bulk_writer().await.unwrap()).await;
        backend.close().await;
        let mut listed = BTreeSet::new();
        for table in tables::of_schema(version) {
            listed.extend(table.columns.iter().map(|column| (table.name.into(), column.name.into(), column.stored_as)));
        }
        let (missing, extra): (Vec<_>, Vec<_>) =
            (real.difference(&listed).collect(), listed.difference(&real).collect());
        assert!(missing.is_empty(), "tables.rs lacks these columns of schema {version}: {missing:?}");
        assert!(extra.is_empty(), "tables.rs has columns that schema {version} lacks: {extra:?}");
    }
}

/// A database refuses to open if a migration differs from the one that it ran. Add each migration here once it is released.
#[test]
fn released_migrations_are_unchanged() {
    let released = [(
        "22efbfe2bd2e8c7fb2d958027bcd54d73d3b0a4786e282aa4b5cc74e81a0b01e",
        "83c7348d16705d7af6c7f1c531061cc4a11ed301c3409fdfba53b60900ecab1a",
    )];
    for (index, (sqlite, postgres)) in released.into_iter().enumerate() {
        let (_, sqlite_sql, postgres_sql) = schema::MIGRATIONS[index];
        assert_eq!(
            [hex(&sha256(sqlite_sql)), hex(&sha256(postgres_sql))],
            [sqlite, postgres],
            "migration {}",
            index + 1
        );
    }
}

#[tokio::test]
async fn migration_2_gives_every_numbered_list_its_name() {
    use Leaderboard::{Assisted, Bots, Device, Online, Overall};
    let scratch = ScratchDatabase::new().await;
    let (mut rows, mut names) = (Vec::new(), BTreeSet::new());
    // Day 20,815 is Monday 28 December 2026, so this week spans the turn of a year.
    for day in 20_815..20_823_i64 {
        let (noon, week_end) =
            (Timestamp::UNIX_EPOCH + SignedDuration::from_hours(24 * day + 12), day + 7 - (day + 3) % 7);
        for (period, end, slot) in
            [(Period::All, 1_000_000, 0), (Period::Week, week_end, 5), (Period::Day, day + 1, 10)]
        {
            for (leaderboard, index) in [Overall, Online, Device, Bots, Assisted].into_iter().zip(0..) {
                let number = 16 * end + slot + index;
                if names.insert((List::at(leaderboard, period, noon).to_string(), number)) {
                    rows.push(params![number, 0_i64, 0_i64, number]);
                }
            }
        }
    }
    rows.push(params![15_i64, 0_i64, 0_i64, 15_i64]);
    names.insert(("15".into(), 15));

    let old = Backend::open_as_of(&scratch.database(), Access::CopyTo, 1).await.unwrap();
    let mut db = old.bulk_writer().await.unwrap();
    db.insert_rows("INSERT INTO rank_counts (list, shift, bucket, players)", rows, "").await.unwrap();
    db.execute("INSERT INTO ranks SELECT 1, list, -4, 0, players FROM rank_counts", params![]).await.unwrap();
    drop(db);
    old.close().await;

    let new = Backend::open_as_of(&scratch.database(), Access::CopyTo, 2).await.unwrap();
    for sql in ["SELECT list_name, players AS number FROM rank_counts", "SELECT list_name, game AS number FROM ranks"] {
        let rows = new.bulk_writer().await.unwrap().all(sql, params![]).await.unwrap();
        let found = rows.iter().map(|row| (row.get("list_name").unwrap(), row.get("number").unwrap()));
        assert_eq!(found.collect::<BTreeSet<(String, i64)>>(), names);
    }
    new.close().await;
}

#[tokio::test]
async fn stored_names_that_now_look_alike_or_break_a_rule_are_all_kept() {
    let (scratch, names) = (ScratchDatabase::new().await, ["Amy", "\u{410}my", "Ａｍｙ", "Mary  Ann", "\u{301}"]);
    // With the others, there are more names than one write takes.
    let stored = (0..5000).map(|number| format!("player {number}")).chain(names.map(String::from));
    let rows = stored.map(|name| params![Uuid::now_v7(), &*name, name::fold(&name), false, 0_i64, 0_i64]).collect();
    let old = Backend::open_as_of(&scratch.database(), Access::CopyTo, 1).await.unwrap();
    let head = "INSERT INTO players (id, name, folded_name, bot, games, created_at)";
    old.bulk_writer().await.unwrap().insert_rows(head, rows, "").await.unwrap();
    old.close().await;

    let store = Store::open(&scratch.database(), Access::Serve, Clock::default(), Arc::new(drop)).await.unwrap();
    for name in names {
        assert_eq!(store.player_named(name).await.unwrap().name, name);
    }
    assert_eq!(store.players("amy", false, 9).await.unwrap().len(), 3);
    let parse = |name| Name::parse(name).unwrap();
    for twin in ["Am\u{443}", "mary ann", "pIayer 7"] {
        assert!(matches!(store.create_player(vec![parse(twin)], false).await, Err(Error::NameTaken)), "{twin}");
    }
    let cyrillic = store.player_named(names[1]).await.unwrap().id;
    let rename = async |name| store.rename(cyrillic, parse(name)).await.is_ok();
    assert_eq!([rename("\u{410}MY").await, rename("Am\u{443}").await, rename("Amelia").await], [true, false, true]);
    assert!(!rename(names[1]).await, "a name that was given up is not given back");
    store.close().await;
}
