//! Pairing codes, and merging one player into another.

use std::time::Duration;

use jiff::Timestamp;
use twenty48_protocol::{Pairing, Player, PlayerWithToken, Scope};
use uuid::Uuid;

use super::{entrants, players, ranks, removal, stats, tokens};
use crate::{
    domain::{
        caller::Caller,
        error::{Error, Result},
        event::Event,
        keys::PlayerKey,
        secrets::{self, Digest},
    },
    store::db::{backend::ReadClass::Play, connection::Db, lock::Lock, store::Store, value::params},
};

pub(super) const LIFETIME: Duration = Duration::from_secs(600);
const NO_CODE: Error = Error::NotFound("pairing code: it is mistyped, used, or more than ten minutes old");
const BOT_MERGE: &str = "`merge`: a bot's games cannot join or be joined by others";

/// A pairing code that has not expired.
struct Offer {
    player: PlayerKey,
    scope: Scope,
    /// The id of the token that claimed it with a merge.
    merged_by: Option<Vec<u8>>,
    /// An operator's code is for a player who has lost all its tokens, and so cannot revoke one to make room.
    is_capped: bool,
}

impl Offer {
    async fn require_room(&self, db: &mut Db) -> Result<()> {
        if self.is_capped { tokens::require_room(db, self.player).await } else { Ok(()) }
    }
}

impl Store {
    /// A code is deleted with the token that made it, so that revoking a stolen token leaves no way back in.
    pub(crate) async fn create_pairing(&self, player: Uuid, scope: Scope, by: Option<&Caller>) -> Result<Pairing> {
        let (expires_at, by) = (self.clock.now() + LIFETIME, by.map(|caller| caller.token_sha256));
        self.write(self.lock_of(player).await?, move |db| {
            Box::pin(async move {
                let made_by = match by {
                    Some(token) => Some(tokens::authenticate(db, token).await?.token_id),
                    None => None,
                };
                let player = players::key_of(db, player).await?;
                if made_by.is_some() {
                    tokens::require_room(db, player).await?;
                }
                let sql = "INSERT INTO pairings (sha256, player, scope, expires_at, made_by) \
                           VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING";
                loop {
                    let code = secrets::new_code();
                    let digest = secrets::code_digest(&code);
                    let params = params![digest, player, scope.name(), expires_at, made_by];
                    if db.execute(sql, params).await? == 1 {
                        return Ok(Pairing { id: Some(secrets::pairing_id(&digest)), code, scope, expires_at });
                    }
                }
            })
        })
        .await
    }

    /// Trades a code for `token`, which the caller has made. If that token exists, the claim is a repeat.
    pub(crate) async fn claim(&self, code: Digest, scope: Option<Scope>, token: String) -> Result<PlayerWithToken> {
        let now = self.clock.now();
        // A code never changes its player. With no code, the write can only find that the claim is a repeat.
        let sql = "SELECT MAX(player) AS player FROM pairings WHERE sha256 = $1";
        let found = self.read(Play).await?.one(sql, params![code]).await?;
        let player = found.get::<Option<i64>>("player")?.map(PlayerKey);
        self.write(player.map(Lock::Player), move |db| {
            Box::pin(async move {
                let sql = "SELECT player, scope, created_at FROM tokens WHERE sha256 = $1";
                if let Some(given) = db.optional(sql, params![secrets::sha256(&token)]).await? {
                    let is_recent = now < given.get::<Timestamp>("created_at")? + LIFETIME;
                    let (player, given_scope) = (given.get("player")?, given.word("scope")?);
                    let offer = Offer { player, scope: given_scope, merged_by: None, is_capped: false };
                    let offer = unspent(is_recent.then_some(offer), scope)?;
                    return Ok(PlayerWithToken { player: players::by_key(db, offer.player).await?, token });
                }
                let offer = unspent(offer(db, code, now).await?, scope)?;
                if Some(offer.player) != player {
                    return Err(NO_CODE);
                }
                offer.require_room(db).await?;
                db.send("DELETE FROM pairings WHERE sha256 = $1", params![code]).await?;
                let pairing = Some(secrets::pairing_id(&code));
                tokens::add(db, offer.player, secrets::sha256(&token), offer.scope, pairing, now).await?;
                Ok(PlayerWithToken { player: players::by_key(db, offer.player).await?, token })
            })
        })
        .await
    }

    /// Moves the token and its player's games to the code's player. The same token may repeat the claim.
    pub(crate) async fn claim_and_merge(&self, code: Digest, scope: Option<Scope>, token: Digest) -> Result<Player> {
        let now = self.clock.now();
        self.write([Lock::Site], move |db| {
            Box::pin(async move {
                let claimer = tokens::authenticate(db, token).await?;
                let offer = offer(db, code, now).await?;
                let merged_by = offer.as_ref().and_then(|offer| offer.merged_by.as_deref());
                if merged_by == Some(claimer.token_id.as_bytes()) {
                    return players::by_key(db, claimer.key).await;
                }
                claimer.require_player()?;
                let offer = unspent(offer, scope)?;
                offer.require_room(db).await?;
                merge(db, &claimer, offer.player, offer.scope, code, now).await?;
                let sql = "UPDATE pairings SET merged_by = $1 WHERE sha256 = $2";
                db.execute(sql, params![claimer.token_id, code]).await?;
                players::by_key(db, offer.player).await
            })
        })
        .await
    }
}

async fn offer(db: &mut Db, code: Digest, now: Timestamp) -> Result<Option<Offer>> {
    let sql = "SELECT player, scope, merged_by, made_by FROM pairings WHERE sha256 = $1 AND expires_at > $2";
    let Some(row) = db.optional(sql, params![code, now]).await? else {
        let sql = "SELECT sha256 FROM pairing_requests WHERE sha256 = $1 AND expires_at > $2 AND confirmed = 0";
        let misplaced =
            Error::MisplacedCode("that code is a handheld's: confirm it in a browser, on this site's page /pair");
        return if db.optional(sql, params![code, now]).await?.is_some() { Err(misplaced) } else { Ok(None) };
    };
    let is_capped = row.get::<Option<Uuid>>("made_by")?.is_some();
    Ok(Some(Offer {
        player: row.get("player")?,
        scope: row.word("scope")?,
        merged_by: row.get("merged_by")?,
        is_capped,
    }))
}

fn unspent(offer: Option<Offer>, wanted: Option<Scope>) -> Result<Offer> {
    let offer = offer.filter(|offer| offer.merged_by.is_none()).ok_or(NO_CODE)?;
    if wanted.is_some_and(|scope| scope != offer.scope) { Err(Error::WrongScope(offer.scope)) } else { Ok(offer) }
}

/// The rules of a merge that do not depend on who is joined.
pub(super) async fn require_free_to_merge(db: &mut Db, claimer: &Caller) -> Result<()> {
    if claimer.player.bot {
        return Err(Error::Invalid(BOT_MERGE.into()));
    }
    // The claimer's games would go on under a name of its own choice.
    if players::is_name_locked(db, claimer.key).await? {
        return Err(Error::Invalid("this player's name is locked, so its games cannot join another's".into()));
    }
    Ok(())
}

/// Moves the claimer's games and its token, which gets `scope`, to the player `to`, and deletes the claimer's player.
pub(super) async fn merge(
    db: &mut Db,
    claimer: &Caller,
    to: PlayerKey,
    scope: Scope,
    code: Digest,
    now: Timestamp,
) -> Result<()> {
    let (from, token) = (claimer.key, claimer.token_id);
    if from == to {
        return Err(Error::Invalid("`merge`: the code is this player's own".into()));
    }
    if players::by_key(db, to).await?.bot {
        return Err(Error::Invalid(BOT_MERGE.into()));
    }
    require_free_to_merge(db, claimer).await?;
    if ranks::is_banned(db, to).await? {
        return Err(Error::Invalid("the code's player is banned, so no games can join it".into()));
    }
    entrants::merge(db, from, to, now).await?;
    // The new revision makes any server that has one of these games cached load it again.
    db.execute("UPDATE games SET player = $1, revision = revision + 1 WHERE player = $2", params![to, from]).await?;
    let sql = "UPDATE players SET games = games + (SELECT games FROM players WHERE key = $2) WHERE key = $1";
    db.execute(sql, params![to, from]).await?;
    let sql = "UPDATE tokens SET player = $1, scope = $2, pairing = $3 WHERE id = $4";
    db.execute(sql, params![to, scope.name(), secrets::pairing_id(&code), token]).await?;
    let counts = stats::counts_of(db, from).await?;
    stats::add(db, to, &counts).await?;
    removal::remove(db, from).await?;
    ranks::rebuild(db, to, false, now).await?;
    db.events.push(Event::Player(to));
    Ok(())
}
