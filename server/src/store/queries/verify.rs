//! Playing every stored game again, and checking all that is derived from the games.

use std::collections::{BTreeSet, HashMap};

use futures_util::TryStreamExt;
use jiff::Timestamp;
use twenty48_core::Game;
use twenty48_protocol::Status;
use uuid::Uuid;

use super::{
    game_rows::{moves_of, read_snapshot, select_games},
    ranks::read_place,
    standings,
    stats::read_tally,
};
use crate::{
    domain::{
        error::{Error, Result},
        game::{GameRecord, Snapshot},
        keys::{GameKey, PlayerKey},
        list::List,
        rank::{self, Bests, Counts},
        secrets::sha256,
        stats::TileCounts,
    },
    store::db::{backend::ReadClass::Browse, connection::Db, row::Row, store::Store, value::params},
};

/// What a check of a whole database found.
#[derive(Debug, Default)]
pub struct Verdict {
    pub players: u64,
    pub games: u64,
    pub moves: u64,
    /// One line for each thing that is wrong.
    pub faults: Vec<String>,
}

/// What one player's games add up to.
#[derive(Default)]
struct Expected {
    /// One of its games cannot be read, so what they add up to is not known.
    is_unknown: bool,
    finished: i64,
    bests: Bests,
    tiles: TileCounts,
}

impl Store {
    /// `progress` is told how many games are done, and of how many.
    pub(crate) async fn verify(&self, progress: &mut (dyn FnMut(u64, u64) + Send)) -> Result<Verdict> {
        let db = &mut self.snapshot(Browse).await?;
        let mut verdict = Verdict { faults: db.file_faults().await?, ..Verdict::default() };
        let is_file_damaged = !verdict.faults.is_empty();
        // A damaged file is checked as far as it can be read, which names a game that has a value of the wrong type.
        match check_rows(db, self.clock.now(), &mut verdict, progress).await {
            Err(error) if !is_file_damaged => Err(error),
            _ => Ok(verdict),
        }
    }
}

async fn check_rows(
    db: &mut Db,
    now: Timestamp,
    verdict: &mut Verdict,
    progress: &mut (dyn FnMut(u64, u64) + Send),
) -> Result<()> {
    let total: u64 = db.one("SELECT COUNT(*) AS total FROM games", params![]).await?.get("total")?;
    let (mut expected, mut last) = (HashMap::<PlayerKey, Expected>::new(), GameKey(0));
    loop {
        let rows = db.all(select_games!("WHERE g.key > $1 ORDER BY g.key LIMIT 1000"), params![last]).await?;
        if rows.is_empty() {
            break;
        }
        for row in rows {
            (last, verdict.games) = (row.get("key")?, verdict.games + 1);
            let expected = expected.entry(row.get("player")?).or_default();
            let Snapshot { game, player } = match read_snapshot(&row) {
                Err(Error::Damaged(fault)) => {
                    verdict.faults.push(fault);
                    expected.is_unknown = true;
                    continue;
                }
                snapshot => snapshot?,
            };
            verdict.faults.extend(fault_of(db, &game).await?);
            verdict.moves += u64::from(game.state.turn());
            expected.finished += i64::from(game.is_counted());
            expected.tiles.include(&game, player.bot);
            rank::improve(&mut expected.bests, &game, player.bot, now);
        }
        progress(verdict.games, total);
    }
    if verdict.games < total {
        verdict.faults.push(format!("{} games have no player", total - verdict.games));
    }
    check_ranks(db, now, expected, verdict).await?;
    verdict.faults.extend(standings::faults(db).await?);
    Ok(())
}

/// What is wrong with a game whose row can be read, in a line that names it.
pub(super) async fn fault_of(db: &mut Db, game: &GameRecord) -> Result<Option<String>> {
    let moves = match moves_of(db, game).await {
        Err(Error::Damaged(fault)) => return Ok(Some(fault)),
        moves => moves?,
    };
    let seed = game.state.seed();
    let taken = db.optional("SELECT game FROM seeds WHERE sha256 = $1", params![sha256(seed.as_bytes())]).await?;
    let fault = match Game::replay(seed, moves) {
        Err(illegal) => Some(illegal.to_string()),
        Ok(played) if played.score() != game.state.score() => {
            Some(format!("its score is {}, and its moves give {}", game.state.score(), played.score()))
        }
        Ok(played) if played != game.state => Some("its moves give another board".into()),
        Ok(played) if played.is_over() != (game.status == Status::Over) => {
            Some(format!("it is wrongly marked {}", game.status))
        }
        Ok(_) => taken.is_none().then(|| "its seed is not marked as taken".into()),
    };
    Ok(fault.map(|fault| format!("game {}: {fault}", game.id)))
}

/// It skips the lists that have ended, which may be half deleted, and those that this release does not know.
async fn check_ranks(
    db: &mut Db,
    now: Timestamp,
    mut expected: HashMap<PlayerKey, Expected>,
    verdict: &mut Verdict,
) -> Result<()> {
    let mut damaged_names = BTreeSet::new();
    let mut current_list = |row: &Row| -> Result<_> {
        let name: String = row.get("list_name")?;
        let list = List::named(&name).filter(|list| !list.has_ended_by(now));
        if !List::could_be_named(&name) {
            damaged_names.insert(name);
        }
        Ok(list)
    };
    let (mut counts, mut ranked) = (Counts::new(), HashMap::<PlayerKey, Bests>::new());
    let mut rows = db.stream("SELECT player, list_name, minus_score, finished_at, game FROM ranks", params![]);
    while let Some(row) = rows.try_next().await? {
        let (Some(list), place) = (current_list(&row)?, read_place(&row)?) else { continue };
        ranked.entry(row.get("player")?).or_default().insert(list, place);
        rank::count(&mut counts, list, place, 1);
    }
    drop(rows);

    let mut tile_counts = all_tile_counts(db).await?;
    let mut rows = db.stream("SELECT key, id, games, banned_at FROM players", params![]);
    while let Some(row) = rows.try_next().await? {
        let (key, id, games): (PlayerKey, Uuid, i64) = (row.get("key")?, row.get("id")?, row.get("games")?);
        let Expected { is_unknown, finished, mut bests, tiles } = expected.remove(&key).unwrap_or_default();
        let places = ranked.remove(&key).unwrap_or_default();
        verdict.players += 1;
        if is_unknown {
            continue;
        }
        if row.get::<Option<Timestamp>>("banned_at")?.is_some() {
            bests.clear();
        }
        if games != finished {
            verdict.faults.push(format!("player {id}: it is said to have finished {games} games, and has {finished}"));
        }
        if places != bests {
            verdict.faults.push(format!("player {id}: its leaderboard entries are not its best games"));
        }
        if tile_counts.remove(&key).unwrap_or_default() != tiles {
            verdict.faults.push(format!("player {id}: its statistics are not those of its games"));
        }
    }
    drop(rows);
    if !ranked.is_empty() {
        verdict.faults.push(format!("{} players on the leaderboard do not exist", ranked.len()));
    }

    let mut stored = Counts::new();
    for row in db.all("SELECT list_name, shift, bucket, players FROM rank_counts WHERE players <> 0", params![]).await?
    {
        if let Some(list) = current_list(&row)? {
            stored.insert((list, row.get("shift")?, row.get("bucket")?), row.get("players")?);
        }
    }
    verdict.faults.extend(damaged_names.iter().map(|name| format!("there are ranks on {name:?}, which is no list")));
    if stored != counts {
        verdict.faults.push("the counts that ranks are summed from do not match the leaderboard's entries".into());
    }
    Ok(())
}

async fn all_tile_counts(db: &mut Db) -> Result<HashMap<PlayerKey, TileCounts>> {
    let mut counts = HashMap::<PlayerKey, TileCounts>::new();
    let mut rows = db.stream("SELECT player, exponent, games, points FROM tile_counts WHERE games <> 0", params![]);
    while let Some(row) = rows.try_next().await? {
        counts.entry(row.get("player")?).or_default().0.extend([read_tally(&row)?]);
    }
    Ok(counts)
}
