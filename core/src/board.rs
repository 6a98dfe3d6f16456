//! The board, and what a push does to it.

use crate::{Direction, Tile};

/// The sum of the fullest board that play can reach. It also rules out two 131072 tiles, so a merge never overflows.
const MAX_SUM: u32 = 262_140;

/// One of the 16 places on a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell(u8);

impl Cell {
    /// Rows count from the top and columns from the left, both from 0 to 3.
    pub const fn new(row: usize, col: usize) -> Option<Self> {
        if row < 4 && col < 4 { Some(Self((row * 4 + col) as u8)) } else { None }
    }

    /// Every cell, row by row.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..16).map(Self)
    }

    /// 0 is the top row.
    pub const fn row(self) -> usize {
        self.index() / 4
    }

    /// 0 is the left column.
    pub const fn col(self) -> usize {
        self.index() % 4
    }

    /// The cell's index, row by row, from 0 to 15.
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The cell `step` places away from the wall that `direction` pushes toward.
    const fn along(direction: Direction, line: u8, step: u8) -> Self {
        Self(match direction {
            Direction::Up => step * 4 + line,
            Direction::Right => line * 4 + 3 - step,
            Direction::Down => (3 - step) * 4 + line,
            Direction::Left => line * 4 + step,
        })
    }
}

/// Four rows of four cells, whose tiles add up to at most 262140.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Board([u8; 16]);

/// Why some numbers are not a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BoardError {
    /// A cell is neither empty nor a tile.
    #[error("row {}, column {} (from 0) must be 0 or a power of two from 2 to 131072", .0.row(), .0.col())]
    NotATile(Cell),
    /// The tiles add up to this, which no game can reach.
    #[error("the tiles add up to {0}, and no board holds more than {MAX_SUM}")]
    TooFull(u32),
}

/// A board after a push, before its new tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pushed {
    /// Where the tiles came to rest.
    pub board: Board,
    /// The sum of the tiles that merges made.
    pub gained: u32,
}

/// The path of one tile in a push.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slide {
    /// Where it was.
    pub from: Cell,
    /// Where it went, which is `from` again for a tile that another merged into.
    pub to: Cell,
    /// The tile before any merge.
    pub tile: Tile,
    /// Whether it is one of the two tiles of a merge.
    pub merged: bool,
}

impl Board {
    /// No tiles.
    pub const EMPTY: Self = Self([0; 16]);

    /// Reads tile values, top row first, with 0 for an empty cell.
    pub fn from_values(rows: [[u32; 4]; 4]) -> Result<Self, BoardError> {
        let mut exponents = [0; 16];
        for cell in Cell::all() {
            let value = rows[cell.row()][cell.col()];
            if value != 0 {
                exponents[cell.index()] = Tile::new(value).ok_or(BoardError::NotATile(cell))?.exponent();
            }
        }
        Self::from_exponents(exponents)
    }

    /// Reads exponents, row by row, with 0 for an empty cell.
    pub fn from_exponents(exponents: [u8; 16]) -> Result<Self, BoardError> {
        if let Some(cell) = Cell::all().find(|cell| exponents[cell.index()] > Tile::MAX.exponent()) {
            return Err(BoardError::NotATile(cell));
        }
        let board = Self(exponents);
        match board.tiles().map(Tile::value).sum() {
            ..=MAX_SUM => Ok(board),
            sum => Err(BoardError::TooFull(sum)),
        }
    }

    /// The inverse of [`Board::from_values`].
    pub fn values(self) -> [[u32; 4]; 4] {
        let mut rows = [[0; 4]; 4];
        for cell in Cell::all() {
            rows[cell.row()][cell.col()] = self.get(cell).map_or(0, Tile::value);
        }
        rows
    }

    /// The inverse of [`Board::from_exponents`].
    pub const fn exponents(self) -> [u8; 16] {
        self.0
    }

    /// The tile in a cell.
    pub const fn get(self, cell: Cell) -> Option<Tile> {
        Tile::from_exponent(self.0[cell.index()])
    }

    /// The largest tile, unless the board is empty.
    pub fn max_tile(self) -> Option<Tile> {
        self.tiles().max()
    }

    /// The cells with no tile, row by row.
    pub fn empty_cells(self) -> impl Iterator<Item = Cell> + Clone {
        Cell::all().filter(move |&cell| self.get(cell).is_none())
    }

    /// Pushes every tile as far as it goes. `None` if nothing would shift or merge.
    ///
    /// ```
    /// # use twenty48_core::{Board, Direction};
    /// let board = Board::from_values([[4, 4, 8, 0], [0; 4], [0; 4], [0; 4]]).unwrap();
    /// let pushed = board.push(Direction::Left).unwrap();
    /// assert_eq!((pushed.board.values()[0], pushed.gained), ([8, 8, 0, 0], 8));
    /// assert_eq!(board.push(Direction::Up), None);
    /// ```
    pub fn push(self, direction: Direction) -> Option<Pushed> {
        let mut pushed = Pushed { board: Self::EMPTY, gained: 0 };
        self.trace(direction, |slide| {
            pushed.board.0[slide.to.index()] = slide.tile.exponent() + u8::from(slide.merged);
            pushed.gained += if slide.merged { slide.tile.value() } else { 0 };
        });
        (pushed.board != self).then_some(pushed)
    }

    /// Each tile that a push moves or merges, both tiles of a merge included.
    pub fn slides(self, direction: Direction) -> impl Iterator<Item = Slide> + Clone {
        let mut slides = [None; 16];
        self.trace(direction, |slide| {
            slides[slide.from.index()] = (slide.merged || slide.from != slide.to).then_some(slide);
        });
        slides.into_iter().flatten()
    }

    /// The pushes that are moves, in the order of [`Direction::ALL`].
    pub fn legal_moves(self) -> impl Iterator<Item = Direction> + Clone {
        Direction::ALL.into_iter().filter(move |&direction| self.can_push(direction))
    }

    /// Whether no push is a move.
    pub fn is_over(self) -> bool {
        self.legal_moves().next().is_none()
    }

    pub(crate) const fn with(mut self, cell: Cell, tile: Tile) -> Self {
        self.0[cell.index()] = tile.exponent();
        self
    }

    fn tiles(self) -> impl Iterator<Item = Tile> {
        self.0.into_iter().filter_map(Tile::from_exponent)
    }

    fn can_push(self, direction: Direction) -> bool {
        let at = |line, step| self.0[Cell::along(direction, line, step).index()];
        let gives_way = |ahead, behind| behind != 0 && (ahead == 0 || ahead == behind);
        (0..4).any(|line| (0..3).any(|step| gives_way(at(line, step), at(line, step + 1))))
    }

    /// The only implementation of the merge rule. Reports where every tile goes, including those that do not move.
    fn trace(self, direction: Direction, mut report: impl FnMut(Slide)) {
        for line in 0..4 {
            let cells = (0..4).map(|step| Cell::along(direction, line, step));
            let mut tiles = cells.clone().filter_map(|cell| Some((cell, self.get(cell)?))).peekable();
            for to in cells {
                let Some((from, tile)) = tiles.next() else { break };
                let partner = tiles.next_if(|&(_, next)| next == tile);
                report(Slide { from, to, tile, merged: partner.is_some() });
                if let Some((from, tile)) = partner {
                    report(Slide { from, to, tile, merged: true });
                }
            }
        }
    }
}
