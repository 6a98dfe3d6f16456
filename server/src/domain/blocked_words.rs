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

const SEPARATORS: [char; 5] = [',', ';', '\t', '，', '、'];
const QUOTES: [char; 4] = ['"', '“', '”', '„'];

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
    #[error("line {0} would block every name with one letter, since punctuation is ignored; write the word out")]
    OneLetter(usize),
}

/// One character of a name.
struct Letter {
    /// What it may be read as. A capital I is both a small i and, by its shape, a small l.
    readings: [String; 2],
    starts_word: bool,
}

impl Word {
    fn parse(entry: &str, line: usize) -> Result<Self, BadWord> {
        let letters: String = letters(entry).into_iter().map(|Letter { readings: [first, _], .. }| first).collect();
        let only_alone = entry.starts_with(QUOTES) && entry.ends_with(QUOTES);
        match letters.len() {
            0 => Err(BadWord::Empty(line)),
            // As in "f***". A character of more than one byte may be a whole word.
            1 if entry.chars().count() > 1 && !only_alone => Err(BadWord::OneLetter(line)),
            _ => Ok(Self { letters, only_alone }),
        }
    }
}

impl BlockedWords {
    /// Reads words and phrases that are separated by line breaks, commas, semicolons or tabs. One in double quotes is
    /// blocked only where it stands alone, and a `#` at the start of a line or after a space begins a comment.
    pub fn parse(list: &str) -> Result<Self, BadWord> {
        let list = list.replace("\r\n", "\n");
        let mut words = Vec::new();
        for (line, number) in list.split(['\n', '\r']).zip(1..) {
            let parts = line.split_inclusive(char::is_whitespace);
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
        let name = if self.0.is_empty() { Vec::new() } else { letters(name) };
        let is_edge = |index: usize| name.get(index).is_none_or(|letter| letter.starts_word);
        let has = |word: &Word, start: usize| {
            let Some(length) = spelled_length(&name[start..], &word.letters) else { return false };
            let end = start + length;
            is_edge(start) && is_edge(end) || !word.only_alone && !(start + 1..end).any(is_edge)
        };
        let is_blocked = name.iter().enumerate().any(|(start, letter)| {
            letter.readings.iter().flat_map(|reading| self.starting_with(reading)).any(|word| has(word, start))
        });
        if is_blocked { Err(Error::BlockedWord) } else { Ok(()) }
    }

    fn starting_with(&self, start: &str) -> impl Iterator<Item = &Word> {
        let first = self.0.partition_point(|word| word.letters.as_str() < start);
        self.0[first..].iter().take_while(move |word| word.letters.starts_with(start))
    }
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
fn letters(text: &str) -> Vec<Letter> {
    // UTS 39 writes m as "rn", which would find "nig" in "Miguel".
    let shape = |text: &str| fold(&skeleton(text).collect::<String>().replace("rn", "m"));
    let (mut letters, mut starts_word) = (Vec::new(), true);
    for character in ComposingNormalizer::new_nfkc().normalize(text).chars() {
        let category = CodePointMapData::<GeneralCategory>::new().get(character);
        let text = character.to_string();
        let readings = [shape(&fold(&text)), shape(&text)];
        if character.is_whitespace() || GeneralCategoryGroup::Punctuation.contains(category) {
            starts_word = true;
        } else if !readings.iter().any(String::is_empty) {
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
    fn a_quoted_word_is_allowed_inside_a_longer_one() {
        for list in ["\"ass\"", "“ass” # but not Cassie"] {
            assert!(blocks(list, "An ASS!") && blocks(list, "a.s.s") && !blocks(list, "Cassie"), "{list}");
        }
        assert!(blocks("ass", "Cassie"));
    }

    #[test]
    fn comments_and_blank_lines_block_nothing_and_a_line_of_punctuation_is_named() {
        assert_eq!(BlockedWords::parse("# rude\r\n\r\n  \rone\rtwo # three\n").unwrap().count(), 2);
        assert_eq!(BlockedWords::parse("one\r\n\r\n***").unwrap_err(), BadWord::Empty(3));
        assert_eq!(BlockedWords::parse("one\nb*****").unwrap_err(), BadWord::OneLetter(2));
    }

    #[test]
    fn a_line_may_have_several_words_or_a_spreadsheets_empty_cells() {
        for list in
            ["blimey, oh dear, \"ass\" # one, two", "blimey;oh dear;\n;;\n\"ass\";;", "blimey\toh dear\t\"ass\""]
        {
            assert!(["Blimey", "Oh dear", "An ass"].iter().all(|name| blocks(list, name)), "{list}");
            assert!(!["John", "Cassie", "Two"].iter().any(|name| blocks(list, name)), "{list}");
        }
    }
}
