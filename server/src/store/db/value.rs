//! The parameters of a statement.

use jiff::Timestamp;
use uuid::Uuid;

use crate::domain::{
    keys::{ContestKey, EntrantKey, GameKey, PlayerKey},
    list::List,
};

/// `params![a, b]` binds `$1` and `$2`.
macro_rules! params {
    ($($value:expr),* $(,)?) => { vec![$($crate::store::db::value::Value::from($value)),*] };
}
pub(crate) use params;

/// Every column has one of these three types, which both databases have. `None` is a NULL of that type.
#[derive(Clone, Debug, Hash)]
pub(crate) enum Value {
    Int(Option<i64>),
    Text(Option<String>),
    Blob(Option<Vec<u8>>),
}

macro_rules! value_from {
    ($($source:ty => |$value:ident| $into:expr;)*) => {
        $(impl From<$source> for Value {
            fn from($value: $source) -> Self {
                $into
            }
        })*
    };
}

value_from! {
    i64 => |number| Self::Int(Some(number));
    u32 => |number| i64::from(number).into();
    Option<u32> => |number| Self::Int(number.map(i64::from));
    bool => |flag| i64::from(flag).into();
    GameKey => |key| key.0.into();
    PlayerKey => |key| key.0.into();
    Option<PlayerKey> => |key| Self::Int(key.map(|key| key.0));
    ContestKey => |key| key.0.into();
    EntrantKey => |key| key.0.into();
    Timestamp => |time| time.as_microsecond().into();
    Option<Timestamp> => |time| Self::Int(time.map(Timestamp::as_microsecond));
    String => |text| Self::Text(Some(text));
    &str => |text| text.to_owned().into();
    Option<&str> => |text| Self::Text(text.map(str::to_owned));
    List => |list| list.to_string().into();
    Uuid => |id| id.into_bytes().into();
    Option<Uuid> => |id| Self::Blob(id.map(Vec::from));
}

impl<const N: usize> From<[u8; N]> for Value {
    fn from(bytes: [u8; N]) -> Self {
        Self::Blob(Some(bytes.into()))
    }
}
