//! Writes the numbers, tiles and cells of a review's sentences.

use twenty48_core::{Cell, Tile};

/// A whole number with commas between its thousands.
pub(super) fn number(value: usize) -> String {
    match value {
        ..1000 => value.to_string(),
        _ => format!("{},{:03}", number(value / 1000), value % 1000),
    }
}

/// A count of things whose plural ends in s, such as "1 free cell" or "2 free cells".
pub(super) fn counted(count: usize, thing: &str) -> String {
    format!("{} {thing}{}", number(count), if count == 1 { "" } else { "s" })
}

/// A move by its number. People count moves from 1, and turns count from 0.
pub(super) fn move_name(turn: usize) -> String {
    format!("move {}", number(turn + 1))
}

/// Whether a probability is 1, but for the rounding of the sum that gave it.
pub(super) fn is_certain(probability: f64) -> bool {
    probability > 1.0 - 1e-9
}

/// A whole percentage, which is 0 or 100 only for what is impossible or certain.
pub(super) fn percent(probability: f64) -> String {
    match (100.0 * probability).round() {
        0.0 if probability > 0.0 => "under 1%".into(),
        100.0 if !is_certain(probability) => "over 99%".into(),
        whole => format!("{whole}%"),
    }
}

/// A forecast's chance, which is never said to be impossible or certain.
pub(super) fn estimate(chance: f32) -> String {
    percent(chance.clamp(0.001, 0.999).into())
}

/// A tile with its article, such as "a 4" or "an 8".
pub(super) fn a_tile(tile: Tile) -> String {
    format!("{} {tile}", if matches!(tile.value(), 8 | 8192) { "an" } else { "a" })
}

/// A cell as people count, from 1 and from the top left.
pub(super) fn place(cell: Cell) -> String {
    format!("row {}, column {}", cell.row() + 1, cell.col() + 1)
}
