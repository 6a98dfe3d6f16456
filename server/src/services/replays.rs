//! Replays and frames of stored games. Playing a game again can take a while, so it happens on a pool of threads.
//!
//! A game that is being looked at is kept in memory under its revision. Each request reads the game's row first, so a
//! game that has changed or been deleted is never served from there.

use std::{sync::Arc, thread};

use quick_cache::{Weighter, sync::Cache};
use tokio::sync::{OnceCell, Semaphore};
use twenty48_core::{Direction, Game, IllegalMove, Seed};
use twenty48_protocol::{FramePage, Replay, ScoredReplay};
use uuid::Uuid;

use super::pool::{Pool, cores, now_and_then};
use crate::{
    domain::{
        cursor,
        error::{Error, Result},
        view,
    },
    metrics::Metrics,
    store::Store,
};

/// The memory that viewed games may take. The longest game that the rules allow takes a quarter of a MiB.
const VIEWED_BYTES: u64 = 16 << 20;
/// The cache is split into shards by this figure, and each must have room for the longest game.
const VIEWED_GAMES: usize = 256;
/// A viewed game keeps its position at every turn that is a multiple of this, so any frame is a few moves from one.
const STRIDE: usize = 64;

/// One revision of a game whose seed is public.
struct Viewed {
    replay: ScoredReplay,
    /// They are worked out when a frame is first asked for.
    positions: OnceCell<Vec<Game>>,
}

pub(crate) struct Replays {
    store: Arc<Store>,
    /// This is not the engines' pool, so that a flood of hints does not hold up uploads.
    pool: Pool,
    viewed: Cache<(Uuid, i64), Arc<Viewed>, Bytes>,
    /// Games take turns to be played through for their frames, so that a crowd waits here and never fills the queue.
    frame_turns: Semaphore,
}

impl Replays {
    pub(super) fn new(store: Arc<Store>, metrics: &Metrics) -> Self {
        Self {
            store,
            pool: Pool::new("replays", cores(), "too many replays are waiting to be checked", metrics),
            viewed: Cache::with_weighter(VIEWED_GAMES, VIEWED_BYTES, Bytes),
            frame_turns: Semaphore::new(cores().div_ceil(2)),
        }
    }

    /// The position that the moves lead to. The moves are handed back too.
    pub(super) async fn play(
        &self,
        seed: Seed,
        moves: Vec<Direction>,
    ) -> Result<(Result<Game, IllegalMove>, Vec<Direction>)> {
        self.pool.run(move || (Game::replay(seed, giving_way(&moves)), moves)).await
    }

    /// Runs other work on a whole game, such as reading its file. It leaves room in the queue for uploads.
    pub(super) async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        self.pool.spare_ticket()?.run(work).await
    }

    /// It refuses a game whose seed is still secret.
    pub(crate) async fn get(&self, id: Uuid) -> Result<ScoredReplay> {
        Ok(self.view(id).await?.replay.clone())
    }

    async fn view(&self, id: Uuid) -> Result<Arc<Viewed>> {
        let row = self.store.game_to_view(id).await?;
        row.public_seed().ok_or(Error::GameActive)?;
        // This may find a later revision than the key's, which only callers that raced with that change will see.
        let read = async {
            let (game, moves) = self.store.game_with_moves(id).await?;
            let replay = Replay::new(game.public_seed().ok_or(Error::GameActive)?, moves, game.is_assisted());
            let replay = ScoredReplay { replay, score: game.state.score() };
            Ok(Arc::new(Viewed { replay, positions: OnceCell::new() }))
        };
        self.viewed.get_or_insert_async(&(id, row.revision), read).await
    }

    /// Up to `limit` frames, starting at a `cursor`, or at the turn `from`, or else at turn 0.
    pub(crate) async fn frames(
        &self,
        id: Uuid,
        from: Option<u32>,
        cursor: Option<&str>,
        limit: u32,
    ) -> Result<FramePage> {
        let paged = format!("frames of {id}");
        let from = match (from, cursor) {
            (Some(_), Some(_)) => return Err(Error::Invalid("give `from` or `cursor`, not both".into())),
            (None, Some(cursor)) => cursor::decode(&paged, cursor).map(|[turn]| turn as u32)?,
            (from, None) => from.unwrap_or(0),
        };
        let viewed = self.view(id).await?;
        let (moves, positions) = (&viewed.replay.replay.moves, self.positions(&viewed).await?);
        let next = Some(from.saturating_add(limit)).filter(|&next| next as usize <= moves.len());
        // A frame shows the move that led to it, so it starts from the turn before its own.
        let before = (from.saturating_sub(1) as usize).min(moves.len());
        let mut game = positions[before / STRIDE];
        moves[game.turn() as usize..before].iter().for_each(|&direction| _ = game.play(direction));
        let steps = (from == 0).then_some(None).into_iter().chain(moves[before..].iter().copied().map(Some));
        let frames = steps.take(limit as usize).map(|step| view::step(&mut game, step)).collect();
        Ok(FramePage { frames, next: next.map(|turn| cursor::encode(&paged, [turn.into()])) })
    }

    async fn positions<'a>(&self, viewed: &'a Arc<Viewed>) -> Result<&'a Vec<Game>> {
        let work_out = async || {
            let (_turn, viewed) = (self.frame_turns.acquire().await, viewed.clone());
            self.pool.run(move || positions(&viewed.replay.replay)).await?.map_err(Error::stored_move)
        };
        viewed.positions.get_or_try_init(work_out).await
    }
}

/// The game at every turn that is a multiple of [`STRIDE`].
fn positions(replay: &Replay) -> Result<Vec<Game>, IllegalMove> {
    let (mut game, mut positions) = (Game::new(replay.seed), Vec::with_capacity(replay.moves.len() / STRIDE + 1));
    positions.push(game);
    for direction in giving_way(&replay.moves) {
        game.play(direction).ok_or(IllegalMove { turn: game.turn(), direction })?;
        if (game.turn() as usize).is_multiple_of(STRIDE) {
            positions.push(game);
        }
    }
    Ok(positions)
}

/// The moves, for a thread that yields its core now and then as it goes through them.
fn giving_way(moves: &[Direction]) -> impl Iterator<Item = Direction> {
    let mut pause = now_and_then(thread::yield_now);
    moves.chunks(STRIDE).inspect(move |_| pause()).flatten().copied()
}

/// Weighs a viewed game by the memory that it takes once it has its positions.
#[derive(Clone)]
struct Bytes;

impl Weighter<(Uuid, i64), Arc<Viewed>> for Bytes {
    fn weight(&self, key: &(Uuid, i64), viewed: &Arc<Viewed>) -> u64 {
        let moves = &viewed.replay.replay.moves;
        let positions = (moves.len() / STRIDE + 1) * size_of::<Game>();
        (size_of_val(key) + size_of::<Viewed>() + moves.capacity() + positions) as u64
    }
}
