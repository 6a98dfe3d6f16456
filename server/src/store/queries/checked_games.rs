//! Reading games with their pace and agreement, for an operator or a contest's host.

use sqlx::AssertSqlSafe;
use twenty48_protocol::{Agreement, CheckedGame, Stretch, Suspicion};
use uuid::Uuid;

use super::{
    damage::first_sound,
    game_rows::{of_kinds, read_snapshot, select_games},
};
use crate::{
    domain::{
        error::{Error, Result},
        fair_play::{self, CheckState, MOVES_FOR_PACE, SUSPICIOUS_AGREEMENT, SUSPICIOUS_PACE, SUSPICIOUS_SCORE},
        keys::GameKey,
        view,
    },
    store::db::{
        backend::ReadClass::Browse,
        row::Row,
        store::Store,
        value::{Value, params},
    },
};

/// Which games to read.
#[derive(Clone, Copy)]
pub(crate) enum Among {
    /// Those that have a move and count for something, of all people who are not banned.
    People,
    /// Those of this player that have a move and count for something.
    Player(Uuid),
    Game(Uuid),
    /// Those that have a move, of the entrants who are in this contest's standings.
    Contest(Uuid),
}

/// A game's place in the order of a listing: its score, and then its key.
pub(crate) type ListedAt = [i64; 2];

/// A game with its figures, and how its check stands.
pub(crate) struct Listed {
    pub(crate) checked: CheckedGame,
    pub(crate) at: ListedAt,
    pub(crate) state: Option<CheckState>,
}

const ENTRANTS: &str = "JOIN entrants e ON e.player = g.player AND e.removed = 0 \
                        AND e.contest = (SELECT key FROM contests WHERE id = $4)";

impl Store {
    /// Up to `limit` games that come after `after`, with the highest score first.
    pub(crate) async fn checked_games(
        &self,
        among: Among,
        only_suspicious: bool,
        after: Option<ListedAt>,
        limit: u32,
    ) -> Result<Vec<Listed>> {
        let counted = of_kinds(|policy| policy.is_counted);
        let (filter, subject) = match among {
            Among::People => (format!("p.bot = 0 AND p.banned_at IS NULL AND g.turn > 0 AND {counted}"), None),
            Among::Player(id) => (format!("p.id = $4 AND g.turn > 0 AND {counted}"), Some(id)),
            Among::Game(id) => ("g.id = $4".into(), Some(id)),
            Among::Contest(id) => {
                ("g.contest = $4 AND g.turn > 0 AND g.voided = 0 AND p.banned_at IS NULL".into(), Some(id))
            }
        };
        let (name, entrants) = match among {
            Among::Contest(_) => ("e.name", ENTRANTS),
            Among::People | Among::Player(_) | Among::Game(_) => ("g.name", ""),
        };
        let flags = Suspicion::ALL.iter().map(|&suspicion| flag(suspicion));
        let named = flags.clone().zip(Suspicion::ALL).map(|(flag, name)| format!("{flag} AS suspicious_{name}"));
        let (columns, any) = (named.collect::<Vec<_>>().join(", "), flags.collect::<Vec<_>>().join(" + "));
        let sql = format!(
            "SELECT g.*, {name} AS listed_name, c.state, c.engine, c.agreed, c.choices, c.first_move, c.last_move, \
             {columns} FROM ({games} {filter}) AS g {entrants} LEFT JOIN checks c ON c.game = g.key \
             WHERE (g.score < $1 OR (g.score = $1 AND g.key > $2)) AND {any} >= {least} \
             ORDER BY g.score DESC, g.key LIMIT $3",
            games = select_games!("WHERE"),
            least = u8::from(only_suspicious),
        );
        let [score, key] = after.unwrap_or([i64::MAX, 0]);
        let params = |limit| [params![score, key, limit], Vec::from_iter(subject.map(Value::from))].concat();
        let db = &mut self.read(Browse).await?;
        match among {
            Among::Game(_) => db.all(AssertSqlSafe(sql), params(limit)).await?.iter().map(read_listed).collect(),
            _ => first_sound(db, AssertSqlSafe(sql), limit, params, read_listed).await,
        }
    }

    pub(crate) async fn checked_game(&self, id: Uuid) -> Result<Listed> {
        self.checked_games(Among::Game(id), false, None, 1).await?.pop().ok_or(Error::NotFound("game"))
    }
}

/// An expression that is 1 if a game is worth a look for this reason, and otherwise 0. A game never is if an operator
/// has judged it, or if it is known to be assisted.
fn flag(suspicion: Suspicion) -> String {
    let test = match suspicion {
        Suspicion::Agreement => format!("c.agreed * 100 >= c.choices * {SUSPICIOUS_AGREEMENT}"),
        // On PostgreSQL, whole numbers would let one damaged time overflow, and fail the whole query.
        Suspicion::Pace => format!(
            "g.turn >= {MOVES_FOR_PACE} AND g.moved_at > g.created_at \
             AND CAST(g.turn AS DOUBLE PRECISION) * 1000000 \
             >= (CAST(g.moved_at AS DOUBLE PRECISION) - g.created_at) * {SUSPICIOUS_PACE}"
        ),
        Suspicion::Score => format!("g.score >= {SUSPICIOUS_SCORE}"),
        _ => unreachable!("{suspicion} is not one of `Suspicion::ALL`"),
    };
    let is_open = "(g.assisted = 0 OR g.assisted_by = 'engine_match') AND COALESCE(c.state, '') <> 'cleared'";
    format!("CAST(CASE WHEN {is_open} AND {test} THEN 1 ELSE 0 END AS BIGINT)")
}

fn read_listed(row: &Row) -> Result<Listed> {
    let snapshot = read_snapshot(row)?;
    let state = row.get::<Option<String>>("state")?.map(|_| row.word("state")).transpose()?;
    let mut suspicions = Vec::new();
    for &suspicion in Suspicion::ALL {
        suspicions.extend(row.get::<bool>(&format!("suspicious_{suspicion}"))?.then_some(suspicion));
    }
    let checked = CheckedGame {
        game: view::game(&snapshot),
        name: row.get("listed_name")?,
        pace: fair_play::pace(&snapshot.game),
        agreement: read_agreement(row)?,
        cleared: state == Some(CheckState::Cleared),
        suspicions,
    };
    let GameKey(key) = snapshot.game.key;
    Ok(Listed { checked, at: [snapshot.game.state.score().into(), key], state })
}

fn read_agreement(row: &Row) -> Result<Option<Agreement>> {
    let Some(engine_name) = row.get("engine")? else { return Ok(None) };
    let stretch = match row.get::<Option<i64>>("first_move")? {
        Some(_) => Some(Stretch { first_move: row.get("first_move")?, last_move: row.get("last_move")? }),
        None => None,
    };
    Ok(Some(Agreement { engine_name, agreed: row.get("agreed")?, choices: row.get("choices")?, stretch }))
}
