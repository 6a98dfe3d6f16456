//! Reads the games of the site 2048verse. docs/rules.md describes the format.

use encoding_rs::WINDOWS_1252;
use icu_normalizer::ComposingNormalizer;
use twenty48_core::{Board, Cell, Direction, Spawn, Tile};

const STARTING_TILES: usize = 2;
const DIGITS_AN_ENTRY: usize = 3;

/// Why a file from 2048verse cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum VerseError {
    /// It starts with `replay`.
    #[error(
        "this is a game in 2048verse's old format, and only its present one, which starts with `4x4-`, can be read"
    )]
    OldFormat,
    /// Its board has another size.
    #[error("this is a {0}×{1} game from 2048verse, and only 4×4 games can be read")]
    Size(u8, u8),
    /// It was given where a replay is needed.
    #[error("this is a game from 2048verse, which has no seed, so it can be reviewed but never uploaded or ranked")]
    NoSeed,
    /// It ends inside its header, its starting tiles or an entry.
    #[error("this game from 2048verse is cut short; copy or save the whole of it again")]
    CutShort,
    /// A character is not a digit of the format.
    #[error("this game from 2048verse is damaged: {0} holds {1:?}, which that site never writes")]
    Character(Entry, char),
    /// A program read the saved file as UTF-8, and replaced the bytes that were not.
    #[error(
        "this game from 2048verse has lost characters in being copied, which show as \u{fffd}; use the saved file itself"
    )]
    Replaced,
    /// An entry's push shifts nothing.
    #[error("this game from 2048verse is not legal: {0}, {1}, shifts nothing")]
    Push(Entry, Direction),
    /// An entry's tile is not a 2 or a 4 in a free cell.
    #[error("this game from 2048verse is not legal: {0} does not put a 2 or a 4 in a free cell")]
    Tile(Entry),
}

/// An entry of a file, by its index. It is shown as a starting tile or a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry(usize);

impl std::fmt::Display for Entry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.0.checked_sub(STARTING_TILES) {
            Some(turn) => write!(f, "move {turn} (from 0)"),
            None => f.write_str("a starting tile"),
        }
    }
}

pub(crate) struct Game {
    pub start: Board,
    pub steps: Vec<(Direction, Spawn)>,
    pub last: Board,
    pub score: u32,
}

/// A file's text without its white space, which is never a digit and which wrapping or pasting adds.
pub(crate) fn text(bytes: &[u8]) -> String {
    // The site saves one byte for each character, and pasted text is UTF-8. A byte order mark overrides both.
    // Zero bytes are dropped, so that UTF-16 with no mark reads as one byte for each character too.
    let encoding = if str::from_utf8(bytes).is_ok() { encoding_rs::UTF_8 } else { WINDOWS_1252 };
    encoding
        .decode(bytes)
        .0
        .replace(|character: char| character.is_whitespace() || matches!(character, '\0' | '\u{feff}'), "")
}

pub(crate) fn is_verse(text: &str) -> bool {
    let text = unquoted(text);
    is_old(text) || size(text).is_some()
}

/// `None` if the text is not from 2048verse.
pub(crate) fn read(text: &str) -> Option<Result<Game, VerseError>> {
    let text = unquoted(text);
    if is_old(text) {
        return Some(Err(VerseError::OldFormat));
    }
    Some(match size(text)? {
        (4, 4, rest) => rest.split_once('_').ok_or(VerseError::CutShort).and_then(|(_mode, entries)| play(entries)),
        (rows, columns, _) => Err(VerseError::Size(rows, columns)),
    })
}

/// Text that is copied from a program or a chat often comes between quotes.
fn unquoted(text: &str) -> &str {
    text.trim_matches(['"', '\'', '`'])
}

fn is_old(text: &str) -> bool {
    text.starts_with("replay_") || text.starts_with("replay:")
}

/// The two numbers of a header such as `4x4-`, and the text after it.
fn size(text: &str) -> Option<(u8, u8, &str)> {
    let (size, rest) = text.split_once('-')?;
    let (rows, columns) = size.split_once('x')?;
    Some((rows.parse().ok()?, columns.parse().ok()?, rest))
}

fn play(entries: &str) -> Result<Game, VerseError> {
    if entries.contains(char::REPLACEMENT_CHARACTER) {
        return Err(VerseError::Replaced);
    }
    // Some programs split an accented letter into the letter and its accent.
    let characters: Vec<char> = ComposingNormalizer::new_nfc().normalize(entries).chars().collect();
    let mut game = Game { start: Board::EMPTY, steps: Vec::new(), last: Board::EMPTY, score: 0 };
    for (index, characters) in characters.chunks(DIGITS_AN_ENTRY).enumerate() {
        let entry = Entry(index);
        let mut bits = 0;
        for &character in characters {
            bits = bits << 7 | digit(character).ok_or(VerseError::Character(entry, character))?;
        }
        if characters.len() < DIGITS_AN_ENTRY {
            return Err(VerseError::CutShort);
        }
        let direction = [Direction::Up, Direction::Down, Direction::Left, Direction::Right][bits & 3];
        let spawn = spawn(bits).ok_or(VerseError::Tile(entry))?;
        if index >= STARTING_TILES {
            let pushed = game.last.push(direction).ok_or(VerseError::Push(entry, direction))?;
            (game.last, game.score) = (pushed.board, game.score + pushed.gained);
            game.steps.push((direction, spawn));
        }
        game.last = with_tile(game.last, spawn).ok_or(VerseError::Tile(entry))?;
        if index < STARTING_TILES {
            game.start = game.last;
        }
    }
    if characters.len() < STARTING_TILES * DIGITS_AN_ENTRY { Err(VerseError::CutShort) } else { Ok(game) }
}

fn digit(character: char) -> Option<usize> {
    let from = |first: char, value: usize| character as usize - first as usize + value;
    match character {
        '0'..='9' => Some(from('0', 0)),
        'a'..='z' => Some(from('a', 10)),
        'A'..='Z' => Some(from('A', 36)),
        'À'..='ÿ' => Some(from('À', 62)),
        '¤' => Some(126),
        '¾' => Some(127),
        _ => None,
    }
}

fn spawn(bits: usize) -> Option<Spawn> {
    let tile = *[Tile::TWO, Tile::FOUR].get(bits >> 2 & 3)?;
    Some(Spawn { cell: Cell::new(bits >> 7 & 7, bits >> 4 & 7)?, tile })
}

pub(crate) fn with_tile(board: Board, spawn: Spawn) -> Option<Board> {
    let mut values = board.values();
    let cell = &mut values[spawn.cell.row()][spawn.cell.col()];
    (*cell == 0).then(|| *cell = spawn.tile.value())?;
    Board::from_values(values).ok()
}
