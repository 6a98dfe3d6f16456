//! The engines, as the server and the command line use them.

mod bench;
mod engines;
mod network;
mod review;
mod training;
