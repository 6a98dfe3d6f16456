//! Models of the handheld's chips, and the handheld's own main loop and drivers, built for this computer, over them.
//!
//! The emulator runs the firmware's image on the same [`Chips`], and shares the window and the scripts through
//! [`Device`]. This crate is internal to twenty48, and its interface may change in any release.

mod arguments;
#[cfg(feature = "sound")]
mod audio;
mod chips;
mod device;
pub mod flash;
pub mod network;
pub mod panel;
pub mod picture;
pub mod pins;
pub mod script;
pub mod serial;
mod simulator;
mod state;
pub mod time;
pub mod tls;
pub mod touch;
mod window;

pub use arguments::SharedArguments;
pub use chips::Chips;
pub use device::{Device, SETTLE_LIMIT};
pub use simulator::{Options, Simulator};
pub use state::State;
