//! Players' names: which are allowed, when two count as the same, and how one is made up.

use icu_casemap::CaseMapper;
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use icu_properties::{
    CodePointMapData, CodePointSetData,
    props::{DefaultIgnorableCodePoint, GeneralCategory, NoncharacterCodePoint, VariationSelector},
};

use super::error::{Error, Result};

const MAX_CODE_POINTS: usize = 24;
const BLANK_BRAILLE: char = '\u{2800}';

const ADJECTIVES: [&str; 32] = [
    "Amber", "Bold", "Brave", "Bright", "Calm", "Cheery", "Clever", "Cosy", "Dapper", "Eager", "Fleet", "Gentle",
    "Golden", "Happy", "Jolly", "Keen", "Kind", "Lively", "Lucky", "Mellow", "Merry", "Nimble", "Plucky", "Quick",
    "Quiet", "Snappy", "Steady", "Sunny", "Swift", "Tidy", "Wise", "Witty",
];
const ANIMALS: [&str; 32] = [
    "Alpaca", "Badger", "Bison", "Crane", "Dolphin", "Falcon", "Finch", "Fox", "Gecko", "Hare", "Heron", "Ibex",
    "Koala", "Lemur", "Lynx", "Marmot", "Moose", "Newt", "Otter", "Owl", "Panda", "Penguin", "Puffin", "Quokka",
    "Raven", "Robin", "Seal", "Tapir", "Tiger", "Walrus", "Wombat", "Wren",
];

/// A name that a player may have: trimmed, in NFC, and all of it visible.
#[derive(Clone, Debug)]
pub(crate) struct Name(String);

impl Name {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let name = ComposingNormalizer::new_nfc().normalize(text.trim()).into_owned();
        let length = name.chars().count();
        if !(1..=MAX_CODE_POINTS).contains(&length) {
            return Err(Error::Invalid(format!("`name` takes 1 to {MAX_CODE_POINTS} characters, not {length}")));
        }
        let mut previous = ' ';
        for character in name.chars() {
            let after_visible = !previous.is_whitespace() && !is_mark(previous);
            // An emoji such as a burning heart has a variation selector and then a joiner.
            let mark_fits = after_visible || is_joiner(character) && is_selector(previous);
            if if is_mark(character) { !mark_fits } else { is_hidden(character) } {
                return Err(Error::Invalid(format!(
                    "`name` has U+{:04X}, and takes no control, invisible or text-direction characters",
                    u32::from(character)
                )));
            }
            previous = character;
        }
        Ok(Self(name))
    }

    /// A friendly name. Each failed attempt adds a digit, so a free one is found however many players there are.
    pub(crate) fn made_up(attempt: u32) -> Self {
        let pick = |words: [&'static str; 32]| words[rand::random_range(..words.len())];
        let words = format!("{} {}", pick(ADJECTIVES), pick(ANIMALS));
        Self(match attempt {
            0 => words,
            _ => format!("{words} {}", rand::random_range(2..10_u64.pow(attempt.min(8) + 1))),
        })
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    /// Two names are the same if these are equal.
    pub(crate) fn folded(&self) -> String {
        fold(&self.0)
    }
}

pub(crate) fn fold(text: &str) -> String {
    let bare = text.replace(is_mark, "");
    let decomposed = DecomposingNormalizer::new_nfd().normalize(&bare);
    ComposingNormalizer::new_nfc().normalize(&CaseMapper::new().fold_string(&decomposed)).into_owned()
}

fn is_joiner(character: char) -> bool {
    matches!(character, '\u{200c}' | '\u{200d}')
}

fn is_selector(character: char) -> bool {
    CodePointSetData::new::<VariationSelector>().contains(character)
}

fn is_mark(character: char) -> bool {
    is_joiner(character) || is_selector(character)
}

fn is_hidden(character: char) -> bool {
    use GeneralCategory::{Control, Format, LineSeparator, ParagraphSeparator};
    let category = CodePointMapData::<GeneralCategory>::new().get(character);
    matches!(category, Control | Format | LineSeparator | ParagraphSeparator)
        || CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(character)
        || CodePointSetData::new::<NoncharacterCodePoint>().contains(character)
        || character == BLANK_BRAILLE
}
