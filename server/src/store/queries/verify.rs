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
    finished: i64,
    bests: Bests,
    tiles: TileCounts,
}

impl Store {
    /// `progress` is told how many games are done, and of how many.
    pub(crate) async fn verify(&self, progress: &mut (dyn FnMut(u64, u64) + Send)) -> Result<Verdict> {
        let now = self.clock.now();
        let db = &mut self.snapshot(Browse).await?;
        let faults = db.file_faults().await?;
        if !faults.is_empty() {
            return Ok(Verdict { faults, ..Verdict::default() });
        }
        let total: u64 = db.one("SELECT COUNT(*) AS total FROM games", params![]).await?.get("total")?;
        let (mut verdict, mut expected) = (Verdict::default(), HashMap::<PlayerKey, Expected>::new());
        let mut last = GameKey(0);
        loop {
            let rows = db.all(select_games!("WHERE g.key > $1 ORDER BY g.key LIMIT 1000"), params![last]).await?;
            if rows.is_empty() {
                break;
            }
            for row in rows {
                (last, verdict.games) = (row.get("key")?, verdict.games + 1);
                let id = row.get::<Uuid>("id").map_or_else(|_| format!("in row {}", last.0), |id| id.to_string());
                let Snapshot { game, player } = match read_snapshot(&row) {
                    Ok(snapshot) => snapshot,
                    Err(error) => {
                        verdict.faults.push(format!("game {id}: {error}"));
                        continue;
                    }
                };
                if let Some(fault) = fault_of(db, &game).await? {
                    verdict.faults.push(format!("game {id}: {fault}"));
                }
                verdict.moves += u64::from(game.state.turn());
                let expected = expected.entry(game.player).or_default();
                expected.finished += i64::from(game.is_counted());
                expected.tiles.include(&game, player.bot);
                rank::improve(&mut expected.bests, &game, player.bot, now);
            }
            progress(verdict.games, total);
        }
        if verdict.games < total {
            verdict.faults.push(format!("{} games have no player", total - verdict.games));
        }
        check_ranks(db, now, expected, &mut verdict).await?;
        verdict.faults.extend(standings::faults(db).await?);
        Ok(verdict)
    }
}

async fn fault_of(db: &mut Db, game: &GameRecord) -> Result<Option<String>> {
    let moves = match moves_of(db, game).await {
        Err(Error::Internal(fault)) => return Ok(Some(fault)),
        moves => moves?,
    };
    let seed = game.state.seed();
    let taken = db.optional("SELECT game FROM seeds WHERE sha256 = $1", params![sha256(seed.as_bytes())]).await?;
    Ok(match Game::replay(seed, moves) {
        Err(illegal) => Some(illegal.to_string()),
        Ok(played) if played.score() != game.state.score() => {
            Some(format!("its score is {}, and its moves give {}", game.state.score(), played.score()))
        }
        Ok(played) if played != game.state => Some("its moves give another board".into()),
        Ok(played)
            if played.is_over() != (game.status == Status::Over) || game.is_active() != game.finished_at.is_none() =>
        {
            Some(format!("it is wrongly marked {}", game.status))
        }
        Ok(_) => taken.is_none().then(|| "its seed is not marked as taken".into()),
    })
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
        let Expected { finished, mut bests, tiles } = expected.remove(&key).unwrap_or_default();
        if row.get::<Option<Timestamp>>("banned_at")?.is_some() {
            bests.clear();
        }
        if games != finished {
            verdict.faults.push(format!("player {id}: it is said to have finished {games} games, and has {finished}"));
        }
        if ranked.remove(&key).unwrap_or_default() != bests {
            verdict.faults.push(format!("player {id}: its leaderboard entries are not its best games"));
        }
        if tile_counts.remove(&key).unwrap_or_default() != tiles {
            verdict.faults.push(format!("player {id}: its statistics are not those of its games"));
        }
        verdict.players += 1;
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
