//! A game in progress: its board, score and turn, and how a move changes them.

use crate::{
    Board, Direction, IllegalMove, Seed, Tile,
    spawn::{Spawn, TileStream},
};

const STARTING_TILES: u32 = 2;

/// A game at one turn. It keeps no history, so it is small and a move costs the same at any turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Game {
    seed: Seed,
    board: Board,
    score: u32,
    turn: u32,
}

/// What a move did. [`Board::slides`], on the board before it, gives the paths of the tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    /// The points that its merges added.
    pub gained: u32,
    /// The new tile that appeared after it.
    pub spawn: Spawn,
}

impl Game {
    /// Starts a game: turn 0, with two new tiles.
    pub fn new(seed: Seed) -> Self {
        let mut tiles = TileStream::new(seed, 0);
        let board = (0..STARTING_TILES).fold(Board::EMPTY, |board, _| {
            let spawn = tiles.draw(board);
            board.with(spawn.cell, spawn.tile)
        });
        Self { seed, board, score: 0, turn: 0 }
    }

    /// Resumes from a stored state without checking it. Only [`Game::replay`] proves a score.
    pub const fn resume(seed: Seed, board: Board, score: u32, turn: u32) -> Self {
        Self { seed, board, score, turn }
    }

    /// Plays `moves` from the start. Fails at the first one that shifts nothing.
    pub fn replay(seed: Seed, moves: impl IntoIterator<Item = Direction>) -> Result<Self, IllegalMove> {
        let mut game = Self::new(seed);
        let mut tiles = TileStream::new(seed, STARTING_TILES);
        for direction in moves {
            game.advance(direction, |board| tiles.draw(board)).ok_or(IllegalMove { turn: game.turn, direction })?;
        }
        Ok(game)
    }

    /// Makes a move. `None`, with nothing changed, if the push shifts nothing.
    pub fn play(&mut self, direction: Direction) -> Option<Move> {
        let (seed, tiles_drawn) = (self.seed, self.turn.saturating_add(STARTING_TILES));
        self.advance(direction, |board| TileStream::new(seed, tiles_drawn).draw(board))
    }

    fn advance(&mut self, direction: Direction, draw: impl FnOnce(Board) -> Spawn) -> Option<Move> {
        let pushed = self.board.push(direction)?;
        let spawn = draw(pushed.board);
        self.board = pushed.board.with(spawn.cell, spawn.tile);
        self.score = self.score.saturating_add(pushed.gained);
        self.turn = self.turn.saturating_add(1);
        Some(Move { gained: pushed.gained, spawn })
    }

    /// The seed that it started from.
    pub const fn seed(&self) -> Seed {
        self.seed
    }

    /// The current board.
    pub const fn board(&self) -> Board {
        self.board
    }

    /// The sum of every tile that a merge has made.
    pub const fn score(&self) -> u32 {
        self.score
    }

    /// How many moves have been made.
    pub const fn turn(&self) -> u32 {
        self.turn
    }

    /// Whether a 2048 tile has been made. Winning does not end the game.
    pub fn won(&self) -> bool {
        self.board.max_tile() >= Some(Tile::GOAL)
    }

    /// Whether no push is a move.
    pub fn is_over(&self) -> bool {
        self.board.is_over()
    }
}
