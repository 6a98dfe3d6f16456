//! Measures an engine's strength and speed over whole games.

use std::{
    num::{NonZeroU32, NonZeroUsize},
    sync::atomic::{AtomicU64, Ordering},
    thread,
};

use cpu_time::ThreadTime;
use hdrhistogram::Histogram;
use twenty48_core::{Game, Seed, Tile};
use twenty48_engines::{Engine, Engines, Platform};

/// The precision of the percentiles.
const SIGNIFICANT_DIGITS: u8 = 3;

/// The games to play. The same settings give the same games on any number of threads.
#[derive(Clone, Copy, Debug)]
pub struct Bench {
    /// The engine that plays.
    pub engine: Engine,
    /// Whether it plays as on the handheld, with that device's depths, node budget and table.
    pub handheld: bool,
    /// One depth for every move, in place of the engine's own choice.
    pub depth: Option<u8>,
    /// Ends each game once it makes this tile, which is a quicker way to measure how often the tile is reached.
    pub until: Option<Tile>,
    /// How many games.
    pub games: NonZeroU32,
    /// Picks the set of games. Different seeds share no game.
    pub seed: u64,
    /// How many games run at once.
    pub threads: NonZeroUsize,
}

/// What a [`Bench`] measured.
#[derive(Clone, Debug, PartialEq)]
pub struct BenchReport {
    /// The mean of the final scores.
    pub mean_score: f64,
    /// The standard error of that mean, or `None` after a single game.
    pub standard_error: Option<f64>,
    /// The highest final score.
    pub best_score: u32,
    /// The share of games that made each tile, from the largest that all made to the largest that any did.
    pub reached: Vec<(Tile, f64)>,
    /// The moves of all games.
    pub moves: u64,
    /// The processor time of a move, so other load on the machine barely counts.
    pub move_nanoseconds: Spread,
    /// The boards that a move's search looked at.
    pub move_nodes: Spread,
}

/// The distribution of a quantity over all moves, to three significant digits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    /// The mean.
    pub mean: f64,
    /// Half of the moves take no more.
    pub median: u64,
    /// 99 moves in 100 take no more.
    pub p99: u64,
    /// No move takes more.
    pub max: u64,
}

impl Spread {
    fn of<'a>(histograms: impl Iterator<Item = &'a Histogram<u64>>) -> Self {
        let all = histograms.fold(histogram(), |all, one| all + one);
        Self { mean: all.mean(), median: all.value_at_quantile(0.5), p99: all.value_at_quantile(0.99), max: all.max() }
    }
}

/// The results of one thread's games.
struct Tally {
    ends: Vec<(u32, Tile)>,
    nanoseconds: Histogram<u64>,
    nodes: Histogram<u64>,
}

fn histogram() -> Histogram<u64> {
    Histogram::new(SIGNIFICANT_DIGITS).expect("a histogram takes up to 5 digits")
}

impl Bench {
    /// Plays the games, and calls `finished` with each as it ends.
    pub fn run(&self, engines: &Engines, finished: &(dyn Fn(&Game) + Sync)) -> BenchReport {
        let next_game = AtomicU64::new(0);
        let work = || {
            let mut tally = Tally { ends: Vec::new(), nanoseconds: histogram(), nodes: histogram() };
            let claimed = std::iter::repeat_with(|| next_game.fetch_add(1, Ordering::Relaxed));
            for index in claimed.take_while(|&index| index < self.games.get().into()) {
                finished(&self.play(engines, index, &mut tally));
            }
            tally
        };
        let tallies: Vec<Tally> = thread::scope(|scope| {
            let threads = self.threads.get().min(self.games.get() as usize);
            let threads: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
            threads.into_iter().map(|thread| thread.join().expect("a game does not panic")).collect()
        });
        report(&tallies)
    }

    fn play(&self, engines: &Engines, index: u64, tally: &mut Tally) -> Game {
        let platform = if self.handheld { Platform::Handheld } else { Platform::Desktop };
        let mut seed = [0; 32];
        seed[..8].copy_from_slice(&self.seed.to_le_bytes());
        seed[8..16].copy_from_slice(&index.to_le_bytes());
        let mut game = Game::new(Seed::new(seed));
        let mut started = ThreadTime::now();
        while self.until.is_none_or(|goal| game.board().max_tile() < Some(goal)) {
            let outcome = engines.search(game.board(), self.engine, platform, self.depth, &mut || false);
            let Some(direction) = outcome.best() else { break };
            game.play(direction);
            // This clock is a system call, so one reading ends a move and starts the next.
            let now = ThreadTime::now();
            tally.nanoseconds += now.duration_since(started).as_nanos() as u64;
            tally.nodes += u64::from(outcome.nodes);
            started = now;
        }
        tally.ends.push((game.score(), game.board().max_tile().expect("a game starts with tiles")));
        game
    }
}

fn report(tallies: &[Tally]) -> BenchReport {
    let mut ends: Vec<_> = tallies.iter().flat_map(|tally| &tally.ends).copied().collect();
    // Sorted, so that the sums round the same way whichever thread played which game.
    ends.sort_unstable();
    let games = ends.len() as f64;
    let scores = ends.iter().map(|&(score, _)| f64::from(score));
    let mean_score = scores.clone().sum::<f64>() / games;
    let squares: f64 = scores.map(|score| (score - mean_score).powi(2)).sum();

    let share = |tile: Tile| ends.iter().filter(|&&(_, largest)| largest >= tile).count() as f64 / games;
    let mut reached: Vec<_> =
        (1..).map_while(Tile::from_exponent).map(|tile| (tile, share(tile))).filter(|tile| tile.1 > 0.0).collect();
    reached.drain(..reached.iter().rposition(|tile| tile.1 == 1.0).unwrap_or(0));

    BenchReport {
        mean_score,
        standard_error: (ends.len() > 1).then(|| (squares / (games - 1.0) / games).sqrt()),
        best_score: ends.last().map_or(0, |&(score, _)| score),
        reached,
        moves: tallies.iter().map(|tally| tally.nodes.len()).sum(),
        move_nanoseconds: Spread::of(tallies.iter().map(|tally| &tally.nanoseconds)),
        move_nodes: Spread::of(tallies.iter().map(|tally| &tally.nodes)),
    }
}
