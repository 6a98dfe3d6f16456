//! The engines, as the server and the command line use them.

mod engines;
mod review;
