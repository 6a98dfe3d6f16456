//! Training by self-play, on many threads at once. docs/training.md describes the method.

mod checkpoint;
mod model;
mod pack;
mod player;

use std::{
    io,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    thread,
};

pub use checkpoint::CheckpointError;
pub use pack::PackedWeights;
use twenty48_ai::network::file::{Header, MAX_TUPLES};
pub use twenty48_ai::network::{Tuple, file::MAGIC as WEIGHTS_MAGIC};
use twenty48_core::Tile;

use self::{
    model::Model,
    player::{Lesson, Play, Player},
};
use crate::features::{Instructions, Layout};

/// A thread looks for more work after about this many moves, which take some tens of milliseconds.
const MOVES_AT_A_TIME: u64 = 50_000;
const MAX_OPTIMISM: u32 = 4_000_000;

/// What a network is made with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Design {
    /// The cells that each table looks at.
    pub tuples: Vec<Tuple>,
    /// The value, in points, of a board that nothing has been learned of. A high one makes the player explore.
    pub optimism: u32,
    /// The largest tile that it is trusted with. A search halves the big tiles of any larger board.
    pub largest_tile: Tile,
}

/// What may change from one stretch of training to the next.
#[derive(Clone, Copy, Debug)]
pub struct Method {
    /// The most of its error that a board's value moves by in one step, from 0 to 1. At 0 it only plays.
    pub rate: f32,
    /// How many times a lost game is taken up again from the middle of its last run.
    pub restarts: u32,
    /// The instructions to train with, which change nothing but the speed.
    pub instructions: Instructions,
}

/// Why a network cannot be made or packed.
#[derive(Debug, thiserror::Error)]
pub enum TrainError {
    /// There are this many tuples.
    #[error("a network has 1 to {MAX_TUPLES} tuples, not {0}")]
    TupleCount(usize),
    /// The optimism is this.
    #[error("the optimism is at most {MAX_OPTIMISM} points, not {0}")]
    Optimism(u32),
    /// The largest tile is this.
    #[error("the largest tile is 2048, 4096, 8192 or 16384, not {0}")]
    LargestTile(Tile),
    /// The system would not give the memory.
    #[error("there is not enough memory for these tuples: {0}")]
    Memory(io::Error),
    /// A file of these tuples takes this many bytes with no weights in it.
    #[error("a weights file of these tuples takes at least {0} bytes")]
    FileTooSmall(usize),
}

/// What was played in a stretch of training.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// The moves learned from, those after restarts included.
    pub moves: u64,
    /// The games played from a new board to their first end.
    pub games: u64,
    score: u64,
    /// How many of the games ended with each exponent as their largest.
    largest: [u64; 16],
}

impl Tally {
    /// The mean score of the games, or 0 with none.
    pub fn mean_score(&self) -> f64 {
        self.score as f64 / self.games.max(1) as f64
    }

    /// The share of the games that made this tile, from 0 to 1.
    pub fn share_reaching(&self, tile: Tile) -> f64 {
        self.largest.iter().skip(tile.exponent().into()).sum::<u64>() as f64 / self.games.max(1) as f64
    }

    /// Counts another stretch in.
    pub fn add(&mut self, other: &Self) {
        self.moves += other.moves;
        self.games += other.games;
        self.score += other.score;
        self.largest.iter_mut().zip(other.largest).for_each(|(count, more)| *count += more);
    }

    fn add_game(&mut self, score: u64, largest_exponent: u8) {
        self.games += 1;
        self.score += score;
        self.largest[usize::from(largest_exponent)] += 1;
    }
}

/// A network in training. It takes 12 bytes of memory for each weight.
pub struct Trainer {
    design: Design,
    model: Model,
    moves: u64,
    players: Vec<Player>,
}

impl Trainer {
    /// A network that knows nothing.
    pub fn new(design: Design) -> Result<Self, TrainError> {
        if !(1..=MAX_TUPLES).contains(&design.tuples.len()) {
            return Err(TrainError::TupleCount(design.tuples.len()));
        }
        if design.optimism > MAX_OPTIMISM {
            return Err(TrainError::Optimism(design.optimism));
        }
        check_largest_tile(design.largest_tile)?;
        let layout = Layout::new(design.tuples.iter().copied());
        let model = Model::new(layout, design.optimism as f32).map_err(TrainError::Memory)?;
        let mut trainer = Self { design, model, moves: 0, players: Vec::new() };
        trainer.seat_players(1, 0);
        Ok(trainer)
    }

    /// What it was made with.
    pub fn design(&self) -> &Design {
        &self.design
    }

    /// Changes [`Design::largest_tile`]. Which is best shows only in games, once the network has learned.
    pub fn set_largest_tile(&mut self, tile: Tile) -> Result<(), TrainError> {
        check_largest_tile(tile).map(|()| self.design.largest_tile = tile)
    }

    /// How many moves it has learned from, in all.
    pub fn moves(&self) -> u64 {
        self.moves
    }

    /// Starts new games on this many threads. With one thread, the same seed gives the same network.
    pub fn seat_players(&mut self, threads: usize, seed: u64) {
        // The moves so far go into the seed, so that a resumed run does not get the tiles of the first.
        let first = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(self.moves);
        self.players = (0..threads.max(1) as u64).map(|thread| Player::new(first.wrapping_add(thread))).collect();
    }

    /// Plays and learns until it has learned from at least `moves` more. Unfinished games carry on in the next call.
    pub fn train(&mut self, moves: u64, method: Method) -> Tally {
        let largest_exponent = self.design.largest_tile.exponent();
        let lesson = Lesson { rate: method.rate, restarts: method.restarts, largest_exponent };
        let (model, done, total) = (&self.model, AtomicU64::new(0), Mutex::new(Tally::default()));
        thread::scope(|scope| {
            for player in &mut self.players {
                scope.spawn(|| {
                    while let left @ 1.. = moves.saturating_sub(done.load(Relaxed)) {
                        let play = Play { player, model, lesson, moves: left.min(MOVES_AT_A_TIME) };
                        let tally = method.instructions.run(play);
                        done.fetch_add(tally.moves, Relaxed);
                        total.lock().unwrap_or_else(PoisonError::into_inner).add(&tally);
                    }
                });
            }
        });
        let total = total.into_inner().unwrap_or_else(PoisonError::into_inner);
        self.moves += total.moves;
        total
    }
}

fn check_largest_tile(tile: Tile) -> Result<(), TrainError> {
    if Header::LARGEST_EXPONENTS.contains(&tile.exponent()) { Ok(()) } else { Err(TrainError::LargestTile(tile)) }
}
