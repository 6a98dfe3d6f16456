//! The queries, in a file for each subject. Each is written once, in SQL that both databases take.
//!
//! A method of `Store` is a whole read or write. A function that takes a `Db` is a step inside one.

pub(super) mod check_queue;
pub(super) mod checked_games;
mod checks;
mod contest_games;
mod contests;
mod damage;
mod entrants;
mod exports;
pub(super) mod game_rows;
pub(super) mod games;
mod housekeeping;
mod leaderboard;
mod live_games;
mod moderation;
mod pairing_requests;
mod pairings;
pub(super) mod players;
pub(super) mod ranks;
mod rebuild;
mod recount;
pub(super) mod removal;
mod replays;
mod standings;
pub(super) mod stats;
mod tallies;
mod tokens;
pub(super) mod verify;
