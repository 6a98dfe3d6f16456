//! `twenty48 ai train`: runs a trainer in short rounds, and between them reports, saves and looks for Ctrl-C.

mod files;
mod options;

use std::{
    fs,
    io::{self, Write},
    path::{self, Path},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use anyhow::{Context, bail, ensure};
use indicatif::{DecimalBytes, HumanCount, ProgressBar, ProgressStyle};
pub use options::Arguments;
use signal_hook::consts::{SIGINT, SIGTERM};
use twenty48_core::Tile;
use twenty48_learn::{Design, Fitting, Tally, TrainError, Trainer};

use self::files::Curve;

/// The moves that each thread plays in a round. They take a fraction of a second, so Ctrl-C acts promptly.
const ROUND_MOVES: u64 = 500_000;
const CURVE_ROWS: u64 = 50;
/// The most moves between two rows of the learning curve. A long run gets more than `CURVE_ROWS` rows,
/// so that it shows progress within a minute or so.
const MOST_ROW_MOVES: u64 = 200_000_000;

pub fn run(mut arguments: Arguments) -> anyhow::Result<()> {
    let checkpoint = arguments.checkpoint();
    let apart = path::absolute(&checkpoint)? != path::absolute(&arguments.out)?;
    ensure!(apart, "the checkpoint and the weights must be two files");
    if let Some(fitting) = arguments.fitting()
        && arguments.only_fits()
        && !checkpoint.exists()
        && arguments.out.exists()
    {
        return fit_file(&arguments.out, fitting);
    }
    let mut curve = Curve::lock(&checkpoint)?;
    files::check_weights_path(&arguments.out)?;
    let mut trainer = open_trainer(&mut arguments, &checkpoint)?;
    let fit_bytes = arguments.fitting().map_or(0, |_| Fitting::FILE_BYTES);
    let least_bytes = trainer.least_file_bytes() + fit_bytes;
    if arguments.max_bytes() < least_bytes {
        bail!("--max-size is too small: {}", TrainError::FileTooSmall(least_bytes));
    }
    curve.rewind_to(trainer.moves())?;
    if trainer.moves() < arguments.moves() {
        train(&mut trainer, &arguments, &checkpoint, &mut curve)?;
    }

    let mut packed = trainer.pack(arguments.max_bytes() - fit_bytes)?;
    if let Some(fitting) = arguments.fitting() {
        say("The training is saved.");
        packed.bytes = fitted(&packed.bytes, fitting)?;
    }
    // Two paths can name one file, through a link or where letter case is ignored. This keeps the checkpoint if so.
    files::check_weights_path(&arguments.out)?;
    files::replace(&arguments.out, |file| file.write_all(&packed.bytes))?;
    say(&format!(
        "Wrote {}: {}, with {} of the {} weights met in {} moves. The learning curve is in {}.",
        arguments.out.display(),
        DecimalBytes(packed.bytes.len() as u64),
        HumanCount(packed.kept as u64),
        HumanCount(packed.met as u64),
        HumanCount(trainer.moves()),
        curve.path.display(),
    ));
    if arguments.fitting().is_none() {
        say("It gives no forecasts, since --fit was not given.");
    }
    Ok(())
}

/// Gives a weights file a new fit, and leaves its weights as they are.
fn fit_file(path: &Path, fitting: Fitting) -> anyhow::Result<()> {
    files::check_weights_path(path)?;
    let fit = || fitted(&fs::read(path)?, fitting);
    let bytes = fit().with_context(|| format!("cannot fit {}", path.display()))?;
    files::replace(path, |file| file.write_all(&bytes))?;
    say(&format!("Wrote {}, with the same weights and a new fit.", path.display()));
    Ok(())
}

fn fitted(weights: &[u8], fitting: Fitting) -> anyhow::Result<Vec<u8>> {
    say(&format!("Fitting the forecasts to {} playouts of each stretch.", fitting.playouts));
    say("If the fit is stopped, it starts again from its beginning.");
    let progress = progress_bar(Fitting::STEPS as u64)?;
    let bytes = fitting.fitted(weights, &|| progress.inc(1));
    progress.finish_and_clear();
    Ok(bytes?)
}

fn open_trainer(arguments: &mut Arguments, checkpoint: &Path) -> anyhow::Result<Trainer> {
    let Some(mut trainer) = files::resume(checkpoint)? else {
        ensure!(arguments.moves() > 0, "there is no checkpoint to pack at {}", checkpoint.display());
        return Ok(Trainer::new(arguments.new_design())?);
    };
    let wanted = arguments.resumed_design(trainer.design());
    trainer.set_largest_tile(wanted.largest_tile)?;
    ensure!(
        wanted == *trainer.design(),
        "{} was started with {}, which cannot change; for a new network, name another --out or --checkpoint",
        checkpoint.display(),
        as_options(trainer.design()),
    );
    say(&format!("Carrying on from {}, after {} moves.", checkpoint.display(), HumanCount(trainer.moves())));
    Ok(trainer)
}

fn train(trainer: &mut Trainer, arguments: &Arguments, checkpoint: &Path, curve: &mut Curve) -> anyhow::Result<()> {
    let (goal, threads, method) = (arguments.moves(), arguments.threads(), arguments.method());
    let interrupted = watch_for_interrupt()?;
    trainer.seat_players(threads, arguments.seed);
    say(&format!("Training {} --threads {threads}, on {}.", as_options(trainer.design()), method.instructions.name()));
    say(&format!(
        "{:>15}{:>10}{:>12}{:>8}{:>8}{:>8}{:>8}{:>12}",
        "moves", "games", "mean score", 2048, 8192, 16384, 32768, "moves/s"
    ));
    let progress = progress_bar(goal)?.with_position(trainer.moves());
    progress.reset_eta();

    let row_moves = (goal / CURVE_ROWS).clamp(ROUND_MOVES, MOST_ROW_MOVES);
    let (mut row, mut row_started, mut saved) = (Tally::default(), Instant::now(), Instant::now());
    loop {
        row.add(&trainer.train((goal - trainer.moves()).min(ROUND_MOVES * threads as u64), method));
        progress.set_position(trainer.moves());
        let ending = trainer.moves() >= goal || interrupted.load(Relaxed);
        if ending || row.moves >= row_moves {
            curve.add(trainer.moves(), &row)?;
            progress.suspend(|| say(&as_row(trainer.moves(), &row, row_started.elapsed())));
            (row, row_started) = (Tally::default(), Instant::now());
        }
        if ending || saved.elapsed().as_secs() >= arguments.checkpoint_every.into() {
            files::replace(checkpoint, |file| trainer.save(file))?;
            saved = Instant::now();
        }
        if ending {
            progress.finish_and_clear();
            let path = checkpoint.display();
            ensure!(trainer.moves() >= goal, "interrupted; all is saved in {path}, and the same command carries on");
            // All is saved, so from here on the first signal may end the program.
            interrupted.store(true, Relaxed);
            return Ok(());
        }
    }
}

fn progress_bar(steps: u64) -> anyhow::Result<ProgressBar> {
    let style = ProgressStyle::with_template("{bar:30} {percent}% in {elapsed}, {eta} to go")?;
    Ok(ProgressBar::new(steps).with_style(style))
}

/// The first signal asks for a checkpoint. A second ends the program at once.
fn watch_for_interrupt() -> io::Result<Arc<AtomicBool>> {
    let interrupted = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, interrupted.clone())?;
        signal_hook::flag::register(signal, interrupted.clone())?;
    }
    Ok(interrupted)
}

fn as_options(Design { tuples, optimism, baseline, .. }: &Design) -> String {
    let tuples: Vec<_> = tuples.iter().map(ToString::to_string).collect();
    let recipe = if *baseline { "--recipe large " } else { "" };
    format!("{recipe}--tuples {} --optimism {optimism}", tuples.join(","))
}

fn as_row(moves: u64, tally: &Tally, time: Duration) -> String {
    let count = |value: u64| HumanCount(value).to_string();
    let tiles = [2048, 8192, 16384, 32768].into_iter().filter_map(Tile::new);
    let shares: String = tiles.map(|tile| format!("{:7.1}%", 100.0 * tally.share_reaching(tile))).collect();
    let (mean, speed) = (tally.mean_score().round() as u64, (tally.moves as f64 / time.as_secs_f64()) as u64);
    format!("{:>15}{:>10}{:>12}{shares}{:>12}", count(moves), count(tally.games), count(mean), count(speed))
}

/// A closed pipe must not cost hours of training, so a line that cannot be written is dropped.
fn say(line: &str) {
    let _ = writeln!(io::stdout(), "{line}");
}
