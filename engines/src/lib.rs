//! The engines as a computer runs them: analyses and forecasts for a board, reviews of a game, its agreement with
//! the engines, and the server's network.
//!
//! [`Engines`] is the entry point. The public modules other than [`agreement`] are for the trainer, which lays out its
//! weights in the same way and makes the fit.
//!
//! This crate is internal to twenty48, and its interface may change in any release.

#![warn(missing_docs)]

pub mod agreement;
pub mod baseline;
mod curve;
mod deepening;
mod engines;
pub mod features;
pub mod file;
pub mod forecast;
mod large_tiles;
mod lasting;
pub mod memory;
mod network;
mod odds;
mod review;

pub use engines::{Analysis, BadWeights, Engine, Engines, ParseEngineError, Platform};
pub use features::Instructions;
pub use forecast::{Forecast, target};
pub use network::{LoadError, Network, NoMemory};
pub use review::{
    CurvePoint, IllegalStep, Mistake, Moment, MomentKind, Review, Reviewer, explain_choice, explain_new_tile,
};
pub use twenty48_ai::{MAX_DEPTH, RatedMove};
