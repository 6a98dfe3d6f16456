//! Starting a game in a contest, and ending a contest's games at its deadline.
//!
//! A game carries its deadline, so a late move is refused without a look at the contest. *Settling* a contest stores
//! the end of each game that was still going. That changes the game's revision, so a move that is being saved at that
//! moment is either part of the final game or refused.

use futures_util::future::try_join_all;
use jiff::Timestamp;
use sqlx::AssertSqlSafe;
use twenty48_core::Seed;
use twenty48_protocol::{AssistedBy, ContestStatus};
use uuid::Uuid;

use super::{
    contests,
    damage::first_sound,
    entrants,
    game_rows::{read_snapshot, read_snapshots, select_games},
    games,
};
use crate::{
    domain::{
        caller::Caller,
        contest::{ContestRecord, NOT_ENTRANT, REMOVED, Window},
        error::{Error, Result},
        game::{GameRecord, Snapshot},
        keys::PlayerKey,
        kind::Kind,
    },
    store::db::{backend::ReadClass::Play, connection::Db, lock::Lock, store::Store, value::params},
};

/// So few that the writes that share their commit barely wait.
const GAMES_PER_STEP: u32 = 32;

impl Store {
    /// It uses one of the caller's tries, unless it is refused.
    pub(crate) async fn create_contest_game(&self, id: Uuid, caller: &Caller, seed: Seed) -> Result<GameRecord> {
        let (player, bot, clock) = (caller.key, caller.player.bot, self.clock.clone());
        self.write([Lock::Player(player)], move |db| {
            Box::pin(async move {
                let contest = contests::by_id(db, id).await?;
                let entrant = entrants::find(db, contest.key, player).await?.ok_or(NOT_ENTRANT)?;
                if entrant.is_removed {
                    return Err(REMOVED);
                }
                let now = clock.now();
                let deadline = contest.deadline(now)?;
                let sql =
                    select_games!("WHERE g.contest = $1 AND g.player = $2 AND g.status = 'active' AND g.voided = 0");
                if !bot && let Some(going) = read_snapshots(&db.all(sql, params![id, player]).await?)?.pop() {
                    return Err(Error::GameGoing(going.into()));
                }
                contest.require_try_after(entrant.tries)?;
                games::require_room(db, player).await?;

                let mut game = GameRecord::new(player, Kind::Contest, seed, bot.then_some(AssistedBy::Bot), now);
                (game.contest, game.deadline) = (Some(id), Some(deadline));
                games::insert(db, &mut game).await?;
                db.send("UPDATE entrants SET tries = tries + 1 WHERE key = $1", params![entrant.key]).await?;
                Ok(game)
            })
        })
        .await
    }

    /// Brings the deadline forward to now, unless it has passed, and settles the contest. With no `host`, it is the
    /// operator who asks.
    pub(crate) async fn end_contest(&self, id: Uuid, host: Option<PlayerKey>) -> Result<ContestRecord> {
        let require_host = move |contest: &ContestRecord| host.map_or(Ok(()), |host| contest.require_host(host));
        // A call that is refused or repeated does not get as far as locking the site.
        let (found, clock) = (self.contest(id).await?, self.clock.clone());
        require_host(&found)?;
        if found.is_settled {
            return Ok(found);
        }
        let ending = self.write([Lock::Site], move |db| {
            Box::pin(async move {
                let mut contest = contests::by_id(db, id).await?;
                require_host(&contest)?;
                if contest.status(clock.now()) != ContestStatus::Ended {
                    // The time is read once no move can be saved, so that every saved move comes before it.
                    let going = going(db, id).await?;
                    let last_move = hold_games(db, id, &going).await?;
                    cut_short(db, &mut contest, &going, clock.now().max(last_move)).await?;
                }
                Ok(contest)
            })
        });
        let contest = ending.await?;
        self.settle(id).await?;
        Ok(ContestRecord { is_settled: true, ..contest })
    }

    /// Settles every contest whose deadline has passed. One that fails does not hold up the others.
    pub(crate) async fn settle_overdue(&self) -> Result<()> {
        let sql = "SELECT id FROM contests WHERE settled = 0 AND ends_at <= $1";
        let overdue = self.read(Play).await?.all(sql, params![self.clock.now()]).await?;
        let mut outcome = Ok(());
        for row in overdue {
            outcome = outcome.and(self.settle(row.get("id")?).await);
        }
        outcome
    }

    /// Ends the games of a contest whose deadline has passed, a step at a time. Any number of servers may do it at once.
    pub(crate) async fn settle(&self, id: Uuid) -> Result<()> {
        loop {
            // Without turns, many callers would each end the same games.
            let _turn = self.settling.lock().await;
            let mut db = self.read(Play).await?;
            if db.optional("SELECT key FROM contests WHERE id = $1 AND settled = 0", params![id]).await?.is_none() {
                return Ok(());
            }
            let active = active_games(&mut db, id, GAMES_PER_STEP).await?;
            drop(db);
            // A game that has just had a move is left for the next step.
            try_join_all(active.iter().map(|snapshot| self.end_at_deadline(&snapshot.game))).await?;
            if active.is_empty() {
                // The lock waits for any game that was started just in time and is still being saved.
                self.write([Lock::Site], move |db| Box::pin(settle_if_done(db, id))).await?;
            }
        }
    }
}

/// A damaged game is left as it is, so that the contest can end without it.
async fn active_games(db: &mut Db, contest: Uuid, limit: u32) -> Result<Vec<Snapshot>> {
    let sql = select_games!("WHERE g.contest = $1 AND g.status = 'active' LIMIT $2");
    first_sound(db, sql, limit, |limit| params![contest, limit], read_snapshot).await
}

async fn settle_if_done(db: &mut Db, contest: Uuid) -> Result<()> {
    if active_games(db, contest, 1).await?.is_empty() {
        db.send("UPDATE contests SET settled = 1 WHERE id = $1", params![contest]).await?;
    }
    Ok(())
}

/// A condition that holds for the active games of the contest `$1`, but for damaged ones, which may take no change.
async fn going(db: &mut Db, contest: Uuid) -> Result<String> {
    let mut condition = String::from("contest = $1 AND status = 'active'");
    for row in db.all(select_games!("WHERE g.contest = $1 AND g.status = 'active'"), params![contest]).await? {
        if read_snapshot(&row).is_err() {
            condition += &format!(" AND key <> {}", row.get::<i64>("key")?);
        }
    }
    Ok(condition)
}

/// Makes every move that is being saved in the contest load its game again. Returns the time of the last saved move.
async fn hold_games(db: &mut Db, contest: Uuid, going: &str) -> Result<Timestamp> {
    let sql = AssertSqlSafe(format!("UPDATE games SET revision = revision + 1 WHERE {going}"));
    db.execute(sql, params![contest]).await?;
    let sql = AssertSqlSafe(format!("SELECT MAX(moved_at) AS last_move FROM games WHERE {going}"));
    Ok(db.one(sql, params![contest]).await?.get::<Option<_>>("last_move")?.unwrap_or(Timestamp::MIN))
}

/// A contest that had not started gets a window of no length.
async fn cut_short(db: &mut Db, contest: &mut ContestRecord, going: &str, end: Timestamp) -> Result<()> {
    let planned = contest.window.unwrap_or(Window { starts_at: end, ends_at: end });
    let window = Window { starts_at: planned.starts_at.min(end), ends_at: planned.ends_at.min(end) };
    let sql = AssertSqlSafe(format!("UPDATE games SET deadline = $2 WHERE {going}"));
    db.execute(sql, params![contest.id, window.ends_at]).await?;
    contests::set_window(db, contest, window).await
}
