//! Keeps the handheld on Wi-Fi, uploads finished games, and fetches the player and the leaderboard.
//!
//! The screens never wait for the network. They read and change a [`Link`], and the background work, which polls the
//! same `Link`, does what they asked for. It waits only for the clock and the network, and never writes flash: the main
//! loop does that, between animations.

mod api;
mod check;
mod json;
mod link;
mod status;
mod tasks;
mod wifi;
mod worker;

pub use check::Marked;
pub use link::{Defaults, Link};
pub use status::{Detail, Failure, Request, Status, WifiStatus};
