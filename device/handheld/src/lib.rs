//! The whole handheld game, drivers included, without `std` or an allocator.
//!
//! The firmware and the simulator each supply the [`hardware`] and call [`run`]. This crate is internal to
//! twenty48, and its interface may change in any release.
//!
//! Each layer uses only the layers below it:
//!
//! | Layer | Modules |
//! |---|---|
//! | The main loop | `main_loop`, `report`, [`background`] |
//! | Screens, and set-up over USB | `ui`, [`improv`] |
//! | Talking to the server | [`sync`] |
//! | What is kept in flash | [`save`] |
//! | Drivers, drawing, the search and HTTP | [`display`], `input`, `draw`, `engine`, [`net`] |
//! | Traits and plain values | [`hardware`], [`geometry`], [`sound`] |

#![no_std]
// Everything runs on one executor thread, so no future needs to be `Send`.
#![allow(async_fn_in_trait)]

pub mod background;
pub mod display;
mod draw;
mod engine;
pub mod geometry;
pub mod hardware;
pub mod improv;
mod input;
mod main_loop;
pub mod net;
mod report;
pub mod save;
pub mod sound;
pub mod sync;
mod ui;

pub use main_loop::{Config, Memory, run};
pub use report::Report;
