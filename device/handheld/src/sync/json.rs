//! The few keys of the API's replies that the handheld reads. It ignores all others.

use heapless::{String, Vec};
use serde::{Deserialize, Serialize};
use serde_json_core::str::{EscapedStr, EscapedStringFragment};

/// Deeper JSON is refused, since the parser recurses and the stack is small. The API's deepest reply has four levels.
const MAX_DEPTH: usize = 8;

#[derive(Serialize)]
pub(super) struct Rename<'a> {
    pub(super) name: &'a str,
}

#[derive(Deserialize)]
pub(super) struct Problem<'a> {
    pub(super) code: &'a str,
    pub(super) reason: Option<&'a str>,
    #[serde(borrow)]
    pub(super) detail: EscapedStr<'a>,
}

#[derive(Deserialize)]
pub(super) struct Player<'a> {
    pub(super) id: &'a str,
    #[serde(borrow)]
    pub(super) name: EscapedStr<'a>,
    pub(super) token: Option<&'a str>,
}

#[derive(Deserialize)]
pub(super) struct PairingRequest<'a> {
    pub(super) code: &'a str,
    pub(super) token: &'a str,
    pub(super) url: &'a str,
}

#[derive(Deserialize)]
pub(super) struct Proof<'a> {
    pub(super) mac: &'a str,
}

#[derive(Deserialize)]
pub(super) struct Uploaded<'a> {
    #[serde(borrow)]
    pub(super) game: Game<'a>,
    pub(super) rank: Option<u32>,
}

#[derive(Deserialize)]
pub(super) struct Game<'a> {
    pub(super) id: Option<&'a str>,
    pub(super) seed: &'a str,
}

#[derive(Deserialize)]
pub(super) struct Check<'a> {
    pub(super) pending: bool,
    pub(super) assisted_by: Option<&'a str>,
}

#[derive(Deserialize)]
pub(super) struct Leaderboard<'a> {
    #[serde(borrow)]
    pub(super) entries: Vec<Entry<'a>, 10>,
}

#[derive(Deserialize)]
pub(super) struct Entry<'a> {
    pub(super) rank: u32,
    #[serde(borrow)]
    pub(super) player: Player<'a>,
    pub(super) score: u32,
}

pub(super) fn parse<'a, T: Deserialize<'a>>(body: &'a [u8]) -> Option<T> {
    is_shallow(body).then(|| serde_json_core::from_slice(body).ok()).flatten().map(|(value, _)| value)
}

fn is_shallow(json: &[u8]) -> bool {
    let (mut depth, mut in_string, mut is_escaped) = (0_usize, false, false);
    json.iter().all(|byte| {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' if in_string => is_escaped = true,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth <= MAX_DEPTH
    })
}

/// As much of a JSON string as fits, without control characters.
pub(super) fn text<const N: usize>(escaped: EscapedStr<'_>) -> String<N> {
    let mut text = String::new();
    for fragment in escaped.fragments() {
        let (run, single) = match fragment {
            Ok(EscapedStringFragment::NotEscaped(run)) => (run, None),
            Ok(EscapedStringFragment::Escaped(letter)) => ("", Some(letter)),
            // The iterator does not move past an error.
            Err(_) => break,
        };
        let mut letters = run.chars().chain(single).filter(|letter| !letter.is_control());
        if letters.try_for_each(|letter| text.push(letter)).is_err() {
            break;
        }
    }
    text
}

/// Checks an id or a token. These are sent back in requests, so they must not be able to end a header or alter a query.
pub(super) fn word<const N: usize>(text: &str) -> Option<String<N>> {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.~+/=".contains(&byte));
    String::try_from(text).ok().filter(|_| is_plain && !text.is_empty())
}

/// Checks a page's address. It is handed to a browser, which must not take it for a script.
pub(super) fn url<const N: usize>(text: &str) -> Option<String<N>> {
    let is_web = text.starts_with("http://") || text.starts_with("https://");
    String::try_from(text).ok().filter(|_| is_web && text.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\'))
}
