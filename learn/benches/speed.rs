//! Moves a second on one core, for the four 6-tuples of the `server` recipe: `cargo bench -p twenty48-learn`.
//!
//! The network is trained for a while first, since an untrained one plays short games and touches few weights.

use std::error::Error;

use cpu_time::ProcessTime;
use twenty48_ai::{Settings, search};
use twenty48_core::{Game, Seed, Tile};
use twenty48_engines::{Instructions, Network};
use twenty48_learn::{Design, Method, Trainer};

const WARM_UP_MOVES: u64 = 40_000_000;
const TIMED_MOVES: u64 = 5_000_000;

fn main() -> Result<(), Box<dyn Error>> {
    let tuples = ["012345", "456789", "012456", "45689a"].map(str::parse).into_iter().collect::<Result<_, _>>()?;
    let largest_tile = Tile::new(16384).ok_or("no tile")?;
    let mut trainer = Trainer::new(Design { tuples, optimism: 0, largest_tile, baseline: false })?;
    let method = Method { rate: 1.0, drills: false, restarts: 0, instructions: Instructions::best() };
    trainer.train(WARM_UP_MOVES, method);
    let file = trainer.pack(usize::MAX)?.bytes;

    println!("Millions of moves a second of processor time");
    println!("{:<10}{:>10}{:>20}{:>20}", "", "training", "depth 1, 16 games", "depth 1, 1 game");
    for instructions in Instructions::available() {
        let training = speed(|| trainer.train(TIMED_MOVES, Method { instructions, ..method }).moves);
        let side_by_side = speed(|| trainer.train(TIMED_MOVES, Method { instructions, rate: 0.0, ..method }).moves);
        let network = Network::parse(&file)?.with_instructions(instructions);
        let alone = speed(|| play_real_games(&network));
        println!("{:<10}{training:>10.2}{side_by_side:>20.2}{alone:>20.2}", instructions.name());
    }
    Ok(())
}

fn speed(work: impl FnOnce() -> u64) -> f64 {
    let started = ProcessTime::now();
    work() as f64 / 1e6 / started.elapsed().as_secs_f64()
}

/// Plays the way hints do: through the search, with the full rules and tiles from the game's seed. Returns the moves made.
fn play_real_games(network: &Network) -> u64 {
    let play = |seed| {
        let mut game = Game::new(Seed::new([seed; 32]));
        while let Some(best) = search(game.board(), network, Settings::exact(1), &mut [], &mut |_| false).best() {
            game.play(best);
        }
        u64::from(game.turn())
    };
    (0..=u8::MAX).map(play).sum()
}
