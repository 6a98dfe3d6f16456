//! Making, joining and running contests, and reading their standings.

use std::{sync::Arc, time::Duration};

use twenty48_protocol::{self as api, ContestPage, JoinContest, NewContest};
use uuid::Uuid;

use super::limit::{Limit, Limits};
use crate::{
    clock::Clock,
    config::Config,
    domain::{
        blocked_words::BlockedWords,
        caller::{Address, Caller},
        contest::ContestRecord,
        cursor,
        error::{Error, Result},
        keys::{ContestKey, PlayerKey},
        standings::Standings,
    },
    live::standings::{StandingsFeed, StandingsReaders},
    store::Store,
};

/// How often a server looks for contests whose deadline has passed.
const DEADLINE_POLL: Duration = Duration::from_millis(200);

pub(crate) struct Contests {
    store: Arc<Store>,
    clock: Clock,
    blocked_words: BlockedWords,
    readers: StandingsReaders,
    new_by_player: Limit<PlayerKey>,
    new_by_address: Limit<Address>,
    unknown_codes: Limit<Address>,
    changes: Limit<PlayerKey>,
    /// A host may go through all of a full contest's entrants at once.
    entrant_changes: Limit<PlayerKey>,
}

impl Contests {
    pub(super) fn new(store: Arc<Store>, config: &Config, limits: &Limits) -> Self {
        Self {
            readers: StandingsReaders::new(store.clone(), config.clock.clone()),
            store,
            clock: config.clock.clone(),
            blocked_words: config.site.blocked_words.clone(),
            new_by_player: limits.limit("new contests by this player", 30, Duration::from_secs(60)),
            new_by_address: limits.limit("new contests from this address", 100, Duration::from_secs(10)),
            unknown_codes: limits.limit("unknown contest codes from this address", 100, Duration::from_secs(60)),
            changes: limits.limit("joins and changes of contests by this player", 100, Duration::from_secs(1)),
            entrant_changes: limits.limit("changes to entrants by this host", 2500, Duration::from_secs(1) / 5),
        }
    }

    pub(crate) async fn create(&self, address: Address, caller: &Caller, new: NewContest) -> Result<api::Contest> {
        let contest = ContestRecord::new(caller, new, self.clock.now())?;
        self.blocked_words.check(&contest.name)?;
        self.new_by_player.take(caller.key)?;
        self.new_by_address.take(address).inspect_err(|_| self.new_by_player.give_back(caller.key))?;
        Ok(self.store.create_contest(caller.key, contest).await?.view(true, self.clock.now()))
    }

    pub(crate) async fn get(&self, viewer: Option<&Caller>, id: Uuid) -> Result<api::Contest> {
        let contest = self.store.contest(id).await?;
        let shows_code = match viewer {
            Some(viewer) if !viewer.is_banned => {
                contest.is_hosted_by(viewer.key) || self.store.is_entrant(contest.key, viewer.key).await?
            }
            _ => false,
        };
        self.view(contest, shows_code).await
    }

    pub(crate) async fn with_code(&self, address: Address, code: &str) -> Result<api::Contest> {
        self.view(self.find(address, code).await?, true).await
    }

    /// Whether a code lets a new player sign up: it is that of a contest that has a host and has not ended.
    pub(super) async fn invites(&self, address: Address, code: &str) -> Result<bool> {
        match self.find(address, code).await {
            Err(Error::NotFound(_)) => Ok(false),
            found => found.map(|contest| contest.host.is_some() && contest.require_not_ended(self.clock.now()).is_ok()),
        }
    }

    /// Every look-up needs a permit, but only a wrong code uses one up.
    async fn find(&self, address: Address, code: &str) -> Result<ContestRecord> {
        self.unknown_codes.take(address)?;
        let found = self.store.contest_with_code(code).await;
        if !matches!(found, Err(Error::NotFound(_))) {
            self.unknown_codes.give_back(address);
        }
        found
    }

    async fn view(&self, contest: ContestRecord, shows_code: bool) -> Result<api::Contest> {
        Ok(self.store.contest_summary(contest).await?.view(shows_code, self.clock.now()))
    }

    /// A page of the contests that the caller hosts or has entered, newest first.
    pub(crate) async fn of_caller(&self, caller: &Caller, cursor: Option<&str>, limit: u32) -> Result<ContestPage> {
        let paged = format!("contests of {}", caller.player.id);
        let before = cursor.map(|cursor| cursor::decode(&paged, cursor)).transpose()?.map(|[key]| ContestKey(key));
        let found = self.store.contests_of(caller.key, before, limit + 1).await?;
        let (page, more) = found.split_at(found.len().min(limit as usize));
        let next = page.last().filter(|_| !more.is_empty()).map(|last| cursor::encode(&paged, [last.contest.key.0]));
        Ok(ContestPage { contests: page.iter().map(|summary| summary.view(true, self.clock.now())).collect(), next })
    }

    pub(crate) async fn join(&self, address: Address, caller: &Caller, join: JoinContest) -> Result<api::Contest> {
        let name = join.name.as_deref().map(|name| self.blocked_words.allowed_name(name)).transpose()?;
        self.changes.take(caller.key)?;
        let id = self.find(address, &join.code).await?.id;
        Ok(self.store.join_contest(id, caller, name).await?.view(true, self.clock.now()))
    }

    pub(crate) async fn start(&self, caller: &Caller, id: Uuid) -> Result<api::Contest> {
        self.changes.take(caller.key)?;
        self.view(self.store.start_contest(id, caller.key).await?, true).await
    }

    /// It returns once every game has ended.
    pub(crate) async fn end(&self, caller: &Caller, id: Uuid) -> Result<api::Contest> {
        self.changes.take(caller.key)?;
        self.view(self.store.end_contest(id, Some(caller.key)).await?, true).await
    }

    pub(crate) async fn delete(&self, caller: &Caller, id: Uuid) -> Result<()> {
        self.changes.take(caller.key)?;
        self.store.delete_contest(id, Some(caller.key)).await.map(drop)
    }

    pub(crate) async fn rename(&self, caller: &Caller, id: Uuid, player: Uuid, name: &str) -> Result<api::Standing> {
        let name = self.blocked_words.allowed_name(name)?;
        self.entrant_changes.take(caller.key)?;
        self.store.rename_entrant(id, caller.key, player, name).await?;
        self.standing(id, player).await
    }

    pub(crate) async fn remove(&self, caller: &Caller, id: Uuid, player: Uuid) -> Result<()> {
        self.entrant_changes.take(caller.key)?;
        self.store.remove_entrant(id, caller.key, player).await
    }

    pub(crate) async fn standing(&self, id: Uuid, player: Uuid) -> Result<api::Standing> {
        self.read(id).await?.of_player(player)
    }

    pub(crate) async fn standings(
        &self,
        viewer: Option<&Caller>,
        id: Uuid,
        cursor: Option<&str>,
        limit: u32,
    ) -> Result<api::Standings> {
        let standings = self.read(id).await?;
        let (entries, next) = standings.page(cursor, limit)?;
        let contest = standings.contest(viewer.map(|viewer| viewer.key), self.clock.now());
        Ok(api::Standings { total: contest.entrants, contest, entries, next })
    }

    /// The contest's name, and all its standings as a file.
    pub(crate) async fn csv(&self, id: Uuid) -> Result<(String, Vec<u8>)> {
        let standings = self.read(id).await?;
        Ok((standings.summary.contest.name.clone(), standings.csv()))
    }

    pub(crate) async fn follow(&self, viewer: Option<&Caller>, id: Uuid, limit: u32) -> Result<StandingsFeed> {
        self.readers.follow(id, viewer.map(|viewer| viewer.key), limit).await
    }

    /// After the deadline, these are the final standings.
    async fn read(&self, id: Uuid) -> Result<Arc<Standings>> {
        let standings = self.readers.read(id).await?;
        if !standings.summary.contest.is_overdue(self.clock.now()) {
            return Ok(standings);
        }
        self.store.settle(id).await?;
        self.readers.read(id).await
    }

    /// Ends each contest's games once its deadline has passed, for ever.
    pub(super) async fn keep_deadlines(&self) {
        let mut is_failing = false;
        loop {
            let outcome = self.store.settle_overdue().await;
            if let Err(error) = &outcome
                && !is_failing
            {
                tracing::warn!(%error, "cannot end the games of contests that are over; late moves are still refused");
            }
            is_failing = outcome.is_err();
            tokio::time::sleep(DEADLINE_POLL).await;
        }
    }
}
