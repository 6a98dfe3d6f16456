//! Players and their tokens.

use std::sync::Arc;

use jiff::Timestamp;
use twenty48_protocol::{BoardName, Period, Player, PlayerSummary, PlayerWithToken, Scope, TokenInfo};
use uuid::Uuid;

use super::{
    Event, PlayerKey, Store,
    lists::List,
    record::read_player_summary,
    sql::{Db, Row, Value, params, read_rows},
};
use crate::{
    error::{Error, Result},
    name::Name,
    secrets::{self, Digest},
};

const NO_PLAYER: Error = Error::NotFound("player");

/// Whoever sent a token that the database knew.
#[derive(Clone, Debug)]
pub(crate) struct Caller {
    pub(crate) key: PlayerKey,
    pub(crate) player: Arc<PlayerSummary>,
    pub(crate) scope: Scope,
    pub(crate) token_id: Uuid,
    pub(crate) token_sha256: Digest,
}

impl Caller {
    pub(crate) fn require_full(&self) -> Result<()> {
        const BEYOND_SCOPE: &str = "a `sync` token may only upload replays and read its own player";
        if self.scope == Scope::Full { Ok(()) } else { Err(Error::Forbidden(BEYOND_SCOPE)) }
    }
}

/// The start of a query whose rows [`read_player`] reads. It takes [`best_lists`] as `$1` and `$2`.
macro_rules! select_players {
    ($rest:literal) => {
        concat!(
            "SELECT p.id, p.name, p.bot, COALESCE(-r.minus_score, 0), p.games, p.created_at FROM players p \
             LEFT JOIN ranks r ON r.player = p.key AND r.list = CASE p.bot WHEN 0 THEN $1 ELSE $2 END ",
            $rest
        )
    };
}

fn best_lists(rest: Vec<Value>) -> Vec<Value> {
    let list = |board| List::at(board, Period::All, Timestamp::UNIX_EPOCH);
    [params![list(BoardName::Overall), list(BoardName::Bots)], rest].concat()
}

fn read_player(row: &mut Row) -> Result<Player> {
    let PlayerSummary { id, name, bot } = read_player_summary(row)?;
    Ok(Player { id, name, bot, best_score: row.int()?, games: row.int()?, created_at: row.time()? })
}

impl Store {
    pub(crate) async fn authenticate(&self, token_sha256: Digest) -> Result<Caller> {
        authenticate(&mut self.read().await?, token_sha256).await
    }

    pub(crate) async fn player(&self, id: Uuid) -> Result<Player> {
        find(&mut self.read().await?, select_players!("WHERE p.id = $3"), id.into()).await
    }

    pub(crate) async fn player_named(&self, name: &Name) -> Result<Player> {
        find(&mut self.read().await?, select_players!("WHERE p.folded_name = $3"), name.folded().into()).await
    }

    /// The newest players whose folded name holds `part`.
    pub(crate) async fn players(&self, part: &str, limit: u32) -> Result<Vec<Player>> {
        let sql = select_players!("WHERE p.folded_name LIKE $3 ESCAPE '!' ORDER BY p.key DESC LIMIT $4");
        let pattern = format!("%{}%", part.replace('!', "!!").replace('%', "!%").replace('_', "!_"));
        read_rows(self.read().await?.all(sql, best_lists(params![pattern, limit])).await?, read_player)
    }

    pub(crate) async fn create_player(&self, name: Option<Name>, bot: bool) -> Result<PlayerWithToken> {
        let (id, created_at) = (Uuid::now_v7(), self.clock.now());
        self.write(move |db| {
            Box::pin(async move {
                let sql = "INSERT INTO players (id, name, folded_name, bot, games, created_at) \
                           VALUES ($1, $2, $3, $4, 0, $5) ON CONFLICT (folded_name) DO NOTHING RETURNING key";
                let made_up = (0..).map(Name::made_up).take(if name.is_some() { 0 } else { 20 });
                for name in name.into_iter().chain(made_up) {
                    let params = params![id, name.as_str(), name.folded(), bot, created_at];
                    let Some(mut row) = db.optional(sql, params).await? else { continue };
                    let token = add_token(db, PlayerKey(row.int()?), Scope::Full, created_at).await?;
                    let player = Player { id, name: name.as_str().into(), bot, best_score: 0, games: 0, created_at };
                    return Ok(PlayerWithToken { player, token });
                }
                Err(Error::NameTaken)
            })
        })
        .await
    }

    pub(crate) async fn rename(&self, id: Uuid, name: Name) -> Result<Player> {
        self.write(move |db| {
            Box::pin(async move {
                let key = key_of(db, id).await?;
                let sql = "UPDATE players SET name = $1, folded_name = $2 WHERE key = $3 \
                           AND NOT EXISTS (SELECT 1 FROM players WHERE folded_name = $2 AND key <> $3)";
                if db.execute(sql, params![name.as_str(), name.folded(), key]).await? == 0 {
                    return Err(Error::NameTaken);
                }
                db.events.extend([Event::Player(key), Event::Ranks]);
                by_key(db, key).await
            })
        })
        .await
    }

    pub(crate) async fn tokens(&self, caller: &Caller) -> Result<Vec<TokenInfo>> {
        let sql = "SELECT id, scope, created_at FROM tokens WHERE player = $1 ORDER BY created_at, id";
        read_rows(self.read().await?.all(sql, params![caller.key]).await?, |row| {
            let id = row.uuid()?;
            Ok(TokenInfo { id, scope: row.word()?, current: id == caller.token_id, created_at: row.time()? })
        })
    }

    pub(crate) async fn revoke(&self, player: PlayerKey, token: Uuid) -> Result<()> {
        self.write(move |db| {
            Box::pin(async move {
                let sql = "SELECT (SELECT COUNT(*) FROM tokens WHERE player = $1 AND id <> $2 AND scope = 'full') \
                           FROM tokens WHERE player = $1 AND id = $2";
                let found = db.optional(sql, params![player, token]).await?;
                if found.ok_or(Error::NotFound("token"))?.int::<i64>()? == 0 {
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
    let sql = "SELECT p.key, p.id, p.name, p.bot, t.scope, t.id FROM tokens t JOIN players p ON p.key = t.player \
               WHERE t.sha256 = $1";
    let row = &mut db.optional(sql, params![token_sha256]).await?.ok_or(Error::UnknownToken)?;
    let (key, player) = (PlayerKey(row.int()?), Arc::new(read_player_summary(row)?));
    Ok(Caller { key, player, scope: row.word()?, token_id: row.uuid()?, token_sha256 })
}

async fn find(db: &mut Db, sql: &'static str, by: Value) -> Result<Player> {
    read_player(&mut db.optional(sql, best_lists(vec![by])).await?.ok_or(NO_PLAYER)?)
}

pub(super) async fn by_key(db: &mut Db, key: PlayerKey) -> Result<Player> {
    find(db, select_players!("WHERE p.key = $3"), key.into()).await
}

pub(super) async fn key_of(db: &mut Db, id: Uuid) -> Result<PlayerKey> {
    db.optional("SELECT key FROM players WHERE id = $1", params![id]).await?.ok_or(NO_PLAYER)?.int().map(PlayerKey)
}

/// Refuses a caller whose player went away while its write was queued.
pub(super) async fn require(db: &mut Db, key: PlayerKey) -> Result<()> {
    db.optional("SELECT key FROM players WHERE key = $1", params![key]).await?.map(drop).ok_or(Error::UnknownToken)
}

pub(super) async fn add_token(db: &mut Db, player: PlayerKey, scope: Scope, now: Timestamp) -> Result<String> {
    let token = secrets::new_token();
    let sql = "INSERT INTO tokens (id, sha256, player, scope, created_at) VALUES ($1, $2, $3, $4, $5)";
    db.execute(sql, params![Uuid::now_v7(), secrets::sha256(&token), player, scope.name(), now]).await?;
    Ok(token)
}
