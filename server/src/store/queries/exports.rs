//! Reads all of a player's finished games with their moves, a batch at a time.

use std::collections::HashMap;

use twenty48_core::Direction;
use uuid::Uuid;

use super::{
    damage::unless_damaged,
    game_rows::{read_moves, read_snapshot, select_games},
    players,
};
use crate::{
    domain::{error::Result, game::GameRecord, keys::GameKey},
    store::db::{backend::ReadClass::Browse, row::Row, store::Store, value::params},
};

/// A batch ends at this many games, or with the game that brings it to this many moves.
const BATCH_GAMES: usize = 100;
const BATCH_MOVES: u32 = 1 << 16;

type Batch = Vec<(GameRecord, Vec<Direction>)>;

impl Store {
    /// The key of a player's newest game, or one below all keys if it has none.
    pub(crate) async fn newest_game_of(&self, player: Uuid) -> Result<GameKey> {
        let mut db = self.read(Browse).await?;
        let player = players::key_of(&mut db, player).await?;
        let sql = "SELECT key FROM games WHERE player = $1 ORDER BY key DESC LIMIT 1";
        Ok(db.optional(sql, params![player]).await?.map_or(Ok(GameKey(0)), |row| row.get("key"))?)
    }

    /// The oldest of a player's finished games whose keys are above `after` and up to `last`, but for damaged ones. It is
    /// empty only if there are none, and it fails if the player is gone.
    pub(crate) async fn finished_games(&self, player: Uuid, mut after: GameKey, last: GameKey) -> Result<Batch> {
        while let Some((games, end)) = self.next_batch(player, after, last).await? {
            if !games.is_empty() {
                return Ok(games);
            }
            after = end;
        }
        Ok(Vec::new())
    }

    /// It comes with the key of the last game that was read.
    async fn next_batch(&self, player: Uuid, after: GameKey, last: GameKey) -> Result<Option<(Batch, GameKey)>> {
        let mut db = self.snapshot(Browse).await?;
        let player = players::key_of(&mut db, player).await?;
        let sql = select_games!(
            "WHERE g.player = $1 AND g.key > $2 AND g.key <= $3 AND g.status <> 'active' ORDER BY g.key LIMIT $4"
        );
        let (mut games, mut moves, mut end) = (Vec::new(), 0_u32, None);
        for row in db.all(sql, params![player, after, last, BATCH_GAMES as i64]).await? {
            end = Some(row.get("key")?);
            let Some(snapshot) = unless_damaged(read_snapshot(&row))? else { continue };
            moves = moves.saturating_add(snapshot.game.state.turn());
            games.push(snapshot.game);
            if moves >= BATCH_MOVES {
                break;
            }
        }
        let Some(end) = end else { return Ok(None) };
        let sql = "SELECT m.game, m.packed FROM games g JOIN moves m ON m.game = g.key \
                   WHERE g.player = $1 AND g.key > $2 AND g.key <= $3 AND g.status <> 'active' \
                   AND m.game > $2 AND m.game <= $3 ORDER BY g.key, m.first_turn";
        let mut chunks = HashMap::<GameKey, Vec<Row>>::new();
        for row in db.all(sql, params![player, after, end]).await? {
            chunks.entry(row.get("game")?).or_default().push(row);
        }
        let mut batch = Vec::new();
        for game in games {
            let moves = read_moves(&game, chunks.get(&game.key).map_or(&[], Vec::as_slice));
            batch.extend(unless_damaged(moves)?.map(|moves| (game, moves)));
        }
        Ok(Some((batch, end)))
    }
}
