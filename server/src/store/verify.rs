//! Playing every stored game again, and checking all that is derived from the games.

use std::collections::HashMap;

use futures_util::TryStreamExt;
use twenty48_core::Game;
use twenty48_protocol::{Mode, Status};

use super::{
    GameKey, GameRecord, PlayerKey, Snapshot, Store, games,
    lists::{self, Bests, Counts, List},
    ranks::read_place,
    record::select_games,
    sql::{Db, params, read_rows},
    sqlite,
};
use crate::{
    error::{Error, Result},
    secrets::sha256,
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
}

impl Store {
    /// `progress` is told how many games are done, and of how many.
    pub(crate) async fn verify(&self, progress: &mut (dyn FnMut(u64, u64) + Send)) -> Result<Verdict> {
        let first = List::first_current(self.clock.now());
        let db = &mut self.snapshot().await?;
        if !db.is_postgres()
            && let faults = sqlite::file_faults(db).await?
            && !faults.is_empty()
        {
            return Ok(Verdict { faults, ..Verdict::default() });
        }
        let total = db.number("SELECT COUNT(*) FROM games", params![]).await? as u64;
        let (mut verdict, mut expected) = (Verdict::default(), HashMap::<PlayerKey, Expected>::new());
        let mut last = GameKey(0);
        loop {
            let rows = db.all(select_games!("WHERE g.key > $1 ORDER BY g.key LIMIT 1000"), params![last]).await?;
            if rows.is_empty() {
                break;
            }
            for mut row in rows {
                (last, verdict.games) = (GameKey(row.int()?), verdict.games + 1);
                let id = row.uuid().map_or_else(|_| format!("in row {}", last.0), |id| id.to_string());
                let Snapshot { game, player } = match Snapshot::read(row.rewind()) {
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
                expected.finished += i64::from(!game.is_active() && game.mode != Mode::Practice);
                lists::improve(&mut expected.bests, &game, player.bot, first);
            }
            progress(verdict.games, total);
        }
        if verdict.games < total {
            verdict.faults.push(format!("{} games have no player", total - verdict.games));
        }
        check_ranks(db, first, expected, &mut verdict).await?;
        Ok(verdict)
    }
}

async fn fault_of(db: &mut Db, game: &GameRecord) -> Result<Option<String>> {
    let moves = match games::moves_of(db, game).await {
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

async fn check_ranks(
    db: &mut Db,
    first: List,
    mut expected: HashMap<PlayerKey, Expected>,
    verdict: &mut Verdict,
) -> Result<()> {
    let (mut counts, mut ranked) = (Counts::new(), HashMap::<PlayerKey, Bests>::new());
    let sql = "SELECT player, list, minus_score, finished_at, game FROM ranks WHERE list >= $1";
    let mut rows = db.stream(sql, params![first]);
    while let Some(mut row) = rows.try_next().await? {
        let (player, list, place) = (PlayerKey(row.int()?), List(row.int()?), read_place(&mut row)?);
        ranked.entry(player).or_default().insert(list, place);
        lists::count(&mut counts, list, place, 1);
    }
    drop(rows);

    let mut rows = db.stream("SELECT key, id, games FROM players", params![]);
    while let Some(mut row) = rows.try_next().await? {
        let (key, id, games) = (PlayerKey(row.int()?), row.uuid()?, row.int::<i64>()?);
        let Expected { finished, bests } = expected.remove(&key).unwrap_or_default();
        if games != finished {
            verdict.faults.push(format!("player {id}: it is said to have finished {games} games, and has {finished}"));
        }
        if ranked.remove(&key).unwrap_or_default() != bests {
            verdict.faults.push(format!("player {id}: its leaderboard entries are not its best games"));
        }
        verdict.players += 1;
    }
    drop(rows);
    if !ranked.is_empty() {
        verdict.faults.push(format!("{} players on the leaderboard do not exist", ranked.len()));
    }

    let sql = "SELECT list, shift, bucket, players FROM rank_counts WHERE list >= $1 AND players <> 0";
    let stored = read_rows(db.all(sql, params![first]).await?, |row| {
        Ok(((List(row.int()?), row.int()?, row.int()?), row.int()?))
    })?;
    if stored.into_iter().collect::<Counts>() != counts {
        verdict.faults.push("the counts that ranks are summed from do not match the leaderboard's entries".into());
    }
    Ok(())
}
