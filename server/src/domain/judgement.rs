//! Turns what the engines say of a board or a game into the API's JSON types.

use twenty48_core::{Board, Tile};
use twenty48_engines::{self as engines, Engines};
use twenty48_protocol::{Analysis, CurvePoint, Engine, Mistake, Moment, RatedMove, Review, ReviewedGame, Step};
use twenty48_record::Record;

use super::error::Error;

pub(crate) const NO_MEMORY: Error =
    Error::Unavailable("the `network` engine needs about 300 MB of memory, and this process cannot get that much");

/// Adds the forecasts, which only the network makes.
pub(crate) fn analysis(engines: &Engines, board: Board, analysis: &engines::Analysis) -> Analysis {
    let target = (analysis.engine == engines::Engine::Network).then(|| engines::target(board).value());
    let moves = analysis.moves.iter().map(|rated| {
        let forecast = target.and_then(|_| engines.forecast(board, rated));
        RatedMove {
            direction: rated.direction,
            board: rated.board,
            gained: rated.gained,
            value: rated.value.into(),
            chance: forecast.map(|forecast| chance(forecast.chance)),
            points: forecast.map(|forecast| points(forecast.points)),
        }
    });
    let (engine, moves) = (word(analysis.engine), moves.collect());
    Analysis { engine, depth: analysis.depth, best: analysis.best(), target, moves }
}

pub(crate) fn review(review: &engines::Review) -> Review {
    let mistakes = review.mistakes.iter().map(|mistake| Mistake {
        turn: mistake.turn,
        played: mistake.played,
        best: mistake.best,
        loss: mistake.loss.into(),
    });
    let curve = review.curve.iter().map(|point| CurvePoint {
        turn: point.turn,
        score: point.score,
        value: point.value.into(),
        target: point.target.value(),
        chance: point.chance.map(chance),
        expected_score: point.expected_score.map(points),
    });
    let moments = review.moments.iter().map(|moment| Moment {
        turn: moment.turn,
        kind: moment.kind.name().parse().expect("the API has a word for every kind of moment"),
        played: moment.played,
        best: moment.best,
        reason: moment.reason.clone(),
        target: moment.target.value(),
        chance_before: moment.chance_before.map(chance),
        chance_after: moment.chance_after.map(chance),
    });
    Review {
        engine: word(review.engine),
        accuracy: review.accuracy,
        mistakes: mistakes.collect(),
        curve: curve.collect(),
        moments: moments.collect(),
        turning_point: review.turning_point,
        summary: review.summary.clone(),
    }
}

/// The reply of `POST /reviews`, for a program that has reviewed the game itself.
pub fn reviewed_game(record: &Record, judged: &engines::Review) -> ReviewedGame {
    game_with(record, review(judged))
}

pub(crate) fn game_with(record: &Record, review: Review) -> ReviewedGame {
    let steps = record.steps.iter().map(|&(direction, spawn)| Step { direction, spawn: spawn.into() }).collect();
    let max_tile = record.last.max_tile().map_or(0, Tile::value);
    ReviewedGame { start: record.start, steps, score: record.score, max_tile, review }
}

fn word(engine: engines::Engine) -> Engine {
    engine.name().parse().expect("the API has a word for every engine")
}

/// Four decimals, since further ones would only be noise. Rounding never makes a chance certain or impossible.
fn chance(chance: f32) -> f64 {
    let rounded = (f64::from(chance) * 1e4).round() / 1e4;
    if 0.0 < chance && chance < 1.0 { rounded.clamp(0.0001, 0.9999) } else { rounded }
}

fn points(points: f32) -> f64 {
    f64::from(points).round()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_certainty_is_rounded_to_0_or_1() {
        assert_eq!([0.0, 0.00004, 0.97, 0.99996, 1.0].map(chance), [0.0, 0.0001, 0.97, 0.9999, 1.0]);
    }
}
