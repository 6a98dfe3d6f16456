//! The server's record of one contest, and the rules for making, entering and running one.

use std::time::Duration;

use jiff::Timestamp;
use twenty48_protocol::{self as api, ContestStatus, NewContest, PlayerSummary, Reason, Scoring};
use uuid::Uuid;

use super::{
    caller::Caller,
    error::{Error, Result},
    keys::{ContestKey, PlayerKey},
    name::Name,
};

const MAX_ENTRANTS: u32 = 2000;
const MAX_NAME_CODE_POINTS: usize = 60;
const LONGEST_NOTICE: Duration = Duration::from_secs(366 * 86_400);

pub(crate) const NOT_ENTRANT: Error =
    Error::ContestForbids(Reason::NotEntrant, "this player has not joined the contest");
pub(crate) const REMOVED: Error =
    Error::ContestForbids(Reason::Removed, "the host has removed this player from the contest");
const ENDED: Error = Error::ContestClosed(Reason::Ended, "the contest has ended");

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ContestRecord {
    pub(crate) key: ContestKey,
    pub(crate) id: Uuid,
    pub(crate) code: String,
    pub(crate) name: String,
    /// `None` if that player has been deleted, or is banned.
    pub(crate) host: Option<(PlayerKey, PlayerSummary)>,
    pub(crate) scoring: Scoring,
    pub(crate) games: Option<u32>,
    pub(crate) bots: bool,
    pub(crate) minutes: u32,
    /// `None` while it waits for its host.
    pub(crate) window: Option<Window>,
    /// Whether it has ended, and so has each of its games.
    pub(crate) is_settled: bool,
}

/// A move counts if it is made at `starts_at` or later, and before `ends_at`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Window {
    pub(crate) starts_at: Timestamp,
    pub(crate) ends_at: Timestamp,
}

impl Window {
    pub(crate) fn new(starts_at: Timestamp, minutes: u32) -> Self {
        Self { starts_at, ends_at: starts_at + Duration::from_secs(60) * minutes }
    }

    /// The window that a host has asked for in advance.
    fn scheduled(starts_at: Timestamp, minutes: u32, now: Timestamp) -> Result<Self> {
        if starts_at > now + LONGEST_NOTICE {
            return Err(Error::Invalid(format!("`starts_at` may be at most a year from now, which is {now:.0}")));
        }
        // The database keeps microseconds.
        let starts_at = Timestamp::from_microsecond(starts_at.as_microsecond()).unwrap_or(starts_at);
        let window = Self::new(starts_at, minutes);
        if window.ends_at <= now {
            return Err(Error::Invalid(format!("`starts_at` is so early that it would be over by now, {now:.0}")));
        }
        Ok(window)
    }
}

/// A contest, with what a reply needs beside it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ContestSummary {
    pub(crate) contest: ContestRecord,
    pub(crate) entrants: u32,
}

impl ContestRecord {
    /// It gets its key and its code when it is stored.
    pub(crate) fn new(host: &Caller, new: NewContest, now: Timestamp) -> Result<Self> {
        let scoring = new.scoring.unwrap_or(Scoring::Best);
        if scoring == Scoring::Mean && new.games.is_none() {
            return Err(Error::Invalid("`scoring` by `mean` needs `games`, the number of games in the mean".into()));
        }
        Ok(Self {
            key: ContestKey(0),
            id: Uuid::now_v7(),
            code: String::new(),
            name: Name::parse_up_to(&new.name, MAX_NAME_CODE_POINTS)?.as_str().into(),
            host: Some((host.key, PlayerSummary::clone(&host.player))),
            scoring,
            games: new.games,
            bots: new.bots,
            minutes: new.minutes,
            window: new.starts_at.map(|starts_at| Window::scheduled(starts_at, new.minutes, now)).transpose()?,
            is_settled: false,
        })
    }

    pub(crate) fn status(&self, now: Timestamp) -> ContestStatus {
        match self.window {
            // A server whose clock is ahead of this one's may have settled it.
            _ if self.is_settled => ContestStatus::Ended,
            Some(window) if now >= window.ends_at => ContestStatus::Ended,
            Some(window) if now >= window.starts_at => ContestStatus::Running,
            _ => ContestStatus::Waiting,
        }
    }

    /// Whether it has ended, but may still have games that are stored as active.
    pub(crate) fn is_overdue(&self, now: Timestamp) -> bool {
        !self.is_settled && self.status(now) == ContestStatus::Ended
    }

    pub(crate) fn is_hosted_by(&self, player: PlayerKey) -> bool {
        self.host.as_ref().is_some_and(|&(host, _)| host == player)
    }

    pub(crate) fn require_host(&self, player: PlayerKey) -> Result<()> {
        const NOT_HOST: Error = Error::ContestForbids(Reason::NotHost, "only the contest's host may do this");
        if self.is_hosted_by(player) { Ok(()) } else { Err(NOT_HOST) }
    }

    pub(crate) fn require_not_ended(&self, now: Timestamp) -> Result<()> {
        if self.status(now) == ContestStatus::Ended { Err(ENDED) } else { Ok(()) }
    }

    /// Refuses unless one more player, who is a `bot` or not, may join the `entrants` that it has.
    pub(crate) fn admit(&self, bot: bool, entrants: u32, now: Timestamp) -> Result<()> {
        match (self.bots, bot) {
            (true, false) => {
                return Err(Error::ContestForbids(Reason::BotsOnly, "this contest is for bots, not people"));
            }
            (false, true) => {
                return Err(Error::ContestForbids(Reason::PeopleOnly, "this contest is for people, not bots"));
            }
            _ => self.require_not_ended(now)?,
        }
        const FULL: Error = Error::ContestClosed(Reason::Full, "the contest is full: it holds 2,000 entrants");
        if entrants < MAX_ENTRANTS { Ok(()) } else { Err(FULL) }
    }

    /// The deadline of a game that starts `now`. It refuses unless the contest is running.
    pub(crate) fn deadline(&self, now: Timestamp) -> Result<Timestamp> {
        self.require_not_ended(now)?;
        let open = self.window.filter(|window| now >= window.starts_at);
        Ok(open.ok_or(Error::ContestClosed(Reason::NotStarted, "the contest has not started yet"))?.ends_at)
    }

    pub(crate) fn require_try_after(&self, tries: u32) -> Result<()> {
        self.games.filter(|&games| tries >= games).map_or(Ok(()), |games| Err(Error::NoGamesLeft { games }))
    }
}

impl ContestSummary {
    pub(crate) fn view(&self, shows_code: bool, now: Timestamp) -> api::Contest {
        let contest = &self.contest;
        api::Contest {
            id: contest.id,
            name: contest.name.clone(),
            code: shows_code.then(|| contest.code.clone()),
            host: contest.host.as_ref().map(|(_, host)| host.clone()),
            scoring: contest.scoring,
            games: contest.games,
            bots: contest.bots,
            minutes: contest.minutes,
            entrants: self.entrants,
            status: contest.status(now),
            starts_at: contest.window.map(|window| window.starts_at),
            ends_at: contest.window.map(|window| window.ends_at),
            now,
        }
    }
}
