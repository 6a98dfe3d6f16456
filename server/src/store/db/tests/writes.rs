//! The group commit, and the classes of read.

use std::{sync::Arc, thread, time::Duration};

use futures_util::{FutureExt, StreamExt, future::join_all, stream::FuturesUnordered};
use tokio::{
    sync::{Notify, Semaphore},
    time,
};
use twenty48_core::Seed;

use crate::{
    clock::Clock,
    domain::{
        error::{Error, Result},
        event::Event,
        game::GameRecord,
        keys::PlayerKey,
        kind::Kind,
        name::Name,
        secrets::sha256,
    },
    store::{
        Access, ScratchDatabase, Store,
        db::{
            backend::ReadClass,
            postgres::COMPOUND_WRITERS,
            value::{Value, params},
        },
    },
};

async fn serve(scratch: &ScratchDatabase) -> Store {
    Store::open(&scratch.database(), Access::Serve, Clock::default(), Arc::new(drop)).await.unwrap()
}

/// A game of the site's first player.
async fn new_game(store: &Store, number: u8) -> Result<GameRecord> {
    let seed = Seed::new([number; 32]);
    store.create_game(GameRecord::new(PlayerKey(1), Kind::Practice, seed, None, store.clock.now())).await
}

async fn play(store: &Store, game: &GameRecord) -> Result<bool> {
    let mut after = game.clone();
    after.play(game.state.board().legal_moves().next().unwrap(), store.clock.now());
    store.save(game, &mut after, None, false).await
}

/// Keeps the queue of compound writes busy until all of `writes` are in it, so that they make one batch.
async fn in_one_batch<T>(store: &Store, writes: impl Future<Output = T>) -> T {
    let (is_running, may_end) = (Arc::new(Notify::new()), Arc::new(Semaphore::new(0)));
    let mut blockers = FuturesUnordered::new();
    for _ in 0..if store.read(ReadClass::Play).await.unwrap().is_postgres() { COMPOUND_WRITERS } else { 1 } {
        let signals = (is_running.clone(), may_end.clone());
        blockers.push(store.write([], move |_| {
            Box::pin(async move {
                signals.0.notify_one();
                drop(signals.1.acquire().await);
                Ok(())
            })
        }));
        tokio::select! {
            () = is_running.notified() => {}
            _ = blockers.next() => panic!("a write that should block has ended"),
        }
    }
    let (outcome, ()) = tokio::join!(biased; writes, async { may_end.add_permits(1) });
    assert!(blockers.all(async |blocker| blocker.is_ok()).await);
    outcome
}

#[tokio::test]
async fn a_write_that_fails_panics_or_refuses_late_is_undone_and_the_rest_of_its_batch_is_saved() {
    let scratch = ScratchDatabase::new().await;
    let store = serve(&scratch).await;
    let writes = (1..=7_u8).map(|number| {
        store.write([], move |db| {
            Box::pin(async move {
                let sql = "INSERT INTO seeds (sha256, game) VALUES ($1, $2) RETURNING game";
                db.one(sql, params![[number; 32], u32::from(number)]).await?;
                assert_ne!(number, 2);
                match number {
                    4 => Ok(db.execute("DELETE FROM nothing_here", params![]).await?),
                    6 => Err(Error::SeedTaken),
                    _ => Ok(0),
                }
            })
        })
    });
    let outcomes = in_one_batch(&store, join_all(writes)).await;
    let expected = matches!(
        outcomes[..],
        [Ok(_), Err(Error::Internal(_)), Ok(_), Err(Error::Unavailable(_)), Ok(_), Err(Error::SeedTaken), Ok(_)]
    );
    assert!(expected, "{outcomes:?}");
    let rows = store.read(ReadClass::Play).await.unwrap().all("SELECT game FROM seeds ORDER BY game", params![]).await;
    assert_eq!(rows.unwrap().iter().map(|row| row.get("game").unwrap()).collect::<Vec<i64>>(), [1, 3, 5, 7]);
    store.close().await;
}

#[tokio::test]
async fn a_compound_writes_parameters_arrive_as_they_are() {
    let scratch = ScratchDatabase::new().await;
    let store = serve(&scratch).await;
    let every_ascii: String = (1..128_u8).map(char::from).collect();
    for text in ["", "'; COMMIT; --", r"\'", "$1 $2 $$", "\\x41 ' é 名 😀a", &every_ascii].map(String::from) {
        let (sent, bytes) = (text.clone(), Some(text.clone().into_bytes()));
        let params = params![sent, Value::Blob(bytes.clone()), i64::MIN, None::<&str>];
        let row = store.write([], move |db| {
            Box::pin(async move { Ok(db.one("SELECT $1 AS a, $2 AS b, $3 AS c, $4 AS d", params).await?) })
        });
        let row = row.await.unwrap();
        let arrived = (row.get("a").unwrap(), row.get("b").unwrap(), row.get("c").unwrap(), row.get("d").unwrap());
        assert_eq!(arrived, (text, bytes, i64::MIN, None::<String>));
    }
    store.close().await;
}

#[tokio::test]
async fn a_move_that_the_database_rejects_fails_alone() {
    let scratch = ScratchDatabase::new().await;
    let store = serve(&scratch).await;
    store.create_player(vec![Name::made_up(8)], false).await.unwrap();
    let mut games = Vec::new();
    for number in 1..=5 {
        games.push(new_game(&store, number).await.unwrap());
    }
    scratch.tamper("ALTER TABLE games ADD COLUMN trap INTEGER CHECK (key <> 3 OR turn = 0)").await;
    let outcomes = in_one_batch(&store, join_all(games.iter().map(|game| play(&store, game)))).await;
    assert!(
        matches!(outcomes[..], [Ok(true), Ok(true), Err(Error::Unavailable(_)), Ok(true), Ok(true)]),
        "{outcomes:?}"
    );
    for game in games {
        assert_eq!(store.game(game.id).await.unwrap().game.state.turn(), u32::from(game.key.0 != 3));
    }
    store.close().await;
}

#[tokio::test]
async fn a_damaged_page_fails_only_the_writes_that_touch_it() {
    const PAGE_BYTES: usize = 4096;
    let scratch = ScratchDatabase::sqlite();
    let store = serve(&scratch).await;
    store.create_player(vec![Name::made_up(8)], false).await.unwrap();
    let game = new_game(&store, 1).await.unwrap();
    let sql = "SELECT rootpage FROM sqlite_schema WHERE name = 'seeds'";
    let seeds = store.read(ReadClass::Play).await.unwrap().one(sql, params![]).await.unwrap();
    store.close().await;
    let mut file = std::fs::read(scratch.database().argument()).unwrap();
    file[(seeds.get::<u32>("rootpage").unwrap() as usize - 1) * PAGE_BYTES..][..PAGE_BYTES].fill(0);
    std::fs::write(scratch.database().argument(), file).unwrap();

    let store = serve(&scratch).await;
    let writes = async {
        tokio::join!(play(&store, &game), new_game(&store, 2), store.create_player(vec![Name::made_up(8)], false))
    };
    let (moved, damaged, signed_up) = in_one_batch(&store, writes).await;
    assert!(matches!(damaged, Err(Error::Unavailable(_))), "{damaged:?}");
    assert!(moved.unwrap());
    assert_eq!(store.game(game.id).await.unwrap().game.state.turn(), 1);
    store.player(signed_up.unwrap().player.id).await.unwrap();
    store.close().await;
}

#[tokio::test]
async fn an_event_that_cannot_be_logged_fails_only_its_own_write() {
    let scratch = ScratchDatabase::new().await;
    let store = serve(&scratch).await;
    let player = store.create_player(vec![Name::made_up(8)], false).await.unwrap().player;
    scratch.tamper("ALTER TABLE events ADD COLUMN trap INTEGER CHECK (kind <> 'player')").await;
    let log = store.write([], |db| {
        db.events.push(Event::Player(PlayerKey(1)));
        Box::pin(async { Ok(()) })
    });
    let writes = async { tokio::join!(log, new_game(&store, 1)) };
    let (logged, game) = in_one_batch(&store, writes).await;
    assert!(matches!(logged, Err(Error::Unavailable(_))), "{logged:?}");
    assert_eq!(store.game(game.unwrap().id).await.unwrap().player.name, player.name);
    store.close().await;
}

#[tokio::test]
async fn a_token_check_and_a_move_do_not_wait_for_the_readers_of_pages() {
    let scratch = ScratchDatabase::new().await;
    let store = serve(&scratch).await;
    let token = store.create_player(vec![Name::made_up(8)], false).await.unwrap().token;
    let game = new_game(&store, 1).await.unwrap();
    let mut busy = Vec::new();
    for _ in 0..4 {
        busy.push(store.snapshot(ReadClass::Browse).await.unwrap());
    }
    let mut page = store.live_games(1).boxed();
    let play_on = async {
        store.authenticate(sha256(&token)).await.unwrap();
        assert!(play(&store, &store.game(game.id).await.unwrap().game).await.unwrap());
        store.moves_for_undo(game.id).await.unwrap();
    };
    tokio::select! {
        biased;
        _ = &mut page => panic!("the page did not have to wait, so this test shows nothing"),
        () = play_on => drop(busy),
    }
    page.await.unwrap();
    store.close().await;
}

#[tokio::test]
async fn a_write_that_fails_or_panics_is_rolled_back_and_the_next_is_saved() {
    const INSERT: &str = "INSERT INTO seeds (sha256, game) VALUES ($2, $1)";
    let scratch = ScratchDatabase::new().await;
    let store = Store::open(&scratch.database(), Access::Serve, Clock::default(), Arc::new(drop)).await.unwrap();
    for game in 1..=3_u32 {
        let outcome = store.write([], move |db| {
            Box::pin(async move {
                db.execute(INSERT, params![game, [0; 32]]).await?;
                assert_ne!(game, 1);
                if game == 2 { Ok(db.execute("DELETE FROM nothing_here", params![]).await?) } else { Ok(0) }
            })
        });
        assert_eq!(outcome.await.is_ok(), game == 3);
    }
    assert_eq!(
        store
            .read(ReadClass::Play)
            .await
            .unwrap()
            .one("SELECT game FROM seeds", params![])
            .await
            .unwrap()
            .get::<i64>("game")
            .unwrap(),
        3
    );
    store.close().await;
}

#[tokio::test]
async fn a_writer_that_is_never_idle_lets_another_process_write() {
    let scratch = ScratchDatabase::sqlite();
    let open = async |access| Store::open(&scratch.database(), access, Clock::default(), Arc::new(drop)).await;
    let (server, admin) = (open(Access::Serve).await.unwrap(), open(Access::Admin).await.unwrap());
    // Each write stands for a slow disk, and more keep coming while it runs.
    let slow = || {
        server.write([], |_| {
            Box::pin(async {
                thread::sleep(Duration::from_millis(20));
                Ok(())
            })
        })
    };
    let keep_busy = async |start_ms| {
        time::sleep(Duration::from_millis(start_ms)).await;
        while slow().await.is_ok() {}
    };
    let writes = async {
        for _ in 0..5 {
            time::sleep(Duration::from_millis(100)).await;
            admin.create_player(vec![Name::made_up(8)], false).await.unwrap();
        }
    };
    tokio::select! {
        () = writes => {}
        _ = async { tokio::join!(keep_busy(0), keep_busy(5), keep_busy(10)) } => panic!("the busy writer failed"),
    }
}
