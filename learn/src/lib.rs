//! The engines as a computer runs them: analysis, reviews and benchmarks.
//!
//! This crate is internal to twenty48, and its interface may change in any release.

#![warn(missing_docs)]

mod bench;
mod engines;
mod review;

pub use bench::{Bench, BenchReport, Spread};
pub use engines::{Analysis, Engine, Engines, ParseEngineError};
pub use review::{CurvePoint, Mistake, Review};
pub use twenty48_ai::{MAX_DEPTH, RatedMove};
