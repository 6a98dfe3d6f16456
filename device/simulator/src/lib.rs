//! The handheld's own main loop and drivers, over models of its chips.
//!
//! This crate is internal to twenty48, and its interface may change in any release.

#[cfg(feature = "sound")]
mod audio;
pub mod board;
pub mod flash;
pub mod network;
pub mod panel;
pub mod picture;
pub mod script;
pub mod serial;
mod simulator;
mod state;
pub mod time;
pub mod touch;
pub mod window;

pub use simulator::{Options, Simulator};
pub use state::State;
