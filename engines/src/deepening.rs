use twenty48_ai::Outcome;
use twenty48_core::Board;
pub(crate) const TABLE_ENTRIES: usize = 1 << 17;
pub(crate) fn rule(_board: Board) -> impl FnMut(&Outcome) -> bool { |o| o.depth < 2 }
