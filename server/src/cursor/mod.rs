//! Opaque cursors. They hold nothing secret, and a forged one only names another page.

mod codec;

use twenty48_protocol::{BoardName, Period};

pub(crate) use self::codec::encode;
use crate::{
    error::{Error, Result},
    store::{GameKey, Place, Position},
};

pub(crate) fn decode<const N: usize>(list: &str, cursor: &str) -> Result<[i64; N]> {
    let refusal = || Error::Invalid("`cursor` takes a `next` or `previous` from a page of this same list".into());
    codec::decode(list, cursor).ok_or_else(refusal)
}

pub(crate) fn of_position(board: BoardName, period: Period, position: Position) -> String {
    let (Position::After(place) | Position::Before(place)) = position else {
        unreachable!("pages are linked only by the places at their ends")
    };
    let after = i64::from(matches!(position, Position::After(_)));
    encode(&format!("{board} {period}"), [after, place.minus_score, place.finished_at, place.game.0])
}

pub(crate) fn position(board: BoardName, period: Period, cursor: &str) -> Result<Position> {
    let [after, minus_score, finished_at, game] = decode(&format!("{board} {period}"), cursor)?;
    let place = Place { minus_score, finished_at, game: GameKey(game) };
    Ok(if after == 0 { Position::Before(place) } else { Position::After(place) })
}
