//! Seeds and replays that are the same in every run.

use serde_json::Value;
use twenty48_core::{Direction, Game, Seed};
use twenty48_engines::Engines;
use twenty48_protocol::Replay;

pub fn seed(number: u64) -> Seed {
    let mut bytes = [0xab; 32];
    bytes[..8].copy_from_slice(&number.to_le_bytes());
    Seed::new(bytes)
}

/// A seed whose first board cannot be pushed left, and can be pushed right.
pub fn blocked_seed() -> Seed {
    (0..).map(seed).find(|&seed| Game::new(seed).board().push(Direction::Left).is_none()).unwrap()
}

/// `seed(number)`, played for so many turns and on until it has a score, or to the end.
pub fn replay(number: u64, turns: u32) -> Replay {
    let (mut game, mut moves) = (Game::new(seed(number)), Vec::new());
    while let Some(direction) = game.board().legal_moves().next()
        && (game.turn() < turns || game.score() == 0)
    {
        game.play(direction);
        moves.push(direction);
    }
    Replay::new(game.seed(), moves, false)
}

/// A game of exactly so many moves, by an engine that looks one move ahead. `number` chooses among such games.
pub fn long_replay(number: u64, turns: usize) -> Replay {
    let engines = Engines::built_in();
    let play = |seed| {
        let mut game = Game::new(seed);
        let push = || {
            let best = engines.analyse(game.board(), engines.strongest(), Some(1), &mut || false).best();
            best.inspect(|&direction| _ = game.play(direction))
        };
        Replay::new(seed, std::iter::from_fn(push).take(turns).collect(), true)
    };
    (number * 1000..).map(seed).map(play).find(|replay| replay.moves.len() == turns).unwrap()
}

/// One of the files of answers that another implementation of the rules gave.
pub fn vectors(name: &str) -> Vec<Value> {
    let path = format!("{}/../core/tests/vectors/{name}.jsonl", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
