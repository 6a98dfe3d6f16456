//! Which leaderboards a game counts on, and how entries are ordered. No SQL.

use std::collections::BTreeMap;

use jiff::Timestamp;
use twenty48_protocol::{BoardName, Mode, Period};

use super::{GameKey, GameRecord, sql::Value};

const MICROSECONDS_A_DAY: i64 = 86_400_000_000;
/// The day on which "all time" ends, for the sake of numbering.
const NEVER: i64 = 1_000_000;

/// The places of these words are stored in list numbers, so they never change.
const BOARDS: [BoardName; 5] =
    [BoardName::Overall, BoardName::Online, BoardName::Device, BoardName::Bots, BoardName::Assisted];
pub(super) const PERIODS: [Period; 3] = [Period::All, Period::Week, Period::Day];

/// One board in one day, week, or all time. Lists sort by when they end, so the expired ones form a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct List(pub(super) i64);

impl List {
    /// The list whose period holds `time`.
    pub(super) fn at(board: BoardName, period: Period, time: Timestamp) -> Self {
        let board = BOARDS.iter().position(|&known| known == board).expect("every board has a place");
        let index = PERIODS.iter().position(|&known| known == period).expect("every period has a place");
        Self(days(period, time).end * 16 + (5 * index + board) as i64)
    }

    /// Every list before this one has ended.
    pub(super) fn first_current(now: Timestamp) -> Self {
        Self(days(Period::Day, now).end * 16)
    }

    /// Lists are kept for a day after they end, for a server whose clock is behind.
    pub(super) fn first_kept(now: Timestamp) -> Self {
        Self(Self::first_current(now).0 - 16)
    }
}

impl From<List> for Value {
    fn from(list: List) -> Self {
        list.0.into()
    }
}

/// The days of the period that holds `time`, counted from 1970-01-01, a Thursday.
fn days(period: Period, time: Timestamp) -> std::ops::Range<i64> {
    let day = time.as_microsecond().div_euclid(MICROSECONDS_A_DAY);
    let monday = day - (day + 3).rem_euclid(7);
    match period {
        Period::Day => day..day + 1,
        Period::Week => monday..monday + 7,
        _ => -NEVER..NEVER,
    }
}

pub(super) fn start_microsecond(period: Period, time: Timestamp) -> i64 {
    days(period, time).start * MICROSECONDS_A_DAY
}

/// An entry's place in the order of a list. Less is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub(crate) minus_score: i64,
    pub(crate) finished_at: i64,
    pub(crate) game: GameKey,
}

impl Place {
    /// Before every entry.
    pub(super) const TOP: Self = Self { minus_score: i64::MIN, finished_at: 0, game: GameKey(0) };

    pub(super) fn score(self) -> i64 {
        self.minus_score.saturating_neg()
    }

    /// The nearest possible place after this one, or with -1 before it.
    pub(super) fn step(self, by: i64) -> Self {
        Self { game: GameKey(self.game.0.saturating_add(by)), ..self }
    }
}

/// One player's best place on each list.
pub(super) type Bests = BTreeMap<List, Place>;

/// Puts `game` on each list where it counts and beats what is there. Lists before `first` are left alone.
pub(super) fn improve(bests: &mut Bests, game: &GameRecord, bot: bool, first: List) {
    let Some(finished_at) = game.finished_at.filter(|_| game.state.score() > 0) else { return };
    let boards: &[BoardName] = match (game.mode, game.assisted) {
        (Mode::Ranked, _) if bot => &[BoardName::Bots],
        (Mode::Ranked, false) => &[BoardName::Overall, BoardName::Online],
        (Mode::Device, false) => &[BoardName::Overall, BoardName::Device],
        (Mode::Ranked | Mode::Device, true) => &[BoardName::Assisted],
        _ => &[],
    };
    let minus_score = -i64::from(game.state.score());
    let place = Place { minus_score, finished_at: finished_at.as_microsecond(), game: game.key };
    let lists = boards.iter().flat_map(|&board| PERIODS.map(|period| List::at(board, period, finished_at)));
    for list in lists.filter(|&list| list >= first) {
        bests.entry(list).and_modify(|best| *best = place.min(*best)).or_insert(place);
    }
}

/// Entries are counted by `score >> shift` at each of these. Scores are multiples of 4 below 2²², so a bucket has at
/// most 32 below it, and a rank is a sum of at most 128 counts however many players there are.
pub(super) const SHIFTS: [i64; 4] = [0, 7, 12, 17];

/// Entries by list, shift and bucket.
pub(super) type Counts = BTreeMap<(List, i64, i64), i64>;

pub(super) fn count(counts: &mut Counts, list: List, place: Place, by: i64) {
    for shift in SHIFTS {
        *counts.entry((list, shift, place.score() >> shift)).or_default() += by;
    }
}
