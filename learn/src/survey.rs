//! The real playouts that a fit is made from.

use std::num::NonZeroUsize;

use rand::rngs::SmallRng;
use twenty48_ai::Evaluator;
use twenty48_core::Board;
use twenty48_engines::{
    Engines,
    forecast::{EARLY_STRETCHES, Fit, STRETCHES, end_of, stretch_of, tile_sum},
};

use crate::playouts::{Turn, in_parallel, new_board};

/// The first stretch gets this many weak boards for each of the engine's own. Later ones get fewer, as people do.
const WEAK_BOARDS: usize = 12;
/// For each playout of a stretch, weak players also play this many whole games, whose large tiles lie anywhere. A fit
/// of fewer playouts than this has that many games for each, so that a trial stays quick.
const WEAK_GAMES: usize = 100;
/// The last boards of those games are played out if their health is below this. Healthier ones are common in any game.
const POOR_HEALTH: f32 = 0.4;

/// Where a playout starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Start {
    /// Where one of the engine's own playouts ended the stretch before.
    Own,
    /// Where a weak player got to.
    Weak,
    /// Where any playout ended the stretch before on a damaged board.
    Damaged,
}

/// The play from a board to the end of its stretch.
pub(crate) struct Playout {
    pub start: Start,
    /// The turns that this stretch judges.
    pub turns: Vec<Turn>,
    /// The first turn after the stretch, unless the game was lost.
    pub end: Option<Turn>,
    pub points: u32,
}

impl Playout {
    fn play(engines: &Engines, start: Start, first: Turn, stretch: u32, random: &mut SmallRng) -> Self {
        let (mut turns, mut end) = (Vec::new(), None);
        let game = first.play_on(engines, random, |turn| {
            turns.extend((stretch_of(tile_sum(turn.board)) == stretch).then_some(turn));
            end = (tile_sum(turn.board) >= end_of(stretch)).then_some(turn);
            end.is_none()
        });
        Self { start, turns, end, points: game.score() }
    }
}

/// Makes the playouts. They depend on the seed, and not on the number of threads.
pub(crate) struct Survey<'a> {
    pub engines: &'a Engines,
    /// How many times each stretch is played from the engine's own boards.
    pub own: usize,
    pub seed: u64,
    pub threads: NonZeroUsize,
}

impl Survey<'_> {
    /// Plays a stretch from the boards on which the one before ended: the engine's own, and the damaged ones. The
    /// engine's own playouts come first. The early stretches get no damaged ones, since they leave room to mend.
    pub fn of_stretch(&self, stretch: u32, own: &[Board], damaged: &[Board]) -> Vec<Playout> {
        let (engines, in_stretch) = (self.engines, |board| stretch_of(tile_sum(board)) == stretch);
        let first_damaged = self.own + self.own * WEAK_BOARDS / (stretch as usize + 1);
        let of_damaged = if damaged.is_empty() || stretch < EARLY_STRETCHES { 0 } else { self.own };
        in_parallel(first_damaged + of_damaged, self.seed_of(stretch), self.threads, |index, random| {
            let board = if stretch == 0 { new_board(random) } else { own[index % own.len()] };
            let (start, first) = match index.checked_sub(first_damaged) {
                Some(at) => (Start::Damaged, Turn::best(engines, damaged[at * damaged.len() / of_damaged])),
                None if index < self.own => (Start::Own, Turn::best(engines, board)),
                None => (Start::Weak, Turn::weak(engines, board, in_stretch, random)),
            };
            Playout::play(engines, start, first.expect("a start has a move"), stretch, random)
        })
    }

    /// Plays out the boards on which weak players are about to lose. Each playout keeps only its first turn.
    pub fn of_weak_endings(&self, fit: &Fit) -> Vec<Playout> {
        let (engines, largest_exponent) = (self.engines, self.engines.network().largest_exponent());
        let games = self.own * self.own.min(WEAK_GAMES);
        let playouts = in_parallel(games, self.seed_of(STRETCHES as u32), self.threads, |_, random| {
            let mut firsts = Turn::weak_ending(engines, random);
            firsts.retain(|first| {
                let condition = fit.condition(largest_exponent, first.board, &first.rated);
                condition.survives > 0.0 && condition.health < POOR_HEALTH
            });
            let play = |first: Turn| Playout {
                turns: vec![first],
                ..Playout::play(engines, Start::Weak, first, stretch_of(tile_sum(first.board)), random)
            };
            firsts.into_iter().map(play).collect::<Vec<_>>()
        });
        playouts.into_iter().flatten().collect()
    }

    fn seed_of(&self, step: u32) -> u64 {
        self.seed.wrapping_mul(STRETCHES as u64 + 1).wrapping_add(step.into())
    }
}
