//! Throwaway databases, for tests and benchmarks.

use std::time::Duration;

use futures_util::future::BoxFuture;
use jiff::Timestamp;
use rand::seq::IteratorRandom;
use tempfile::TempDir;
use twenty48_core::{Game, Seed};
use uuid::Uuid;

use super::{
    db::{access::Access, backend::Backend, connection::Db, copy, location::Database, postgres, value::params},
    queries::{game_rows, players::name_columns, ranks, stats},
};
use crate::{
    clock::Clock,
    domain::{
        error::Result,
        game::GameRecord,
        keys::{GameKey, PlayerKey},
        kind::Kind,
        name::Name,
        packed_moves::CHUNK_MOVES,
        rank::{self, Bests, Counts},
        secrets::sha256,
        stats::TileCounts,
    },
};

/// Names a scratch PostgreSQL server, as a URL with no database and no query.
const POSTGRES_VARIABLE: &str = "TWENTY48_TEST_POSTGRES";

/// Numbers of players, who have one game each.
#[derive(Clone, Copy, Default)]
pub struct Population {
    /// They uploaded a whole game of random moves in the past year.
    pub ranked: u32,
    /// They uploaded a game of 4 points in the past year, so they tie for the last place.
    pub tied: u32,
    /// They have just moved in a ranked game.
    pub playing: u32,
}

impl Population {
    /// The game of the player with this number. A new database numbers its players and games from 1.
    fn game(self, number: u32, now: Timestamp) -> GameRecord {
        let finished = self.ranked + self.tied;
        if number > finished {
            return random_game(number, Kind::Ranked, now, |game| game.turn() > number % 30);
        }
        let time = now - Duration::from_secs(365 * 86_400) / finished * (finished - number);
        let upload = |is_done: fn(Game) -> bool| random_game(number, Kind::Uploaded, time, is_done);
        let mut game = if number <= self.ranked {
            upload(|game| game.turn() == CHUNK_MOVES)
        } else {
            let mut tries = std::iter::repeat_with(|| upload(|game| game.score() > 0));
            tries.find(|game| game.state.score() == 4).expect("the tries never end")
        };
        game.finish(time);
        game
    }
}

/// A new, empty database. A SQLite one is deleted on drop, and a PostgreSQL one goes with its scratch server.
pub struct ScratchDatabase {
    database: Database,
    _folder: Option<TempDir>,
}

impl ScratchDatabase {
    /// On PostgreSQL if `TWENTY48_TEST_POSTGRES` is set, and otherwise on SQLite.
    pub async fn new() -> Self {
        match std::env::var(POSTGRES_VARIABLE) {
            Ok(server) => Self::postgres(&server).await,
            Err(_) => Self::sqlite(),
        }
    }

    pub fn sqlite() -> Self {
        let folder = tempfile::tempdir().expect("the temporary folder takes a new folder");
        Self { database: Database::file(folder.path().join("twenty48.db")), _folder: Some(folder) }
    }

    pub async fn postgres(server: &str) -> Self {
        let url = postgres::create_scratch_database(server).await.expect("the scratch server makes a database");
        Self { database: url.parse().expect("a name keeps a URL valid"), _folder: None }
    }

    pub fn database(&self) -> Database {
        self.database.clone()
    }

    /// Adds players who have each uploaded one whole game of random moves in the past year, and returns their ids.
    pub async fn fill(&self, players: u32) -> Vec<Uuid> {
        self.populate(Population { ranked: players, ..Population::default() }).await
    }

    /// Returns the players' ids, in the order of the fields and then of time. It writes in bulk to a database with no
    /// players, so that a benchmark can have a million.
    pub async fn populate(&self, population: Population) -> Vec<Uuid> {
        let backend = Backend::open(&self.database, Access::CopyTo).await.expect("no server is running");
        let ids = async { populate(&mut backend.bulk_writer().await?, population).await }.await;
        backend.close().await;
        ids.expect("the database has no players")
    }

    /// Adds copies of the oldest game, which must fit in its own row. They are in no count, statistic or list.
    pub async fn repeat_game(&self, copies: u32) {
        let backend = Backend::open(&self.database, Access::Admin).await.expect("the database is set up");
        let added = async { repeat_game(&mut backend.bulk_writer().await?, copies).await }.await;
        backend.close().await;
        added.expect("the database has a game");
    }

    /// Gives this empty database the rows of a SQLite file, and that file's version of the schema.
    pub async fn restore_without_migrating(&self, file: &[u8]) {
        let original = Self::sqlite();
        std::fs::write(original.database.argument(), file).expect("the temporary folder takes a file");
        let source = Backend::open(&original.database, Access::Read).await.expect("the file is a twenty48 database");
        let target = Backend::open_as_of(&self.database, Access::CopyTo, source.schema).await;
        let target = target.expect("no server is running");
        copy::copy(&source, &target, &mut |_, _| {}).await.expect("the database is empty");
        tokio::join!(source.close(), target.close());
    }

    /// Takes the locks that a running server of a release with this `schema` holds. Awaiting the result gives them up.
    pub async fn connect_as_server(&self, schema: i64) -> BoxFuture<'static, ()> {
        let backend = Backend::open_as_of(&self.database, Access::Serve, schema).await.expect("it has that schema");
        Box::pin(async move { backend.close().await })
    }

    /// Runs one statement on a database that a server has set up, to damage it. Returns how many rows changed.
    pub async fn tamper(&self, sql: &'static str) -> u64 {
        let backend = Backend::open(&self.database, Access::Admin).await.expect("a server has set the database up");
        let changed = async { backend.bulk_writer().await?.execute(sql, params![]).await }.await;
        backend.close().await;
        changed.expect("the statement is valid")
    }
}

async fn populate(db: &mut Db, population: Population) -> Result<Vec<Uuid>> {
    let (now, players) = (Clock::default().now(), population.ranked + population.tied + population.playing);
    let (mut ids, mut counts) = (Vec::new(), Counts::new());
    db.begin_write().await?;
    for first in (1..=players).step_by(512) {
        let (mut player_rows, mut game_rows, mut seed_rows, mut rank_rows) = (vec![], vec![], vec![], vec![]);
        let mut tile_rows = Vec::new();
        for number in (first..=players).take(512) {
            let (id, name) = (Uuid::now_v7(), Name::parse(&format!("player {number}"))?);
            let game = population.game(number, now);
            let mut bests = Bests::new();
            rank::improve(&mut bests, &game, false, now);
            for (list, place) in bests {
                rank_rows.push(ranks::row(game.player, list, place));
                rank::count(&mut counts, list, place, 1);
            }
            let (games, time) = (i64::from(game.is_counted()), game.created_at);
            player_rows.push([name_columns(&name), params![name.as_str(), id, false, games, time]].concat());
            game_rows.push(game_rows::all_columns(&game));
            seed_rows.push(params![sha256(game.state.seed().as_bytes()), game.key]);
            tile_rows.extend(stats::rows(game.player, &TileCounts::of(&game, false), 1));
            ids.push(id);
        }
        let head = "INSERT INTO players (folded_name, look, folded_look, name, id, bot, games, created_at)";
        db.insert_rows(head, player_rows, "").await?;
        db.insert_rows(game_rows::INSERT_MANY, game_rows, "").await?;
        db.insert_rows("INSERT INTO seeds (sha256, game)", seed_rows, "").await?;
        db.insert_rows(ranks::INSERT, rank_rows, "").await?;
        stats::add_rows(db, tile_rows).await?;
    }
    ranks::add_counts(db, ranks::count_rows(counts)).await?;
    db.commit().await?;
    Ok(ids)
}

async fn repeat_game(db: &mut Db, copies: u32) -> Result<()> {
    let oldest = db.one(game_rows::select_games!("ORDER BY g.key LIMIT 1"), params![]).await?;
    let game = game_rows::read_snapshot(&oldest)?.game;
    db.begin_write().await?;
    for first in (0..copies).step_by(512) {
        let copy = |_| game_rows::all_columns(&GameRecord { id: Uuid::now_v7(), ..game.clone() });
        db.insert_rows(game_rows::INSERT_MANY, (first..copies).take(512).map(copy).collect(), "").await?;
    }
    Ok(db.commit().await?)
}

/// Plays at random until the game `is_done` or over.
fn random_game(number: u32, kind: Kind, time: Timestamp, is_done: impl Fn(Game) -> bool) -> GameRecord {
    let mut game = GameRecord::new(PlayerKey(number.into()), kind, Seed::new(rand::random()), None, time);
    game.key = GameKey(number.into());
    while !is_done(game.state)
        && let Some(direction) = game.state.board().legal_moves().choose(&mut rand::rng())
    {
        game.play(direction, time);
    }
    game
}
