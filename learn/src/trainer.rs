//! Holds a network in training and its settings, and runs self-play on many threads at once.

use std::{
    io,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    thread,
};

use twenty48_ai::network::{
    Tuple,
    file::{Header, MAX_TUPLES},
};
use twenty48_core::Tile;
use twenty48_engines::features::{Instructions, Layout};

use crate::{
    model::Model,
    player::{Lesson, Play, Player},
    tally::Tally,
};

/// A thread checks whether the goal is reached after about this many moves, which take some tens of milliseconds.
const MOVES_AT_A_TIME: u64 = 50_000;
/// A network with a baseline is guided to the corner for this many moves. Left to itself, it may settle on keeping its
/// largest tile beside the corner, and then scores far less for good.
const GUIDED_MOVES: u64 = 500_000_000;
const MAX_OPTIMISM: u32 = 4_000_000;

/// The shape and starting values of a network.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Design {
    /// The cells that index each table of weights.
    pub tuples: Vec<Tuple>,
    /// The value, in points, of a board that training has not seen. A high one makes the player explore.
    pub optimism: u32,
    /// The largest tile that the network judges. On a board with a larger one, a search first halves the big tiles.
    pub largest_tile: Tile,
    /// Whether it has a [baseline](twenty48_engines::baseline), which the handheld cannot read.
    pub baseline: bool,
}

/// The settings that may change from one call of [`Trainer::train`] to the next.
#[derive(Clone, Copy, Debug)]
pub struct Method {
    /// The learning rate, from 0 to 1: the largest share of a board's error that one step corrects. At 0 it only plays.
    pub rate: f32,
    /// Whether most runs are drills: short runs that start most often where games are lost.
    pub drills: bool,
    /// How many times a lost game is restarted from the middle of its last run.
    pub restarts: u32,
    /// The instruction set to train with, which changes only the speed.
    pub instructions: Instructions,
}

/// Why a network cannot be made or packed.
#[derive(Debug, thiserror::Error)]
pub enum TrainError {
    /// The design has this many tuples, which is too few or too many.
    #[error("a network has 1 to {MAX_TUPLES} tuples, not {0}")]
    TupleCount(usize),
    /// The design has this optimism, which is too high.
    #[error("the optimism is at most {MAX_OPTIMISM} points, not {0}")]
    Optimism(u32),
    /// The design has this largest tile, which a weights file does not allow.
    #[error("the largest tile is 2048, 4096, 8192 or 16384, not {0}")]
    LargestTile(Tile),
    /// The system would not give the memory.
    #[error("there is not enough memory for these tuples: {0}")]
    Memory(io::Error),
    /// The size limit is below this many bytes, which a file of these tuples takes with no weights in it.
    #[error("a weights file of these tuples takes at least {0} bytes")]
    FileTooSmall(usize),
}

/// A network in training. It takes 12 bytes of memory for each weight.
pub struct Trainer {
    pub(crate) design: Design,
    pub(crate) model: Model,
    pub(crate) moves: u64,
    players: Vec<Player>,
}

impl Trainer {
    /// An untrained network.
    pub fn new(design: Design) -> Result<Self, TrainError> {
        if !(1..=MAX_TUPLES).contains(&design.tuples.len()) {
            return Err(TrainError::TupleCount(design.tuples.len()));
        }
        if design.optimism > MAX_OPTIMISM {
            return Err(TrainError::Optimism(design.optimism));
        }
        check_largest_tile(design.largest_tile)?;
        let layout = Layout::new(design.tuples.iter().copied());
        let model = Model::new(layout, design.optimism as f32, design.baseline).map_err(TrainError::Memory)?;
        let mut trainer = Self { design, model, moves: 0, players: Vec::new() };
        trainer.seat_players(1, 0);
        Ok(trainer)
    }

    /// The network's design.
    pub fn design(&self) -> &Design {
        &self.design
    }

    /// Changes [`Design::largest_tile`]. The best choice is found by playing games with the trained network.
    pub fn set_largest_tile(&mut self, tile: Tile) -> Result<(), TrainError> {
        check_largest_tile(tile).map(|()| self.design.largest_tile = tile)
    }

    /// How many moves it has learned from, in all.
    pub fn moves(&self) -> u64 {
        self.moves
    }

    /// Starts new games on this many threads. With one thread, the same seed gives the same network.
    pub fn seat_players(&mut self, threads: usize, seed: u64) {
        // The count of moves goes into the seed, so that a resumed run does not repeat the tiles that it began with.
        let first = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(self.moves);
        self.players = (0..threads.max(1) as u64).map(|thread| Player::new(first.wrapping_add(thread))).collect();
    }

    /// Plays and learns until it has learned from at least `moves` more. Unfinished games carry on in the next call.
    pub fn train(&mut self, moves: u64, method: Method) -> Tally {
        let largest_exponent = self.design.largest_tile.exponent();
        let Method { rate, drills, restarts, .. } = method;
        let guided = self.design.baseline && self.moves < GUIDED_MOVES;
        let lesson = Lesson { rate, drills, guided, restarts, largest_exponent };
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
