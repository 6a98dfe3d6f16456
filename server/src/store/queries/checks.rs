//! The engine check's queue and findings, and the writes that make a game assisted or clear it.
//!
//! A game joins the queue in the write that finishes it, or in a contest in the write that stores its first chunk of
//! moves, so no crash can lose it. Nothing claims a game: if two servers check the same one, they find the same, and the
//! second write changes nothing.

use jiff::Timestamp;
use sqlx::AssertSqlSafe;
use strum::VariantArray;
use twenty48_protocol::AssistedBy;
use uuid::Uuid;

use super::{game_rows::of_kinds, games, ranks, stats, tallies};
use crate::{
    domain::{
        error::{Error, Result},
        event::Event,
        fair_play::{CHECKED_LEADERBOARDS, CheckState, Finding, LEAST_MOVES, TOP},
        game::{GameRecord, Snapshot},
        keys::GameKey,
        kind::Checked,
        list::{List, Period},
        stats::TileCounts,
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
        self.read(Browse).await?.all(sql, params![]).await?.iter().map(read_due).collect()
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
                for row in db.all(sql, params![List::at(leaderboard, period, now), TOP, least_older_moves]).await? {
                    due.push(read_due(&row)?);
                }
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
        self.read(Browse).await?.all(sql, params![after, LEAST_MOVES, limit]).await?.iter().map(read_due).collect()
    }

    /// Saves what a pass found. Returns the game if this write is the one that made it assisted.
    pub(crate) async fn record_finding(&self, id: Uuid, finding: Finding) -> Result<Option<Snapshot>> {
        let clock = self.clock.clone();
        self.write(move |db| {
            Box::pin(async move {
                let mut snapshot = games::by_id(db, id).await?;
                let key = snapshot.game.key;
                enqueue(db, &snapshot.game).await?;
                let sql = "UPDATE checks SET state = COALESCE($2, state), turn = $3 \
                           WHERE game = $1 AND state IN ('due', 'due_in_top')";
                let state = finding.resume_at.is_none().then_some(CheckState::Checked.word());
                if db.execute(sql, params![key, state, finding.resume_at.unwrap_or(0)]).await? == 0 {
                    return Ok(None);
                }
                if let Some(agreement) = &finding.agreement {
                    let sql = "UPDATE checks SET engine = $2, agreed = $3, choices = $4, first_move = $5, last_move = $6 \
                               WHERE game = $1";
                    let stretch = agreement.stretch.as_ref();
                    let (first, last) = stretch.map(|stretch| (stretch.first_move, stretch.last_move)).unzip();
                    let (name, agreed, choices) = (&*agreement.engine_name, agreement.agreed, agreement.choices);
                    db.execute(sql, params![key, name, agreed, choices, first, last]).await?;
                }
                if !finding.is_match() || snapshot.game.is_assisted() {
                    return Ok(None);
                }
                set_assisted_by(db, &mut snapshot, Some(AssistedBy::EngineMatch), clock.now()).await?;
                Ok(Some(snapshot))
            })
        })
        .await
    }

    /// An operator's judgement: makes a game assisted, or else clears it for good.
    pub(crate) async fn mark(&self, id: Uuid, assisted: bool) -> Result<Snapshot> {
        let clock = self.clock.clone();
        self.write(move |db| {
            Box::pin(async move {
                let mut snapshot = games::by_id(db, id).await?;
                let game = &snapshot.game;
                match (assisted, game.assisted_by) {
                    (true, Some(_)) => return Ok(snapshot),
                    (false, Some(reason)) if game.is_known_to_be_assisted() => return Err(cannot_clear(reason)),
                    _ => {}
                }
                let state = if assisted { CheckState::Checked } else { CheckState::Cleared };
                let sql = "INSERT INTO checks (game, state, turn) VALUES ($1, $2, 0) \
                           ON CONFLICT (game) DO UPDATE SET state = excluded.state";
                db.execute(sql, params![game.key, state.word()]).await?;
                if assisted != game.is_assisted() {
                    set_assisted_by(db, &mut snapshot, assisted.then_some(AssistedBy::Operator), clock.now()).await?;
                }
                Ok(snapshot)
            })
        })
        .await
    }
}

fn read_due(row: &Row) -> Result<Due> {
    Ok(Due { from: row.get("turn")?, key: row.get("key")?, id: row.get("id")? })
}

fn cannot_clear(reason: AssistedBy) -> Error {
    let fact = match reason {
        AssistedBy::Hint => "it took a hint",
        AssistedBy::Replay => "its own replay says that it was assisted",
        AssistedBy::Bot => "its player is a bot",
        _ => "it took a hint, or its replay says that it was assisted, or its player is a bot",
    };
    Error::Invalid(format!("this game cannot be cleared, because {fact}"))
}

/// Puts a game in the queue, if it needs the check and has never been there.
pub(super) async fn enqueue(db: &mut Db, game: &GameRecord) -> Result<()> {
    if let Some(state) = CheckState::waiting(game) {
        let sql = "INSERT INTO checks (game, state, turn) VALUES ($1, $2, 0) ON CONFLICT DO NOTHING";
        db.execute(sql, params![game.key, state.word()]).await?;
    }
    Ok(())
}

/// Changes whether a game is assisted, with all that follows from that.
async fn set_assisted_by(db: &mut Db, snapshot: &mut Snapshot, by: Option<AssistedBy>, now: Timestamp) -> Result<()> {
    let (game, bot) = (&mut snapshot.game, snapshot.player.bot);
    stats::subtract(db, game.player, &TileCounts::of(game, bot)).await?;
    game.assisted_by = by;
    stats::add(db, game.player, &TileCounts::of(game, bot)).await?;
    // A plain move may have been saved since the game was read, so no column that one changes is written from the record.
    let sql = "UPDATE games SET assisted = $2, assisted_by = $3, revision = revision + 1 WHERE key = $1";
    db.execute(sql, params![game.key, game.is_assisted(), by.map(AssistedBy::name)]).await?;
    if game.is_counted() {
        tallies::recount(db, game).await?;
        ranks::rebuild(db, game.player, bot, now).await?;
    }
    db.events.push(Event::Game(game.key));
    Ok(())
}
