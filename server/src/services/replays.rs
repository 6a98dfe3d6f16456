//! Replays and frames of stored games. Playing a game again can take a while, so it happens on a pool of threads.

use std::sync::Arc;

use twenty48_core::{Direction, Game, IllegalMove, Seed};
use twenty48_protocol::{FramePage, Replay, ScoredReplay};
use uuid::Uuid;

use super::pool::{Pool, cores};
use crate::{
    domain::{
        cursor,
        error::{Error, Result},
        view,
    },
    metrics::Metrics,
    store::Store,
};

pub(crate) struct Replays {
    store: Arc<Store>,
    /// This is not the engines' pool, so that a flood of hints does not hold up uploads.
    pool: Pool,
}

impl Replays {
    pub(super) fn new(store: Arc<Store>, metrics: &Metrics) -> Self {
        Self { store, pool: Pool::new("replays", cores(), "too many replays are waiting to be checked", metrics) }
    }

    /// The position that the moves lead to. The moves are handed back too.
    pub(super) async fn play(
        &self,
        seed: Seed,
        moves: Vec<Direction>,
    ) -> Result<(Result<Game, IllegalMove>, Vec<Direction>)> {
        self.pool.run(move || (Game::replay(seed, moves.iter().copied()), moves)).await
    }

    /// Runs other work on a whole game, such as reading its file. It leaves room in the queue for uploads.
    pub(super) async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        self.pool.spare_ticket()?.run(work).await
    }

    /// It refuses a game whose seed is still secret.
    pub(crate) async fn get(&self, id: Uuid) -> Result<ScoredReplay> {
        let (game, moves) = self.store.game_with_moves(id).await?;
        let seed = game.public_seed().ok_or(Error::GameActive)?;
        Ok(ScoredReplay { replay: Replay::new(seed, moves, game.is_assisted()), score: game.state.score() })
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
        let Replay { seed, moves, .. } = self.get(id).await?.replay;
        let next = Some(from.saturating_add(limit)).filter(|&next| next as usize <= moves.len());
        let frames = self.run(move || {
            let mut game = Game::replay(seed, moves.iter().copied().take(from.saturating_sub(1) as usize))?;
            let steps = [None::<Direction>].into_iter().chain(moves.into_iter().map(Some));
            Ok(steps.skip(from as usize).take(limit as usize).map(|step| view::step(&mut game, step)).collect())
        });
        let frames = frames.await?.map_err(Error::stored_move)?;
        Ok(FramePage { frames, next: next.map(|turn| cursor::encode(&paged, [turn.into()])) })
    }
}
