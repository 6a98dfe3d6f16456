//! Reading a contest's standings, and checking the tallies that they are read from.

use futures_util::TryStreamExt;
use uuid::Uuid;

use super::{
    contests,
    damage::{GameColumns, unless_damaged},
    tallies::{self, read_scored, read_tally, scored_columns, tally_columns},
};
use crate::{
    domain::{
        error::{Error, Result},
        keys::EntrantKey,
        standings::{Entry, Standings},
    },
    store::db::{backend::ReadClass::Browse, connection::Db, row::Row, store::Store, value::params},
};

/// A row for each entrant and each of its games in progress, with an entrant's rows together.
const ENTRIES: &str = concat!(
    "SELECT e.key, e.player, p.id AS player_id, e.name, e.tries, ",
    tally_columns!(),
    ", ",
    scored_columns!(),
    " FROM entrants e JOIN players p ON p.key = e.player \
      LEFT JOIN games g ON g.contest = $2 AND g.player = e.player AND g.status = 'active' AND g.voided = 0 \
      WHERE e.contest = $1 AND e.removed = 0 AND p.banned_at IS NULL ORDER BY e.player"
);

/// Other tasks get the thread after this many rows, so that a move does not wait for a large contest to be read.
const ROWS_PER_TURN: usize = 64;

impl Store {
    /// It reads no finished game, so it costs the same however many have been played.
    pub(crate) async fn standings(&self, id: Uuid) -> Result<Standings> {
        let db = &mut self.snapshot(Browse).await?;
        let contest = contests::by_id(db, id).await?;
        let (mut entries, mut rows_read) = (Vec::<Entry>::new(), 0);
        let mut rows = db.stream(ENTRIES, params![contest.key, id]);
        while let Some(row) = rows.try_next().await? {
            let key: EntrantKey = row.get("key")?;
            let mut entry = entries.pop_if(|last| last.key == key).map_or_else(|| read_entry(&row), Ok)?;
            if row.get::<Option<i64>>("game")?.is_some()
                && let Some((scored, assisted)) = unless_damaged(read_scored(&row))?
            {
                entry.add_active(scored, assisted, contest.bots);
            }
            entries.push(entry);
            rows_read += 1;
            if rows_read % ROWS_PER_TURN == 0 {
                tokio::task::yield_now().await;
            }
        }
        Ok(Standings::new(contest, entries))
    }
}

fn read_entry(row: &Row) -> Result<Entry> {
    Ok(Entry {
        key: row.get("key")?,
        player: row.get("player")?,
        player_id: row.get("player_id")?,
        name: row.get("name")?,
        tries: row.get("tries")?,
        tally: read_tally(row)?,
        active: None,
    })
}

/// One line for each way in which a contest's standings disagree with its games.
pub(super) async fn faults(db: &mut Db) -> Result<Vec<String>> {
    let sql = concat!(
        "SELECT e.key, e.player, e.tries, c.id, c.bots, p.id AS player_id, \
         (SELECT COUNT(*) FROM games g WHERE g.contest = c.id AND g.player = e.player AND g.voided = 0) AS games, ",
        tally_columns!(),
        " FROM entrants e JOIN contests c ON c.key = e.contest JOIN players p ON p.key = e.player \
          WHERE e.key > $1 AND e.removed = 0 ORDER BY e.key LIMIT 1000"
    );
    let (mut faults, mut after) = (Vec::new(), Some(EntrantKey(0)));
    while let Some(last) = after.take() {
        for row in db.all(sql, params![last]).await? {
            after = Some(row.get("key")?);
            if !is_true(db, &row).await? {
                let (contest, player): (Uuid, Uuid) = (row.get("id")?, row.get("player_id")?);
                faults.push(format!("contest {contest}: the standing of player {player} is not that of its games"));
            }
        }
    }
    let sql = "SELECT g.key, g.id FROM contests c JOIN games g ON g.contest = c.id \
               WHERE g.moved_at > g.deadline OR g.deadline IS NULL \
               OR g.status = 'active' AND (c.settled <> 0 OR g.deadline <> c.ends_at)";
    for row in db.all(sql, params![]).await? {
        faults.push(format!("game {}: it does not keep its contest's deadline", GameColumns::of(&row).name()));
    }
    Ok(faults)
}

/// There may be more tries than games, since deleting a game gives no try back.
async fn is_true(db: &mut Db, entrant: &Row) -> Result<bool> {
    let counted = tallies::count(db, entrant.get("id")?, entrant.get("player")?, entrant.get("bots")?).await;
    match counted.and_then(|counted| Ok(counted == read_tally(entrant)?)) {
        Err(Error::Internal(_)) => Ok(false),
        agrees => Ok(agrees? && entrant.get::<i64>("tries")? >= entrant.get("games")?),
    }
}
