//! Compares a game's moves with the engines' own, to tell an engine's play from a person's.
//!
//! A *choice* is a turn with two or more legal moves. A *stretch* is [`STRETCH`] choices in a row, and it *matches* an
//! engine if no more than [`MOST_MISSES`] of them differ from that engine's first choice. Nothing here reads a clock, so
//! a game always gets the same answer.

mod comparison;
mod reference;
mod sample;
mod scan;

pub use comparison::{Agreement, Comparison};
pub use sample::LEAST_CHOICES;
pub use scan::{MOST_MISSES, STRETCH, Scan};
