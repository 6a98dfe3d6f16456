//! Turns what the engines say of a board or a game into the API's JSON types.

use twenty48_core::Board;
use twenty48_engines::{self as engines, Engines};
use twenty48_protocol::{Analysis, Engine, RatedMove};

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

pub(crate) fn word(engine: engines::Engine) -> Engine {
    engine.name().parse().expect("the API has a word for every engine")
}

/// Four decimals, since further ones would only be noise.
fn chance(chance: f32) -> f64 {
    (f64::from(chance) * 1e4).round() / 1e4
}

fn points(points: f32) -> f64 {
    f64::from(points).round()
}
