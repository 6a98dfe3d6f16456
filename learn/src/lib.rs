//! The engines as a computer runs them: analysis, reviews, benchmarks and training.
//!
//! This crate is internal to twenty48, and its interface may change in any release.

#![warn(missing_docs)]

mod bench;
mod engines;
mod features;
mod memory;
mod network;
mod review;
pub mod train;

pub use bench::{Bench, BenchReport, Spread};
pub use engines::{Analysis, BadWeights, Engine, Engines, ParseEngineError};
pub use features::Instructions;
pub use network::{LoadError, Network};
pub use review::{CurvePoint, Mistake, Review};
pub use twenty48_ai::{MAX_DEPTH, RatedMove};
