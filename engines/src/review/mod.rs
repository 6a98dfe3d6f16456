//! Reviews a game: what its choices and its new tiles cost, and what a player can learn from them.
//!
//! `reviewer` runs the searches, within a budget of nodes, and the other files read the rated turns that it leaves.
//! docs/reviews.md describes the method.

mod choice;
mod curve;
mod facts;
mod luck;
mod moments;
mod report;
mod reviewer;
mod summary;
mod turn;
mod words;

pub use choice::explain_choice;
pub use luck::explain_new_tile;
pub use report::{CurvePoint, Mistake, Moment, MomentKind, Review};
pub use reviewer::{IllegalStep, Reviewer};
