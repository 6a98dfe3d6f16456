//! Players' tokens. The database holds only their hashes.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use sqlx::AssertSqlSafe;
use tokio::time;
use twenty48_protocol::{Scope, TokenInfo, TokenKind};
use uuid::Uuid;

use super::game_rows::read_player_summary;
use crate::{
    domain::{
        caller::Caller,
        error::{Error, Result},
        event::Event,
        keys::PlayerKey,
        name::Name,
        secrets::Digest,
    },
    store::db::{
        backend::ReadClass::{Browse, Play},
        connection::{Db, list_of},
        lock::Lock,
        row::Row,
        store::Store,
        value::params,
    },
};

/// A player that has this many gets no more. One that had more before there was a cap keeps them.
const MAX_TOKENS: i64 = 100;
const TOO_MANY: Error = Error::Forbidden("a player may have 100 tokens; revoke one before pairing another device");

/// It includes the wait behind other checks.
const CHECK_WAIT: Duration = Duration::from_secs(10);

/// The start of a query whose rows [`read_caller`] reads.
macro_rules! select_callers {
    ($rest:literal) => {
        concat!(
            "SELECT p.key, p.id AS player_id, p.name, p.bot, p.banned_at, t.scope, t.id AS token_id, t.sha256 \
             FROM tokens t JOIN players p ON p.key = t.player ",
            $rest
        )
    };
}

impl Store {
    pub(crate) async fn authenticate(&self, token_sha256: Digest) -> Result<Caller> {
        let read = |tokens: Vec<Digest>| async move {
            let rows = self.rows_of_callers(&tokens).await;
            let caller = |token: &Digest| {
                let rows = rows.as_ref().map_err(Error::clone)?;
                let found = rows.iter().find(|row| row.get("sha256").is_ok_and(|found: Digest| found == *token));
                read_caller(found.ok_or(Error::UnknownToken)?)
            };
            tokens.iter().map(caller).collect()
        };
        let caller = time::timeout(CHECK_WAIT, self.token_checks.get(token_sha256, read)).await;
        caller.unwrap_or(Err(Error::Unavailable("the database does not answer in time")))
    }

    async fn rows_of_callers(&self, tokens: &[Digest]) -> Result<Vec<Row>> {
        let (list, tokens) = list_of(tokens);
        let sql = format!("{} {list}", select_callers!("WHERE t.sha256 IN"));
        Ok(self.read(Play).await?.all(AssertSqlSafe(sql), tokens).await?)
    }

    /// The hash of a token, by its first bytes. Two tokens of a site are most unlikely to share those.
    pub(crate) async fn token_sha256(&self, prefix: [u8; 8]) -> Result<Digest> {
        let padded = |with: u8| -> Digest { std::array::from_fn(|index| *prefix.get(index).unwrap_or(&with)) };
        let sql = "SELECT sha256 FROM tokens WHERE sha256 >= $1 AND sha256 <= $2 ORDER BY sha256 LIMIT 1";
        let row = self.read(Play).await?.optional(sql, params![padded(0), padded(u8::MAX)]).await?;
        Ok(row.ok_or(Error::UnknownToken)?.get("sha256")?)
    }

    pub(crate) async fn tokens(&self, caller: &Caller) -> Result<Vec<TokenInfo>> {
        let sql = "SELECT id, scope, created_at, kind, name, pairing FROM tokens WHERE player = $1 \
                   ORDER BY created_at, id";
        let rows = self.read(Browse).await?.all(sql, params![caller.key]).await?;
        rows.iter().map(|row| read_info(row, caller.token_id)).collect()
    }

    pub(crate) async fn label_token(
        &self,
        caller: &Caller,
        token: Uuid,
        kind: Option<TokenKind>,
        name: Option<Name>,
    ) -> Result<TokenInfo> {
        let (player, current) = (caller.key, caller.token_id);
        self.write([Lock::Player(player)], move |db| {
            Box::pin(async move {
                let sql = "UPDATE tokens SET kind = COALESCE($3, kind), name = COALESCE($4, name) \
                           WHERE player = $1 AND id = $2 RETURNING id, scope, created_at, kind, name, pairing";
                let params = params![player, token, kind.map(TokenKind::name), name.as_ref().map(Name::as_str)];
                read_info(&db.optional(sql, params).await?.ok_or(Error::NotFound("token"))?, current)
            })
        })
        .await
    }

    pub(crate) async fn revoke(&self, player: PlayerKey, token: Uuid) -> Result<()> {
        self.write([Lock::Player(player)], move |db| {
            Box::pin(async move {
                let sql = "SELECT (SELECT COUNT(*) FROM tokens WHERE player = $1 AND id <> $2 AND scope = 'full') \
                           AS other_full FROM tokens WHERE player = $1 AND id = $2";
                let found = db.optional(sql, params![player, token]).await?;
                if found.ok_or(Error::NotFound("token"))?.get::<i64>("other_full")? == 0 {
                    return Err(Error::Forbidden("the last `full` token cannot be revoked; delete the player instead"));
                }
                db.execute("DELETE FROM tokens WHERE id = $1", params![token]).await?;
                db.events.push(Event::Player(player));
                Ok(())
            })
        })
        .await
    }
}

pub(super) async fn authenticate(db: &mut Db, token_sha256: Digest) -> Result<Caller> {
    let row = db.optional(select_callers!("WHERE t.sha256 = $1"), params![token_sha256]).await?;
    read_caller(&row.ok_or(Error::UnknownToken)?)
}

fn read_caller(row: &Row) -> Result<Caller> {
    Ok(Caller {
        key: row.get("key")?,
        player: Arc::new(read_player_summary(row)?),
        is_banned: row.get::<Option<Timestamp>>("banned_at")?.is_some(),
        scope: row.word("scope")?,
        token_id: row.get("token_id")?,
        token_sha256: row.get("sha256")?,
    })
}

fn read_info(row: &Row, current: Uuid) -> Result<TokenInfo> {
    let (id, scope) = (row.get("id")?, row.word("scope")?);
    let kind = row.get::<Option<String>>("kind")?.and_then(|kind| kind.parse().ok());
    Ok(TokenInfo {
        id,
        scope,
        current: id == current,
        created_at: row.get("created_at")?,
        kind: kind.or((scope == Scope::Sync).then_some(TokenKind::Handheld)),
        name: row.get("name")?,
        pairing_id: row.get("pairing")?,
    })
}

/// Refuses unless the player may have one more token.
pub(super) async fn require_room(db: &mut Db, player: PlayerKey) -> Result<()> {
    let sql = "SELECT COUNT(*) AS held FROM tokens WHERE player = $1";
    if db.one(sql, params![player]).await?.get::<i64>("held")? < MAX_TOKENS { Ok(()) } else { Err(TOO_MANY) }
}

/// Gives the player a token. `pairing` is the id of the code that was claimed for it.
pub(super) async fn add(
    db: &mut Db,
    player: PlayerKey,
    token: Digest,
    scope: Scope,
    pairing: Option<Uuid>,
    now: Timestamp,
) -> Result<()> {
    let sql = "INSERT INTO tokens (id, sha256, player, scope, created_at, pairing) VALUES ($1, $2, $3, $4, $5, $6)";
    db.send(sql, params![Uuid::now_v7(), token, player, scope.name(), now, pairing]).await?;
    Ok(())
}
