//! The rules of 2048, seeded games and replays. No `std`, no allocation.
//!
//! A game is a [`Seed`] and its moves, so whoever has both gets the same board and score:
//!
//! ```
//! use twenty48_core::{Game, Seed};
//!
//! let seed = Seed::new([7; 32]);
//! let mut game = Game::new(seed);
//! let mut moves = Vec::new();
//! while let Some(direction) = game.board().legal_moves().next() {
//!     game.play(direction);
//!     moves.push(direction);
//! }
//! assert_eq!(Game::replay(seed, moves), Ok(game));
//! ```
//!
//! The `serde` feature gives [`Board`], [`Direction`] and [`Seed`] the JSON forms of the API.

#![no_std]
#![warn(missing_docs)]

mod board;
mod direction;
mod game;
mod replay;
mod seed;
#[cfg(feature = "serde")]
mod serde_forms;
mod spawn;
mod tile;

pub use board::{Board, BoardError, Cell, Pushed, Slide};
pub use direction::{Direction, ParseDirectionError};
pub use game::{Game, Move};
pub use replay::{BadLetter, IllegalMove, MAX_MOVES, REPLAY_VERSION, parse_moves};
pub use seed::{ParseSeedError, Seed};
pub use spawn::Spawn;
pub use tile::Tile;
