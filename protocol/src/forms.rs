//! Reads and writes single JSON values, such as times and turns, with errors that say what a key accepts.

use std::{fmt, ops::RangeInclusive};

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;
use twenty48_core::{Board, Direction, MAX_MOVES, REPLAY_VERSION, Seed, parse_moves};

/// Writes six decimals every time, so that times sort as text.
pub(crate) fn time<S: Serializer>(time: &Timestamp, serializer: S) -> Result<S::Ok, S::Error> {
    const PRINTER: jiff::fmt::temporal::DateTimePrinter =
        jiff::fmt::temporal::DateTimePrinter::new().precision(Some(6));
    serializer.serialize_str(&PRINTER.timestamp_to_string(time))
}

pub(crate) fn optional_time<S: Serializer>(value: &Option<Timestamp>, serializer: S) -> Result<S::Ok, S::Error> {
    match value {
        Some(value) => time(value, serializer),
        None => serializer.serialize_none(),
    }
}

pub(crate) fn turn<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
    deserializer.deserialize_any(Whole(0..=u32::MAX))
}

pub(crate) fn depth<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u8>, D::Error> {
    Ok(deserializer.deserialize_any(Whole(1..=5))?.map(|depth| depth as u8))
}

pub(crate) fn minutes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    const MINUTES: Whole = Whole(1..=31 * 24 * 60);
    let missing = || de::Error::custom(format_args!("expected {}", &MINUTES as &dyn de::Expected));
    deserializer.deserialize_any(MINUTES)?.ok_or_else(missing)
}

pub(crate) fn tries<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u32>, D::Error> {
    deserializer.deserialize_any(Whole(1..=1000))
}

/// Reads null, or a time with its offset from UTC.
pub(crate) fn typed_time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Timestamp>, D::Error> {
    let wrong = || de::Error::custom("expected a time with its offset from UTC, such as 2027-01-04T09:30:00Z");
    let text = Option::<String>::deserialize(deserializer).map_err(|_| wrong())?;
    text.map(|text| text.trim().parse().map_err(|_| wrong())).transpose()
}

/// Writes a whole number without `.0`, so that a program may read it as an integer.
pub(crate) fn number<S: Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    let whole = *number as u32;
    if f64::from(whole) == *number { serializer.serialize_u32(whole) } else { serializer.serialize_f64(*number) }
}

pub(crate) fn version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match deserializer.deserialize_any(Whole(0..=u32::MAX)) {
        Ok(Some(REPLAY_VERSION)) => Ok(REPLAY_VERSION),
        _ => Err(de::Error::custom(format_args!("expected the number {REPLAY_VERSION}, the only replay version"))),
    }
}

/// Reads a seed and skips white space, which an editor leaves when it wraps a replay.
pub(crate) fn wrapped_seed<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Seed, D::Error> {
    let text =
        String::deserialize(deserializer).map_err(|_| de::Error::custom("expected a string of 64 hex digits"))?;
    text.replace(char::is_whitespace, "").parse().map_err(de::Error::custom)
}

/// Reads a board and accepts `2.0` for 2, because a program may keep its board in an array of floats.
pub(crate) fn board<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Board, D::Error> {
    let mut rows = Value::deserialize(deserializer)?;
    for cell in rows.as_array_mut().into_iter().flatten().filter_map(Value::as_array_mut).flatten() {
        if let Ok(Some(whole)) = (&*cell).deserialize_any(Whole(0..=u32::MAX)) {
            *cell = whole.into();
        }
    }
    Board::deserialize(rows).map_err(de::Error::custom)
}

pub(crate) fn flag<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    let flag = Option::deserialize(deserializer).map_err(|_| de::Error::custom("expected true or false"))?;
    Ok(flag.unwrap_or(false))
}

/// Reads null or a whole number in a range. `3.0` counts, since many languages write whole numbers that way.
struct Whole(RangeInclusive<u32>);

impl de::Visitor<'_> for Whole {
    type Value = Option<u32>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a whole number from {} to {}", self.0.start(), self.0.end())
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Self::Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Self::Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Self::Value, E> {
        let whole = number as u32;
        if f64::from(whole) == number && self.0.contains(&whole) {
            return Ok(Some(whole));
        }
        Err(E::custom(format_args!("expected {}", &self as &dyn de::Expected)))
    }
}

/// A replay's moves, as a string with one letter for each move.
pub(crate) mod letters {
    use super::*;

    pub(crate) fn serialize<S: Serializer>(moves: &[Direction], serializer: S) -> Result<S::Ok, S::Error> {
        moves.iter().map(|direction| direction.letter()).collect::<String>().serialize(serializer)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Direction>, D::Error> {
        let text = String::deserialize(deserializer)
            .map_err(|_| de::Error::custom("expected a string with one letter a move: U, R, D or L"))?;
        let moves = parse_moves(&text).collect::<Result<Vec<_>, _>>().map_err(de::Error::custom)?;
        if moves.len() > MAX_MOVES as usize {
            return Err(de::Error::custom(format_args!("no game is longer than {MAX_MOVES} moves")));
        }
        Ok(moves)
    }
}

/// A fixed number of bytes, as a string of hex digits in any letter case.
pub(crate) mod hex {
    use super::*;

    pub(crate) fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>().serialize(serializer)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>, const N: usize>(deserializer: D) -> Result<[u8; N], D::Error> {
        let wrong = || de::Error::custom(format_args!("expected a string of {} hex digits", 2 * N));
        let text = String::deserialize(deserializer).map_err(|_| wrong())?;
        let digits = text.trim().chars().map(|digit| digit.to_digit(16)).collect::<Option<Vec<_>>>();
        let digits = digits.filter(|digits| digits.len() == 2 * N).ok_or_else(wrong)?;
        Ok(std::array::from_fn(|index| (digits[2 * index] << 4 | digits[2 * index + 1]) as u8))
    }
}
