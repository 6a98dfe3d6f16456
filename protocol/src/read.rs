//! Reading JSON as people type and save it.

use std::borrow::Cow;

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

/// Reads a JSON object from UTF-8 or UTF-16, with or without a byte order mark. Nothing at all counts as `{}`, and
/// a line break or tab inside a string, which an editor leaves when it wraps a long replay, counts as its escape.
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
    // JSON starts with an ASCII character, so a zero byte beside it gives UTF-16 away even with no mark.
    let unit: fn([u8; 2]) -> u16 = match bytes {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => u16::from_be_bytes,
        _ => {
            let text = str::from_utf8(bytes).map_err(|error| format!("byte {} is not UTF-8", error.valid_up_to()));
            return text.map(Cow::Borrowed).map_err(ReadError::Malformed);
        }
    };
    let (units, rest) = bytes.as_chunks();
    match char::decode_utf16(units.iter().copied().map(unit)).collect::<Result<String, _>>() {
        Ok(text) if rest.is_empty() => Ok(Cow::Owned(text)),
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
