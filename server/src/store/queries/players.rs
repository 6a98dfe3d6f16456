//! Finding, adding and renaming players.

use jiff::Timestamp;
use twenty48_protocol::{Player, PlayerSummary, PlayerWithToken, Scope};
use uuid::Uuid;

use super::{game_rows::read_player_summary, tokens};
use crate::{
    domain::{
        error::{Bar, Error, Result},
        event::Event,
        keys::PlayerKey,
        list::{Leaderboard, List},
        moderation::ListedPlayer,
        name::{self, Looks, Name},
        secrets,
    },
    store::db::{
        backend::ReadClass::{Browse, Play},
        connection::Db,
        lock::Lock,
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
            "SELECT p.id AS player_id, p.name, p.bot, COALESCE(-r.minus_score, 0) AS best_score, p.games, p.created_at, \
             p.banned_at, p.name_locked FROM players p \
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

async fn read_listed_player(db: &mut Db, row: &Row) -> Result<ListedPlayer> {
    let (player, banned) = (read_player(row)?, row.get::<Option<Timestamp>>("banned_at")?.is_some());
    let sql = "SELECT DISTINCT e.name FROM entrants e JOIN players p ON p.key = e.player \
               WHERE p.id = $1 AND e.name <> p.name AND e.removed = 0 ORDER BY e.name";
    let contest_names =
        db.all(sql, params![player.id]).await?.iter().map(|row| row.get("name")).collect::<Result<_, _>>()?;
    Ok(ListedPlayer { player, banned, name_locked: row.get("name_locked")?, contest_names })
}

impl Store {
    pub(crate) async fn player(&self, id: Uuid) -> Result<Player> {
        find(&mut self.read(Browse).await?, select_players!("WHERE p.id = $3"), id.into()).await
    }

    /// The player with this name in any letter case. One whose name only looks like it is another player.
    pub(crate) async fn player_named(&self, name: &str) -> Result<Player> {
        find(&mut self.read(Browse).await?, select_players!("WHERE p.folded_name = $3"), name::fold(name).into()).await
    }

    pub(crate) async fn listed_player(&self, id: Uuid) -> Result<ListedPlayer> {
        let (db, sql) = (&mut self.read(Browse).await?, select_players!("WHERE p.id = $3"));
        let row = db.optional(sql, best_lists(params![id])).await?.ok_or(NO_PLAYER)?;
        read_listed_player(db, &row).await
    }

    /// The newest players whose name, on the site or in a contest, holds `part` or something that looks like it.
    pub(crate) async fn players(&self, part: &str, only_banned: bool, limit: u32) -> Result<Vec<ListedPlayer>> {
        let sql = select_players!(
            "WHERE (p.folded_name LIKE $3 ESCAPE '!' OR p.look LIKE $4 ESCAPE '!' OR p.folded_look LIKE $5 ESCAPE '!' \
             OR p.key IN (SELECT player FROM entrants \
                          WHERE removed = 0 AND (look LIKE $4 ESCAPE '!' OR folded_look LIKE $5 ESCAPE '!'))) \
             AND ($6 = 0 OR p.banned_at IS NOT NULL) ORDER BY p.key DESC LIMIT $7"
        );
        let pattern = |part: String| format!("%{}%", part.replace('!', "!!").replace('%', "!%").replace('_', "!_"));
        let Looks { look, folded_look } = Looks::of(part);
        let params = params![pattern(name::fold(part)), pattern(look), pattern(folded_look), only_banned, limit];
        let (db, mut listed) = (&mut self.read(Browse).await?, Vec::new());
        for row in db.all(sql, best_lists(params)).await? {
            listed.push(read_listed_player(db, &row).await?);
        }
        Ok(listed)
    }

    /// The player gets the first of `names` that is free.
    pub(crate) async fn create_player(&self, names: Vec<Name>, bot: bool) -> Result<PlayerWithToken> {
        for name in names {
            match self.create_player_named(name, bot).await {
                Err(Error::NameTaken) => {}
                outcome => return outcome,
            }
        }
        Err(Error::NameTaken)
    }

    async fn create_player_named(&self, name: Name, bot: bool) -> Result<PlayerWithToken> {
        let (id, created_at) = (Uuid::now_v7(), self.clock.now());
        self.write(name_locks(&name), move |db| {
            Box::pin(async move {
                let keys = name_columns(&name);
                if is_taken(db, &keys, PlayerKey(0)).await? {
                    return Err(Error::NameTaken);
                }
                let sql = "INSERT INTO players (folded_name, look, folded_look, name, id, bot, games, created_at) \
                           VALUES ($1, $2, $3, $4, $5, $6, 0, $7) RETURNING key";
                let row = db.one(sql, [keys, params![name.as_str(), id, bot, created_at]].concat()).await?;
                let token = secrets::new_token();
                tokens::add(db, row.get("key")?, secrets::sha256(&token), Scope::Full, None, created_at).await?;
                let player = Player { id, name: name.as_str().into(), bot, best_score: 0, games: 0, created_at };
                Ok(PlayerWithToken { player, token })
            })
        })
        .await
    }

    /// The lock of the player with this id, if there is one. A player's key never changes.
    pub(super) async fn lock_of(&self, id: Uuid) -> Result<Option<Lock>> {
        match key_of(&mut self.read(Play).await?, id).await {
            Err(Error::NotFound(_)) => Ok(None),
            key => key.map(Lock::Player).map(Some),
        }
    }

    /// The player's own change of name, which a lock refuses.
    pub(crate) async fn rename(&self, id: Uuid, name: Name) -> Result<Player> {
        let locks = name_locks(&name).into_iter().chain(self.lock_of(id).await?);
        self.write(locks, move |db| {
            Box::pin(async move {
                let key = key_of(db, id).await?;
                let old = Name::stored(&by_key(db, key).await?.name);
                if old.as_str() != name.as_str() && is_name_locked(db, key).await? {
                    return Err(Bar::NameLocked.into());
                }
                set_name(db, key, &old, &name).await
            })
        })
        .await
    }
}

pub(super) async fn set_name(db: &mut Db, key: PlayerKey, old: &Name, new: &Name) -> Result<Player> {
    // A stored name may look like another's. Its player keeps it, in any letter case that looks the same.
    let is_own = old.folded() == new.folded() && old.looks() == new.looks();
    let keys = name_columns(new);
    if !is_own && is_taken(db, &keys, key).await? {
        return Err(Error::NameTaken);
    }
    let sql = "UPDATE players SET folded_name = $1, look = $2, folded_look = $3, name = $4 WHERE key = $5";
    db.execute(sql, [keys, params![new.as_str(), key]].concat()).await?;
    db.events.extend([Event::Player(key), Event::Ranks]);
    by_key(db, key).await
}

/// A name's `folded_name`, `look` and `folded_look`.
pub(in crate::store) fn name_columns(name: &Name) -> Vec<Value> {
    let Looks { look, folded_look } = name.looks();
    params![name.folded(), look, folded_look]
}

/// One for each of its [`name_columns`].
fn name_locks(name: &Name) -> [Lock; 3] {
    let Looks { look, folded_look } = name.looks();
    [name.folded(), look, folded_look].map(Lock::Name)
}

/// Whether any player but `except` has one of these [`name_columns`], or a retired name has.
async fn is_taken(db: &mut Db, keys: &[Value], except: PlayerKey) -> Result<bool> {
    let sql = "SELECT look FROM players WHERE (folded_name = $1 OR look = $2 OR folded_look = $3) AND key <> $4 \
               UNION ALL SELECT look FROM banned_names WHERE look = $2 OR folded_look = $3 LIMIT 1";
    Ok(db.optional(sql, [keys, &[except.into()]].concat()).await?.is_some())
}

/// Keeps a player's present name, and all that look like it, taken after the player has lost it.
pub(super) async fn retire_name(db: &mut Db, key: PlayerKey) -> Result<()> {
    let sql = "INSERT INTO banned_names (look, folded_look) SELECT look, folded_look FROM players \
               WHERE key = $1 AND look IS NOT NULL ON CONFLICT DO NOTHING";
    Ok(db.execute(sql, params![key]).await.map(drop)?)
}

pub(super) async fn is_name_locked(db: &mut Db, key: PlayerKey) -> Result<bool> {
    Ok(db.optional("SELECT key FROM players WHERE key = $1 AND name_locked <> 0", params![key]).await?.is_some())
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
