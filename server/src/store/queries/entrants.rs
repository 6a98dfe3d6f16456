//! Joining a contest, renaming and removing its entrants, and what becomes of them when players merge.

use jiff::Timestamp;
use twenty48_protocol::{ContestStatus, Reason};
use uuid::Uuid;

use super::{contests, players};
use crate::{
    domain::{
        caller::Caller,
        contest::{ContestSummary, REMOVED},
        error::{Error, Result},
        keys::{ContestKey, EntrantKey, PlayerKey},
        name::{Looks, Name},
        standings::NO_ENTRANT,
    },
    store::db::{backend::ReadClass::Play, connection::Db, lock::Lock, store::Store, value::params},
};

const NAME_LOCKED: Error =
    Error::ContestForbids(Reason::NameLocked, "the host chose this entrant's name, so only the host can change it");

const LOCKED_BY_OPERATOR: Error = Error::ContestForbids(
    Reason::NameLocked,
    "the site's operator has locked this player's name, so it can have no other in a contest",
);

/// A player's row in a contest.
pub(super) struct Entrant {
    pub(super) key: EntrantKey,
    pub(super) tries: u32,
    pub(super) is_removed: bool,
    name: String,
    is_name_locked: bool,
}

impl Store {
    pub(crate) async fn is_entrant(&self, contest: ContestKey, player: PlayerKey) -> Result<bool> {
        Ok(find(&mut self.read(Play).await?, contest, player).await?.is_some_and(|entrant| !entrant.is_removed))
    }

    /// Adds the caller under `name`, or else under its own. For an entrant, it only changes the name.
    pub(crate) async fn join_contest(&self, id: Uuid, caller: &Caller, name: Option<Name>) -> Result<ContestSummary> {
        let (caller, clock) = (caller.clone(), self.clock.clone());
        self.write([Lock::Contest(id), Lock::Player(caller.key)], move |db| {
            Box::pin(async move {
                players::require(db, caller.key).await?;
                let contest = contests::by_id(db, id).await?;
                let mut summary = contests::summary(db, contest).await?;
                let contest = &summary.contest;
                let is_another_name = name.as_ref().is_some_and(|name| name.as_str() != caller.player.name);
                let breaks_lock = is_another_name && players::is_name_locked(db, caller.key).await?;
                if let Some(entrant) = find(db, contest.key, caller.key).await? {
                    match name.filter(|name| name.as_str() != entrant.name) {
                        _ if entrant.is_removed => return Err(REMOVED),
                        Some(_) if entrant.is_name_locked => return Err(NAME_LOCKED),
                        Some(_) if breaks_lock => return Err(LOCKED_BY_OPERATOR),
                        Some(name) => {
                            contest.require_not_ended(clock.now())?;
                            rename(db, contest.key, entrant.key, &name, false).await?;
                        }
                        None => {}
                    }
                    return Ok(summary);
                }
                contest.admit(caller.player.bot, summary.entrants, clock.now())?;
                if breaks_lock {
                    return Err(LOCKED_BY_OPERATOR);
                }
                add(db, contest.key, caller.key, &name.unwrap_or_else(|| Name::stored(&caller.player.name))).await?;
                summary.entrants += 1;
                Ok(summary)
            })
        })
        .await
    }

    /// The entrant cannot change this name.
    pub(crate) async fn rename_entrant(&self, id: Uuid, host: PlayerKey, player: Uuid, name: Name) -> Result<()> {
        let locks = self.lock_of(player).await?.into_iter().chain([Lock::Contest(id)]);
        self.write(locks, move |db| {
            Box::pin(async move {
                let (contest, entrant) = hosted(db, id, host, player).await?;
                if entrant.is_removed {
                    return Err(NO_ENTRANT);
                }
                // Any player can be a host, so a lock binds hosts too.
                let key = players::key_of(db, player).await?;
                if players::is_name_locked(db, key).await? && players::by_key(db, key).await?.name != name.as_str() {
                    return Err(LOCKED_BY_OPERATOR);
                }
                rename(db, contest, entrant.key, &name, true).await
            })
        })
        .await
    }

    /// It is safe to repeat.
    pub(crate) async fn remove_entrant(&self, id: Uuid, host: PlayerKey, player: Uuid) -> Result<()> {
        let locks = self.lock_of(player).await?.into_iter().chain([Lock::Contest(id)]);
        self.write(locks, move |db| {
            Box::pin(async move {
                let (_, entrant) = hosted(db, id, host, player).await?;
                db.execute("UPDATE entrants SET removed = 1 WHERE key = $1", params![entrant.key]).await?;
                Ok(())
            })
        })
        .await
    }
}

pub(super) async fn find(db: &mut Db, contest: ContestKey, player: PlayerKey) -> Result<Option<Entrant>> {
    let sql = "SELECT key, name, name_locked, removed, tries FROM entrants WHERE contest = $1 AND player = $2";
    let Some(row) = db.optional(sql, params![contest, player]).await? else { return Ok(None) };
    Ok(Some(Entrant {
        key: row.get("key")?,
        tries: row.get("tries")?,
        is_removed: row.get("removed")?,
        name: row.get("name")?,
        is_name_locked: row.get("name_locked")?,
    }))
}

/// An entrant whom the host has named by the player's id.
async fn hosted(db: &mut Db, id: Uuid, host: PlayerKey, player: Uuid) -> Result<(ContestKey, Entrant)> {
    let contest = contests::hosted(db, id, host).await?.key;
    let player = players::key_of(db, player).await?;
    Ok((contest, find(db, contest, player).await?.ok_or(NO_ENTRANT)?))
}

async fn add(db: &mut Db, contest: ContestKey, player: PlayerKey, name: &Name) -> Result<()> {
    let sql = "INSERT INTO entrants (contest, player, name, look, folded_look, name_locked, removed, tries) \
               VALUES ($1, $2, $3, $4, $5, 0, 0, 0) ON CONFLICT DO NOTHING";
    let Looks { look, folded_look } = name.looks();
    let added = db.execute(sql, params![contest, player, name.as_str(), look, folded_look]).await?;
    if added == 1 { Ok(()) } else { Err(Error::EntrantNameTaken) }
}

async fn rename(db: &mut Db, contest: ContestKey, entrant: EntrantKey, name: &Name, locks: bool) -> Result<()> {
    let sql = "UPDATE entrants SET name = $1, look = $2, folded_look = $3, name_locked = $4 WHERE key = $5 \
               AND NOT EXISTS (SELECT 1 FROM entrants WHERE contest = $6 AND (look = $2 OR folded_look = $3) \
                               AND removed = 0 AND key <> $5)";
    let Looks { look, folded_look } = name.looks();
    let renamed = db.execute(sql, params![name.as_str(), look, folded_look, locks, entrant, contest]).await?;
    if renamed == 1 { Ok(()) } else { Err(Error::EntrantNameTaken) }
}

/// Gives a player's `new` name to its entries, or `only` to those with that name. Where it is taken, one is made up.
pub(super) async fn replace_name(db: &mut Db, player: PlayerKey, only: Option<&Name>, new: &Name) -> Result<()> {
    let sql = "SELECT key, contest, name_locked FROM entrants \
               WHERE player = $1 AND (look = $2 OR folded_look = $3 OR $4 = 1)";
    let Looks { look, folded_look } = only.unwrap_or(new).looks();
    for row in db.all(sql, params![player, look, folded_look, only.is_none()]).await? {
        for name in [new.clone()].into_iter().chain((0..).map(Name::made_up)) {
            match rename(db, row.get("contest")?, row.get("key")?, &name, row.get("name_locked")?).await {
                Err(Error::EntrantNameTaken) => {}
                Err(error) => return Err(error),
                Ok(()) => break,
            }
        }
    }
    Ok(())
}

/// Gives the contests and the entries of `from` to `to`. It must run while the games still belong to `from`.
///
/// Where both have joined, the row of `to` stays, and the other's games stop counting. If just one of them has been
/// removed, the removal stays while the contest is open, and the entry stays once it is a result.
pub(super) async fn merge(db: &mut Db, from: PlayerKey, to: PlayerKey, now: Timestamp) -> Result<()> {
    let sql = "SELECT c.id, f.removed AS from_removed, t.removed AS to_removed FROM entrants f \
               JOIN entrants t ON t.contest = f.contest JOIN contests c ON c.key = f.contest \
               WHERE f.player = $1 AND t.player = $2";
    for row in db.all(sql, params![from, to]).await? {
        let contest = contests::by_id(db, row.get("id")?).await?;
        let (from_removed, to_removed): (bool, bool) = (row.get("from_removed")?, row.get("to_removed")?);
        let prefers_removal = contest.status(now) != ContestStatus::Ended;
        let loser = if from_removed != to_removed && from_removed == prefers_removal { to } else { from };
        db.execute("DELETE FROM entrants WHERE contest = $1 AND player = $2", params![contest.key, loser]).await?;
        let sql = "UPDATE games SET voided = 1 WHERE contest = $1 AND player = $2";
        db.execute(sql, params![contest.id, loser]).await?;
    }
    db.execute("UPDATE entrants SET player = $1 WHERE player = $2", params![to, from]).await?;
    db.execute("UPDATE contests SET host = $1 WHERE host = $2", params![to, from]).await?;
    Ok(())
}

/// Takes a player off the standings of every contest.
pub(super) async fn remove_everywhere(db: &mut Db, player: PlayerKey) -> Result<()> {
    db.execute("UPDATE entrants SET removed = 1 WHERE player = $1 AND removed = 0", params![player]).await?;
    Ok(())
}
