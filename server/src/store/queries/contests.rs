//! Finding, making, starting and deleting contests.

use twenty48_protocol::ContestStatus;
use uuid::Uuid;

use super::{game_rows::read_player_summary, players};
use crate::{
    domain::{
        contest::{ContestRecord, ContestSummary, Window},
        error::{Error, Result},
        keys::{ContestKey, PlayerKey},
        secrets,
    },
    store::db::{
        backend::ReadClass::{Browse, Play},
        connection::Db,
        lock::Lock,
        row::Row,
        store::Store,
        value::params,
    },
};

/// The start of a query whose rows [`read_contest`] reads.
macro_rules! select_contests {
    ($rest:literal) => {
        concat!(
            "SELECT c.key, c.id, c.code, c.name AS contest_name, p.key AS host, c.scoring, c.games, c.bots, c.minutes, \
             c.starts_at, c.ends_at, c.settled, p.id AS player_id, p.name, p.bot \
             FROM contests c LEFT JOIN players p ON p.key = c.host AND p.banned_at IS NULL ",
            $rest
        )
    };
}

fn read_contest(row: &Row) -> Result<ContestRecord> {
    let host = row.get::<Option<i64>>("host")?.map(|key| read_player_summary(row).map(|host| (PlayerKey(key), host)));
    let window = Option::zip(row.get("starts_at")?, row.get("ends_at")?);
    Ok(ContestRecord {
        key: row.get("key")?,
        id: row.get("id")?,
        code: row.get("code")?,
        name: row.get("contest_name")?,
        host: host.transpose()?,
        scoring: row.word("scoring")?,
        games: row.get("games")?,
        bots: row.get("bots")?,
        minutes: row.get("minutes")?,
        window: window.map(|(starts_at, ends_at)| Window { starts_at, ends_at }),
        is_settled: row.get("settled")?,
    })
}

impl Store {
    pub(crate) async fn contest(&self, id: Uuid) -> Result<ContestRecord> {
        by_id(&mut self.read(Play).await?, id).await
    }

    /// Takes the code as a person typed it.
    pub(crate) async fn contest_with_code(&self, code: &str) -> Result<ContestRecord> {
        const NO_CODE: Error = Error::NotFound("contest code: check its 6 letters and digits with the host");
        let code = secrets::contest_code(code).ok_or(NO_CODE)?;
        let row = self.read(Play).await?.optional(select_contests!("WHERE c.code = $1"), params![code]).await?;
        read_contest(&row.ok_or(NO_CODE)?)
    }

    pub(crate) async fn contest_summary(&self, contest: ContestRecord) -> Result<ContestSummary> {
        summary(&mut self.read(Browse).await?, contest).await
    }

    /// The contests that a player hosts or has entered and that are older than `before`, newest first.
    pub(crate) async fn contests_of(
        &self,
        player: PlayerKey,
        before: Option<ContestKey>,
        limit: u32,
    ) -> Result<Vec<ContestSummary>> {
        let sql = select_contests!(
            "WHERE c.key IN (SELECT key FROM contests WHERE host = $1 \
                             UNION SELECT contest FROM entrants WHERE player = $1 AND removed = 0) \
             AND c.key < $2 ORDER BY c.key DESC LIMIT $3"
        );
        let (db, mut contests) = (&mut self.read(Browse).await?, Vec::new());
        for row in db.all(sql, params![player, before.unwrap_or(ContestKey(i64::MAX)), limit]).await? {
            contests.push(summary(db, read_contest(&row)?).await?);
        }
        Ok(contests)
    }

    pub(crate) async fn create_contest(&self, host: PlayerKey, new: ContestRecord) -> Result<ContestSummary> {
        let now = self.clock.now();
        self.write([Lock::Player(host)], move |db| {
            Box::pin(async move {
                players::require(db, host).await?;
                let sql = "INSERT INTO contests \
                           (id, code, name, host, scoring, games, bots, minutes, created_at, starts_at, ends_at, settled) \
                           VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, 0) ON CONFLICT (code) DO NOTHING";
                let (starts_at, ends_at) = new.window.map(|window| (window.starts_at, window.ends_at)).unzip();
                loop {
                    let mut params = params![new.id, secrets::new_contest_code(), &*new.name, host, new.scoring.name()];
                    params.extend(params![new.games, new.bots, new.minutes, now, starts_at, ends_at]);
                    if db.execute(sql, params).await? == 1 {
                        return Ok(ContestSummary { contest: by_id(db, new.id).await?, entrants: 0 });
                    }
                }
            })
        })
        .await
    }

    /// Starts a contest that is waiting, even for a time that its host had set. Any other comes back as it is.
    pub(crate) async fn start_contest(&self, id: Uuid, host: PlayerKey) -> Result<ContestRecord> {
        let (found, clock) = (self.contest(id).await?, self.clock.clone());
        found.require_host(host)?;
        if found.status(clock.now()) != ContestStatus::Waiting {
            return Ok(found);
        }
        // A game that is being started reads the contest's window under its player's lock alone.
        self.write([Lock::Site], move |db| {
            Box::pin(async move {
                let (mut contest, now) = (hosted(db, id, host).await?, clock.now());
                if contest.status(now) == ContestStatus::Waiting {
                    let window = Window::new(now, contest.minutes);
                    set_window(db, &mut contest, window).await?;
                }
                Ok(contest)
            })
        })
        .await
    }

    /// Its games stay, so it is ended first.
    pub(crate) async fn delete_contest(&self, id: Uuid, host: Option<PlayerKey>) -> Result<ContestRecord> {
        let contest = self.end_contest(id, host).await?;
        let (sql, key) = ("DELETE FROM contests WHERE key = $1", contest.key);
        self.write([Lock::Site], move |db| Box::pin(async move { Ok(db.execute(sql, params![key]).await?) })).await?;
        Ok(contest)
    }
}

pub(super) async fn by_id(db: &mut Db, id: Uuid) -> Result<ContestRecord> {
    let row = db.optional(select_contests!("WHERE c.id = $1"), params![id]).await?;
    read_contest(&row.ok_or(Error::NotFound("contest"))?)
}

/// Refuses unless `host` is the contest's host.
pub(super) async fn hosted(db: &mut Db, id: Uuid, host: PlayerKey) -> Result<ContestRecord> {
    let contest = by_id(db, id).await?;
    contest.require_host(host).map(|()| contest)
}

pub(super) async fn summary(db: &mut Db, contest: ContestRecord) -> Result<ContestSummary> {
    let sql = "SELECT COUNT(*) AS entrants FROM entrants WHERE contest = $1 AND removed = 0 \
               AND player NOT IN (SELECT key FROM players WHERE banned_at IS NOT NULL)";
    Ok(ContestSummary { entrants: db.one(sql, params![contest.key]).await?.get("entrants")?, contest })
}

pub(super) async fn set_window(db: &mut Db, contest: &mut ContestRecord, window: Window) -> Result<()> {
    let sql = "UPDATE contests SET starts_at = $2, ends_at = $3 WHERE key = $1";
    db.execute(sql, params![contest.key, window.starts_at, window.ends_at]).await?;
    contest.window = Some(window);
    Ok(())
}
