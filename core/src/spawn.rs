//! The new tiles of a game, which are drawn from a ChaCha20 stream keyed by its seed.

use rand_chacha::{
    ChaCha20Rng,
    rand_core::{Rng, SeedableRng},
};

use crate::{Board, Cell, Seed, Tile};

/// A new tile and its cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spawn {
    /// Where it appeared.
    pub cell: Cell,
    /// A 2 or a 4.
    pub tile: Tile,
}

/// The ChaCha20 stream of a seed. Each new tile takes two words.
pub(crate) struct TileStream(ChaCha20Rng);

impl TileStream {
    pub(crate) fn new(seed: Seed, tiles_drawn: u32) -> Self {
        let mut words = ChaCha20Rng::from_seed(*seed.as_bytes());
        words.set_word_pos(u128::from(tiles_drawn) * 2);
        Self(words)
    }

    /// The next tile, on a board that has room for it.
    pub(crate) fn draw(&mut self, board: Board) -> Spawn {
        let mut below = |bound: usize| ((u64::from(self.0.next_u32()) * bound as u64) >> 32) as usize;
        let mut empty = board.empty_cells();
        let cell = empty.nth(below(empty.clone().count())).expect("a move always leaves a cell empty");
        Spawn { cell, tile: if below(10) == 0 { Tile::FOUR } else { Tile::TWO } }
    }
}
