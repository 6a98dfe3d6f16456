//! Keeps the handheld on Wi-Fi, finds its server, pairs it, uploads finished games, and fetches the leaderboard.
//!
//! The screens never wait for the network. They read and change a [`Link`], and the background work, which polls the
//! same `Link`, does what they asked for. It waits only for the clock and the network, and never writes flash: the main
//! loop does that, between animations.

mod api;
mod check;
mod games;
mod json;
mod leaderboard;
mod link;
mod pairing;
mod player;
mod proof;
mod server;
mod status;
mod wifi;
mod worker;

pub use check::Marked;
pub use link::{Defaults, Link};
pub use player::Scores;
pub use status::{Detail, Failure, Offer, Period, Phone, Request, Status, WifiStatus};
