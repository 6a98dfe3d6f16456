//! Tests of the linked firmware image, on the emulator. `cargo xtask emulator` runs those that are ignored.
//!
//! Every time here is emulated. The lines that the tests print are the figures in `docs/emulator.md`.

#[allow(dead_code, reason = "the TLS client's tests use the rest")]
#[path = "../../../tls/tests/tls/certificates.rs"]
mod certificates;
#[allow(dead_code, reason = "the simulator's tests use the rest")]
#[path = "../../../simulator/tests/simulator/support/games.rs"]
mod games;
#[allow(dead_code, reason = "the simulator's tests use the rest")]
#[path = "../../../simulator/tests/simulator/hands.rs"]
mod hands;
#[path = "../../../simulator/tests/simulator/support/phone.rs"]
mod phone;
mod support;

mod announcement;
mod avahi;
mod connect;
mod dhcp;
mod engines;
mod first_release;
mod pictures;
mod program;
mod scans;
mod searching;
mod start_up;
mod stops;
mod swipes;
mod sync;
mod tls;
