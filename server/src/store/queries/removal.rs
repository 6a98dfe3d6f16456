//! Deleting a game, and deleting a player in steps that are too short to hold up everyone else.

use jiff::Timestamp;
use uuid::Uuid;

use super::{
    damage::GameColumns,
    entrants,
    game_rows::{read_snapshot, select_games},
    players::{self, key_of},
    ranks, recount, stats, tallies, verify,
};
use crate::{
    domain::{
        error::{Error, Result},
        event::Event,
        game::Snapshot,
        keys::{GameKey, PlayerKey},
        kind::Kind,
        packed_moves::CHUNK_MOVES,
        stats::TileCounts,
    },
    store::db::{
        connection::Db,
        lock::Lock,
        row::Row,
        store::Store,
        value::{Value, params},
    },
};

/// How many rows of games and their moves one step deletes, which takes a few milliseconds.
const ROWS_PER_STEP: i64 = 1000;

const NO_GAME: Error = Error::NotFound("game");

/// What there is to say of a game that has been deleted.
#[derive(Debug)]
pub struct RemovedGame {
    /// Its id, or its row if that was damaged.
    pub name: String,
    pub player_name: String,
    /// `None` if it was damaged.
    pub score: Option<u32>,
}

impl Store {
    /// Its seed stays taken.
    pub(crate) async fn remove_game(&self, id: Uuid) -> Result<RemovedGame> {
        self.remove_found(select_games!("WHERE g.id = $1"), id.into()).await
    }

    pub(crate) async fn remove_game_at(&self, key: GameKey) -> Result<RemovedGame> {
        self.remove_found(select_games!("WHERE g.key = $1"), key.into()).await
    }

    /// Removes a game that can be named only by its row, since its id is damaged.
    pub(crate) async fn remove_game_without_id(&self, key: GameKey) -> Result<RemovedGame> {
        self.remove_found(select_games!("WHERE g.key = $1 AND length(g.id) <> 16"), key.into()).await
    }

    async fn remove_found(&self, sql: &'static str, by: Value) -> Result<RemovedGame> {
        let now = self.clock.now();
        self.write([Lock::Site], move |db| {
            Box::pin(async move {
                let row = db.optional(sql, vec![by]).await?.ok_or(NO_GAME)?;
                remove_game(db, row, now).await
            })
        })
        .await
    }

    /// A player with few games is deleted in one write. One with many first loses the games that have no rank, a step at
    /// a time and with other writes in between. Its count, statistics and ranks are true after every step.
    pub(crate) async fn remove_player(&self, id: Uuid) -> Result<()> {
        loop {
            let step = self.write_step(move |db| {
                Box::pin(async move {
                    let key = key_of(db, id).await?;
                    if shed_games(db, key).await? { Ok(false) } else { remove(db, key).await.map(|()| true) }
                })
            });
            if step.await? {
                return Ok(());
            }
        }
    }
}

async fn remove_game(db: &mut Db, row: Row, now: Timestamp) -> Result<RemovedGame> {
    let (key, player): (GameKey, PlayerKey) = (row.get("key")?, row.get("player")?);
    let sound = match read_snapshot(&row) {
        Ok(snapshot) => verify::fault_of(db, &snapshot.game).await?.is_none().then_some(snapshot),
        Err(Error::Damaged(_)) => None,
        Err(error) => return Err(error),
    };
    db.execute("DELETE FROM games WHERE key = $1", params![key]).await?;
    match &sound {
        Some(snapshot) => uncount(db, snapshot, now).await?,
        // Its row no longer says what it once added.
        None => {
            let sql = "SELECT game FROM ranks WHERE player = $1 AND game = $2";
            if !db.all(sql, params![player, key]).await?.is_empty() {
                ranks::clear(db, player).await?;
            }
            recount::player(db, player, now).await?;
        }
    }
    db.events.push(Event::Game(key));
    let score = sound.map(|snapshot| snapshot.game.state.score());
    Ok(RemovedGame { name: GameColumns::of(&row).name(), player_name: row.get("name")?, score })
}

/// Takes a game that has been deleted out of its player's count, statistics, ranks and standing.
async fn uncount(db: &mut Db, Snapshot { game, player }: &Snapshot, now: Timestamp) -> Result<()> {
    if game.is_counted() {
        db.execute("UPDATE players SET games = games - 1 WHERE key = $1", params![game.player]).await?;
        stats::subtract(db, game.player, &TileCounts::of(game, player.bot)).await?;
        ranks::withdraw(db, game, player.bot, now).await?;
    }
    tallies::recount(db, game).await
}

/// Deletes one step's worth of a player's finished games that are on no list. False, with nothing done, if it has
/// fewer than that.
async fn shed_games(db: &mut Db, player: PlayerKey) -> Result<bool> {
    macro_rules! on_unranked_games {
        ($start:literal, $rest:literal) => {
            concat!(
                $start,
                " FROM games WHERE player = $1 AND status <> 'active' \
                  AND key NOT IN (SELECT game FROM ranks WHERE player = $1) ",
                $rest
            )
        };
    }
    let sql = on_unranked_games!("SELECT key, turn, mode, assisted, board, score", "ORDER BY key LIMIT $2");
    let bot = players::by_key(db, player).await?.bot;
    let (mut rows, mut counted, mut tiles) = (0, 0_i64, TileCounts::default());
    for game in db.all(sql, params![player, ROWS_PER_STEP]).await? {
        // A damaged game must not keep its player from being deleted, so what cannot be read counts for nothing.
        let (key, turn): (GameKey, u32) = (game.get("key")?, game.get("turn").unwrap_or(0));
        rows += 1 + i64::from(turn / CHUNK_MOVES);
        let policy = game.word("mode").map(Kind::policy);
        counted += i64::from(policy.as_ref().is_ok_and(|policy| policy.is_counted));
        if let (Ok(policy), Ok(assisted), Ok(board), Ok(score)) =
            (policy, game.get("assisted"), game.get("board"), game.get("score"))
            && turn > 0
            && policy.leaderboards.best_score(assisted, bot)
        {
            tiles.add(board, score);
        }
        if rows >= ROWS_PER_STEP {
            db.execute(on_unranked_games!("DELETE", "AND key <= $2"), params![player, key]).await?;
            db.execute("UPDATE players SET games = games - $2 WHERE key = $1", params![player, counted]).await?;
            stats::subtract(db, player, &tiles).await?;
            entrants::remove_everywhere(db, player).await?;
            db.events.push(Event::Player(player));
            return Ok(true);
        }
    }
    Ok(false)
}

/// Deletes a player with its tokens, pairing codes, games, statistics, ranks and entries in contests. Its seeds stay
/// taken, as does its name if it is banned, and the contests that it hosts stay with no host.
pub(super) async fn remove(db: &mut Db, key: PlayerKey) -> Result<()> {
    if ranks::is_banned(db, key).await? {
        players::retire_name(db, key).await?;
    }
    ranks::clear(db, key).await?;
    db.execute("DELETE FROM players WHERE key = $1", params![key]).await?;
    db.events.push(Event::Player(key));
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use futures_util::future::try_join_all;
    use twenty48_core::{Game, Seed};

    use super::*;
    use crate::{
        clock::Clock,
        domain::{game::GameRecord, secrets::sha256},
        store::{Access, ScratchDatabase},
    };

    #[tokio::test]
    async fn a_player_with_many_games_is_whole_after_a_step_and_gone_after_all() {
        let scratch = ScratchDatabase::new().await;
        let ids = scratch.fill(2).await;
        let store = Store::open(&scratch.database(), Access::Admin, Clock::default(), Arc::new(drop)).await.unwrap();
        let uploads = (0..2100_u32).map(|number| {
            let seed = Seed::new(sha256(number.to_le_bytes()));
            let (mut state, now) = (Game::new(seed), store.clock.now());
            let moves = [state.board().legal_moves().next().unwrap()];
            state.play(moves[0]);
            let mut game = GameRecord::new(PlayerKey(1), Kind::Uploaded, seed, None, now);
            game.set_moves(state, &moves);
            game.finish(now);
            store.upload(game, moves.into())
        });
        try_join_all(uploads).await.unwrap();
        let left = async || {
            let verdict = store.verify(&mut |_, _| {}).await.unwrap();
            assert_eq!(verdict.faults, [""; 0]);
            (verdict.players, verdict.games)
        };

        assert!(!store.write([Lock::Site], |db| Box::pin(shed_games(db, PlayerKey(2)))).await.unwrap());
        assert!(store.write([Lock::Site], |db| Box::pin(shed_games(db, PlayerKey(1)))).await.unwrap());
        assert_eq!(left().await, (2, 1102));
        store.remove_player(ids[0]).await.unwrap();
        assert_eq!(left().await, (1, 1));
        store.close().await;
    }
}
