//! The learned engine: an n-tuple network that is read in place, as the handheld does from its flash.
//!
//! The value of a board is the score still to come. It is the sum of one weight for each [`Tuple`] under each of the
//! board's 8 symmetries.

pub mod file;
mod tuple;

pub use file::{WeightsError, WeightsFile};
pub use tuple::{ParseTupleError, SYMMETRIES, Tuple};

use twenty48_core::{Board, Direction};

use crate::{Entry, Evaluator, Packed, Settings, search};

/// The weights file of the handheld's network. docs/training.md gives the command that trained it.
pub static HANDHELD_WEIGHTS: &[u8] = include_bytes!("handheld.weights");

/// A network that needs no memory beyond its file.
#[derive(Clone, Copy)]
pub struct Network<'a>(WeightsFile<'a>);

impl Network<'static> {
    /// The handheld's network. This reads only the first bytes of its file, so there is no need to keep the result.
    pub fn built_in() -> Self {
        Self(WeightsFile::open(HANDHELD_WEIGHTS).expect("a test checks the built-in weights"))
    }

    /// The handheld's move: a [`search()`] with [`Settings::HANDHELD_NETWORK`]. `None` if the game is over.
    pub fn handheld_move(board: Board, table: &mut [Entry], stop: &mut dyn FnMut(u32) -> bool) -> Option<Direction> {
        search(board, &Self::built_in(), Settings::HANDHELD_NETWORK, table, stop).best()
    }
}

impl<'a> Network<'a> {
    /// The network in a weights file, with every byte checked.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, WeightsError> {
        WeightsFile::parse(bytes).map(Self)
    }
}

impl Evaluator for Network<'_> {
    const COUNTS_POINTS: bool = true;
    const LOST: f32 = 0.0;

    fn value(&self, board: Packed) -> f32 {
        let exponents = board.exponents();
        let (mut sum, mut table_start) = (0, 0);
        for tuple in self.0.tuples() {
            for index in tuple.indices(&exponents) {
                sum += i32::from(self.0.weight(table_start + index as usize));
            }
            table_start += tuple.table_len();
        }
        self.0.header().points(sum)
    }

    fn largest_exponent(&self) -> u8 {
        self.0.header().largest_exponent
    }
}
