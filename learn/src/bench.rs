//! Measures the strength and speed of an engine, or of any other bot, over whole games.

use std::{
    num::{NonZeroU32, NonZeroUsize},
    sync::{Mutex, MutexGuard, OnceLock, PoisonError},
    thread,
    time::Instant,
};

use cpu_time::ThreadTime;
use hdrhistogram::Histogram;
use twenty48_core::{Direction, Game, Seed, Tile};
use twenty48_engines::{Engine, Engines, Forecast, Platform};

use crate::{
    calibration::{self, Calibration},
    playouts::in_parallel,
};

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
    /// Whether to hold forecasts against what happens, in these games and in playouts from weak boards. This is only
    /// meaningful for whole games of the default engine.
    pub forecasts: bool,
    /// How many games.
    pub games: NonZeroU32,
    /// Picks the set of games. Different seeds share no game.
    pub seed: u64,
    /// How many games run at once.
    pub threads: NonZeroUsize,
}

/// The games for a bot to play. They have the same seeds as those of a [`Bench`], whose fields these are.
#[derive(Clone, Copy, Debug)]
pub struct BotBench {
    /// Ends each game once it makes this tile.
    pub until: Option<Tile>,
    /// How many games.
    pub games: NonZeroU32,
    /// Picks the set of games.
    pub seed: u64,
    /// How many games run at once, each with a copy of the bot.
    pub threads: NonZeroUsize,
}

/// One copy of a bot. It chooses a legal move in a game that is not over.
pub type Chooser<E> = Box<dyn FnMut(&Game) -> Result<Direction, E> + Send>;

/// What a [`Bench`] or a [`BotBench`] measured.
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
    /// The time of a move. An engine's is processor time, so other load on the machine barely counts. A bot's is the
    /// time that passes until it answers.
    pub move_nanoseconds: Spread,
    /// The boards that a move's search looked at. Only an engine tells.
    pub move_nodes: Option<Spread>,
    /// How the forecasts turned out, if that was asked for and the weights have a fit.
    pub forecasts: Vec<Calibration>,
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
    /// 999 moves in 1000 take no more.
    pub p999: u64,
    /// No move takes more.
    pub max: u64,
}

impl Spread {
    fn of(all: &Histogram<u64>) -> Self {
        let [median, p99, p999] = [0.5, 0.99, 0.999].map(|share| all.value_at_quantile(share));
        Self { mean: all.mean(), median, p99, p999, max: all.max() }
    }
}

/// The time and the nodes of some moves.
struct Costs {
    nanoseconds: Histogram<u64>,
    nodes: Histogram<u64>,
}

impl Costs {
    fn new() -> Self {
        let histogram = || Histogram::new(SIGNIFICANT_DIGITS).expect("a histogram takes up to 5 digits");
        Self { nanoseconds: histogram(), nodes: histogram() }
    }

    fn add(&mut self, other: &Self) {
        self.nanoseconds += &other.nanoseconds;
        self.nodes += &other.nodes;
    }
}

impl Bench {
    /// Plays the games, and calls `finished` with each as it ends.
    pub fn run(&self, engines: &Engines, finished: &(dyn Fn(&Game) + Sync)) -> BenchReport {
        let (games, costs) = (self.games.get() as usize, Mutex::new(Costs::new()));
        let (ends, mut records, samples): (Vec<_>, Vec<_>, Vec<_>) =
            in_parallel(games, self.seed, self.threads, |index, _| {
                let (game, of_game, forecasts) = self.play(engines, index as u64);
                lock(&costs).add(&of_game);
                finished(&game);
                (end_of(&game), calibration::of_own_game(&forecasts, &game), calibration::samples(&forecasts))
            })
            .into_iter()
            .collect();
        if self.forecasts {
            records.extend(calibration::of_rare_fifths(engines, &samples.concat(), games, self.seed, self.threads));
            records.extend(calibration::of_weak_boards(engines, games, self.seed, self.threads));
        }
        report(ends, &lock(&costs), calibration::summarise(records.iter()))
    }

    fn play(&self, engines: &Engines, index: u64) -> (Game, Costs, Vec<(Game, Forecast)>) {
        let platform = if self.handheld { Platform::Handheld } else { Platform::Desktop };
        let (mut game, mut costs, mut forecasts) = (new_game(self.seed, index), Costs::new(), Vec::new());
        let mut started = ThreadTime::now();
        while is_short_of(self.until, &game) {
            let outcome = engines.search(game.board(), self.engine, platform, self.depth, &mut || false);
            let Some(best) = outcome.moves().first() else { break };
            if self.forecasts {
                forecasts.extend(engines.forecast(game.board(), best).map(|forecast| (game, forecast)));
            }
            game.play(best.direction);
            // This clock is a system call, so one reading ends a move and starts the next.
            let now = ThreadTime::now();
            costs.nanoseconds += now.duration_since(started).as_nanos() as u64;
            costs.nodes += u64::from(outcome.nodes);
            started = now;
        }
        (game, costs, forecasts)
    }
}

impl BotBench {
    /// Plays the games, and calls `finished` with each as it ends. The first error stops them all.
    ///
    /// One copy of the bot is started before the others, so a bot that cannot start fails only once.
    pub fn run<E: Send + Sync>(
        &self,
        start: &(dyn Fn() -> Result<Chooser<E>, E> + Sync),
        finished: &(dyn Fn(&Game) + Sync),
    ) -> Result<BenchReport, E> {
        let (idle, costs, failure) = (Mutex::new(vec![start()?]), Mutex::new(Costs::new()), OnceLock::new());
        let play = |index: usize| {
            let waiting = lock(&idle).pop();
            let mut bot = waiting.map_or_else(start, Ok)?;
            let (mut game, mut of_game) = (new_game(self.seed, index as u64), Costs::new());
            while failure.get().is_none() && is_short_of(self.until, &game) && !game.is_over() {
                let started = Instant::now();
                let direction = bot(&game)?;
                of_game.nanoseconds += started.elapsed().as_nanos() as u64;
                game.play(direction).expect("a bot's move is legal");
            }
            lock(&idle).push(bot);
            lock(&costs).add(&of_game);
            finished(&game);
            Ok(end_of(&game))
        };
        let ends = in_parallel(self.games.get() as usize, self.seed, self.threads, |index, _| {
            failure.get().is_none().then(|| play(index))?.map_err(|error| failure.set(error)).ok()
        });
        // A bot may take a while to end, so all the copies end at once.
        thread::scope(|scope| lock(&idle).drain(..).for_each(|bot| drop(scope.spawn(|| drop(bot)))));
        match failure.into_inner() {
            Some(error) => Err(error),
            None => Ok(report(ends.into_iter().flatten().collect(), &lock(&costs), Vec::new())),
        }
    }
}

/// The game with this index in the set that `set` picks.
fn new_game(set: u64, index: u64) -> Game {
    let mut seed = [0; 32];
    seed[..8].copy_from_slice(&set.to_le_bytes());
    seed[8..16].copy_from_slice(&index.to_le_bytes());
    Game::new(Seed::new(seed))
}

fn is_short_of(goal: Option<Tile>, game: &Game) -> bool {
    goal.is_none_or(|goal| game.board().max_tile() < Some(goal))
}

fn end_of(game: &Game) -> (u32, Tile) {
    (game.score(), game.board().max_tile().expect("a game starts with tiles"))
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

fn report(mut ends: Vec<(u32, Tile)>, costs: &Costs, forecasts: Vec<Calibration>) -> BenchReport {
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
        moves: costs.nanoseconds.len(),
        move_nanoseconds: Spread::of(&costs.nanoseconds),
        move_nodes: (!costs.nodes.is_empty()).then(|| Spread::of(&costs.nodes)),
        forecasts,
    }
}
