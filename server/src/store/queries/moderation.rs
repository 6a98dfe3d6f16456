//! Locking names, banning players, and pruning those who have never played.

use jiff::Timestamp;
use twenty48_protocol::Player;
use uuid::Uuid;

use super::{entrants, players, ranks, removal};
use crate::{
    domain::{
        error::Result,
        event::Event,
        keys::PlayerKey,
        name::{Looks, Name},
    },
    store::db::{connection::Db, lock::Lock, store::Store, value::params},
};

/// How many players one step of a prune looks at.
const PLAYERS_PER_STEP: i64 = 200;

impl Store {
    /// The operator's change of a name, in the player's contests too. Unless it `locks` the name, a lock stays as it is.
    ///
    /// A lock or a ban retires the old name, so that nobody can take it up. The new one may be a retired name.
    pub(crate) async fn impose_name(&self, id: Uuid, name: Name, locks: bool) -> Result<Player> {
        self.write([Lock::Site], move |db| {
            Box::pin(async move {
                let key = players::key_of(db, id).await?;
                let old = Name::stored(&players::by_key(db, key).await?.name);
                let locks = locks || players::is_name_locked(db, key).await?;
                if locks || ranks::is_banned(db, key).await? {
                    players::retire_name(db, key).await?;
                }
                let Looks { look, folded_look } = name.looks();
                db.execute("DELETE FROM banned_names WHERE look = $1 OR folded_look = $2", params![look, folded_look])
                    .await?;
                let player = players::set_name(db, key, &old, &name).await?;
                entrants::replace_name(db, key, (!locks).then_some(&old), &name).await?;
                if locks {
                    db.execute("UPDATE players SET name_locked = 1 WHERE key = $1", params![key]).await?;
                }
                Ok(player)
            })
        })
        .await
    }

    /// False if the name was not locked.
    pub(crate) async fn unlock_name(&self, id: Uuid) -> Result<bool> {
        let sql = "UPDATE players SET name_locked = 0 WHERE id = $1 AND name_locked <> 0";
        self.write([Lock::Site], move |db| Box::pin(async move { Ok(db.execute(sql, params![id]).await? == 1) })).await
    }

    /// Bans a player or lifts its ban. False if it was so already.
    ///
    /// Its games stay, so lifting the ban gives it its ranks back. Its pairing codes go, so nobody is merged into it.
    pub(crate) async fn set_banned(&self, id: Uuid, banned: bool) -> Result<bool> {
        let now = self.clock.now();
        self.write([Lock::Site], move |db| {
            Box::pin(async move {
                let key = players::key_of(db, id).await?;
                if ranks::is_banned(db, key).await? == banned {
                    return Ok(false);
                }
                let sql = "UPDATE players SET banned_at = $2 WHERE key = $1 RETURNING bot";
                let bot = db.one(sql, params![key, banned.then_some(now)]).await?.get("bot")?;
                if banned {
                    db.execute("DELETE FROM pairings WHERE player = $1", params![key]).await?;
                    ranks::clear(db, key).await?;
                } else {
                    ranks::rebuild(db, key, bot, now).await?;
                }
                db.events.push(Event::Player(key));
                Ok(true)
            })
        })
        .await
    }

    /// Deletes the unused players who signed up before `cutoff`, or only counts them. Returns how many there were.
    ///
    /// Each step finds and deletes its players in one write, so one who starts to play meanwhile is kept.
    pub(crate) async fn prune(&self, cutoff: Timestamp, deletes: bool) -> Result<u64> {
        let (now, mut after, mut pruned) = (self.clock.now(), PlayerKey(0), 0);
        loop {
            let step = self.write_step(move |db| {
                Box::pin(async move {
                    let Some(last) = end_of_step(db, after).await? else { return Ok(None) };
                    let rows = db.all(UNUSED_PLAYERS, params![after, last, cutoff, now]).await?;
                    for row in rows.iter().filter(|_| deletes) {
                        removal::remove(db, row.get("key")?).await?;
                    }
                    Ok(Some((last, rows.len() as u64)))
                })
            });
            let Some((last, found)) = step.await? else { return Ok(pruned) };
            (after, pruned) = (last, pruned + found);
        }
    }
}

/// The unused players after key `$1` and up to key `$2` who signed up before `$3`, at the time `$4`.
///
/// A move that was undone leaves only its time. A second token, or one for a handheld, is a paired device, and a
/// pairing code or request is about to be one. Deleting a player with a ban or a lock would lift it.
const UNUSED_PLAYERS: &str = "SELECT key FROM players p WHERE key > $1 AND key <= $2 AND created_at < $3 \
    AND banned_at IS NULL AND name_locked = 0 \
    AND NOT EXISTS (SELECT 1 FROM games g WHERE g.player = p.key AND (g.turn > 0 OR g.moved_at > g.created_at)) \
    AND NOT EXISTS (SELECT 1 FROM entrants e WHERE e.player = p.key) \
    AND NOT EXISTS (SELECT 1 FROM contests h WHERE h.host = p.key) \
    AND (SELECT COUNT(*) FROM tokens t WHERE t.player = p.key) < 2 \
    AND NOT EXISTS (SELECT 1 FROM tokens t WHERE t.player = p.key AND t.scope <> 'full') \
    AND NOT EXISTS (SELECT 1 FROM pairings c WHERE c.player = p.key AND c.expires_at > $4) \
    AND NOT EXISTS (SELECT 1 FROM pairing_requests r WHERE r.player = p.key AND r.expires_at > $4)";

async fn end_of_step(db: &mut Db, after: PlayerKey) -> Result<Option<PlayerKey>> {
    let sql = "SELECT MAX(key) AS last FROM (SELECT key FROM players WHERE key > $1 ORDER BY key LIMIT $2) AS step";
    Ok(db.one(sql, params![after, PLAYERS_PER_STEP]).await?.get::<Option<i64>>("last")?.map(PlayerKey))
}
