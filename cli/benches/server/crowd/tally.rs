//! What a crowd asked for, and how it was answered.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

/// An auto-player that has not moved for this long is stalled, and the time counts against its pace.
const STALL: Duration = Duration::from_millis(500);

/// Every clone adds to the same counts.
#[derive(Clone, Default)]
pub struct Tally(Arc<Mutex<Counts>>);

#[derive(Default)]
struct Counts {
    /// By what was asked, and by the reply's status.
    replies: BTreeMap<(&'static str, u16), u64>,
    /// Of each auto-player, by its game.
    progress: BTreeMap<u128, Progress>,
}

struct Progress {
    moves: u32,
    first: Instant,
    last: Instant,
}

impl Tally {
    pub fn add(&self, what: &'static str, status: u16) {
        *self.0.lock().unwrap().replies.entry((what, status)).or_default() += 1;
    }

    pub fn count(&self, counts: impl Fn(&str, u16) -> bool) -> u64 {
        let replies = &self.0.lock().unwrap().replies;
        replies.iter().filter(|((what, status), _)| counts(what, *status)).map(|(_, count)| count).sum()
    }

    /// The first call for a game starts its clock.
    pub fn set_moves(&self, game: u128, moves: u32) {
        let (all, now) = (&mut self.0.lock().unwrap().progress, Instant::now());
        let progress = all.entry(game).or_insert(Progress { moves, first: now, last: now });
        (progress.moves, progress.last) = (moves, now);
    }

    /// In moves a second, up to now.
    pub fn slowest_pace(&self) -> f64 {
        let pace = |&Progress { moves, first, last }: &Progress| {
            f64::from(moves) / (last.max(Instant::now() - STALL) - first).as_secs_f64()
        };
        self.0.lock().unwrap().progress.values().map(pace).reduce(f64::min).unwrap_or(0.0)
    }

    /// Such as `frames 4500, frames (503) 12`.
    pub fn summary(&self) -> String {
        let line = |(&(what, status), count): (&(&str, u16), &u64)| match status {
            ..300 => format!("{what} {count}"),
            _ => format!("{what} ({status}) {count}"),
        };
        self.0.lock().unwrap().replies.iter().map(line).collect::<Vec<_>>().join(", ")
    }
}
