//! A typed async client for twenty48 servers. It runs on tokio.
//!
//! ```no_run
//! # async fn play() -> Result<(), twenty48_client::Error> {
//! use twenty48_client::Client;
//!
//! let server = Client::new("http://127.0.0.1:2048")?;
//! let bot = server.with_token(&server.create_bot(None).await?.token);
//! let mut game = bot.new_game().await?;
//! while let Some(&direction) = game.legal_moves.first() {
//!     game = bot.play(&game, direction).await?.game;
//! }
//! println!("scored {}", game.score);
//! # Ok(())
//! # }
//! ```
//!
//! # Retries
//!
//! A request that fails is tried again for up to 30 seconds, with growing pauses, and never sooner than
//! `Retry-After` says. [`Client::with_patience`] changes that time, and [`Client::without_retries`] makes it none.
//!
//! - One that surely changed nothing (no connection, or a 429) is always tried again.
//! - One that may have been carried out (a lost reply, or a 5xx) is tried again only if doing it twice is the same as
//!   doing it once. These are not, so they fail: making a player, a game, a contest or a pairing code, claiming a code without
//!   merging, and deleting.
//! - Moves and undos name their `turn`, so none is made twice. If the first try was carried out, the call succeeds
//!   just as if its reply had come.
//! - A review that the server is still working on is asked for again until it is ready, however long that takes.
//!
//! A [`GameSocket`], [`LeaderboardSocket`] or [`StandingsSocket`] follows the same rules, and reconnects when it has to.
//!
//! # Newer servers
//!
//! A word in a reply that this crate does not know, such as a new mode or error code, is read as its enum's `Unknown`,
//! and the rest of the reply is kept. Unknown keys, and socket updates of an unknown type, are ignored.

#![warn(missing_docs)]

mod client;
mod connection;
mod contests;
mod error;
mod export;
mod fair_play;
mod retry;
mod routes;
mod settle;
mod sockets;

pub use client::Client;
pub use contests::StandingsSocket;
pub use error::Error;
pub use export::Export;
pub use routes::Page;
pub use sockets::{GameSocket, LeaderboardSocket};
/// The API's JSON types.
pub use twenty48_protocol as protocol;
