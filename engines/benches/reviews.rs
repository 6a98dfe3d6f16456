//! Measures the figures of docs/reviews.md: `cargo bench -p twenty48-engines --bench reviews [-- hints|weak|time]`.

#[path = "../tests/engines/players.rs"]
mod players;

use std::process::ExitCode;

use cpu_time::ThreadTime;
use players::{Played, Player};
use twenty48_engines::{Engines, Review, Reviewer};

const HINT_GAMES: u64 = 5;
const WEAK_GAMES: u64 = 100;
const COLLAPSE_MOVES: usize = 40;
/// For each length of game, its limit in seconds and how many games are timed.
const TIMED: [(usize, f64, u64); 2] = [(1_000, 1.0, 10), (20_000, 10.0, 3)];

/// Prints some figures, and says whether they are within their limits.
type Part = fn(&Engines) -> bool;

fn main() -> ExitCode {
    let asked: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let parts: [(&str, Part); 3] = [("hints", hints), ("weak", weak), ("time", time)];
    if let Some(unknown) = asked.iter().find(|asked| parts.iter().all(|(name, _)| name != asked)) {
        eprintln!("{unknown} is not hints, weak or time");
        return ExitCode::FAILURE;
    }
    let chosen = parts.iter().filter(|(name, _)| asked.is_empty() || asked.iter().any(|asked| asked == name));
    let missed: Vec<_> = chosen.filter(|(_, part)| !part(&Engines::built_in())).map(|(name, _)| name).collect();
    if !missed.is_empty() {
        eprintln!("outside the limits: {missed:?}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

struct Measured {
    review: Review,
    seconds: f64,
    nodes: u64,
    unconfirmed: usize,
}

fn measure(engines: &Engines, game: &Played) -> Measured {
    // A process unpacks the network once, at its first search, and that is no part of a review.
    engines.analyse(game.board(0), engines.strongest(), Some(1), &mut || false);
    let started = ThreadTime::now();
    let mut reviewer = Reviewer::new(engines.clone(), game.board(0), &game.steps).expect("the game is legal");
    let review = std::iter::repeat_with(|| reviewer.advance(&mut || ())).flatten().next().expect("a review ends");
    let seconds = started.elapsed().as_secs_f64();
    Measured { review, seconds, nodes: reviewer.nodes(), unconfirmed: reviewer.unconfirmed() }
}

/// The mean and its standard error.
fn mean(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let count = values.clone().count() as f64;
    let mean = values.clone().sum::<f64>() / count;
    (mean, (values.map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0) / count).sqrt())
}

fn hints(engines: &Engines) -> bool {
    let (mut moves, mut mistakes, mut accuracy) = (0, 0, 100.0_f64);
    for number in 0..HINT_GAMES {
        let game = Player::Hints.play(engines, number, usize::MAX);
        let review = measure(engines, &game).review;
        moves += game.steps.len();
        mistakes += review.mistakes.len();
        accuracy = accuracy.min(review.accuracy);
    }
    println!(
        "Default hints: {mistakes} mistakes in {HINT_GAMES} whole games, {moves} moves; least accuracy {accuracy}\n"
    );
    mistakes == 0
}

fn weak(engines: &Engines) -> bool {
    println!("Player    Games  Collapse named  Turning point  Mean score    Accuracy  Moments  Slowest");
    let all_named = Player::WEAK.map(|player| {
        let games: Vec<_> = (0..WEAK_GAMES).map(|number| player.play(engines, number, usize::MAX)).collect();
        let measured: Vec<_> = games.iter().map(|game| measure(engines, game)).collect();
        let reviews = measured.iter().map(|measured| &measured.review);
        let names_collapse = |&(game, review): &(&Played, &Review)| {
            review.moments.iter().any(|moment| moment.turn as usize + COLLAPSE_MOVES >= game.steps.len())
        };
        let named = games.iter().zip(reviews.clone()).filter(names_collapse).count();
        let turned = reviews.clone().filter(|review| review.turning_point.is_some()).count();
        let (score, _) = mean(games.iter().map(|game| game.last().score().into()));
        let (accuracy, error) = mean(reviews.clone().map(|review| review.accuracy));
        let (moments, _) = mean(reviews.map(|review| review.moments.len() as f64));
        let slowest = measured.iter().map(|measured| measured.seconds).fold(0.0, f64::max);
        let player = format!("{player:?}");
        println!(
            "{player:<9} {WEAK_GAMES:>5} {named:>15} {turned:>14} {score:>11.0}  {accuracy:.1} ± {error:.1} \
             {moments:>8.1} {slowest:>6.2} s"
        );
        named == games.len()
    });
    println!();
    !all_named.contains(&false)
}

fn time(engines: &Engines) -> bool {
    println!("Player    Moves  Games  Processor time   Slowest  Mean nodes  Doubts left unconfirmed");
    let mut within = true;
    for (moves, limit, games) in TIMED {
        for player in [Player::Shallow, Player::Careless, Player::Hints] {
            let review = |number| measure(engines, &player.play_with_undo(engines, number, moves));
            let measured: Vec<_> = (0..games).map(review).collect();
            let (seconds, error) = mean(measured.iter().map(|measured| measured.seconds));
            let slowest = measured.iter().map(|measured| measured.seconds).fold(0.0, f64::max);
            let (nodes, _) = mean(measured.iter().map(|measured| measured.nodes as f64));
            let (unconfirmed, _) = mean(measured.iter().map(|measured| measured.unconfirmed as f64));
            let player = format!("{player:?}");
            println!(
                "{player:<8} {moves:>6} {games:>6}   {seconds:.2} ± {error:.2} s {slowest:>7.2} s {nodes:>11.0} \
                 {unconfirmed:>24.0}"
            );
            within &= slowest < limit;
        }
    }
    within
}
