//! Reading a socket's requests, by the same rules as the bodies of the REST routes.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use twenty48_protocol::{Action, Direction, MoveRequest, RequestId, read_json};

use crate::error::{Error, Result};

const MAX_ID_CHARACTERS: usize = 64;

pub(super) struct Request {
    pub(super) id: Option<RequestId>,
    /// Whether its type is one that needs a token, whose faults are reported before the request's own.
    pub(super) needs_token: bool,
    pub(super) action: Result<Action>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Auth {
    token: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Resign {}

/// A move as programs write it, which nearly every request is.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct UsualMove<'a> {
    r#type: &'a str,
    direction: Direction,
    turn: Option<u32>,
    id: Option<u64>,
}

/// `text` is `None` for a binary message.
pub(super) fn read(text: Option<&str>) -> Request {
    text.and_then(read_usual_move).unwrap_or_else(|| read_any(text))
}

/// What [`read_any`] would return, without building a map.
fn read_usual_move(text: &str) -> Option<Request> {
    let UsualMove { r#type, direction, turn, id } = serde_json::from_str(text).ok()?;
    let action = Ok(Action::Move(MoveRequest::new(direction, turn)));
    // serde would read the struct from an array too.
    (r#type == "move" && text.starts_with('{')).then(|| Request { id: id.map(Into::into), needs_token: true, action })
}

fn read_any(text: Option<&str>) -> Request {
    let refusal = |id, error| Request { id, needs_token: false, action: Err(error) };
    let mut keys: Map<String, Value> = match text.map(|text| read_json(text.as_bytes())) {
        Some(Ok(keys)) => keys,
        Some(Err(error)) => return refusal(None, error.into()),
        None => return refusal(None, Error::Malformed("a message is JSON text, not binary".into())),
    };
    let id = match keys.remove("id") {
        None | Some(Value::Null) => None,
        Some(Value::Number(number)) => Some(RequestId::Number(number)),
        Some(Value::String(text)) if text.chars().count() <= MAX_ID_CHARACTERS => Some(RequestId::Text(text)),
        Some(_) => {
            let detail = format!("`id` takes a number, or a string of up to {MAX_ID_CHARACTERS} characters");
            return refusal(None, Error::Invalid(detail));
        }
    };
    let kind = keys.remove("type");
    let kind = kind.as_ref().and_then(Value::as_str).unwrap_or_default().trim().to_ascii_lowercase();
    let action = match &*kind {
        "auth" => rest(keys).map(|Auth { token }| Action::Auth { token }),
        "move" => rest(keys).map(Action::Move),
        "hint" => rest(keys).map(Action::Hint),
        "undo" => rest(keys).map(Action::Undo),
        "resign" => rest(keys).map(|Resign {}| Action::Resign),
        _ => return refusal(id, Error::Invalid("`type` takes auth, move, hint, undo or resign".into())),
    };
    Request { id, needs_token: kind != "auth", action }
}

/// A second reading, of a request that is wrong anyway, gives the words that a REST route would.
fn rest<T: DeserializeOwned>(keys: Map<String, Value>) -> Result<T> {
    let keys = Value::Object(keys);
    T::deserialize(&keys).or_else(|_| Ok(read_json(keys.to_string().as_bytes())?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_usual_move_is_read_as_any_request_would_be() {
        let shown = |Request { id, needs_token, action }| format!("{id:?} {needs_token} {action:?}");
        let mut texts = vec![r#"["move","up",1,1]"#.to_owned()];
        for kind in [r#""move""#, r#"" Move""#, r#""undo""#, "null"] {
            for direction in [r#""up""#, r#"" L ""#, r#""sideways""#, "null"] {
                for key in ["turn", "id", "type", "direction", "other"] {
                    for value in ["7", "7.0", "-0", "-1", "null", r#""7""#, r#""down""#, "4294967296", "1e30"] {
                        texts.push(format!(r#"{{"type":{kind},"direction":{direction},"{key}":{value}}}"#));
                    }
                }
            }
        }
        let usual: Vec<_> = texts.iter().filter_map(|text| Some((text, read_usual_move(text)?))).collect();
        assert_eq!(usual.len(), 10, "two directions, with two turns and three ids");
        for (text, request) in usual {
            assert_eq!(shown(request), shown(read_any(Some(text))), "{text}");
        }
    }
}
