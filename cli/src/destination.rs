//! Writes an export to standard output or to a file, in such a way that one that is cut off does not look whole.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use anyhow::{Context, anyhow};

use crate::signals;

const PIECE_BYTES: usize = 64 << 10;
/// A piece stops this far short of the end of its last line, so even a program that is killed leaves a broken line.
const HELD_BACK_BYTES: usize = 2;
const CUT_OFF: &str = "This export was cut off here.";

/// Takes whole lines, and writes them in large pieces.
pub struct Lines<'a> {
    output: &'a mut dyn Write,
    pending: Vec<u8>,
}

impl Lines<'_> {
    pub fn add(&mut self, lines: &[u8]) -> io::Result<()> {
        self.pending.extend_from_slice(lines);
        if self.pending.len() < PIECE_BYTES { Ok(()) } else { self.write(self.pending.len() - HELD_BACK_BYTES) }
    }

    fn write(&mut self, bytes: usize) -> io::Result<()> {
        self.output.write_all(self.pending.drain(..bytes).as_slice())?;
        self.output.flush()
    }
}

/// The path that the user gave, unless it stands for standard output.
pub fn file_of(path: Option<&Path>) -> Option<&Path> {
    path.filter(|path| !["-", "/dev/stdout", "/dev/fd/1"].map(Path::new).contains(path))
}

/// Sends the lines that `produce` adds to the file at `path`, or with none to standard output. The file is made or replaced
/// only when all of them have come.
pub async fn deliver(
    path: Option<&Path>,
    produce: impl AsyncFnOnce(&mut Lines) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let path = file_of(path);
    let delivered = match path {
        None => stream(&mut io::stdout(), produce).await,
        // A pipe or a device must not be replaced by a file.
        Some(path) if path.exists() && !path.is_file() => {
            async { stream(&mut File::create(path)?, produce).await }.await
        }
        Some(path) => replace(path, produce).await,
    };
    delivered.or_else(|error| match error.downcast_ref::<io::Error>().map(io::Error::kind) {
        // The reader has gone away, as `head` does.
        Some(io::ErrorKind::BrokenPipe) => Ok(()),
        Some(_) => Err(error.context(format!("cannot write {}", path.unwrap_or(Path::new("the output")).display()))),
        None => Err(error),
    })
}

async fn stream(
    output: &mut dyn Write,
    produce: impl AsyncFnOnce(&mut Lines) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut lines = Lines { output, pending: Vec::new() };
    let produced = produce(&mut lines).await;
    if produced.is_err() && !lines.pending.is_empty() {
        lines.pending.extend_from_slice(CUT_OFF.as_bytes());
    }
    let written = lines.write(lines.pending.len());
    produced.and(written.map_err(Into::into))
}

async fn replace(path: &Path, produce: impl AsyncFnOnce(&mut Lines) -> anyhow::Result<()>) -> anyhow::Result<()> {
    // If the path is a link, the file that it leads to is the one to replace.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().context("a file is in a folder")?;
    let stop = signals::stop()?;
    let mut partial = tempfile::Builder::new()
        .prefix("twenty48-")
        .suffix(".partial")
        .make_in(folder, |path| File::create_new(path))?;
    if let Ok(old) = fs::metadata(&path) {
        partial.as_file().set_permissions(old.permissions())?;
    }
    tokio::select! {
        streamed = stream(partial.as_file_mut(), produce) => streamed?,
        () = stop => return Err(anyhow!("stopped before the end, so {} was not written", path.display())),
    }
    partial.as_file().sync_all()?;
    Ok(partial.persist(&path).map(drop).map_err(io::Error::from)?)
}
