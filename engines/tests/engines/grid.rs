//! The rules on plain arrays, and a reader of sentences. The tests of a review's words use these and none of its code.

use twenty48_core::{Board, Direction};

/// Tile values, row by row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid(pub [u32; 16]);

pub const CORNERS: [usize; 4] = [0, 3, 12, 15];
pub const MIDDLE: [usize; 4] = [5, 6, 9, 10];

impl From<Board> for Grid {
    fn from(board: Board) -> Self {
        Self(board.values().as_flattened().try_into().unwrap())
    }
}

/// The cells of each line, starting at the wall that a push goes toward.
fn lines(direction: Direction) -> [[usize; 4]; 4] {
    [0, 1, 2, 3].map(|line| match direction {
        Direction::Left => [0, 1, 2, 3].map(|col| 4 * line + col),
        Direction::Right => [3, 2, 1, 0].map(|col| 4 * line + col),
        Direction::Up => [0, 1, 2, 3].map(|row| 4 * row + line),
        Direction::Down => [3, 2, 1, 0].map(|row| 4 * row + line),
    })
}

impl Grid {
    /// The grid after a push, and the value of each pair that it merged.
    pub fn push(self, direction: Direction) -> (Self, Vec<u32>) {
        let (mut after, mut merged) = ([0; 16], Vec::new());
        for line in lines(direction) {
            let mut tiles: Vec<_> = line.iter().rev().map(|&cell| self.0[cell]).filter(|&tile| tile > 0).collect();
            for cell in line {
                after[cell] = tiles.pop().unwrap_or(0);
                if tiles.pop_if(|next| *next == after[cell]).is_some() {
                    merged.push(after[cell]);
                    after[cell] *= 2;
                }
            }
        }
        (Self(after), merged)
    }

    /// The grid after each legal move.
    pub fn moves(self) -> Vec<Self> {
        Direction::ALL.map(|direction| self.push(direction).0).into_iter().filter(|&after| after != self).collect()
    }

    pub fn with(mut self, cell: usize, tile: u32) -> Self {
        self.0[cell] = tile;
        self
    }

    /// The cells that hold this value, which is 0 for the free ones.
    pub fn cells(self, tile: u32) -> Vec<usize> {
        (0..16).filter(|&cell| self.0[cell] == tile).collect()
    }

    pub fn free(self) -> u32 {
        self.cells(0).len() as u32
    }

    pub fn largest(self) -> u32 {
        self.0.into_iter().max().unwrap()
    }

    pub fn has_in(self, tile: u32, cells: [usize; 4]) -> bool {
        cells.iter().any(|&cell| self.0[cell] == tile)
    }

    /// The values in the cells that share a side with this one.
    pub fn around(self, cell: usize) -> Vec<u32> {
        let steps = [(cell >= 4, -4), (cell < 12, 4), (!cell.is_multiple_of(4), -1), (cell % 4 < 3, 1)];
        steps.iter().filter(|step| step.0).map(|step| self.0[cell.wrapping_add_signed(step.1)]).collect()
    }

    pub fn side_by_side(self, one: u32, other: u32) -> bool {
        self.cells(one).iter().any(|&cell| self.around(cell).contains(&other))
    }

    /// The values that some push would merge.
    pub fn ready(self) -> Vec<u32> {
        Direction::ALL.iter().flat_map(|&direction| self.push(direction).1).collect()
    }

    pub fn has_run(self, run: [u32; 3]) -> bool {
        let has = |line: [usize; 4]| line.map(|cell| self.0[cell]).windows(3).any(|three| three == run);
        Direction::ALL.into_iter().flat_map(lines).any(has)
    }

    /// The mean of `of` over the new tiles that can come.
    pub fn mean(self, of: impl Fn(Self) -> f64) -> f64 {
        let each = self.cells(0).into_iter().map(|cell| 0.9 * of(self.with(cell, 2)) + 0.1 * of(self.with(cell, 4)));
        each.sum::<f64>() / f64::from(self.free())
    }

    /// The chance that the safest play still has a move after this many new tiles.
    pub fn survival(self, tiles: u32) -> f64 {
        if tiles < self.free() {
            return 1.0;
        }
        self.mean(|grid| grid.moves().iter().map(|after| after.survival(tiles - 1)).fold(0.0, f64::max))
    }
}

/// The texts that stand in `text` where `pattern` has `{}`, if the rest is the same.
pub fn blanks<'a>(pattern: &str, text: &'a str) -> Option<Vec<&'a str>> {
    let mut parts = pattern.split("{}");
    let (mut rest, mut blanks) = (text.strip_prefix(parts.next()?)?, Vec::new());
    for part in parts {
        let (blank, after) = rest.split_once(part)?;
        blanks.push(blank);
        rest = after;
    }
    rest.is_empty().then_some(blanks)
}

/// Reads the number in text such as "1,024" or "an 8".
pub fn number(text: &str) -> u32 {
    text.replace(|character: char| !character.is_ascii_digit(), "").parse().unwrap()
}

/// Whether text such as "90%" or "under 1%" states this probability.
pub fn states(text: &str, probability: f64) -> bool {
    match text {
        "0%" | "100%" => (f64::from(number(text)) - 100.0 * probability).abs() < 1e-6,
        "under 1%" => probability < 0.01,
        "over 99%" => probability > 0.99,
        _ => (f64::from(number(text)) - 100.0 * probability).abs() <= 0.501,
    }
}
