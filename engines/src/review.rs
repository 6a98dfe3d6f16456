//! Reviews a game: compares each move with the one that the strongest engine prefers.

use twenty48_ai::RatedMove;
use twenty48_core::{Direction, Game, IllegalMove, Seed};

use crate::engines::{Engine, Engines, Platform};

const MAX_CURVE_POINTS: usize = 200;

/// Values that differ by less than this share of their size are a tie. Mirror-image moves add the same numbers in a
/// different order, and the rounding must not make one of them a mistake.
const TIE: f32 = 1e-5;

/// An engine's judgement of a whole game.
#[derive(Clone, Debug, PartialEq)]
pub struct Review {
    /// The engine that judged it.
    pub engine: Engine,
    /// From 0 to 100. Each turn that offered a choice scores 100 for the best move, 0 for the worst, and in proportion
    /// between them. This is their mean, so it is 100 only for a game with no mistake.
    pub accuracy: f64,
    /// The moves where the engine prefers another, in the order played.
    pub mistakes: Vec<Mistake>,
    /// At most 200 evenly spread turns, the first and the last among them.
    pub curve: Vec<CurvePoint>,
}

/// A move that the engine rates lower than the best one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mistake {
    /// The move's index, from 0.
    pub turn: u32,
    /// What the player chose.
    pub played: Direction,
    /// What the engine would have chosen.
    pub best: Direction,
    /// The difference in value, which is more than 0.
    pub loss: f32,
}

/// How a game stood before one of its moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CurvePoint {
    /// The move's index, from 0.
    pub turn: u32,
    /// The score before it.
    pub score: u32,
    /// The value of the best move.
    pub value: f32,
}

impl Engines {
    /// Judges each move with the strongest engine, less deeply in a longer game, so that it takes seconds at most.
    ///
    /// Once `stop` returns true, the moves that remain are judged at depth 1, which takes microseconds each.
    pub fn review(
        &self,
        seed: Seed,
        moves: &[Direction],
        stop: &mut dyn FnMut() -> bool,
    ) -> Result<Review, IllegalMove> {
        let (engine, depth) = (self.strongest(), review_depth(moves.len()));
        let mut review = Review { engine, accuracy: 100.0, mistakes: Vec::new(), curve: Vec::new() };
        let mut curve_turns = curve_turns(moves.len()).peekable();
        let (mut choices, mut given_away) = (0_u32, 0.0);
        let mut stopped = false;
        let mut stop = || {
            stopped = stopped || stop();
            stopped
        };
        let mut game = Game::new(seed);
        for &played in moves {
            let (turn, score) = (game.turn(), game.score());
            let outcome = self.search(game.board(), engine, Platform::Desktop, Some(depth), &mut stop);
            let rated = outcome.moves();
            let chosen = rated.iter().find(|rated| rated.direction == played);
            let chosen = chosen.ok_or(IllegalMove { turn, direction: played })?;
            let (best, worst) = (&rated[0], &rated[rated.len() - 1]);
            choices += u32::from(loss(best, worst).is_some());
            if let Some(loss) = loss(best, chosen) {
                given_away += f64::from(loss / (best.value - worst.value));
                review.mistakes.push(Mistake { turn, played, best: best.direction, loss });
            }
            if curve_turns.next_if_eq(&(turn as usize)).is_some() {
                review.curve.push(CurvePoint { turn, score, value: best.value });
            }
            game.play(played);
        }
        review.accuracy -= 100.0 * given_away / f64::from(choices.max(1));
        Ok(review)
    }
}

/// Each level costs 20 to 40 times the last, so these steps keep a review near 20 million boards at most.
fn review_depth(moves: usize) -> u8 {
    match moves {
        ..=3000 => 3,
        3001..=80_000 => 2,
        _ => 1,
    }
}

fn curve_turns(moves: usize) -> impl Iterator<Item = usize> {
    let points = moves.min(MAX_CURVE_POINTS);
    (0..points).map(move |point| point * (moves - 1) / (points - 1).max(1))
}

/// How much less `other` is worth than `best`, or `None` if they tie.
fn loss(best: &RatedMove, other: &RatedMove) -> Option<f32> {
    Some(best.value - other.value).filter(|&loss| loss > TIE * best.value.abs())
}
