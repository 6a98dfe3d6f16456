//! Reads the seed that a person types or pastes. `static/lib/seed.js` does the same, and one set of vectors tests both.

use icu_normalizer::ComposingNormalizerBorrowed;
use sha2::{Digest, Sha256};
use twenty48_client::protocol::Seed;
use url::form_urlencoded;

/// Fewer hex digits than this are taken for a word.
const SHORTEST_CUT_SEED: usize = 24;

/// 64 hex digits as they are, the seed of a shared link, or the SHA-256 of any other words.
pub fn parse(text: &str) -> Result<Seed, String> {
    let text = text.trim();
    let marked = format!("&{}", text.to_ascii_lowercase());
    let linked = ["?seed=", "&seed="].iter().filter_map(|key| marked.find(key)).min();
    let Some(start) = linked else {
        return if text.contains("://") { Err("that link has no seed in it".into()) } else { parse_words(text) };
    };
    let query = text[start..].split('#').next().unwrap_or_default();
    parse_words(&form_urlencoded::parse(query.as_bytes()).next().unwrap_or_default().1)
}

fn parse_words(text: &str) -> Result<Seed, String> {
    let text = ComposingNormalizerBorrowed::new_nfc().normalize(text).to_lowercase();
    // These are the characters of `\s` in JavaScript.
    let is_space = |character: char| character == '\u{feff}' || character.is_whitespace() && character != '\u{85}';
    let words: Vec<_> = text.split(is_space).filter(|word| !word.is_empty()).collect();
    let is_punctuation = |character: char| !character.is_ascii_alphanumeric() && character != '_';
    if let Ok(seed) = words.concat().trim_end_matches(is_punctuation).parse() {
        return Ok(seed);
    }
    let mut runs = text.split(|character: char| !character.is_ascii_hexdigit());
    match runs.find(|digits| digits.len() >= SHORTEST_CUT_SEED) {
        // A seed that was cut short or mistyped must not quietly deal other tiles.
        Some(digits) => {
            digits.parse().map_err(|_| format!("a seed has 64 hex digits, and this one has {}", digits.len()))
        }
        None if words.is_empty() => Err("expected some words, a shared link or 64 hex digits".into()),
        None => Ok(Seed::new(Sha256::digest(words.join(" ")).into())),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn a_typed_seed_deals_the_same_tiles_as_in_the_browser() {
        let vectors: Vec<Value> = serde_json::from_str(include_str!("../../tests/typed-seeds.json")).unwrap();
        for vector in vectors {
            for typed in vector["typed"].as_array().unwrap() {
                match parse(typed.as_str().unwrap()) {
                    Ok(seed) => assert_eq!(seed.to_string(), vector["seed"], "{typed}"),
                    Err(error) => assert_eq!(error, vector["error"], "{typed}"),
                }
            }
        }
    }
}
