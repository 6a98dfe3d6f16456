//! One expectimax search, generic over the [`Evaluator`] that judges a board. No `std`, no allocation, no clock.
//!
//! This crate is internal to twenty48, and its interface may change in any release.
//!
//! ```
//! use twenty48_ai::{Entry, Heuristic, Settings, search};
//! use twenty48_core::{Board, Direction};
//!
//! let board = Board::from_values([[512, 512, 8, 2], [64, 16, 4, 0], [4, 2, 0, 0], [2, 0, 0, 0]]).unwrap();
//! let mut table = [Entry::EMPTY; Settings::HANDHELD_TABLE_ENTRIES];
//! let outcome = search(board, &Heuristic, Settings::HANDHELD, &mut table, &mut |_nodes| false);
//! assert_eq!(outcome.best(), Some(Direction::Left));
//! ```

#![no_std]
#![warn(missing_docs)]

mod evaluator;
mod heuristic;
mod lowering;
pub mod network;
mod packed;
mod search;
mod settings;
mod table;

pub use evaluator::Evaluator;
pub use heuristic::Heuristic;
pub use lowering::Lowering;
pub use packed::{Packed, PackedPush};
pub use search::{Outcome, RatedMove, search, search_while};
pub use settings::{MAX_DEPTH, Settings};
pub use table::Entry;
