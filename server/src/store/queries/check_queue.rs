//! The games that wait for the engine check.
//!
//! A game joins the queue in the write that finishes it, or in a contest in the write that stores its first chunk of
//! moves, so no crash can lose it. Nothing claims a game: if two servers check the same one, they find the same, and the
//! second write changes nothing.

use sqlx::AssertSqlSafe;
use strum::VariantArray;
use uuid::Uuid;

use super::{
    damage::{GameColumns, first_sound, sound},
    game_rows::of_kinds,
};
use crate::{
    domain::{
        error::Result,
        fair_play::{CHECKED_LEADERBOARDS, CheckState, LEAST_MOVES, TOP},
        game::GameRecord,
        keys::GameKey,
        kind::Checked,
        list::{List, Period},
    },
    store::db::{backend::ReadClass::Browse, connection::Db, row::Row, store::Store, value::params},
};

/// A game that waits for a pass of the check. They sort with the least checked first, so a long game holds up no other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Due {
    /// The pass starts with the stretches that end at this move.
    pub(crate) from: u32,
    pub(crate) key: GameKey,
    pub(crate) id: Uuid,
}

/// What to do about the games that were stored before there was a check, which are in no queue.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Older {
    Skip,
    Include,
}

impl Store {
    /// The contest games that have ended, or have gone on far enough to hold a new stretch that could match.
    pub(crate) async fn due_in_contests(&self) -> Result<Vec<Due>> {
        let sql = "SELECT g.key, g.id, c.turn FROM checks c JOIN games g ON g.key = c.game \
                   WHERE c.state = 'due' AND (g.status <> 'active' OR g.turn >= c.turn)";
        sound(&self.read(Browse).await?.all(sql, params![]).await?, read_due)
    }

    /// The unchecked games at the top of the present lists. A game comes once for each list that it is on.
    pub(crate) async fn due_in_top(&self, older: Older) -> Result<Vec<Due>> {
        let sql = "SELECT g.key, g.id, COALESCE(c.turn, 0) AS turn FROM \
                   (SELECT game FROM ranks WHERE list_name = $1 ORDER BY minus_score, finished_at, game LIMIT $2) AS best \
                   JOIN games g ON g.key = best.game LEFT JOIN checks c ON c.game = g.key \
                   WHERE c.state = 'due_in_top' OR (c.state IS NULL AND g.turn >= $3)";
        let least_older_moves = if older == Older::Include { LEAST_MOVES } else { u32::MAX };
        let (now, mut due) = (self.clock.now(), Vec::new());
        let mut db = self.read(Browse).await?;
        for leaderboard in CHECKED_LEADERBOARDS {
            for &period in Period::VARIANTS {
                let rows = db.all(sql, params![List::at(leaderboard, period, now), TOP, least_older_moves]).await?;
                due.extend(sound(&rows, read_due)?);
            }
        }
        Ok(due)
    }

    /// Up to `limit` finished games after the key `after` that are unassisted and unchecked, on a list or not.
    pub(crate) async fn unchecked(&self, after: GameKey, limit: u32) -> Result<Vec<Due>> {
        let sql = AssertSqlSafe(format!(
            "SELECT g.key, g.id, COALESCE(c.turn, 0) AS turn FROM games g LEFT JOIN checks c ON c.game = g.key \
             WHERE g.key > $1 AND g.status <> 'active' AND g.assisted = 0 AND g.turn >= $2 AND {} \
             AND (c.state IS NULL OR c.state = 'due_in_top') ORDER BY g.key LIMIT $3",
            of_kinds(|policy| policy.checked != Checked::Never)
        ));
        first_sound(&mut self.read(Browse).await?, sql, limit, |limit| params![after, LEAST_MOVES, limit], read_due)
            .await
    }
}

fn read_due(row: &Row) -> Result<Due> {
    Ok(Due { from: row.get("turn")?, key: row.get("key")?, id: GameColumns::of(row).get("id")? })
}

/// Puts a game in the queue, if it needs the check and has never been there.
pub(super) async fn enqueue(db: &mut Db, game: &GameRecord) -> Result<()> {
    if let Some(state) = CheckState::waiting(game) {
        let sql = "INSERT INTO checks (game, state, turn) VALUES ($1, $2, 0) ON CONFLICT DO NOTHING";
        db.send(sql, params![game.key, state.word()]).await?;
    }
    Ok(())
}
