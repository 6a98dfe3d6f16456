//! The WebSocket door.

pub(crate) mod game;
mod gate;
mod json;
pub(crate) mod leaderboard;
mod link;
mod request;

pub(crate) use gate::Gate;
