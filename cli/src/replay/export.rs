//! Verifies a file that has a replay on each line, as an export has. It holds one line at a time.

use std::io::{self, BufRead, BufReader, Read};

use anyhow::{Context, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;
use twenty48_client::protocol::{Replay, read_json};
use twenty48_core::Game;
use twenty48_record::MAX_FILE_BYTES;

/// The lines that are not blank, each with its number. A line that is too long for a replay comes in pieces.
fn lines(source: impl Read) -> impl Iterator<Item = (u64, io::Result<Vec<u8>>)> {
    let mut text = BufReader::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(source));
    let all = std::iter::from_fn(move || {
        let mut line = Vec::new();
        let read = text.by_ref().take(MAX_FILE_BYTES as u64).read_until(b'\n', &mut line);
        read.map(|length| (length > 0).then_some(line)).transpose()
    });
    (1..).zip(all).filter(|(_, line)| !line.as_ref().is_ok_and(|line| line.trim_ascii().is_empty()))
}

/// Whether a file that starts with these bytes has a whole object on its first line, and more after it.
pub fn is_export(start: &[u8]) -> bool {
    let mut lines = lines(start).map_while(|(_, line)| line.ok());
    let (Some(first), Some(second)) = (lines.next(), lines.next()) else { return false };
    // The first line may be the damaged one.
    let is_between_objects = first.trim_ascii().ends_with(b"}") && second.trim_ascii().starts_with(b"{");
    is_between_objects || read_json::<Replay>(&first).is_ok()
}

/// Plays each line's game, and gives it to `each` with its replay and the score that the line claims.
pub fn play_each(
    source: impl Read,
    name: &str,
    mut each: impl FnMut(&str, &Replay, Game, Option<u64>) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    #[derive(Deserialize)]
    struct Claim {
        score: u64,
    }
    for (number, line) in lines(source) {
        let (line, place) = (line.with_context(|| format!("cannot read {name}"))?, format!("line {number} of {name}"));
        ensure!(line.len() < MAX_FILE_BYTES, "{place} is not a replay: it is larger than 1 MiB");
        let replay = read_json::<Replay>(&line);
        let is_cut_off = replay.is_err() && !line.trim_ascii().ends_with(b"}");
        ensure!(!is_cut_off, "{place} is not a whole game, so the export was cut off: make it again");
        let replay = replay.with_context(|| format!("{place} is not a replay"))?;
        let game = replay.play().with_context(|| format!("{place} is not a legal game"))?;
        each(&place, &replay, game, read_json::<Claim>(&line).ok().map(|claim| claim.score))?;
    }
    Ok(())
}
