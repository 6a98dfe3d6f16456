//! The real program, run as a user runs it.

mod admin;
mod ai_bench;
mod ai_train;
mod bot;
#[cfg(unix)]
mod bot_program;
mod completions;
#[path = "../support/crowd.rs"]
mod crowd;
#[cfg(unix)]
#[cfg(unix)]
mod damaged_file;
mod database_names;
mod deadlines;
#[cfg(unix)]
#[path = "../support/entrants.rs"]
mod entrants;
#[cfg(unix)]
mod exec;
mod export;
mod fair_play;
#[cfg(unix)]
mod faults;
mod leaderboard;
#[cfg(unix)]
mod load;
#[cfg(target_os = "linux")]
mod memory;
mod moderation;
mod newer_server;
mod older_database;
mod play;
mod players;
#[path = "../support/program.rs"]
mod program;
mod remote;
mod replay;
mod replay_review;
mod serve;
