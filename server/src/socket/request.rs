//! Reading a socket's requests, by the same rules as the bodies of the REST routes.

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use twenty48_protocol::{Action, RequestId, read_json};

use crate::domain::error::{Error, Result};

const MAX_ID_CHARACTERS: usize = 64;

pub(super) struct Request {
    pub(super) id: Option<RequestId>,
    /// Whether its type needs a token. A fault in the token is reported before one in the request.
    pub(super) needs_token: bool,
    /// Whether it is refused after another connection's undo. `moves` always is, and `undo` if it says `strict`.
    pub(super) is_strict: bool,
    pub(super) action: Result<Action>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Auth {
    token: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoKeys {}

/// `text` is `None` for a binary message.
pub(super) fn read(text: Option<&str>) -> Request {
    let refusal = |id, error| Request { id, needs_token: false, is_strict: false, action: Err(error) };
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
    let is_strict = match keys.get("strict") {
        Some(&Value::Bool(strict)) if kind == "undo" => keys.remove("strict").is_some() && strict,
        _ => kind == "moves",
    };
    let action = match &*kind {
        "auth" => rest(keys).map(|Auth { token }| Action::Auth { token }),
        "move" => rest(keys).map(Action::Move),
        "moves" => rest(keys).map(Action::Moves),
        "hint" => rest(keys).map(Action::Hint),
        "undo" => rest(keys).map(Action::Undo),
        "resign" => rest(keys).map(|NoKeys {}| Action::Resign),
        "ping" => rest(keys).map(|NoKeys {}| Action::Ping),
        _ => return refusal(id, Error::Invalid("`type` takes auth, move, moves, hint, undo, resign or ping".into())),
    };
    Request { id, needs_token: !matches!(&*kind, "auth" | "ping"), is_strict, action }
}

/// Reads the keys other than `type` and `id`. A wrong request is read twice, to get the message that REST would give.
fn rest<T: DeserializeOwned>(keys: Map<String, Value>) -> Result<T> {
    let keys = Value::Object(keys);
    T::deserialize(&keys).or_else(|_| Ok(read_json(keys.to_string().as_bytes())?))
}
