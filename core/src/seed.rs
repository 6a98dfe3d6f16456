//! A game's seed, and the stream of new tiles that it keys.

use core::{fmt, str::FromStr};

use rand_chacha::{
    ChaCha20Rng,
    rand_core::{Rng, SeedableRng},
};

use crate::{Board, Spawn, Tile};

/// The 32 bytes that decide every new tile of a game. As text it is 64 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Seed([u8; 32]);

impl Seed {
    /// Any bytes are a seed.
    pub const fn new(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// The inverse of [`Seed::new`].
    pub const fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }
}

impl fmt::Display for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// Hides the bytes, so that logging a ranked game cannot give its tiles away.
impl fmt::Debug for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Seed(..)")
    }
}

/// Text that is not a seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a seed is 64 hex digits")]
#[non_exhaustive]
pub struct ParseSeedError;

/// Takes either letter case, and white space around the digits.
impl FromStr for Seed {
    type Err = ParseSeedError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut digits = text.trim().chars().map(|digit| digit.to_digit(16));
        let mut bytes = [0; 32];
        for byte in &mut bytes {
            let mut digit = || digits.next().flatten().ok_or(ParseSeedError);
            *byte = (digit()? << 4 | digit()?) as u8;
        }
        digits.next().map_or(Ok(Self(bytes)), |_| Err(ParseSeedError))
    }
}

/// The ChaCha20 stream of a seed. Each new tile takes two words.
pub(crate) struct TileStream(ChaCha20Rng);

impl TileStream {
    pub(crate) fn new(seed: Seed, tiles_drawn: u32) -> Self {
        let mut words = ChaCha20Rng::from_seed(seed.0);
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
