//! The real program, run as a user runs it.

mod ai_bench;
mod ai_train;
mod bot;
mod completions;
mod leaderboard;
mod play;
mod remote;
mod replay;
