//! Writes CSV that opens rightly in a spreadsheet, and in which text that a user chose stays text.
//!
//! ```
//! use twenty48_spreadsheet::{Cell, Sheet};
//!
//! let mut sheet = Sheet::new(["name", "score"]);
//! sheet.push([Cell::text("=1+1"), Cell::value(2048)]);
//! assert_eq!(sheet.take(), "\u{feff}name,score\r\n'=1+1,2048\r\n".as_bytes());
//! ```
//!
//! This crate is internal to twenty48, and its interface may change in any release.

#![warn(missing_docs)]

use std::{fmt::Display, mem};

/// Without it, Excel reads a file in the computer's own code page, and garbles every name that is not ASCII.
const BYTE_ORDER_MARK: &str = "\u{feff}";
/// Excel shows a longer whole number with an exponent.
const MAX_PLAIN_DIGITS: usize = 11;
const MONTHS: &str = "january february march april may june july august september october november december";

/// One field of a row. The default is an empty one.
#[derive(Clone, Debug, Default)]
pub struct Cell(String);

impl Cell {
    /// A value that the program made, such as a number, an id or a time. It is written as it is.
    pub fn value(value: impl Display) -> Self {
        Self(value.to_string())
    }

    /// Text that a user chose. It gets an apostrophe wherever a spreadsheet would otherwise see a formula or a value.
    pub fn text(text: &str) -> Self {
        let mut field = String::from(if starts_formula(text) || changes_as_value(text) { "'" } else { "" });
        for (at, character) in text.char_indices() {
            field.push(character);
            // Where a comma is the decimal sign, Excel starts a new cell at a semicolon, even between our quotes.
            if matches!(character, ';' | '\t' | '\r' | '\n') && starts_formula(&text[at + 1..]) {
                field.push('\'');
            }
        }
        Self(field)
    }
}

/// Spreadsheets may skip spaces and quotes before the sign, and those for East Asia also take its full-width form.
fn starts_formula(text: &str) -> bool {
    let bare = text.trim_start_matches(|character: char| character.is_whitespace() || character == '"');
    bare.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

/// Whether the text could be read as a number, date, time, truth value or error, and then be shown differently, as `007`,
/// `3/4` and `Mar 5` are.
fn changes_as_value(text: &str) -> bool {
    let reads_back =
        text.len() <= MAX_PLAIN_DIGITS && text.parse::<u64>().is_ok_and(|number| number.to_string() == text);
    let text = text.trim().to_lowercase();
    let is_part_of_number = |word: &str| {
        matches!(word, "" | "e" | "am" | "pm")
            || word.len() >= 3 && MONTHS.split(' ').any(|month| month.starts_with(word))
    };
    let is_number = text.contains(char::is_numeric) && text.split(|c: char| !c.is_alphabetic()).all(is_part_of_number);
    is_number && !reads_back || matches!(&*text, "true" | "false") || text.starts_with('#')
}

/// A CSV file with `COLUMNS` columns, in UTF-8 with CRLF line ends.
#[derive(Debug)]
pub struct Sheet<const COLUMNS: usize> {
    bytes: Vec<u8>,
}

impl<const COLUMNS: usize> Sheet<COLUMNS> {
    /// Starts a file with its row of headings.
    pub fn new(headings: [&str; COLUMNS]) -> Self {
        let mut sheet = Self { bytes: BYTE_ORDER_MARK.into() };
        sheet.push(headings.map(Cell::value));
        sheet
    }

    /// Adds a row.
    pub fn push(&mut self, row: [Cell; COLUMNS]) {
        // LibreOffice also splits at semicolons and tabs, unless they are between quotes.
        let has_separator = row.iter().any(|cell| cell.0.contains([';', '\t']));
        let quotes = if has_separator { csv::QuoteStyle::NonNumeric } else { csv::QuoteStyle::Necessary };
        let mut writer = csv::WriterBuilder::new()
            .terminator(csv::Terminator::CRLF)
            .quote_style(quotes)
            .from_writer(&mut self.bytes);
        writer.write_record(row.map(|cell| cell.0)).expect("a Vec takes every write");
        writer.flush().expect("a Vec takes every write");
    }

    /// Removes and returns all that was written since the last call, so that a long file can be sent in pieces.
    pub fn take(&mut self) -> Vec<u8> {
        mem::take(&mut self.bytes)
    }
}
