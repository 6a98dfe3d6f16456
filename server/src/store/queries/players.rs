//! Finding, adding and renaming players.

use twenty48_protocol::{Player, PlayerSummary, PlayerWithToken, Scope};
use uuid::Uuid;

use super::{game_rows::read_player_summary, tokens};
use crate::{
    domain::{
        error::{Error, Result},
        event::Event,
        keys::PlayerKey,
        list::{Leaderboard, List},
        name::Name,
    },
    store::db::{
        backend::ReadClass::Browse,
        connection::Db,
        row::Row,
        store::Store,
        value::{Value, params},
    },
};

const NO_PLAYER: Error = Error::NotFound("player");

/// The start of a query whose rows [`read_player`] reads. It takes [`best_lists`] as `$1` and `$2`.
macro_rules! select_players {
    ($rest:literal) => {
        concat!(
            "SELECT p.id AS player_id, p.name, p.bot, COALESCE(-r.minus_score, 0) AS best_score, p.games, p.created_at \
             FROM players p \
             LEFT JOIN ranks r ON r.player = p.key AND r.list_name = CASE p.bot WHEN 0 THEN $1 ELSE $2 END ",
            $rest
        )
    };
}

/// The lists that hold a person's best score and a bot's, followed by the `rest` of the parameters.
fn best_lists(rest: Vec<Value>) -> Vec<Value> {
    let list = |bot| List::all_time(Leaderboard::of_best_score(bot));
    [params![list(false), list(true)], rest].concat()
}

fn read_player(row: &Row) -> Result<Player> {
    let PlayerSummary { id, name, bot } = read_player_summary(row)?;
    let (best_score, games, created_at) = (row.get("best_score")?, row.get("games")?, row.get("created_at")?);
    Ok(Player { id, name, bot, best_score, games, created_at })
}

impl Store {
    pub(crate) async fn player(&self, id: Uuid) -> Result<Player> {
        find(&mut self.read(Browse).await?, select_players!("WHERE p.id = $3"), id.into()).await
    }

    pub(crate) async fn player_named(&self, name: &Name) -> Result<Player> {
        find(&mut self.read(Browse).await?, select_players!("WHERE p.folded_name = $3"), name.folded().into()).await
    }

    /// The newest players whose folded name holds `part`.
    pub(crate) async fn players(&self, part: &str, limit: u32) -> Result<Vec<Player>> {
        let sql = select_players!("WHERE p.folded_name LIKE $3 ESCAPE '!' ORDER BY p.key DESC LIMIT $4");
        let pattern = format!("%{}%", part.replace('!', "!!").replace('%', "!%").replace('_', "!_"));
        self.read(Browse).await?.all(sql, best_lists(params![pattern, limit])).await?.iter().map(read_player).collect()
    }

    /// With no `name`, it tries made-up ones until one is free.
    pub(crate) async fn create_player(&self, name: Option<Name>, bot: bool) -> Result<PlayerWithToken> {
        let (id, created_at) = (Uuid::now_v7(), self.clock.now());
        self.write(move |db| {
            Box::pin(async move {
                let sql = "INSERT INTO players (id, name, folded_name, bot, games, created_at) \
                           VALUES ($1, $2, $3, $4, 0, $5) ON CONFLICT (folded_name) DO NOTHING RETURNING key";
                let made_up = (0..).map(Name::made_up).take(if name.is_some() { 0 } else { 20 });
                for name in name.into_iter().chain(made_up) {
                    let params = params![id, name.as_str(), name.folded(), bot, created_at];
                    let Some(row) = db.optional(sql, params).await? else { continue };
                    let token = tokens::add(db, row.get("key")?, Scope::Full, created_at).await?;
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
}

async fn find(db: &mut Db, sql: &'static str, by: Value) -> Result<Player> {
    read_player(&db.optional(sql, best_lists(vec![by])).await?.ok_or(NO_PLAYER)?)
}

pub(super) async fn by_key(db: &mut Db, key: PlayerKey) -> Result<Player> {
    find(db, select_players!("WHERE p.key = $3"), key.into()).await
}

pub(super) async fn key_of(db: &mut Db, id: Uuid) -> Result<PlayerKey> {
    Ok(db.optional("SELECT key FROM players WHERE id = $1", params![id]).await?.ok_or(NO_PLAYER)?.get("key")?)
}

/// Refuses a caller whose player was deleted while its write was queued.
pub(super) async fn require(db: &mut Db, key: PlayerKey) -> Result<()> {
    db.optional("SELECT key FROM players WHERE key = $1", params![key]).await?.map(drop).ok_or(Error::UnknownToken)
}
