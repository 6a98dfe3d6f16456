//! Reading lists. A rank is a sum of a few counts, and a page is a keyset query, so neither slows as players are added.
//!
//! A `LIMIT` here is a sum, because SQLite prepares a statement again on every run if its `LIMIT` is a bare parameter.

use twenty48_core::Board;
use twenty48_protocol::Entry;
use uuid::Uuid;

use super::{
    damage::{GameColumns, unless_damaged},
    game_rows::read_player_summary,
    ranks::read_place,
};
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
             g.board, g.turn FROM ranks r JOIN games g ON g.key = r.game JOIN players p ON p.key = r.player \
             WHERE r.list_name = $1 AND (r.minus_score, r.finished_at, r.game) ",
            $comparison,
            " ($2, $3, $4) ORDER BY r.minus_score",
            $order,
            ", r.finished_at",
            $order,
            ", r.game",
            $order,
            " LIMIT $5 + 0"
        )
    };
}

macro_rules! count_ties {
    ($comparison:literal) => {
        concat!(
            "SELECT COUNT(*) AS ties FROM (SELECT 1 FROM ranks \
             WHERE list_name = $1 AND minus_score = $2 AND (finished_at, game) ",
            $comparison,
            " ($3, $4) LIMIT $5 + 0) AS counted"
        )
    };
}

/// [`Store::quick_page`] counts fewer ties than this, which take about as long as the rest of a page.
const QUICK_TIES: i64 = 4096;

impl Store {
    pub(crate) async fn page(&self, list: List, position: Position, limit: u32) -> Result<Page> {
        Ok(self.page_within(list, position, limit, i64::MAX).await?.expect("no list has that many ties"))
    }

    /// `None` if the page lies so deep among equal scores that its rank would take long to count.
    pub(crate) async fn quick_page(&self, list: List, position: Position, limit: u32) -> Result<Option<Page>> {
        self.page_within(list, position, limit, QUICK_TIES).await
    }

    async fn page_within(&self, list: List, position: Position, limit: u32, most_ties: i64) -> Result<Option<Page>> {
        let db = &mut self.snapshot(Browse).await?;
        let place = match position {
            Position::Top => Place::TOP,
            Position::After(place) => place.step(1),
            Position::Before(place) => place,
            Position::Around(player) => place_of(db, list, player).await?.ok_or(Error::NotRanked)?,
        };
        let counts = Counts::at(db, list, place).await?;
        let Some(index) = counts.ahead(db, list, place, most_ties).await? else { return Ok(None) };
        let limit = i64::from(limit);
        let (above, below) = match position {
            Position::Top | Position::After(_) => (0, limit),
            Position::Before(_) => (limit, 0),
            Position::Around(_) => {
                let start = (index - (limit - 1) / 2).min(counts.total - limit).max(0);
                (index - start, limit - (index - start))
            }
        };
        let mut entries = before(db, list, place, above).await?;
        let start = (index - entries.len() as i64).max(0);
        entries.extend(after(db, list, place.step(-1), below).await?);
        entries.iter_mut().zip(start as u64 + 1..).for_each(|((_, entry), rank)| entry.rank = rank);
        Ok(Some(Page { total: counts.total as u64, entries, position }))
    }

    /// The player's rank on a list, from 1.
    pub(crate) async fn rank(&self, list: List, player: Uuid) -> Result<Option<u64>> {
        let db = &mut self.snapshot(Browse).await?;
        let Some(place) = place_of(db, list, player).await? else { return Ok(None) };
        let ahead = Counts::at(db, list, place).await?.ahead(db, list, place, i64::MAX).await?;
        Ok(ahead.map(|ahead| ahead as u64 + 1))
    }
}

async fn place_of(db: &mut Db, list: List, player: Uuid) -> Result<Option<Place>> {
    let sql = "SELECT r.minus_score, r.finished_at, r.game FROM players p JOIN ranks r ON r.player = p.key \
               WHERE p.id = $1 AND r.list_name = $2";
    db.optional(sql, params![player, list]).await?.as_ref().map(read_place).transpose()
}

/// What the stored counts say of a place on a list.
struct Counts {
    total: i64,
    /// The entries with a higher score.
    higher: i64,
    /// The entries with the same score.
    ties: i64,
    /// When the first and the last of the ties finished, if there are any.
    finished: Option<(i64, i64)>,
}

impl Counts {
    /// The higher scores are summed from the buckets: at each size, the higher buckets that lie inside the same bucket
    /// of the next larger size.
    async fn at(db: &mut Db, list: List, place: Place) -> Result<Self> {
        let mut params = params![list, place.minus_score];
        for (index, &shift) in SHIFTS.iter().enumerate() {
            let bucket = place.score() >> shift;
            let last = SHIFTS.get(index + 1).map_or(i64::MAX, |wider| bucket | ((1 << (wider - shift)) - 1));
            params.extend(params![shift, bucket, last]);
        }
        let sql = "SELECT CAST(COALESCE(SUM(players), 0) AS BIGINT) AS higher, \
            (SELECT CAST(COALESCE(SUM(players), 0) AS BIGINT) FROM rank_counts WHERE list_name = $1 AND shift = $12) AS total, \
            COALESCE((SELECT players FROM rank_counts WHERE list_name = $1 AND shift = $3 AND bucket = $4), 0) AS ties, \
            (SELECT MIN(finished_at) FROM ranks WHERE list_name = $1 AND minus_score = $2) AS earliest, \
            (SELECT MAX(finished_at) FROM ranks WHERE list_name = $1 AND minus_score = $2) AS latest FROM (\
            SELECT players FROM rank_counts WHERE list_name = $1 AND shift = $3 AND bucket > $4 AND bucket <= $5 \
            UNION ALL SELECT players FROM rank_counts WHERE list_name = $1 AND shift = $6 AND bucket > $7 AND bucket <= $8 \
            UNION ALL SELECT players FROM rank_counts WHERE list_name = $1 AND shift = $9 AND bucket > $10 AND bucket <= $11 \
            UNION ALL SELECT players FROM rank_counts WHERE list_name = $1 AND shift = $12 AND bucket > $13 AND bucket <= $14\
            ) AS parts";
        let row = db.one(sql, params).await?;
        let finished = row.get::<Option<i64>>("earliest")?.zip(row.get("latest")?);
        Ok(Self { total: row.get("total")?, higher: row.get("higher")?, ties: row.get("ties")?, finished })
    }

    /// How many entries come before `place`, or `None` if that means counting `most_ties` or more.
    ///
    /// Ties are counted one by one, from the end of their run that is nearer in time. Either end gives the same answer.
    async fn ahead(&self, db: &mut Db, list: List, place: Place, most_ties: i64) -> Result<Option<i64>> {
        let Some((earliest, latest)) = self.finished else { return Ok(Some(self.higher)) };
        let is_late = place.finished_at > earliest.midpoint(latest);
        let sql = if is_late { count_ties!(">=") } else { count_ties!("<") };
        let params = params![list, place.minus_score, place.finished_at, place.game, most_ties];
        let counted: i64 = db.one(sql, params).await?.get("ties")?;
        Ok((counted < most_ties).then(|| self.higher + if is_late { self.ties - counted } else { counted }))
    }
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
    if limit == 0 {
        return Ok(Vec::new());
    }
    let rows = db.all(sql, params![list, from.minus_score, from.finished_at, from.game, limit]).await?;
    rows.iter().map(read_entry).collect()
}

/// The caller fills in the rank.
///
/// A damaged game keeps its entry, so that every rank stays true. Its score and time come from `ranks`, and whatever
/// else cannot be read is shown as zero.
fn read_entry(row: &Row) -> Result<(Place, Entry)> {
    let (place, game) = (read_place(row)?, GameColumns::joined(row));
    let entry = Entry {
        rank: 0,
        player: read_player_summary(row)?,
        game_id: unless_damaged(game.get("game_id"))?.unwrap_or_default(),
        mode: unless_damaged(game.word("mode"))?.unwrap_or(Kind::Ranked).policy().mode,
        score: place.score().try_into().unwrap_or_default(),
        max_tile: unless_damaged(game.get("board"))?
            .and_then(|board: Board| board.max_tile())
            .map_or(0, |tile| tile.value()),
        turn: unless_damaged(game.get("turn"))?.unwrap_or_default(),
        finished_at: row.get("finished_at")?,
    };
    Ok((place, entry))
}
