//! Leaderboards, periods and lists.
//!
//! A *list* is one leaderboard in one period, such as `online` in the week of 4 January 2027. The database knows a
//! list by its name: `all/online`, `week/2027-01-04/online` or `day/2027-01-06/online`. Those names never change.

use std::{fmt, ops::Range};

use jiff::{SignedDuration, Timestamp, ToSpan, civil::Date, tz::Offset};

/// Each kind of game says in its policy which of these it counts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Leaderboard {
    Overall,
    Online,
    Device,
    Bots,
    Assisted,
}

impl Leaderboard {
    /// The one that gives a player's `best_score`.
    pub(crate) fn of_best_score(bot: bool) -> Self {
        if bot { Self::Bots } else { Self::Overall }
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, strum::EnumString, strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Period {
    All,
    /// From Monday 00:00 UTC.
    Week,
    /// From 00:00 UTC.
    Day,
}

impl Period {
    /// The first day of the period that holds `time`. All time has none.
    fn first_day(self, time: Timestamp) -> Option<Date> {
        let day = Offset::UTC.to_datetime(time).date();
        match self {
            Self::All => None,
            Self::Week => Some(day - day.weekday().to_monday_zero_offset().days()),
            Self::Day => Some(day),
        }
    }

    /// When the period that holds `time` began.
    pub(crate) fn start(self, time: Timestamp) -> Timestamp {
        let midnight = self.first_day(time).and_then(|day| Offset::UTC.to_timestamp(day.into()).ok());
        midnight.unwrap_or(Timestamp::MIN)
    }

    /// The names of this period's lists that had ended by `time`. Dates sort as text, so those names are one range.
    pub(crate) fn names_ended_by(self, time: Timestamp) -> Option<Range<String>> {
        self.first_day(time).map(|day| format!("{self}/")..format!("{self}/{day}"))
    }
}

/// A list is kept for this long after it ends, in case one server's clock is behind the others'.
pub(crate) const KEPT_AFTER_END: SignedDuration = SignedDuration::from_hours(24);

/// One leaderboard in one period. It displays as its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct List {
    leaderboard: Leaderboard,
    period: Period,
    first_day: Option<Date>,
}

impl List {
    /// The list whose period holds `time`.
    pub(crate) fn at(leaderboard: Leaderboard, period: Period, time: Timestamp) -> Self {
        Self { leaderboard, period, first_day: period.first_day(time) }
    }

    pub(crate) fn all_time(leaderboard: Leaderboard) -> Self {
        Self { leaderboard, period: Period::All, first_day: None }
    }

    /// `None` for a name that this release does not know. A later release may be keeping such a list.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let (period, first_day, leaderboard) = match name.split('/').collect::<Vec<_>>()[..] {
            [period, leaderboard] => (period, None, leaderboard),
            [period, day, leaderboard] => (period, Some(day.parse().ok()?), leaderboard),
            _ => return None,
        };
        let list = Self { leaderboard: leaderboard.parse().ok()?, period: period.parse().ok()?, first_day };
        (list.first_day.is_none() == (list.period == Period::All)).then_some(list)
    }

    /// Whether a list of any release could have this name.
    pub(crate) fn could_be_named(name: &str) -> bool {
        name.contains('/')
    }

    pub(crate) fn can_end(self) -> bool {
        self.first_day.is_some()
    }

    pub(crate) fn has_ended_by(self, time: Timestamp) -> bool {
        self.first_day < self.period.first_day(time)
    }
}

impl fmt::Display for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.first_day {
            Some(day) => write!(f, "{}/{day}/{}", self.period, self.leaderboard),
            None => write!(f, "{}/{}", self.period, self.leaderboard),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn time(text: &str) -> Timestamp {
        text.parse().unwrap()
    }

    #[test]
    fn a_list_is_stored_under_a_name_that_reads_back() {
        let sunday = time("2027-01-03T23:59:59.999999Z");
        for (leaderboard, period, name) in [
            (Leaderboard::Overall, Period::All, "all/overall"),
            (Leaderboard::Bots, Period::Week, "week/2026-12-28/bots"),
            (Leaderboard::Device, Period::Day, "day/2027-01-03/device"),
        ] {
            let list = List::at(leaderboard, period, sunday);
            assert_eq!((list.to_string(), List::named(name)), (name.into(), Some(list)));
        }
        for unknown in ["all/future", "future/2027-01-01/overall", "day/overall", "all/2027-01-01/overall", "16000000"]
        {
            assert_eq!(List::named(unknown), None, "{unknown}");
        }
    }

    #[test]
    fn the_range_of_ended_names_holds_just_the_lists_that_have_ended() {
        let hours =
            || (0..24 * 16).step_by(7).map(|hour| time("2026-12-24T00:00:00Z") + SignedDuration::from_hours(hour));
        for period in [Period::All, Period::Week, Period::Day] {
            for (made, now) in hours().flat_map(|made| hours().map(move |now| (made, now))) {
                let (list, has_ended) = (List::at(Leaderboard::Online, period, made), made < period.start(now));
                assert_eq!(list.has_ended_by(now), has_ended, "{list} at {now}");
                let is_in_range = period.names_ended_by(now).is_some_and(|names| names.contains(&list.to_string()));
                assert_eq!(is_in_range, has_ended, "{list} at {now}");
            }
        }
    }
}
