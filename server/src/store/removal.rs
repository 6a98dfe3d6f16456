//! Deleting a player, however many games it has, without holding up everyone else.

use std::time::Duration;

use tokio::time::{self, Instant};
use twenty48_protocol::Mode;
use uuid::Uuid;

use super::{
    Event, GameKey, PlayerKey, Store,
    players::key_of,
    ranks,
    record::CHUNK_MOVES,
    sql::{Db, params},
};
use crate::error::Result;

/// How many rows of games and their moves one transaction deletes, which takes a few milliseconds.
const ROWS_A_SHARE: i64 = 1000;
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

impl Store {
    /// A player with few games goes in one transaction. One with many first loses its lesser games, a share at a time
    /// and with the other writes in between, and so is a whole player at every step.
    pub(crate) async fn remove_player(&self, id: Uuid) -> Result<()> {
        loop {
            let start = Instant::now();
            let step = self.write(move |db| {
                Box::pin(async move {
                    let key = key_of(db, id).await?;
                    if shed_games(db, key).await? { Ok(false) } else { remove(db, key).await.map(|()| true) }
                })
            });
            if step.await? {
                return Ok(());
            }
            time::sleep(start.elapsed().min(LONGEST_PAUSE)).await;
        }
    }
}

/// Deletes one share of a player's finished games that are on no leaderboard. False, with nothing done, if it has
/// less than a share of them.
async fn shed_games(db: &mut Db, player: PlayerKey) -> Result<bool> {
    macro_rules! on_lesser_games {
        ($start:literal, $rest:literal) => {
            concat!(
                $start,
                " FROM games WHERE player = $1 AND status <> 'active' \
                  AND key NOT IN (SELECT game FROM ranks WHERE player = $1) ",
                $rest
            )
        };
    }
    let sql = on_lesser_games!("SELECT key, turn, mode", "ORDER BY key LIMIT $2");
    let (mut rows, mut counted) = (0, 0_i64);
    for mut game in db.all(sql, params![player, ROWS_A_SHARE]).await? {
        let key = GameKey(game.int()?);
        rows += 1 + game.int::<i64>()? / i64::from(CHUNK_MOVES);
        counted += i64::from(game.word::<Mode>()? != Mode::Practice);
        if rows >= ROWS_A_SHARE {
            db.execute(on_lesser_games!("DELETE", "AND key <= $2"), params![player, key]).await?;
            db.execute("UPDATE players SET games = games - $2 WHERE key = $1", params![player, counted]).await?;
            db.events.push(Event::Player(player));
            return Ok(true);
        }
    }
    Ok(false)
}

/// Its tokens, pairing codes and games go with it. Its seeds stay taken.
pub(super) async fn remove(db: &mut Db, key: PlayerKey) -> Result<()> {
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
        store::{Access, GameRecord, ScratchDatabase},
    };

    #[tokio::test]
    async fn a_player_with_many_games_is_whole_after_a_share_and_gone_after_all() {
        let scratch = ScratchDatabase::new().await;
        let ids = scratch.fill(2).await;
        let store = Store::open(&scratch.database(), Access::Admin, Clock::default(), Arc::new(drop)).await.unwrap();
        let uploads = (0..2100_u32).map(|number| {
            let seed = Seed::new(crate::secrets::sha256(number.to_le_bytes()));
            let (mut state, now) = (Game::new(seed), store.clock.now());
            let moves = [state.board().legal_moves().next().unwrap()];
            state.play(moves[0]);
            let mut game = GameRecord::new(PlayerKey(1), Mode::Device, seed, false, now);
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

        assert!(!store.write(|db| Box::pin(shed_games(db, PlayerKey(2)))).await.unwrap());
        assert!(store.write(|db| Box::pin(shed_games(db, PlayerKey(1)))).await.unwrap());
        assert_eq!(left().await, (2, 1102));
        store.remove_player(ids[0]).await.unwrap();
        assert_eq!(left().await, (1, 1));
        store.close().await;
    }
}
