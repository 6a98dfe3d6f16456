//! A game's choices, and whether an engine agrees with one of them.

use std::ops::RangeInclusive;

use twenty48_core::{Board, Direction};

use super::reference::Reference;
use crate::Engines;

/// How often a game's choices were one engine's first choice.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Agreement {
    /// The engine and its settings, such as `network at depth 2`.
    pub engine_name: String,
    /// How many of the choices were the engine's.
    pub agreed: u32,
    /// How many choices were compared.
    pub choices: u32,
    /// The moves of the stretch that matched, counted from 1. `None` if the choices are a sample of the whole game.
    pub stretch: Option<RangeInclusive<u32>>,
}

#[derive(Clone, Copy)]
pub(super) struct Choice {
    /// Which move of the game this is, from 1.
    pub(super) number: u32,
    pub(super) board: Board,
    played: Direction,
}

/// One game, ready to be compared with the engines.
pub struct Comparison {
    pub(super) references: Vec<Reference>,
    pub(super) choices: Vec<Choice>,
    pub(super) moves: u32,
    pub(super) nodes: u64,
}

impl Comparison {
    /// `moves` gives each move of the game with the board that it was made on.
    pub fn new(engines: &Engines, moves: impl IntoIterator<Item = (Board, Direction)>) -> Self {
        let mut comparison = Self { references: Reference::all(engines), choices: Vec::new(), moves: 0, nodes: 0 };
        for (board, played) in moves {
            comparison.moves += 1;
            if board.legal_moves().nth(1).is_some() {
                comparison.choices.push(Choice { number: comparison.moves, board, played });
            }
        }
        comparison
    }

    /// The nodes that all the searches so far have counted.
    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    /// Whether a choice is the one that a reference would have made. Both are given by their index.
    pub(super) fn agrees(&mut self, reference: usize, choice: usize, pause: &mut dyn FnMut()) -> bool {
        let Choice { board, played, .. } = self.choices[choice];
        let outcome = self.references[reference].search(board, pause);
        self.nodes += u64::from(outcome.nodes);
        outcome.best() == Some(played)
    }
}
