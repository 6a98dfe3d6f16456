//! Finds a stretch that matches an engine, wherever it starts, with few searches.
//!
//! A stretch is searched from its end, until it has one miss too many. Those misses also rule out every later stretch that
//! holds them all, so the next one to try starts just after the first of them. No stretch is skipped without that proof.

use std::{cmp::Reverse, ops::Range};

use super::comparison::{Agreement, Comparison};

/// The number of choices in a stretch.
pub const STRETCH: usize = 300;
/// A stretch with this many misses still agrees 95% of the time.
pub const MOST_MISSES: usize = 15;

/// What a scan found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scan {
    /// The first stretch that matches an engine.
    Match(Agreement),
    /// No stretch that ends before this move matches. If the game has reached that move, the scan ran out of nodes and
    /// should go on from there. Otherwise there is nothing to find until the game reaches it.
    NoneBefore(u32),
}

/// How far the scan has got with one reference.
struct Progress {
    /// The first choice of the first stretch that is not ruled out.
    start: usize,
    /// Whether each choice agrees, for those that have been searched.
    known: Vec<Option<bool>>,
}

impl Progress {
    fn stretch(&self) -> Range<usize> {
        self.start..self.start + STRETCH
    }

    fn misses(&self) -> impl Iterator<Item = usize> {
        self.stretch().filter(|&choice| self.known[choice] == Some(false))
    }
}

impl Comparison {
    /// Tries the stretches that end at the move `from` or later. It calls `pause` every few hundred nodes.
    ///
    /// It stops early once [`nodes`](Self::nodes) has reached `budget`, but not before it is a whole stretch further on.
    pub fn scan(&mut self, from: u32, budget: u64, pause: &mut dyn FnMut()) -> Scan {
        let count = self.choices.len();
        let first = (self.choices.partition_point(|choice| choice.number < from) + 1).saturating_sub(STRETCH);
        let mut all: Vec<_> =
            self.references.iter().map(|_| Progress { start: first, known: vec![None; count] }).collect();
        loop {
            // The references advance together, so an engine's game is found without scanning all of it with the others.
            let behind = all.iter_mut().enumerate().min_by_key(|(_, progress)| progress.start);
            let (reference, progress) = behind.expect("there are references");
            let last = progress.stretch().end - 1;
            if last >= count {
                return Scan::NoneBefore(from.max(self.moves + 1 + (last - count) as u32));
            }
            if self.nodes >= budget && progress.start >= first + STRETCH {
                return Scan::NoneBefore(self.choices[last].number);
            }
            if !self.rule_out(reference, progress, pause) {
                return Scan::Match(Agreement {
                    engine_name: self.references[reference].to_string(),
                    agreed: (STRETCH - progress.misses().count()) as u32,
                    choices: STRETCH as u32,
                    stretch: Some(self.choices[progress.start].number..=self.choices[last].number),
                });
            }
        }
    }

    /// Moves `progress` past its stretch's first miss, or returns false if that stretch matches.
    fn rule_out(&mut self, reference: usize, progress: &mut Progress, pause: &mut dyn FnMut()) -> bool {
        let mut unknown: Vec<_> = progress.stretch().filter(|&choice| progress.known[choice].is_none()).collect();
        // Any miss will do. A late one rules out more, so the cheap boards of the later half are searched first.
        let middle = progress.start + STRETCH / 2;
        let effort = |choice: usize| self.references[reference].effort(self.choices[choice].board);
        unknown.sort_by_cached_key(|&choice| (choice < middle, effort(choice), Reverse(choice)));
        let mut misses = progress.misses().count();
        for choice in unknown {
            let agrees = self.agrees(reference, choice, pause);
            progress.known[choice] = Some(agrees);
            misses += usize::from(!agrees);
            if misses > MOST_MISSES {
                let first_miss = progress.misses().next().expect("a miss has just been found");
                progress.start = first_miss + 1;
                return true;
            }
        }
        false
    }
}
