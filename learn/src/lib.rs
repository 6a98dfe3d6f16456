//! Trains a network by self-play ([`Trainer`]), fits its forecasts ([`Fitting`]), and measures an engine over whole
//! games ([`Bench`]), or any other bot over the same games ([`BotBench`]).
//!
//! docs/training.md describes the method. The server does not depend on this crate: it needs only `twenty48-engines`.
//!
//! This crate is internal to twenty48, and its interface may change in any release.

#![warn(missing_docs)]

mod aftermath;
mod bench;
mod calibration;
mod checkpoint;
mod drills;
mod fit;
mod model;
mod outcomes;
mod pack;
mod player;
mod playouts;
mod shared;
mod survey;
mod tally;
mod tiles;
mod trainer;

pub use bench::{Bench, BenchReport, BotBench, Chooser, Spread};
pub use calibration::{Calibration, Case};
pub use checkpoint::CheckpointError;
pub use fit::Fitting;
pub use pack::PackedWeights;
pub use tally::Tally;
pub use trainer::{Design, Method, TrainError, Trainer};
pub use twenty48_ai::network::{Tuple, file::MAGIC as WEIGHTS_MAGIC};
