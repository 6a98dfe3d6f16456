//! Seeded players of several strengths, whose games the tests and the benchmark review.

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IteratorRandom};
use twenty48_core::{Board, Direction, Game, Seed, Spawn};
use twenty48_engines::{Engine, Engines};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Player {
    /// Any legal move.
    Random,
    /// Down if it can, or else left, right or up.
    Corner,
    /// The move that scores most at once.
    Greedy,
    /// The heuristic, looking one move ahead.
    Shallow,
    /// The network at depth 1, but for one move in ten, which is random.
    Careless,
    /// The default hint.
    Hints,
}

/// A game with its new tiles written out.
pub struct Played {
    /// The state before each step, and the last one.
    pub states: Vec<Game>,
    pub steps: Vec<(Direction, Spawn)>,
}

impl Played {
    pub fn board(&self, turn: usize) -> Board {
        self.states[turn].board()
    }

    pub fn last(&self) -> Game {
        self.states[self.steps.len()]
    }
}

impl Player {
    pub const WEAK: [Self; 5] = [Self::Random, Self::Corner, Self::Greedy, Self::Shallow, Self::Careless];

    /// Plays until no move is left, or for `limit` moves.
    pub fn play(self, engines: &Engines, number: u64, limit: usize) -> Played {
        self.play_with(engines, number, limit, false)
    }

    /// Plays exactly `moves` moves, which may be far more than this player survives. Whenever the game is lost, it takes
    /// some moves back, draws other tiles, and follows hints until it is past its longest try.
    pub fn play_with_undo(self, engines: &Engines, number: u64, moves: usize) -> Played {
        self.play_with(engines, number, moves, true)
    }

    fn play_with(self, engines: &Engines, number: u64, limit: usize, undo: bool) -> Played {
        let mut random = StdRng::seed_from_u64(number);
        let mut game = Game::new(Seed::new(random.random()));
        let mut played = Played { states: vec![game], steps: Vec::new() };
        let mut longest = 0;
        while played.steps.len() < limit {
            let player = if played.steps.len() < longest { Self::Hints } else { self };
            if let Some(direction) = player.choose(engines, game.board(), &mut random) {
                played.steps.push((direction, game.play(direction).expect("players choose moves").spawn));
                played.states.push(game);
            } else if undo {
                longest = longest.max(played.steps.len() + 1);
                // Mostly a few moves, and now and then enough to get out of a hopeless game.
                let back = (5.0 / random.random::<f64>()) as usize;
                played.steps.truncate(played.steps.len().saturating_sub(back.min(300)));
                played.states.truncate(played.steps.len() + 1);
                let then = played.last();
                game = Game::resume(Seed::new(random.random()), then.board(), then.score(), then.turn());
            } else {
                break;
            }
        }
        played
    }

    fn choose(self, engines: &Engines, board: Board, random: &mut StdRng) -> Option<Direction> {
        let ask = |engine, depth| engines.analyse(board, engine, depth, &mut || false).best();
        let order = [Direction::Down, Direction::Left, Direction::Right, Direction::Up].into_iter();
        let mut pushes = order.filter_map(|direction| Some((direction, board.push(direction)?.gained)));
        match self {
            Self::Careless if random.random_bool(0.9) => ask(Engine::Network, Some(1)),
            Self::Random | Self::Careless => board.legal_moves().choose(random),
            Self::Corner => pushes.next().map(|(direction, _)| direction),
            Self::Greedy => pushes.rev().max_by_key(|&(_, gained)| gained).map(|(direction, _)| direction),
            Self::Shallow => ask(Engine::Heuristic, Some(1)),
            Self::Hints => ask(Engine::Network, None),
        }
    }
}
