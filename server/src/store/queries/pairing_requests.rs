//! Requests to be paired: a handheld shows a code, and a player confirms it.

use jiff::Timestamp;
use twenty48_protocol::{Player, Scope, TokenKind};

use super::{
    pairings::{self, LIFETIME},
    players, tokens,
};
use crate::{
    domain::{
        caller::Caller,
        error::{Error, Result},
        keys::PlayerKey,
        secrets::{self, Digest},
    },
    store::db::{backend::ReadClass::Browse, connection::Db, lock::Lock, store::Store, value::params},
};

const NO_REQUEST: Error = Error::NotFound("handheld's code: it is mistyped, used, or more than ten minutes old");

/// A request that can be confirmed.
struct Waiting {
    token: Digest,
    /// The holder of that token, if its games are to move.
    merging: Option<Caller>,
    expires_at: Timestamp,
}

impl Store {
    /// Returns the code and when it expires. If it `merges`, the token must exist, and its earlier request is dropped.
    pub(crate) async fn request_pairing(&self, token: Digest, merges: bool) -> Result<(String, Timestamp)> {
        let expires_at = self.clock.now() + LIFETIME;
        let lock = if merges { Some(Lock::Player(self.authenticate(token).await?.key)) } else { None };
        self.write(lock, move |db| {
            Box::pin(async move {
                let merging = if merges { Some(mergeable(db, token).await?.key) } else { None };
                if let Some(player) = merging {
                    let sql = "DELETE FROM pairing_requests WHERE player = $1 AND token_sha256 = $2";
                    db.execute(sql, params![player, token]).await?;
                }
                let sql = "INSERT INTO pairing_requests (sha256, token_sha256, expires_at, confirmed, player) \
                           VALUES ($1, $2, $3, 0, $4) ON CONFLICT DO NOTHING";
                loop {
                    let code = secrets::new_code();
                    if db.execute(sql, params![secrets::code_digest(&code), token, expires_at, merging]).await? == 1 {
                        return Ok((code, expires_at));
                    }
                }
            })
        })
        .await
    }

    /// The player whose games a confirmation would move, and when the request expires.
    pub(crate) async fn pairing_request(&self, code: Digest) -> Result<(Option<Player>, Timestamp)> {
        let db = &mut self.snapshot(Browse).await?;
        let Waiting { merging, expires_at, .. } = waiting(db, code, self.clock.now()).await?;
        let Some(merging) = merging else { return Ok((None, expires_at)) };
        Ok((Some(players::by_key(db, merging.key).await?), expires_at))
    }

    /// Makes the request's token a `sync` token of the player whose token is `by`. That player may repeat this.
    pub(crate) async fn confirm_pairing(&self, code: Digest, by: Digest) -> Result<Player> {
        let now = self.clock.now();
        self.write([Lock::Site], move |db| {
            Box::pin(async move {
                let owner = tokens::authenticate(db, by).await?;
                owner.require_player()?;
                if owner.player.bot {
                    return Err(Error::Forbidden("a handheld cannot be paired with a bot"));
                }
                let sql = "SELECT player FROM pairing_requests \
                           WHERE sha256 = $1 AND expires_at > $2 AND confirmed <> 0 AND player = $3";
                if db.optional(sql, params![code, now, owner.key]).await?.is_none() {
                    confirm(db, code, owner.key, now).await?;
                }
                players::by_key(db, owner.key).await
            })
        })
        .await
    }
}

async fn confirm(db: &mut Db, code: Digest, owner: PlayerKey, now: Timestamp) -> Result<()> {
    let request = waiting(db, code, now).await?;
    tokens::require_room(db, owner).await?;
    // This comes first, since a merge deletes the handheld's player and the requests that name it.
    db.execute("UPDATE pairing_requests SET confirmed = 1, player = $2 WHERE sha256 = $1", params![code, owner])
        .await?;
    let Some(handheld) = request.merging else {
        return tokens::add(db, owner, request.token, Scope::Sync, Some(secrets::pairing_id(&code)), now).await;
    };
    pairings::merge(db, &handheld, owner, Scope::Sync, code, now).await?;
    let sql = "UPDATE tokens SET kind = $1 WHERE id = $2";
    Ok(db.execute(sql, params![TokenKind::Handheld.name(), handheld.token_id]).await.map(drop)?)
}

/// A request to merge is gone once its token could no longer make it.
async fn waiting(db: &mut Db, code: Digest, now: Timestamp) -> Result<Waiting> {
    let sql = "SELECT token_sha256, expires_at, player FROM pairing_requests \
               WHERE sha256 = $1 AND expires_at > $2 AND confirmed = 0";
    let Some(row) = db.optional(sql, params![code, now]).await? else {
        let sql = "SELECT player FROM pairings WHERE sha256 = $1 AND expires_at > $2 AND merged_by IS NULL";
        let misplaced = Error::MisplacedCode("a player made that code, to be typed on the device that is to be paired");
        return Err(if db.optional(sql, params![code, now]).await?.is_some() { misplaced } else { NO_REQUEST });
    };
    let token = row.get("token_sha256")?;
    let merging = match row.get::<Option<i64>>("player")? {
        Some(_) => {
            Some(mergeable(db, token).await.map_err(|error| if error.is_failure() { error } else { NO_REQUEST })?)
        }
        None => None,
    };
    Ok(Waiting { token, merging, expires_at: row.get("expires_at")? })
}

async fn mergeable(db: &mut Db, token: Digest) -> Result<Caller> {
    let caller = tokens::authenticate(db, token).await?;
    caller.require_player()?;
    pairings::require_free_to_merge(db, &caller).await?;
    Ok(caller)
}
