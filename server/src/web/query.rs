//! Query strings, read by the same rules as bodies.

use std::str::FromStr;

use axum::{extract::FromRequestParts, http::request::Parts};
use serde::{Deserialize, Deserializer, de};
use serde_json::{Map, Value};
use strum::VariantNames;
use twenty48_protocol::read_json;

use crate::domain::{
    error::{Error, Result},
    page::MAX_LIMIT,
};

/// A parameter with no value counts as absent, as a null does in a body.
pub(crate) struct Query<T>(pub(crate) T);

/// A query or a body that takes no key.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct NoKeys {}

pub(crate) type NoQuery = Query<NoKeys>;

impl<T: de::DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let mut keys = Map::new();
        for (key, value) in form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes()) {
            let value = Some(value.trim()).filter(|value| !value.is_empty());
            if keys.insert(key.to_string(), value.into()).is_some() {
                return Err(Error::Invalid(format!("in the query, `{key}` is given twice")));
            }
        }
        let query = read_json(Value::Object(keys).to_string().as_bytes());
        query.map(Self).map_err(|cause| Error::Invalid(format!("in the query, {cause}")))
    }
}

/// The length of a page.
#[derive(Clone, Copy)]
pub(crate) struct Limit<const DEFAULT: u32 = 20>(pub(crate) u32);

impl<const DEFAULT: u32> Default for Limit<DEFAULT> {
    fn default() -> Self {
        Self(DEFAULT)
    }
}

impl<'de, const DEFAULT: u32> Deserialize<'de> for Limit<DEFAULT> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match parsed(deserializer) {
            Ok(None) => Ok(Self::default()),
            Ok(Some(limit @ 1..=MAX_LIMIT)) => Ok(Self(limit)),
            _ => Err(de::Error::custom(format_args!("expected a whole number from 1 to {MAX_LIMIT}"))),
        }
    }
}

pub(crate) fn turn<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
    parsed(deserializer).map_err(|_| de::Error::custom("expected a turn, which is a whole number from 0"))
}

pub(crate) fn flag<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    let text = Option::<String>::deserialize(deserializer)?;
    text.map_or(Ok(false), |text| text.to_lowercase().parse()).map_err(|_| de::Error::custom("expected true or false"))
}

pub(crate) fn word<'de, D: Deserializer<'de>, W: FromStr + VariantNames>(
    deserializer: D,
) -> Result<Option<W>, D::Error> {
    parsed(deserializer).map_err(|_| de::Error::custom(format_args!("expected {}", W::VARIANTS.join(" or "))))
}

fn parsed<'de, D: Deserializer<'de>, T: FromStr>(deserializer: D) -> Result<Option<T>, D::Error> {
    let text = Option::<String>::deserialize(deserializer)?;
    text.map(|text| text.parse().map_err(|_| de::Error::custom("unreadable"))).transpose()
}
