//! The trainer, the weights files that it writes, and the benchmark.

mod bench;
mod forecasts;
mod network;
mod training;
