//! The real program, run as a user runs it.

mod ai_bench;
mod ai_train;
