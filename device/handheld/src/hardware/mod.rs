//! The traits that the firmware implements for real chips, and the simulator for its models of them.
//!
//! Buses, pins, flash, TCP and DNS use the standard `embedded-*` traits. The clock, the speaker, the Wi-Fi radio,
//! mDNS and TLS have none, so theirs are defined here.

mod clock;
mod devices;
mod radio;
mod ssid;
mod stack;
mod tls;

pub use clock::Clock;
pub use devices::{Devices, Hardware, Key, Speaker};
pub use radio::{Credentials, CredentialsError, JoinError, Network, Radio};
pub use ssid::Ssid;
pub use stack::{MDNS_GROUP, Stack};
pub use tls::{Tls, TlsError, UnixTime};
