//! Runs a bot that is a program of its own, in any language. It is sent a board on a line, and prints a direction on a
//! line. docs/bots.md describes the protocol.
//!
//! This crate is internal to twenty48, and its interface may change in any release.

#![warn(missing_docs)]

mod bot;
mod error;
mod lines;
mod process;

pub use bot::Bot;
pub use error::{Error, Fault};
pub use lines::Position;
