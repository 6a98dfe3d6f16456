//! Lays out boards and reviews as plain text.

use indicatif::HumanCount;
use twenty48_core::Board;
use twenty48_engines::{Moment, MomentKind, Review};
use twenty48_record::Record;

const COLUMNS: usize = 80;
/// A chance that changes by less than this is not worth showing.
const LEAST_CHANGE: f32 = 0.02;

/// A board's rows, with each cell this wide.
pub fn rows(board: Board, width: usize) -> [String; 4] {
    let cell = |value: u32| format!("{:>width$}", if value == 0 { ".".into() } else { value.to_string() });
    board.values().map(|row| row.map(cell).concat())
}

pub fn review(record: &Record, review: &Review) -> String {
    let mut parts = vec![wrap(&review.summary)];
    if !record.steps.is_empty() {
        // Rounded down, so that only a game with no mistake shows 100.
        parts.push(wrap(&format!(
            "Accuracy: {}. The engine's move every time gives 100, and its last choice 0. A move counts for more when \
             more was at stake.",
            review.accuracy.floor()
        )));
    }
    let boards: Vec<_> = record.boards().collect();
    for moment in &review.moments {
        let turning = if review.turning_point == Some(moment.turn) { ", the turning point" } else { "" };
        let (number, kind) = (HumanCount(u64::from(moment.turn) + 1), moment.kind.name().replace('_', " "));
        let (words, pictures) = (wrap(&explanation(moment)), pictures(moment, &boards[moment.turn as usize..]));
        parts.push(format!("Move {number}: {kind}{turning}\n{words}\n\n{pictures}"));
    }
    parts.join("\n\n")
}

fn explanation(moment: &Moment) -> String {
    let percent = |chance: f32| match (100.0 * chance).round() {
        ..1.0 => "under 1%".into(),
        100.0.. => "over 99%".into(),
        whole => format!("{whole}%"),
    };
    match moment.chance_before.zip(moment.chance_after) {
        Some((before, after)) if before - after >= LEAST_CHANGE => {
            let (Moment { reason, target, .. }, before, after) = (moment, percent(before), percent(after));
            format!("{reason} The engine's chance of making {target} fell from {before} to {after}.")
        }
        _ => moment.reason.clone(),
    }
}

/// Three boards side by side. `boards` starts with the one on which the moment's move was made.
fn pictures(moment: &Moment, boards: &[Board]) -> String {
    let after = |direction| boards[0].push(direction).expect("a review names only legal moves").board;
    let third = match moment.kind {
        MomentKind::BadLuck => ("With the new tile".into(), boards[1]),
        _ => (format!("Better: {}", moment.best), after(moment.best)),
    };
    let pictures = [("Before".into(), boards[0]), (format!("Played: {}", moment.played), after(moment.played)), third];
    let digits = pictures.iter().filter_map(|(_, board)| Some(board.max_tile()?.to_string().len())).max();
    let width = digits.unwrap_or(0).max(4) + 1;
    let columns =
        pictures.map(|(title, board): (String, _)| (format!("{title:^0$}", 4 * width + 2), rows(board, width)));
    let titles = columns.each_ref().map(|(title, _)| &**title).join("  ").trim_end().to_owned();
    let lines = (0..4).map(|row| columns.each_ref().map(|(_, rows)| &*rows[row]).join("   |"));
    [titles].into_iter().chain(lines).collect::<Vec<_>>().join("\n")
}

/// Breaks lines between words. A review's text is ASCII, so its bytes are its columns.
fn wrap(text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + 1 + word.len() <= COLUMNS => *line += &format!(" {word}"),
            _ => lines.push(word.into()),
        }
    }
    lines.join("\n")
}
