//! Ways to play that owe nothing to the engines, most of which last long enough to be compared with them.

use rand::{RngExt, rngs::StdRng, seq::IteratorRandom};
use twenty48_core::{Board, Direction};

#[derive(Clone, Copy, Debug)]
pub enum Strategy {
    /// Down if it can, or else left, right or up.
    Corner,
    /// Left and down in turn, as far as it can.
    Zigzag,
    /// The two pushes that score most, as if no tile came between them.
    Greedy,
    /// The two pushes that leave the large tiles nearest to a snake from one corner.
    Snake,
    /// Like `Snake`, with a random move now and then.
    SloppySnake,
    /// The push after which neighbours differ least.
    Smooth,
    /// The two pushes that leave most cells empty.
    Roomy,
    /// The two pushes that are best by a mix of `Snake`, `Smooth` and `Roomy`.
    Mixed,
}

impl Strategy {
    pub const ALL: [Self; 8] = [
        Self::Corner,
        Self::Zigzag,
        Self::Greedy,
        Self::Snake,
        Self::SloppySnake,
        Self::Smooth,
        Self::Roomy,
        Self::Mixed,
    ];

    pub fn choose(self, board: Board, turn: u32, random: &mut StdRng) -> Option<Direction> {
        use Direction::{Down, Left, Right, Up};
        let first_of = |order: [Direction; 4]| order.into_iter().find(|&direction| board.push(direction).is_some());
        match self {
            Self::Zigzag if turn.is_multiple_of(2) => first_of([Left, Down, Right, Up]),
            Self::Corner | Self::Zigzag => first_of([Down, Left, Right, Up]),
            Self::SloppySnake if random.random_bool(0.02) => board.legal_moves().choose(random),
            Self::Snake | Self::SloppySnake => best(board, 2, &|board, _| snake(board)),
            Self::Greedy => best(board, 2, &|_, points| points),
            Self::Smooth => best(board, 1, &|board, _| -roughness(board)),
            Self::Roomy => best(board, 2, &|board, _| room(board)),
            Self::Mixed => best(board, 2, &|board, _| snake(board) / 4096 - roughness(board) + 16 * room(board)),
        }
    }
}

/// Judges a board and the points that were scored on the way to it.
type Merit<'a> = &'a dyn Fn(Board, i64) -> i64;

fn best(board: Board, pushes: u32, merit: Merit) -> Option<Direction> {
    board.legal_moves().max_by_key(|&direction| worth(board, direction, pushes, 0, merit))
}

fn worth(board: Board, direction: Direction, pushes: u32, points: i64, merit: Merit) -> i64 {
    let pushed = board.push(direction).expect("only moves are judged");
    let (board, points) = (pushed.board, points + i64::from(pushed.gained));
    let further = board.legal_moves().filter(|_| pushes > 1).map(|next| worth(board, next, pushes - 1, points, merit));
    merit(board, points) + further.max().unwrap_or(merit(board, points))
}

fn values(board: Board) -> [i64; 16] {
    board.exponents().map(|exponent| (1 << exponent) & !1)
}

fn snake(board: Board) -> i64 {
    const PLACES: [u32; 16] = [0, 1, 2, 3, 7, 6, 5, 4, 8, 9, 10, 11, 15, 14, 13, 12];
    values(board).into_iter().zip(PLACES).map(|(value, place)| value << place).sum()
}

fn roughness(board: Board) -> i64 {
    let values = values(board);
    let across = (0..16).filter(|cell| cell % 4 < 3).map(|cell| (values[cell] - values[cell + 1]).abs());
    across.chain((0..12).map(|cell| (values[cell] - values[cell + 4]).abs())).sum()
}

fn room(board: Board) -> i64 {
    board.empty_cells().count() as i64
}
