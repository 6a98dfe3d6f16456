//! Reads JSON as people type and save it, with errors that name the key at fault.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use serde::de::{DeserializeOwned, IgnoredAny};

/// Why some bytes are not the object that was asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// They are not JSON.
    #[error("this is not JSON: {0}")]
    Malformed(String),
    /// They are JSON with a wrong key or value, which the text names.
    #[error("{0}")]
    Invalid(String),
}

/// Reads a JSON object from UTF-8 or UTF-16, with or without a byte order mark. Empty input counts as `{}`.
/// A raw line break or tab inside a string is accepted, because an editor leaves one when it wraps a long replay.
///
/// ```
/// use twenty48_protocol::{Direction, MoveRequest, read_json};
///
/// let request: MoveRequest = read_json(b"\xef\xbb\xbf{\"direction\": \" Left \", \"turn\": null}")?;
/// assert_eq!(request, MoveRequest::new(Direction::Left, None));
/// # Ok::<(), twenty48_protocol::ReadError>(())
/// ```
pub fn read_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, ReadError> {
    let text = decode(bytes)?;
    let text = text.trim_start_matches('\u{feff}');
    let text = if text.trim().is_empty() { "{}" } else { text };
    let is_object = text.trim_start().starts_with('{');
    if is_object && let Ok(value) = serde_json::from_str(text) {
        return Ok(value);
    }

    let text = escape_breaks_in_strings(text);
    serde_json::from_str::<IgnoredAny>(&text).map_err(|error| ReadError::Malformed(error.to_string()))?;
    if !is_object {
        return Err(ReadError::Invalid("expected a JSON object, in braces".into()));
    }
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(&text)).map_err(|error| {
        let cause = error.inner().to_string();
        let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
        ReadError::Invalid(match error.path().iter().next() {
            Some(key) if !cause.starts_with("unknown field") => format!("`{key}`: {cause}"),
            _ => cause.replacen(" field `", " key `", 1).replace("there are no fields", "none is taken here"),
        })
    })
}

fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, ReadError> {
    // The API promises to read UTF-16 that has no byte order mark, which encoding_rs does not recognise. JSON starts
    // with an ASCII character, so the place of that character's zero byte gives the byte order.
    let without_mark = match bytes {
        [1..=0x7f, 0, ..] => UTF_16LE,
        [0, 1..=0x7f, ..] => UTF_16BE,
        _ => UTF_8,
    };
    match without_mark.decode(bytes) {
        (text, _, false) => Ok(text),
        (_, encoding, true) if encoding == UTF_8 => {
            Err(ReadError::Malformed(format!("byte {} is not UTF-8", Encoding::utf8_valid_up_to(bytes))))
        }
        _ => Err(ReadError::Malformed("it is neither UTF-8 nor UTF-16".into())),
    }
}

fn escape_breaks_in_strings(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let (mut in_string, mut after_backslash) = (false, false);
    for character in text.chars() {
        match character {
            '\n' if in_string && !after_backslash => escaped.push_str("\\n"),
            '\r' if in_string && !after_backslash => escaped.push_str("\\r"),
            '\t' if in_string && !after_backslash => escaped.push_str("\\t"),
            _ => escaped.push(character),
        }
        in_string ^= character == '"' && !after_backslash;
        after_backslash = character == '\\' && !after_backslash;
    }
    escaped
}
