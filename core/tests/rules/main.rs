//! The rules against known answers, and under seeded property tests.

mod known_answers;
mod properties;
