//! The search and the heuristic, checked against the rules in `twenty48-core`.

mod boards;
mod heuristic;
mod packed;
mod search;
