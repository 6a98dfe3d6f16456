//! Reading leaderboards. A rank sums buckets and a page is a keyset query, so neither slows as players are added.

use twenty48_protocol::{BoardName, Entry, Period, Player};
use uuid::Uuid;

use super::{
    Place, Store,
    lists::{List, SHIFTS},
    ranks::read_place,
    record::{read_board, read_player_summary},
    sql::{Db, Row, params, read_rows},
};
use crate::error::{Error, Result};

/// Where a page starts or ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Position {
    Top,
    After(Place),
    Before(Place),
    Around(Uuid),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Page {
    pub(crate) total: u64,
    entries: Vec<(Place, Entry)>,
    /// What the page was asked for by, which is all that an empty one has to go on.
    position: Position,
}

impl Page {
    pub(crate) fn starts_like(&self, other: &Self, limit: u32) -> bool {
        self.total == other.total
            && self.entries.iter().take(limit as usize).eq(other.entries.iter().take(limit as usize))
    }

    /// The first `limit` entries, the place that the page before ends at, and the one that the next starts after.
    pub(crate) fn cut(&self, limit: u32) -> (Vec<Entry>, Option<Place>, Option<Place>) {
        let entries = &self.entries[..self.entries.len().min(limit as usize)];
        let (previous, next) = match (entries.first().zip(entries.last()), self.position) {
            (Some((first, last)), _) => {
                ((first.1.rank > 1).then_some(first.0), (last.1.rank < self.total).then_some(last.0))
            }
            (None, Position::After(place)) if self.total > 0 => (Some(place.step(1)), None),
            (None, Position::Before(place)) if self.total > 0 => (None, Some(place.step(-1))),
            (None, _) => (None, None),
        };
        (entries.iter().map(|(_, entry)| entry.clone()).collect(), previous, next)
    }
}

macro_rules! select_entries {
    ($comparison:literal, $order:literal) => {
        concat!(
            "SELECT r.minus_score, r.finished_at, r.game, p.id, p.name, p.bot, g.id, g.mode, g.score, g.board, g.turn, \
             g.finished_at FROM ranks r JOIN games g ON g.key = r.game JOIN players p ON p.key = r.player \
             WHERE r.list = $1 AND (r.minus_score, r.finished_at, r.game) ",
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
    pub(crate) async fn page(&self, board: BoardName, period: Period, position: Position, limit: u32) -> Result<Page> {
        let list = List::at(board, period, self.clock.now());
        let db = &mut self.snapshot().await?;
        let sql = "SELECT CAST(COALESCE(SUM(players), 0) AS BIGINT) FROM rank_counts WHERE list = $1 AND shift = $2";
        let total = db.number(sql, params![list, SHIFTS[3]]).await?;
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

    pub(crate) async fn best_game(&self, player: &Player) -> Result<Option<Uuid>> {
        let board = if player.bot { BoardName::Bots } else { BoardName::Overall };
        match self.page(board, Period::All, Position::Around(player.id), 1).await {
            Err(Error::NotRanked) => Ok(None),
            page => Ok(page?.entries.first().map(|(_, entry)| entry.game_id)),
        }
    }

    /// The player's all-time rank.
    pub(crate) async fn rank(&self, board: BoardName, player: Uuid) -> Result<Option<u64>> {
        let list = List::at(board, Period::All, self.clock.now());
        let db = &mut self.snapshot().await?;
        let Some(place) = place_of(db, list, player).await? else { return Ok(None) };
        Ok(Some(ahead_of(db, list, place).await? as u64 + 1))
    }
}

async fn place_of(db: &mut Db, list: List, player: Uuid) -> Result<Option<Place>> {
    let sql = "SELECT r.minus_score, r.finished_at, r.game FROM players p JOIN ranks r ON r.player = p.key \
               WHERE p.id = $1 AND r.list = $2";
    db.optional(sql, params![player, list]).await?.as_mut().map(read_place).transpose()
}

/// How many entries come before `place`: at each shift the higher buckets that share its next wider one, then its ties.
async fn ahead_of(db: &mut Db, list: List, place: Place) -> Result<i64> {
    let mut params = params![list, place.minus_score, place.finished_at, place.game];
    for (index, &shift) in SHIFTS.iter().enumerate() {
        let bucket = place.score() >> shift;
        let last = SHIFTS.get(index + 1).map_or(i64::MAX, |wider| bucket | ((1 << (wider - shift)) - 1));
        params.extend(params![shift, bucket, last]);
    }
    let sql = "SELECT CAST(COALESCE(SUM(players), 0) AS BIGINT) FROM (\
        SELECT COUNT(*) AS players FROM ranks WHERE list = $1 AND minus_score = $2 AND (finished_at, game) < ($3, $4) \
        UNION ALL SELECT players FROM rank_counts WHERE list = $1 AND shift = $5 AND bucket > $6 AND bucket <= $7 \
        UNION ALL SELECT players FROM rank_counts WHERE list = $1 AND shift = $8 AND bucket > $9 AND bucket <= $10 \
        UNION ALL SELECT players FROM rank_counts WHERE list = $1 AND shift = $11 AND bucket > $12 AND bucket <= $13 \
        UNION ALL SELECT players FROM rank_counts WHERE list = $1 AND shift = $14 AND bucket > $15 AND bucket <= $16\
        ) AS parts";
    db.number(sql, params).await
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
    read_rows(db.all(sql, params![list, from.minus_score, from.finished_at, from.game, limit]).await?, read_entry)
}

fn read_entry(row: &mut Row) -> Result<(Place, Entry)> {
    let place = read_place(row)?;
    let entry = Entry {
        rank: 0,
        player: read_player_summary(row)?,
        game_id: row.uuid()?,
        mode: row.word()?,
        score: row.int()?,
        max_tile: read_board(row)?.max_tile().map_or(0, |tile| tile.value()),
        turn: row.int()?,
        finished_at: row.time()?,
    };
    Ok((place, entry))
}
