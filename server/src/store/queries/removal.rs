//! Deleting a game, and deleting a player in steps that are too short to hold up everyone else.

use uuid::Uuid;

use super::{
    entrants, games,
    players::{self, key_of},
    ranks, stats, tallies,
};
use crate::{
    domain::{
        error::Result,
        event::Event,
        game::Snapshot,
        keys::{GameKey, PlayerKey},
        kind::Kind,
        packed_moves::CHUNK_MOVES,
        stats::TileCounts,
    },
    store::db::{connection::Db, lock::Lock, store::Store, value::params},
};

/// How many rows of games and their moves one step deletes, which takes a few milliseconds.
const ROWS_PER_STEP: i64 = 1000;

impl Store {
    /// Its seed stays taken.
    pub(crate) async fn remove_game(&self, id: Uuid) -> Result<Snapshot> {
        let now = self.clock.now();
        self.write([Lock::Site], move |db| {
            Box::pin(async move {
                let snapshot = games::by_id(db, id).await?;
                let game = &snapshot.game;
                db.execute("DELETE FROM games WHERE key = $1", params![game.key]).await?;
                if game.is_counted() {
                    db.execute("UPDATE players SET games = games - 1 WHERE key = $1", params![game.player]).await?;
                    stats::subtract(db, game.player, &TileCounts::of(game, snapshot.player.bot)).await?;
                    ranks::withdraw(db, game, snapshot.player.bot, now).await?;
                }
                tallies::recount(db, game).await?;
                db.events.push(Event::Game(game.key));
                Ok(snapshot)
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
        let (key, turn): (GameKey, i64) = (game.get("key")?, game.get("turn")?);
        let policy = game.word::<Kind>("mode")?.policy();
        rows += 1 + turn / i64::from(CHUNK_MOVES);
        counted += i64::from(policy.is_counted);
        // A damaged board must not keep a player from being deleted.
        if turn > 0
            && policy.leaderboards.best_score(game.get("assisted")?, bot)
            && let Ok(board) = game.get("board")
        {
            tiles.add(board, game.get("score")?);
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
