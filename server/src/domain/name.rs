//! The names of players and of entrants: which are allowed, when two count as the same, and how one is made up.

use icu_casemap::CaseMapper;
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use icu_properties::{
    CodePointMapData, CodePointSetData,
    props::{
        DefaultIgnorableCodePoint, GeneralCategory, GeneralCategoryGroup, NoncharacterCodePoint, VariationSelector,
    },
};
use unicode_security::skeleton;

use super::error::{Error, Result};

const MAX_CODE_POINTS: usize = 24;
const BLANK_BRAILLE: char = '\u{2800}';

/// The flags of England, Scotland and Wales, which are a black flag and then invisible tags that spell these codes. No
/// other tags are recommended for emoji, so any others would only hide text.
const TAGGED_FLAGS: [(&str, &str); 3] = [
    ("🏴\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}", "🏴gbeng"),
    ("🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}", "🏴gbsct"),
    ("🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}", "🏴gbwls"),
];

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
        Self::parse_up_to(text, MAX_CODE_POINTS)
    }

    /// For a name that may be longer than a player's, such as a contest's.
    pub(crate) fn parse_up_to(text: &str, max_code_points: usize) -> Result<Self> {
        let name = ComposingNormalizer::new_nfc().normalize(text.trim()).into_owned();
        let length = name.chars().count();
        if !(1..=max_code_points).contains(&length) {
            return Err(Error::Invalid(format!("`name` takes 1 to {max_code_points} characters, not {length}")));
        }
        let mut previous = ' ';
        for character in with_flags_spelled(&name).chars() {
            let after_visible = !previous.is_whitespace() && !is_mark(previous);
            // An emoji such as a burning heart has a variation selector and then a joiner.
            let mark_fits = after_visible || is_joiner(character) && is_selector(previous);
            if if is_mark(character) { !mark_fits } else { is_hidden(character) } {
                return Err(Error::Invalid(format!(
                    "`name` has U+{:04X}, and takes no control, invisible or text-direction characters",
                    u32::from(character)
                )));
            }
            if is_accent(character) && previous.is_whitespace() {
                return Err(lone_accent(character));
            }
            previous = character;
        }
        // Some accents also have a form that stands on a space of its own, such as U+00B4.
        let decomposed = DecomposingNormalizer::new_nfkd().normalize(&name);
        if decomposed.chars().all(|character| character.is_whitespace() || is_accent(character) || is_mark(character)) {
            return Err(lone_accent(previous));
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

    /// A name that a player has already. It is not checked, since it may be older than one of the rules.
    pub(crate) fn stored(name: &str) -> Self {
        Self(name.into())
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    /// The name without its letter case, by which an operator finds one player.
    pub(crate) fn folded(&self) -> String {
        fold(&self.0)
    }

    pub(crate) fn looks(&self) -> Looks {
        Looks::of(&self.0)
    }
}

/// What a name looks like, by the skeletons of UTS 39. Two names are one if they agree in either field.
///
/// One key cannot do, because a letter and its capital have different twins. Greek Ν looks like N, and its small letter
/// ν like v, so a single key would make "Nan" and "Van" one name.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Looks {
    /// That of the name as it is written, which "Ian" shares with "lan".
    pub(crate) look: String,
    /// That of the name in small letters, which "Ian" shares with "ian".
    pub(crate) folded_look: String,
}

impl Looks {
    /// It takes any text, since a stored name may break a rule that is newer than it.
    pub(crate) fn of(name: &str) -> Self {
        let folded_look = |text: &str| {
            let shapes: String = skeleton(&fold(&ComposingNormalizer::new_nfkc().normalize(text))).collect();
            Vec::from_iter(shapes.split_whitespace()).join(" ")
        };
        let name = with_flags_spelled(name);
        Self { look: folded_look(&skeleton(&name).collect::<String>()), folded_look: folded_look(&name) }
    }
}

fn with_flags_spelled(name: &str) -> String {
    TAGGED_FLAGS.iter().fold(name.into(), |name, (flag, spelled)| name.replace(flag, spelled))
}

fn lone_accent(accent: char) -> Error {
    Error::Invalid(format!("`name` has the accent U+{:04X} with no letter under it", u32::from(accent)))
}

fn is_accent(character: char) -> bool {
    GeneralCategoryGroup::Mark.contains(CodePointMapData::<GeneralCategory>::new().get(character))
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
