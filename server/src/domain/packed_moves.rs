//! A game's moves as they are stored: in chunks of 256, at two bits each.

use twenty48_core::Direction;

/// A game's own row holds its newest chunk, and each full chunk before that has a row of its own. So a move writes the
/// same few bytes at any turn.
pub(crate) const CHUNK_MOVES: u32 = 256;
pub(crate) type Chunk = [u8; CHUNK_MOVES as usize / 4];

pub(crate) fn pack(moves: &[Direction]) -> Chunk {
    let mut chunk = [0; _];
    (0..).zip(moves).for_each(|(index, &direction)| set_move(&mut chunk, index, direction));
    chunk
}

/// The move's two bits must still be zero.
pub(super) fn set_move(chunk: &mut Chunk, index: u32, direction: Direction) {
    chunk[index as usize / 4] |= (direction as u8) << (index % 4 * 2);
}

pub(super) fn move_at(chunk: &Chunk, index: u32) -> Direction {
    Direction::ALL[usize::from(chunk[index as usize / 4] >> (index % 4 * 2) & 3)]
}
