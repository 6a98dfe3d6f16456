//! The engines, as the server and the command line use them.

mod agreement;
mod engines;
mod grid;
mod players;
mod review;
mod review_reasons;
mod review_summary;
mod strategies;
