//! The traits that the firmware implements for real chips, and the simulator for its models of them.
//!
//! Buses, pins, flash, TCP and DNS use the standard `embedded-*` traits. The clock, the speaker and the Wi-Fi radio
//! have none, so theirs are defined here.

mod clock;
mod devices;
mod radio;
mod tls;

pub use clock::Clock;
pub use devices::{Devices, Hardware, Key, Speaker};
pub use radio::{Credentials, CredentialsError, JoinError, Network, Radio, Ssid};
pub use tls::{Tls, TlsError, UnixTime};
