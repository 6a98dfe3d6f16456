//! The two lines of the protocol: the one that a bot is sent, and the one that it prints.

use std::fmt;

use serde_json::Value;
use twenty48_core::{Board, Direction, Game};

/// All that a bot is told of a game. It is displayed as the line that the bot is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The tiles.
    pub board: Board,
    /// The score so far.
    pub score: u32,
    /// How many moves have been made.
    pub turn: u32,
}

impl From<&Game> for Position {
    fn from(game: &Game) -> Self {
        Self { board: game.board(), score: game.score(), turn: game.turn() }
    }
}

/// Bots without a JSON library rely on the order of the keys, and on there being no spaces. A new key goes last, and must
/// not hold the word of a direction.
impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { board, score, turn } = self;
        let rows = serde_json::to_string(&board.values()).expect("numbers are JSON");
        let legal = Vec::from_iter(board.legal_moves().map(Direction::name));
        let legal = serde_json::to_string(&legal).expect("words are JSON");
        write!(f, r#"{{"board":{rows},"score":{score},"turn":{turn},"legal_moves":{legal}}}"#)
    }
}

/// The direction on a line, in any of the forms in which languages print a word.
pub(crate) fn direction_in(line: &str) -> Option<Direction> {
    if line.starts_with('{') {
        // Python prints a dictionary with single quotes.
        let object: Value =
            serde_json::from_str(line).or_else(|_| serde_json::from_str(&line.replace('\'', "\""))).ok()?;
        return object["direction"].as_str()?.parse().ok();
    }
    // R numbers its output, and Python marks bytes.
    let line = ["[1] ", "b'"].iter().find_map(|prefix| line.strip_prefix(prefix)).unwrap_or(line);
    let word = line.trim_matches([' ', '"', '\'', '[', ']', '(', ')', ':', ',', '.', ';']);
    // A member of an enum is printed after the name of its type.
    let member = word.split_once("::").or(word.split_once('.'));
    let member = member.filter(|(name, _)| name.chars().all(char::is_alphabetic)).map(|(_, member)| member);
    member.unwrap_or(word).parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_position_is_one_line_with_the_keys_of_the_api() {
        let board = Board::from_values([[2, 4, 8, 131_072], [0; 4], [0; 4], [0; 4]]).unwrap();
        assert_eq!(
            Position { board, score: 12, turn: 3 }.to_string(),
            r#"{"board":[[2,4,8,131072],[0,0,0,0],[0,0,0,0],[0,0,0,0]],"score":12,"turn":3,"legal_moves":["down"]}"#
        );
    }

    #[test]
    fn a_direction_is_read_as_languages_print_it() {
        let printed = r#"left|LEFT|l|L|"left"|'Left'|['left']|[ 'left' ]|("left",)|b'left'|:left|left.|[1] "left"|
            Move.LEFT|Direction::Left|{"direction": "left", "why": "it's 3"}|{'direction': 'L'}"#;
        for line in printed.split('|') {
            assert_eq!(direction_in(line.trim()), Some(Direction::Left), "{line}");
        }
    }

    #[test]
    fn nothing_is_guessed() {
        let printed = r#"0|3|w|a|None|undefined|lef|left up|['left', 'up']|not left|!left|left?|best: left|0.5.l|
            thinking...left|[]|{"left": 1}|{"direction": 3}|{"direction": "left""#;
        for line in printed.split('|') {
            assert_eq!(direction_in(line.trim()), None, "{line}");
        }
    }
}
