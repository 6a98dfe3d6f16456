//! A virtual Wi-Fi network.
//!
//! Espressif's closed library still starts, takes its memory and checks its configuration. But scanning, joining and
//! frames are taken over where esp-radio calls it, and the frames pass to a TAP device as they are.

mod access_point;
mod library;

pub use access_point::{AccessPoint, Way};
pub use library::{Function, Library};
