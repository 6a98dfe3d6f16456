//! The words that an operator keeps out of names, however a name disguises them.

use std::sync::Arc;

use icu_normalizer::ComposingNormalizer;
use icu_properties::{
    CodePointMapData,
    props::{GeneralCategory, GeneralCategoryGroup},
};
use unicode_security::skeleton;

use super::{
    error::{Error, Result},
    name::{Name, fold},
};

const SEPARATORS: [char; 6] = [',', ';', '\t', '|', '，', '、'];
/// What may stand around an entry of the list.
const QUOTES: [char; 9] = ['"', '“', '”', '„', '\'', '‘', '’', '`', ' '];
/// Punctuation that stands for a letter, as in "bl*mey".
const MASKS: [char; 3] = ['*', '@', '!'];

/// The words are sorted, so that those with the same first letter are found quickly.
#[derive(Clone, Debug, Default)]
pub struct BlockedWords(Arc<[Word]>);

#[derive(Debug)]
struct Word {
    letters: String,
    /// Whether it is allowed inside a longer word.
    only_alone: bool,
}

/// An entry of the list that would block far more names than it seems to. A line's number starts at 1.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadWord {
    #[error("line {0} has nothing to block but spaces and punctuation, which are ignored in a name")]
    Empty(usize),
    #[error("line {0} has a single letter or digit, which would block every name that has it; keep only the words")]
    OneLetter(usize),
    #[error("line {0} has a bracket without its pair; put each word in brackets of its own")]
    OneBracket(usize),
}

/// One character of a name.
struct Letter {
    /// What it may be read as. A capital I is both a small i and, by its shape, a small l.
    readings: Vec<String>,
    starts_word: bool,
}

/// A name is read in both of these ways, and the list in the first.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    /// Symbols and [`MASKS`] are letters.
    AsWritten,
    /// They part words, as a change between letters and digits does, and lines through letters are left out.
    Undecorated,
}

impl Word {
    fn parse(entry: &str, line: usize) -> Result<Self, BadWord> {
        let entry = entry.trim_matches(QUOTES);
        // The stars of "*blimey*" are wildcards, which every word has anyway, but that of "blime*" stands for a letter.
        let between_stars = entry.strip_prefix('*').and_then(|rest| rest.strip_suffix('*'));
        let entry = between_stars.filter(|word| !word.contains('*')).unwrap_or(entry).trim_end_matches('!');
        if entry.contains('[') != entry.contains(']') {
            return Err(BadWord::OneBracket(line));
        }
        let letters: String = letters(entry, Reading::AsWritten).iter().map(|letter| &*letter.readings[0]).collect();
        let only_alone = entry.contains('[');
        match letters.len() {
            _ if entry.chars().all(|character| character == '*') => Err(BadWord::Empty(line)),
            0 => Err(BadWord::Empty(line)),
            // A character of more than one byte may be a whole word.
            1 if !only_alone => Err(BadWord::OneLetter(line)),
            _ => Ok(Self { letters, only_alone }),
        }
    }
}

impl BlockedWords {
    /// Reads words and phrases that are separated by line breaks, commas, semicolons, bars or tabs. One in brackets is
    /// blocked only where it stands alone, and a `#` at the start of a line or after a space begins a comment.
    pub fn parse(list: &str) -> Result<Self, BadWord> {
        let list = list.replace("\r\n", "\n");
        let mut words = Vec::new();
        for (line, number) in list.split(['\n', '\r']).zip(1..) {
            let mut parts = line.trim_start().split_inclusive(char::is_whitespace).peekable();
            parts.next_if(|part| is_list_mark(part.trim()));
            let line: String = parts.take_while(|part| !part.starts_with('#')).collect();
            for entry in line.split(SEPARATORS).map(str::trim).filter(|entry| !entry.is_empty()) {
                words.push(Word::parse(entry, number)?);
            }
        }
        words.sort_by(|a, b| a.letters.cmp(&b.letters));
        Ok(Self(words.into()))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Reads a new name for a player or an entrant, by every rule of this site.
    pub(crate) fn allowed_name(&self, text: &str) -> Result<Name> {
        Name::parse(text).and_then(|name| self.check(name.as_str()).map(|()| name))
    }

    /// Refuses a name that has a blocked word inside one of its words, or spelled out by several whole ones.
    pub(crate) fn check(&self, name: &str) -> Result<()> {
        let is_blocked = |reading| !self.0.is_empty() && self.blocks(&letters(name, reading));
        if is_blocked(Reading::AsWritten) || is_blocked(Reading::Undecorated) {
            Err(Error::BlockedWord)
        } else {
            Ok(())
        }
    }

    fn blocks(&self, name: &[Letter]) -> bool {
        let is_edge = |index: usize| name.get(index).is_none_or(|letter| letter.starts_word);
        let has = |word: &Word, start: usize| {
            let Some(length) = spelled_length(&name[start..], &word.letters) else { return false };
            let end = start + length;
            is_edge(start) && is_edge(end) || !word.only_alone && !(start + 1..end).any(is_edge)
        };
        name.iter().enumerate().any(|(start, letter)| {
            letter.readings.iter().flat_map(|reading| self.starting_with(reading)).any(|word| has(word, start))
        })
    }

    fn starting_with(&self, start: &str) -> impl Iterator<Item = &Word> {
        let first = self.0.partition_point(|word| word.letters.as_str() < start);
        self.0[first..].iter().take_while(move |word| word.letters.starts_with(start))
    }
}

/// A bullet, or a number such as "12." or "12)".
fn is_list_mark(text: &str) -> bool {
    matches!(text, "*" | "+") || text.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u32>().is_ok())
}

/// How many of the first `letters` spell `word`, if they do.
fn spelled_length(letters: &[Letter], word: &str) -> Option<usize> {
    let mut rest = word;
    for (Letter { readings, .. }, length) in letters.iter().zip(1..) {
        rest = readings.iter().find_map(|reading| rest.strip_prefix(reading.as_str()))?;
        if rest.is_empty() {
            return Some(length);
        }
    }
    None
}

/// Spaces and punctuation only part words, and what is invisible is left out.
fn letters(text: &str, reading: Reading) -> Vec<Letter> {
    // UTS 39 writes m as "rn", which would find "nig" in "Miguel".
    let shape = |text: &str| fold(&skeleton(text).collect::<String>().replace("rn", "m"));
    let is_undecorated = reading == Reading::Undecorated;
    let mut characters: Vec<_> = ComposingNormalizer::new_nfkc().normalize(text).chars().collect();
    characters.retain(|character| !(is_undecorated && ('\u{300}'..='\u{36f}').contains(character)));
    let (mut letters, mut starts_word) = (Vec::new(), true);
    for (at, &character) in characters.iter().enumerate() {
        let category = CodePointMapData::<GeneralCategory>::new().get(character);
        let is_gap = match MASKS.contains(&character) || GeneralCategoryGroup::Symbol.contains(category) {
            true => is_undecorated,
            false => character.is_whitespace() || GeneralCategoryGroup::Punctuation.contains(category),
        };
        let (before, after) = (characters[..at].last(), characters.get(at + 1));
        starts_word |= is_gap || is_undecorated && before.is_some_and(|c| c.is_numeric() != character.is_numeric());
        let text = character.to_string();
        let mut readings = vec![shape(&fold(&text)), shape(&text)];
        // Elsewhere a small l is no I, or "ell" would be found in "Eli".
        let is_among_capitals = [before, after].iter().all(|side| side.is_some_and(|c| c.is_uppercase()));
        if character == '1' || character == 'l' && is_among_capitals {
            readings.push("i".into());
        }
        if !is_gap && !readings.iter().any(String::is_empty) {
            letters.push(Letter { readings, starts_word: std::mem::take(&mut starts_word) });
        }
    }
    letters
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blocks(list: &str, name: &str) -> bool {
        BlockedWords::parse(list).unwrap().check(name).is_err()
    }

    #[test]
    fn a_word_is_found_through_case_scripts_widths_and_gaps() {
        let names =
            ["Blimey", "BLIMEY", "xXblimeyXx", "Mr ВLIMЕY", "ｂｌｉｍｅｙ", "bIimey", "b1imey", "bli\u{200d}mey"];
        for name in names.into_iter().chain(["b l i m e y", "B.li-mey!", "oh bli mey"]) {
            assert!(blocks("other\n BLIMEY ", name), "{name}");
        }
        let underlined = "b\u{332}l\u{332}i\u{332}m\u{332}e\u{332}y\u{332}";
        for name in ["BLlMEY", "bl1mey", "xb1imeyx", "b+l+i~m=e★y", "b*l*i*m*e*y", "b_l_i_m_e_y2", underlined] {
            assert!(blocks("blimey", name), "{name}");
        }
        assert!(blocks("ДУРАК", "Дурак7") && blocks("дурак", "ДУРАК") && blocks("💩", "a💩b"));
        assert!(blocks("oh dear", "OhDear") && blocks("oh dear", "Oh  dear me") && blocks("grüße", "GRU\u{308}SSE"));
    }

    #[test]
    fn a_word_is_not_found_across_the_ends_of_others_or_in_a_letters_shape() {
        for (list, name) in [("bad", "Bob Adams"), ("nig", "Miguel"), ("torn", "Tom"), ("ell", "Eli"), ("hor", "Thör")]
        {
            assert!(!blocks(list, name), "{name}");
        }
    }

    #[test]
    fn a_word_in_brackets_is_allowed_inside_a_longer_one() {
        for list in ["[ass]", "- [ass]", "* '[ass]'", "“[ass]” # but not Cassie"] {
            assert!(blocks(list, "An ASS!") && blocks(list, "a.s.s") && blocks(list, "ass1"), "{list}");
            assert!(!blocks(list, "Cassie"), "{list}");
        }
        assert!(blocks("ass", "Cassie") && blocks("\"ass\"", "Cassie"));
    }

    #[test]
    fn a_masked_word_blocks_its_own_spelling_and_not_the_letters_that_are_left() {
        for (list, innocent) in [
            ("@ss", "Jess"),
            ("sh*t", "Ashton"),
            ("sh!t", "Ashton"),
            ("b*****", "Bob"),
            ("shi*", "Yoshi"),
            ("***ing", "Ming"),
        ] {
            assert!(blocks(list, &format!("Mr {list}")) && !blocks(list, innocent), "{list}");
        }
    }

    #[test]
    fn bullets_numbers_and_wildcards_are_no_part_of_a_word() {
        for list in
            ["1. blimey", " 12)\tblimey", "* blimey", "- blimey", "+ `blimey`", "*blimey*", "blimey!", "crikey|blimey"]
        {
            assert!(blocks(list, "xBlimeyx") && !blocks(list, "Alice 12"), "{list}");
        }
    }

    #[test]
    fn comments_and_blank_lines_block_nothing_and_a_line_of_punctuation_is_named() {
        assert_eq!(BlockedWords::parse("# rude\r\n\r\n  \rone\rtwo # three\n").unwrap().count(), 2);
        assert_eq!(BlockedWords::parse("one\r\n\r\n***").unwrap_err(), BadWord::Empty(3));
        assert_eq!(BlockedWords::parse("[hoe, ho]").unwrap_err(), BadWord::OneBracket(1));
        for list in ["one\nB", "word,severity\nblimey,1", "one\nb....."] {
            assert_eq!(BlockedWords::parse(list).unwrap_err(), BadWord::OneLetter(2));
        }
    }

    #[test]
    fn a_line_may_have_several_words_or_a_spreadsheets_empty_cells() {
        for list in ["blimey, oh dear, [ass] # one, two", "blimey;oh dear;\n;;\n[ass];;", "blimey\toh dear\t[ass]"] {
            assert!(["Blimey", "Oh dear", "An ass"].iter().all(|name| blocks(list, name)), "{list}");
            assert!(!["John", "Cassie", "Two"].iter().any(|name| blocks(list, name)), "{list}");
        }
    }
}
