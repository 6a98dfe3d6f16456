//! An ESP32 that runs the firmware's flash image, wired to the simulator's models of the panel, touch screen and flash.
//!
//! It has only what that image needs, and stops with an error at anything else. `docs/emulator.md` says what it can
//! prove. This crate is internal to twenty48, and its interface may change in any release.

mod bootloader;
mod bus;
mod cpu;
mod cycles;
mod emulator;
mod firmware;
mod machine;
mod network;
mod peripherals;
mod probe;
mod rom;
mod usage;
mod wifi;

pub use emulator::{Emulator, Options};
pub use firmware::Firmware;
pub use network::{Network, SERVER_NAME, Site};
pub use probe::Turn;
pub use usage::{Share, Usage};
pub use wifi::Way;
