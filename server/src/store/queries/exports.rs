//! Reads all of a player's finished games with their moves, a batch at a time.

use std::collections::HashMap;

use twenty48_core::Direction;
use uuid::Uuid;

use super::{
    game_rows::{read_snapshot, select_games},
    players,
};
use crate::{
    domain::{
        error::{Error, Result},
        game::GameRecord,
        keys::GameKey,
        packed_moves::Chunk,
    },
    store::db::{backend::ReadClass::Browse, store::Store, value::params},
};

/// A batch ends at this many games, or with the game that brings it to this many moves.
const BATCH_GAMES: usize = 100;
const BATCH_MOVES: u32 = 1 << 16;

impl Store {
    /// The key of a player's newest game, or one below all keys if it has none.
    pub(crate) async fn newest_game_of(&self, player: Uuid) -> Result<GameKey> {
        let mut db = self.read(Browse).await?;
        let player = players::key_of(&mut db, player).await?;
        let sql = "SELECT key FROM games WHERE player = $1 ORDER BY key DESC LIMIT 1";
        Ok(db.optional(sql, params![player]).await?.map_or(Ok(GameKey(0)), |row| row.get("key"))?)
    }

    /// The oldest of a player's finished games whose keys are above `after` and up to `last`. It is empty only if there are
    /// none, and it fails if the player is gone.
    pub(crate) async fn finished_games(
        &self,
        player: Uuid,
        after: GameKey,
        last: GameKey,
    ) -> Result<Vec<(GameRecord, Vec<Direction>)>> {
        let mut db = self.snapshot(Browse).await?;
        let player = players::key_of(&mut db, player).await?;
        let sql = select_games!(
            "WHERE g.player = $1 AND g.key > $2 AND g.key <= $3 AND g.status <> 'active' ORDER BY g.key LIMIT $4"
        );
        let (mut games, mut moves) = (Vec::new(), 0);
        for row in db.all(sql, params![player, after, last, BATCH_GAMES as i64]).await? {
            let game = read_snapshot(&row)?.game;
            moves += game.state.turn();
            games.push(game);
            if moves >= BATCH_MOVES {
                break;
            }
        }
        let Some(last) = games.last().map(|game| game.key) else { return Ok(Vec::new()) };
        let sql = "SELECT m.game, m.packed FROM games g JOIN moves m ON m.game = g.key \
                   WHERE g.player = $1 AND g.key > $2 AND g.key <= $3 AND g.status <> 'active' \
                   AND m.game > $2 AND m.game <= $3 ORDER BY g.key, m.first_turn";
        let mut chunks = HashMap::<GameKey, Vec<Chunk>>::new();
        for row in db.all(sql, params![player, after, last]).await? {
            chunks.entry(row.get("game")?).or_default().push(row.get("packed")?);
        }
        let with_moves = |game: GameRecord| {
            let moves = game.moves(chunks.get(&game.key).map_or(&[], Vec::as_slice));
            Ok((game, moves.ok_or_else(|| Error::damaged("list of moves"))?))
        };
        games.into_iter().map(with_moves).collect()
    }
}
