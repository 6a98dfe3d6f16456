//! Facts about a board that follow from the rules alone, with no engine's opinion. Reasons are made of these.

use twenty48_core::{Board, Cell, Direction, Tile};

pub(super) use crate::odds::{free_cells, new_tiles, risk, with_tile};

pub(super) fn tiles(board: Board) -> impl Iterator<Item = (Cell, Tile)> + Clone {
    Cell::all().filter_map(move |cell| Some((cell, board.get(cell)?)))
}

pub(super) fn cells_of(board: Board, tile: Tile) -> impl Iterator<Item = Cell> + Clone {
    Cell::all().filter(move |&cell| board.get(cell) == Some(tile))
}

pub(super) fn count(board: Board, tile: Tile) -> usize {
    cells_of(board, tile).count()
}

/// The tiles that are on the board, each once, largest first.
pub(super) fn sizes(board: Board) -> impl Iterator<Item = Tile> {
    (1..=Tile::MAX.exponent()).rev().filter_map(Tile::from_exponent).filter(move |&tile| count(board, tile) > 0)
}

/// The cells that share a side with this one: 2 in a corner, 3 on an edge and 4 in the middle.
pub(super) fn neighbours(cell: Cell) -> impl Iterator<Item = Cell> + Clone {
    Cell::all().filter(move |other| other.row().abs_diff(cell.row()) + other.col().abs_diff(cell.col()) == 1)
}

pub(super) fn is_corner(cell: Cell) -> bool {
    cell.row().is_multiple_of(3) && cell.col().is_multiple_of(3)
}

pub(super) fn is_middle(cell: Cell) -> bool {
    !cell.row().is_multiple_of(3) && !cell.col().is_multiple_of(3)
}

/// The corner that holds the largest tile, or one of several that are equally large.
pub(super) fn home(board: Board) -> Option<Cell> {
    cells_of(board, board.max_tile()?).find(|&cell| is_corner(cell))
}

/// Whether a tile of one size shares a side with a tile of the other.
pub(super) fn touch(board: Board, one: Tile, other: Tile) -> bool {
    cells_of(board, one).flat_map(neighbours).any(|cell| board.get(cell) == Some(other))
}

/// Whether this push merges two tiles of this size.
pub(super) fn merges(board: Board, direction: Direction, tile: Tile) -> bool {
    board.slides(direction).any(|slide| slide.merged && slide.tile == tile)
}

/// Whether some push would merge two tiles of this size.
pub(super) fn can_merge(board: Board, tile: Tile) -> bool {
    merges(board, Direction::Up, tile) || merges(board, Direction::Left, tile)
}

/// Whether this push leaves the largest tile, which was in a corner, in none.
pub(super) fn leaves_home(board: Board, direction: Direction) -> bool {
    home(board).is_some() && board.push(direction).is_some_and(|pushed| home(pushed.board).is_none())
}

/// The only move on the board, if it takes the largest tile out of its corner.
pub(super) fn forced_from_home(board: Board) -> Option<Direction> {
    let mut moves = board.legal_moves();
    moves.next().filter(|&only| moves.next().is_none() && leaves_home(board, only))
}

/// The tiles up to 8 whose every neighbour is at least four times as large, and 16 or more.
pub(super) fn walled_in(board: Board) -> impl Iterator<Item = (Cell, Tile)> {
    tiles(board).filter(move |&(cell, tile)| {
        let is_wall = |other: Tile| other.value() >= (4 * tile.value()).max(16);
        tile.value() <= 8 && neighbours(cell).all(|other| board.get(other).is_some_and(is_wall))
    })
}

/// Each tile up to 8 that lies between two of 32 or more, with those two.
pub(super) fn wedged(board: Board) -> impl Iterator<Item = [Tile; 3]> {
    let at = move |row: usize, col: usize| board.get(Cell::new(row, col)?);
    let starts = (0..4).flat_map(|line| (0..2).map(move |step| (line, step)));
    let lines = starts
        .flat_map(move |(line, step)| [[0, 1, 2].map(|n| at(line, step + n)), [0, 1, 2].map(|n| at(step + n, line))]);
    let full = lines.filter_map(|[one, small, other]| Some([one?, small?, other?]));
    full.filter(|[one, small, other]| small.value() <= 8 && one.min(other).value() >= 32)
}

/// Whether some move would merge two tiles of this size, or line them up for the move after it.
pub(super) fn can_meet(board: Board, tile: Tile) -> bool {
    let mut pushes = Direction::ALL.into_iter().filter_map(|direction| board.push(direction));
    can_merge(board, tile) || pushes.any(|pushed| can_merge(pushed.board, tile))
}
