//! Seeded boards for the other tests.

use twenty48_core::{Board, Direction, Game, Seed};

pub fn board(rows: [[u32; 4]; 4]) -> Board {
    Board::from_values(rows).unwrap()
}

/// Valid boards of every density, with exponents up to `largest` and many equal tiles.
pub fn scattered(largest: u8) -> impl Iterator<Item = Board> {
    let mut state = 2048_u64;
    let mut below = move |bound: u8| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        ((state >> 33) % u64::from(bound)) as u8
    };
    let candidates = std::iter::repeat_with(move || {
        let (emptiness, common) = (below(12), 1 + below(largest));
        std::array::from_fn(|_| match below(16) {
            roll if roll < emptiness => 0,
            13.. => common,
            _ => 1 + below(largest),
        })
    });
    candidates.filter_map(|exponents| Board::from_exponents(exponents).ok())
}

/// Every board of one game in which the pushes take turns, up to the last that has a move.
pub fn played(seed: u8) -> Vec<Board> {
    let mut game = Game::new(Seed::new([seed; 32]));
    let mut pushes = Direction::ALL.into_iter().cycle();
    let mut boards = Vec::new();
    while !game.is_over() {
        boards.push(game.board());
        pushes.find(|&direction| game.play(direction).is_some());
    }
    boards
}

/// How many more moves the best play makes on average after a push has left this board, counting up to `most`.
pub fn moves_left(pushed: Board, most: u8) -> f64 {
    if most == 0 {
        return 0.0;
    }
    let mut sum = 0.0;
    for cell in pushed.empty_cells() {
        for (exponent, chance) in [(1, 0.9), (2, 0.1)] {
            let mut exponents = pushed.exponents();
            exponents[cell.index()] = exponent;
            let next = Board::from_exponents(exponents).unwrap();
            let pushes = Direction::ALL.into_iter().filter_map(|direction| next.push(direction));
            sum += chance * pushes.map(|pushed| 1.0 + moves_left(pushed.board, most - 1)).fold(0.0, f64::max);
        }
    }
    sum / pushed.empty_cells().count() as f64
}
