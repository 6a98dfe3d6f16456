//! The files of a training run. None is ever left half written, and no file of another kind is written over.

use std::{
    fs::{self, File, TryLockError},
    io::{self, BufRead, BufReader, BufWriter, ErrorKind, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, bail, ensure};
use twenty48_core::Tile;
use twenty48_learn::{Tally, Trainer, WEIGHTS_MAGIC};

use super::options::with_ending;

const CURVE_HEADER: &str = "moves,games,mean_score,share_2048,share_4096,share_8192,share_16384,share_32768";

/// The trainer in a checkpoint, unless there is no such file.
pub fn resume(path: &Path) -> anyhow::Result<Option<Trainer>> {
    let trainer = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        opened => opened.map_err(Into::into).and_then(|file| Trainer::resume(BufReader::new(file))),
    };
    trainer.map(Some).with_context(|| format!("cannot carry on from {}", path.display()))
}

/// Writes a temporary file and renames it over `path`, so a crash leaves the old one or the new one.
pub fn replace(path: &Path, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> anyhow::Result<()> {
    let partial = with_ending(path, ".partial");
    let written = File::create(&partial).map(BufWriter::new).and_then(|mut file| {
        write(&mut file)?;
        file.into_inner()?.sync_all()?;
        fs::rename(&partial, path)
    });
    if written.is_err() {
        // The first error is the one to report.
        let _ = fs::remove_file(&partial);
    }
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Fails unless `path` can be written and is absent, empty or a weights file. It is first called before training, so
/// that a mistake does not show only hours later.
pub fn check_weights_path(path: &Path) -> anyhow::Result<()> {
    let check = || {
        if path.exists() {
            ensure!(path.is_file(), "it is not a file");
            let mut start = Vec::new();
            File::open(path)?.take(WEIGHTS_MAGIC.len() as u64).read_to_end(&mut start)?;
            ensure!(start.is_empty() || start == WEIGHTS_MAGIC, "it exists, and is not a weights file");
        }
        let partial = with_ending(path, ".partial");
        File::create(&partial)?;
        Ok(fs::remove_file(partial)?)
    };
    check().with_context(|| format!("cannot write {}", path.display()))
}

/// The learning curve, as CSV beside the checkpoint. Its lock keeps a second run away from both.
pub struct Curve {
    file: File,
    pub path: PathBuf,
}

impl Curve {
    pub fn lock(checkpoint: &Path) -> anyhow::Result<Self> {
        let path = with_ending(checkpoint, ".csv");
        // On Windows a lock bars every other handle, and a handle that only appends cannot shorten the file. So this one
        // handle does all the reading and writing.
        let file = File::options().read(true).write(true).create(true).truncate(false).open(&path);
        let file = file.with_context(|| format!("cannot write {}", path.display()))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => bail!("another run is training from {}", checkpoint.display()),
            // A file system with no locks is no reason not to train.
            Ok(()) | Err(TryLockError::Error(_)) => Ok(Self { file, path }),
        }
    }

    /// Drops the rows past `moves`, which a run that was killed wrote after its last checkpoint.
    pub fn rewind_to(&mut self, moves: u64) -> anyhow::Result<()> {
        let rewind = || {
            let mut lines = BufReader::new(&self.file).split(b'\n');
            let Some(header) = lines.next().transpose()? else { return Ok(writeln!(&self.file, "{CURVE_HEADER}")?) };
            let columns = String::from_utf8_lossy(&header);
            ensure!(columns.trim_start_matches('\u{feff}').trim() == CURVE_HEADER, "it is not a learning curve");
            let mut kept = header.len() + 1;
            for line in lines {
                let line = line?;
                let row_moves = String::from_utf8_lossy(&line).split(',').next().and_then(|text| text.parse().ok());
                if row_moves.is_some_and(|row_moves: u64| row_moves > moves) {
                    break;
                }
                kept += line.len() + 1;
            }
            // The last row that is kept may have lost its line break, so that is written again.
            (&self.file).seek(SeekFrom::Start(kept as u64 - 1))?;
            writeln!(&self.file)?;
            Ok(self.file.set_len(kept as u64)?)
        };
        rewind().with_context(|| format!("cannot add to {}", self.path.display()))
    }

    pub fn add(&mut self, moves: u64, tally: &Tally) -> anyhow::Result<()> {
        let shares = (11..=15).filter_map(Tile::from_exponent).map(|tile| format!("{:.4}", tally.share_reaching(tile)));
        let row = format!("{moves},{},{:.0},{}\n", tally.games, tally.mean_score(), Vec::from_iter(shares).join(","));
        self.file.write_all(row.as_bytes()).with_context(|| format!("cannot add to {}", self.path.display()))
    }
}
