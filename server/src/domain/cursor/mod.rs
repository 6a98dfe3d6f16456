//! The cursors that link a page to its neighbours. They hold nothing secret, and a forged one only names another page.

mod codec;

pub(crate) use self::codec::encode;
use super::{
    error::{Error, Result},
    keys::GameKey,
    list::{Leaderboard, Period},
    page::Position,
    rank::Place,
};

pub(crate) fn decode<const N: usize>(list: &str, cursor: &str) -> Result<[i64; N]> {
    let refusal = || Error::Invalid("`cursor` takes a `next` or `previous` from a page of this same list".into());
    codec::decode(list, cursor).ok_or_else(refusal)
}

/// The cursor of the page after `place`, or of the page before it.
pub(crate) fn of_place(leaderboard: Leaderboard, period: Period, place: Place, after: bool) -> String {
    encode(&format!("{leaderboard} {period}"), [after.into(), place.minus_score, place.finished_at, place.game.0])
}

pub(crate) fn position(leaderboard: Leaderboard, period: Period, cursor: &str) -> Result<Position> {
    let [after, minus_score, finished_at, game] = decode(&format!("{leaderboard} {period}"), cursor)?;
    let place = Place { minus_score, finished_at, game: GameKey(game) };
    Ok(if after == 0 { Position::Before(place) } else { Position::After(place) })
}
