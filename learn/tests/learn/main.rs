//! The trainer, the weights files that it writes, and the benchmark.

mod bench;
mod network;
mod training;
