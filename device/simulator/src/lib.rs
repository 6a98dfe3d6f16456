//! The handheld's own main loop and drivers, over models of its chips.
//!
//! This crate is internal to twenty48, and its interface may change in any release.

pub mod flash;
pub mod network;
pub mod serial;
pub mod time;
