//! Reading lists. A rank is a sum of a few counts, and a page is a keyset query, so neither slows as players are added.

use twenty48_core::Board;
use twenty48_protocol::Entry;
use uuid::Uuid;

use super::{game_rows::read_player_summary, ranks::read_place};
use crate::{
    domain::{
        error::{Error, Result},
        kind::Kind,
        list::List,
        page::{Page, Position},
        rank::{Place, SHIFTS},
    },
    store::db::{backend::ReadClass::Browse, connection::Db, row::Row, store::Store, value::params},
};

macro_rules! select_entries {
    ($comparison:literal, $order:literal) => {
        concat!(
            "SELECT r.minus_score, r.finished_at, r.game, p.id AS player_id, p.name, p.bot, g.id AS game_id, g.mode, \
             g.score, g.board, g.turn FROM ranks r JOIN games g ON g.key = r.game JOIN players p ON p.key = r.player \
             WHERE r.list_name = $1 AND (r.minus_score, r.finished_at, r.game) ",
            $comparison,
            " ($2, $3, $4) ORDER BY r.minus_score",
            $order,
            ", r.finished_at",
            $order,
            ", r.game",
            $order,
            " LIMIT $5"
        )
    };
}

impl Store {
    pub(crate) async fn page(&self, list: List, position: Position, limit: u32) -> Result<Page> {
        let db = &mut self.snapshot(Browse).await?;
        let sql = "SELECT CAST(COALESCE(SUM(players), 0) AS BIGINT) AS total FROM rank_counts \
                   WHERE list_name = $1 AND shift = $2";
        let total: i64 = db.one(sql, params![list, SHIFTS[3]]).await?.get("total")?;
        let limit = i64::from(limit);
        let (mut entries, ahead) = match position {
            Position::Top => (after(db, list, Place::TOP, limit).await?, 0),
            Position::After(place) => (after(db, list, place, limit).await?, ahead_of(db, list, place.step(1)).await?),
            Position::Before(place) => {
                let entries = before(db, list, place, limit).await?;
                let ahead = ahead_of(db, list, place).await? - entries.len() as i64;
                (entries, ahead)
            }
            Position::Around(player) => {
                let place = place_of(db, list, player).await?.ok_or(Error::NotRanked)?;
                let index = ahead_of(db, list, place).await?;
                let start = (index - (limit - 1) / 2).min(total - limit).max(0);
                let mut entries = before(db, list, place, index - start).await?;
                entries.extend(after(db, list, place.step(-1), limit - (index - start)).await?);
                (entries, start)
            }
        };
        entries.iter_mut().zip(ahead as u64 + 1..).for_each(|((_, entry), rank)| entry.rank = rank);
        Ok(Page { total: total as u64, entries, position })
    }

    /// The player's rank on a list, from 1.
    pub(crate) async fn rank(&self, list: List, player: Uuid) -> Result<Option<u64>> {
        let db = &mut self.snapshot(Browse).await?;
        let Some(place) = place_of(db, list, player).await? else { return Ok(None) };
        Ok(Some(ahead_of(db, list, place).await? as u64 + 1))
    }
}

async fn place_of(db: &mut Db, list: List, player: Uuid) -> Result<Option<Place>> {
    let sql = "SELECT r.minus_score, r.finished_at, r.game FROM players p JOIN ranks r ON r.player = p.key \
               WHERE p.id = $1 AND r.list_name = $2";
    db.optional(sql, params![player, list]).await?.as_ref().map(read_place).transpose()
}

/// How many entries come before `place`.
///
/// Those with the same score are counted one by one. Those with a higher score are summed from the buckets: at each
/// size, the higher buckets that lie inside the same bucket of the next larger size.
async fn ahead_of(db: &mut Db, list: List, place: Place) -> Result<i64> {
    let mut params = params![list, place.minus_score, place.finished_at, place.game];
    for (index, &shift) in SHIFTS.iter().enumerate() {
        let bucket = place.score() >> shift;
        let last = SHIFTS.get(index + 1).map_or(i64::MAX, |wider| bucket | ((1 << (wider - shift)) - 1));
        params.extend(params![shift, bucket, last]);
    }
    let sql = "SELECT CAST(COALESCE(SUM(players), 0) AS BIGINT) AS ahead FROM (\
        SELECT COUNT(*) AS players FROM ranks WHERE list_name = $1 AND minus_score = $2 AND (finished_at, game) < ($3, $4) \
        UNION ALL SELECT players FROM rank_counts WHERE list_name = $1 AND shift = $5 AND bucket > $6 AND bucket <= $7 \
        UNION ALL SELECT players FROM rank_counts WHERE list_name = $1 AND shift = $8 AND bucket > $9 AND bucket <= $10 \
        UNION ALL SELECT players FROM rank_counts WHERE list_name = $1 AND shift = $11 AND bucket > $12 AND bucket <= $13 \
        UNION ALL SELECT players FROM rank_counts WHERE list_name = $1 AND shift = $14 AND bucket > $15 AND bucket <= $16\
        ) AS parts";
    Ok(db.one(sql, params).await?.get("ahead")?)
}

async fn after(db: &mut Db, list: List, place: Place, limit: i64) -> Result<Vec<(Place, Entry)>> {
    entries(db, select_entries!(">", ""), list, place, limit).await
}

async fn before(db: &mut Db, list: List, place: Place, limit: i64) -> Result<Vec<(Place, Entry)>> {
    let mut entries = entries(db, select_entries!("<", " DESC"), list, place, limit).await?;
    entries.reverse();
    Ok(entries)
}

async fn entries(db: &mut Db, sql: &'static str, list: List, from: Place, limit: i64) -> Result<Vec<(Place, Entry)>> {
    let rows = db.all(sql, params![list, from.minus_score, from.finished_at, from.game, limit]).await?;
    rows.iter().map(read_entry).collect()
}

/// The caller fills in the rank.
fn read_entry(row: &Row) -> Result<(Place, Entry)> {
    let entry = Entry {
        rank: 0,
        player: read_player_summary(row)?,
        game_id: row.get("game_id")?,
        mode: row.word::<Kind>("mode")?.policy().mode,
        score: row.get("score")?,
        max_tile: row.get::<Board>("board")?.max_tile().map_or(0, |tile| tile.value()),
        turn: row.get("turn")?,
        finished_at: row.get("finished_at")?,
    };
    Ok((read_place(row)?, entry))
}
