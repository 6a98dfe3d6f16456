//! The search and its evaluators, checked against the rules in `twenty48-core`.

mod boards;
mod endings;
mod heuristic;
mod network;
mod packed;
mod search;
