//! Fetches the overall leaderboard of all time, the week or the day, and keeps the copies that the screen shows.

use embedded_storage::nor_flash::MultiwriteNorFlash;

use super::{
    api::{Api, Call, Code, Setback},
    json,
    link::{Link, Recent},
    status::Period,
};
use crate::{
    hardware::{Clock, Stack, Tls},
    save::{Entry, Leaderboard},
};

impl<F: MultiwriteNorFlash> Link<'_, F> {
    /// Fetches a leaderboard again, and the name, which a browser may have changed.
    pub fn refresh_leaderboard(&self, period: Period) {
        self.change(|state| {
            match period {
                Period::All => (state.is_leaderboard_due, state.is_player_due) = (true, true),
                _ => state.recent = Some(Recent { period, copy: None }),
            }
            state.retry_now();
        });
    }

    /// Reads the last copy of a leaderboard, which is empty if there is none.
    pub fn leaderboard<R>(&self, period: Period, read: impl FnOnce(&Leaderboard) -> R) -> R {
        self.state(|state| match &state.recent {
            _ if period == Period::All => self.saves.leaderboard(read),
            Some(Recent { period: kept, copy: Some(copy) }) if *kept == period => read(copy),
            _ => read(&Leaderboard::default()),
        })
    }

    /// Whether the copy has been fetched since it was last asked for, and the network is still there.
    pub fn leaderboard_is_fresh(&self, period: Period) -> bool {
        self.is_online()
            && self.state(|state| match period {
                Period::All => !state.is_leaderboard_due,
                _ => state.recent.as_ref().is_some_and(|recent| recent.period == period && recent.copy.is_some()),
            })
    }

    /// The period whose leaderboard must be fetched next, if any.
    pub(super) fn due_leaderboard(&self) -> Option<Period> {
        self.state(|state| match state.recent {
            Some(Recent { period, copy: None }) => Some(period),
            _ => state.is_leaderboard_due.then_some(Period::All),
        })
    }

    pub(super) async fn fetch_leaderboard(
        &self,
        api: &mut Api<'_, impl Clock, impl Stack, impl Tls>,
        period: Period,
    ) -> Result<(), Setback> {
        let id = self.player().map(|player| player.id);
        let to_entry = |entry: &json::Entry<'_>| Entry {
            rank: entry.rank,
            name: json::text(entry.player.name),
            score: entry.score,
            is_own: id.as_deref() == Some(entry.player.id),
        };
        let start = match period {
            Period::All => "/leaderboard?",
            Period::Week => "/leaderboard?period=week&",
            Period::Day => "/leaderboard?period=day&",
        };
        let own_of = |page: &json::Leaderboard<'_>| page.entries.iter().map(to_entry).find(|entry| entry.is_own);
        let read = |page: json::Leaderboard<'_>| {
            Some(Leaderboard { top: page.entries.iter().map(to_entry).collect(), own: own_of(&page) })
        };
        let mut copy = api.call(Call { path: [start, "limit=10", ""], ..Call::new("GET", "") }, read).await?;
        if let (None, Some(id)) = (&copy.own, &id) {
            let call = Call { path: [start, "limit=1&around=", id], ..Call::new("GET", "") };
            copy.own = match api.call(call, |page| Some(own_of(&page))).await {
                Err(Setback { code: Some(Code::NotRanked | Code::NotFound), .. }) => None,
                around => around?,
            };
        }
        self.keep_leaderboard(period, copy);
        Ok(())
    }

    fn keep_leaderboard(&self, period: Period, copy: Leaderboard) {
        self.change(|state| match &mut state.recent {
            _ if period == Period::All => {
                // Pairing may have brought a better game, and with it a better rank.
                if let (Some((_, rank)), Some(own), false) = (&mut state.rank, &copy.own, self.saves.assisted()) {
                    *rank = own.rank;
                }
                state.is_leaderboard_due = false;
                self.saves.change_leaderboard(|saved| *saved = copy);
            }
            Some(recent) if recent.period == period => recent.copy = Some(copy),
            _ => {}
        });
    }
}
