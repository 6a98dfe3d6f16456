//! The Improv serial protocol, with which ESP Web Tools sets the Wi-Fi from a browser after flashing.

mod packet;
mod service;

pub use packet::{Command, Error, parse};
pub(crate) use service::serve;
pub use service::{FIRMWARE_NAME, announce};
