//! A contest's standings at one instant: how its entrants are ordered, and the pages and the file that show them.

use jiff::Timestamp;
use twenty48_protocol::{self as api, ContestStatus, Scoring};
use twenty48_spreadsheet::{Cell, Sheet};
use uuid::Uuid;

use super::{
    contest::{ContestRecord, ContestSummary},
    cursor,
    error::{Error, Result},
    keys::{EntrantKey, PlayerKey},
    tally::{Scored, Tally},
};

pub(crate) const NO_ENTRANT: Error = Error::NotFound("entrant in this contest");

#[derive(Debug)]
pub(crate) struct Entry {
    pub(crate) key: EntrantKey,
    pub(crate) player: PlayerKey,
    pub(crate) player_id: Uuid,
    pub(crate) name: String,
    pub(crate) tries: u32,
    /// It includes the games in progress.
    pub(crate) tally: Tally,
    /// The game in progress that has the highest score.
    pub(crate) active: Option<Scored>,
}

impl Entry {
    pub(crate) fn add_active(&mut self, game: Scored, assisted: bool, bot: bool) {
        self.tally.add(game, assisted, bot);
        self.active = self.active.into_iter().chain([game]).max_by_key(|game| (game.score, game.id));
    }

    /// The points that rank it, and when it reached them. Every mean in a contest has the same divisor.
    fn points(&self, scoring: Scoring) -> (i64, Option<Timestamp>) {
        match scoring {
            Scoring::Mean => (self.tally.points, self.tally.scored_at),
            _ => self.tally.best.map_or((0, None), |best| (best.score.into(), best.at)),
        }
    }

    /// A lesser place is a better one. Entrants with no points are in the order in which they joined.
    fn place(&self, scoring: Scoring) -> [i64; 3] {
        let (points, at) = self.points(scoring);
        [-points, at.map_or(0, Timestamp::as_microsecond), self.key.0]
    }
}

/// All the entries of a contest, best first.
#[derive(Debug)]
pub(crate) struct Standings {
    pub(crate) summary: ContestSummary,
    entries: Vec<Entry>,
}

impl Standings {
    pub(crate) fn new(contest: ContestRecord, mut entries: Vec<Entry>) -> Self {
        entries.sort_by_cached_key(|entry| entry.place(contest.scoring));
        Self { summary: ContestSummary { contest, entrants: entries.len() as u32 }, entries }
    }

    /// The contest as `viewer` sees it. It is not called `ended` until these standings are final.
    pub(crate) fn contest(&self, viewer: Option<PlayerKey>, now: Timestamp) -> api::Contest {
        let record = &self.summary.contest;
        let belongs = |player| record.is_hosted_by(player) || self.entries.iter().any(|entry| entry.player == player);
        let mut contest = self.summary.view(viewer.is_some_and(belongs), now);
        if record.is_overdue(now) {
            let has_run = record.window.is_some_and(|window| window.starts_at < window.ends_at);
            contest.status = if has_run { ContestStatus::Running } else { ContestStatus::Waiting };
        }
        contest
    }

    /// The page after `cursor`, or else the first, and the cursor of the next.
    pub(crate) fn page(&self, cursor: Option<&str>, limit: u32) -> Result<(Vec<api::Standing>, Option<String>)> {
        let after = cursor.map(|cursor| cursor::decode(&self.paged(), cursor)).transpose()?;
        let scoring = self.summary.contest.scoring;
        let start = self.entries.partition_point(|entry| Some(entry.place(scoring)) <= after);
        Ok((self.entries(start, limit).collect(), self.cursor_before(start + limit as usize)))
    }

    /// Up to `limit` entries, from the one with this index on.
    pub(crate) fn entries(&self, start: usize, limit: u32) -> impl Iterator<Item = api::Standing> {
        (start..self.entries.len()).take(limit as usize).map(|index| self.standing(index))
    }

    /// The cursor of the page that starts at this index, if there is such a page after the first.
    pub(crate) fn cursor_before(&self, index: usize) -> Option<String> {
        let previous = (1..self.entries.len()).contains(&index).then(|| &self.entries[index - 1])?;
        Some(cursor::encode(&self.paged(), previous.place(self.summary.contest.scoring)))
    }

    fn paged(&self) -> String {
        format!("standings of {}", self.summary.contest.id)
    }

    pub(crate) fn of_player(&self, player: Uuid) -> Result<api::Standing> {
        Ok(self.standing(self.entries.iter().position(|entry| entry.player_id == player).ok_or(NO_ENTRANT)?))
    }

    pub(crate) fn csv(&self) -> Vec<u8> {
        let headings =
            ["rank", "name", "score", "games", "assisted_games", "max_tile", "playing", "player_id", "game_id"];
        let mut sheet = Sheet::new(headings);
        for standing in self.entries(0, u32::MAX) {
            sheet.push([
                Cell::value(standing.rank),
                Cell::text(&standing.name),
                Cell::value(standing.score),
                Cell::value(standing.games),
                Cell::value(standing.assisted_games),
                Cell::value(standing.max_tile),
                Cell::value(standing.playing),
                Cell::value(standing.player_id),
                standing.game_id.map(Cell::value).unwrap_or_default(),
            ]);
        }
        sheet.take()
    }

    fn standing(&self, index: usize) -> api::Standing {
        let (contest, entry) = (&self.summary.contest, &self.entries[index]);
        let divisor = contest.games.filter(|_| contest.scoring == Scoring::Mean).unwrap_or(1);
        api::Standing {
            rank: index as u32 + 1,
            player_id: entry.player_id,
            name: entry.name.clone(),
            score: entry.points(contest.scoring).0 as f64 / f64::from(divisor),
            games: entry.tries,
            assisted_games: entry.tally.assisted_games,
            max_tile: entry.tally.best.map_or(0, |best| best.max_tile),
            game_id: entry.tally.best.map(|best| best.id),
            playing: entry.active.is_some(),
            active_game_id: entry.active.map(|game| game.id),
        }
    }
}
