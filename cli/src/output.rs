//! Prints text that came from a server or a file, without letting it send control sequences to the terminal.

use std::io::{self, Write};

use anyhow::Context;
use indicatif::HumanCount;

/// Whether a terminal would act on the character, or reorder the text around it.
fn is_command(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text as one line, with U+FFFD for each character that a terminal would act on.
pub fn printable(text: &str) -> String {
    text.chars().map(|character| if is_command(character) { char::REPLACEMENT_CHARACTER } else { character }).collect()
}

/// Prints a line. A reader that has gone away, as `head` does, is no error.
pub fn print(text: &str) -> anyhow::Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the output"),
    }
}

/// Prints a [`json_line`].
pub fn print_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    print(&json_line(value)?)
}

/// One line of JSON, which also escapes the control characters that JSON allows unescaped.
pub fn json_line(value: &impl serde::Serialize) -> anyhow::Result<String> {
    let mut line = String::new();
    for character in serde_json::to_string(value)?.chars() {
        if is_command(character) {
            line += &format!("\\u{:04x}", u32::from(character));
        } else {
            line.push(character);
        }
    }
    Ok(line)
}

/// A number and its noun, such as "1 game" or "2,048 games".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(count), if count == 1 { "" } else { "s" })
}
