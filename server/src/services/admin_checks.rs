//! The admin commands for fair play: listing games with their figures, marking one, and checking stored games.

use std::collections::{BTreeSet, HashSet};

use twenty48_engines::Engines;
use twenty48_protocol::CheckedGame;
use uuid::Uuid;

use super::{
    admin::{self, Admin, AdminError, Result},
    read_only_admin::ReadOnlyAdmin,
};
use crate::{
    domain::{error::Error, fair_play::Finding, keys::GameKey},
    store::{Access, Among, Due, Older, Source},
};

/// What the check of one stored game came to.
#[derive(Debug)]
pub enum CheckOutcome {
    /// No stretch of it matches an engine.
    NoMatch,
    /// It matches an engine, and has been made assisted.
    Match(Box<CheckedGame>),
    /// The game with this id is damaged, as the text says.
    Damaged(Uuid, String),
}

/// A function that is told of each game as its check ends.
type Report<'a> = &'a mut (dyn FnMut(CheckOutcome) + Send);

impl ReadOnlyAdmin<'_> {
    /// People's games with their figures, best first. `whose` narrows them to one game or one player, by an id, the
    /// address of a page, or a name.
    pub async fn games(&self, whose: Option<&str>, only_suspicious: bool, limit: u32) -> Result<Vec<CheckedGame>> {
        let list = Source::open(self.0, Access::Read).await?.with_store(async |store| {
            let among = match whose.map(|whose| (whose, admin::id_in(whose))) {
                None => Among::People,
                Some((_, Some(id))) if !matches!(store.game(id).await, Err(Error::NotFound(_))) => Among::Game(id),
                Some((whose, _)) => Among::Player(admin::player_if_no_game(store, whose).await?.id),
            };
            let listed = store.checked_games(among, only_suspicious, None, limit).await?;
            Ok(listed.into_iter().map(|listed| listed.checked).collect())
        });
        list.await
    }
}

impl Admin {
    /// Makes a game assisted, or else clears it for good. `game` is its id or the address of its page.
    pub async fn mark(&self, game: &str, assisted: bool) -> Result<CheckedGame> {
        let unknown = || AdminError::Refused(format!("no game has the id {game:?}; `twenty48 admin games` lists them"));
        let id = admin::id_in(game).ok_or_else(unknown)?;
        match self.store.mark(id, assisted).await {
            Err(Error::NotFound(_)) => return Err(unknown()),
            marked => marked?,
        };
        Ok(self.store.checked_game(id).await?.checked)
    }

    /// Checks all that a server would, and also the games at the top of a list that were stored before there was a
    /// check. It goes on until the games that have moved up in their place are checked too.
    pub async fn check_top(&self, engines: &Engines, report: Report<'_>) -> Result<()> {
        let mut seen = HashSet::new();
        let mut due = BTreeSet::from_iter(self.store.due_in_contests().await?);
        loop {
            due.extend(self.store.due_in_top(Older::Include).await?);
            due.retain(|due| seen.insert(due.key));
            if due.is_empty() {
                return Ok(());
            }
            while let Some(next) = due.pop_first() {
                self.check(engines, next, report).await?;
            }
        }
    }

    /// Like [`Admin::check_top`], and then every other finished game of a person that counts and is unchecked.
    pub async fn check_all(&self, engines: &Engines, report: Report<'_>) -> Result<()> {
        let mut damaged = HashSet::new();
        let mut report_once = |checked: CheckOutcome| match checked {
            CheckOutcome::Damaged(id, _) if !damaged.insert(id) => {}
            checked => report(checked),
        };
        self.check_top(engines, &mut report_once).await?;
        let mut after = GameKey(0);
        while let page = self.store.unchecked(after, 1000).await?
            && let Some(last) = page.last()
        {
            after = last.key;
            for due in page {
                self.check(engines, due, &mut report_once).await?;
            }
        }
        Ok(())
    }

    async fn check(&self, engines: &Engines, due: Due, report: Report<'_>) -> Result<()> {
        match self.passes(engines, due).await {
            Ok(checked) => report(checked),
            Err(Error::Damaged(fault) | Error::Internal(fault)) => report(CheckOutcome::Damaged(due.id, fault)),
            Err(Error::NotFound(_)) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    /// Each pass is saved, so little is lost if the command is stopped.
    async fn passes(&self, engines: &Engines, Due { id, mut from, .. }: Due) -> Result<CheckOutcome, Error> {
        let (game, moves) = self.store.game_with_moves(id).await?;
        loop {
            let finding = Finding::of(engines, &game, &moves, from, &mut || ())?;
            let next = finding.resume_at.filter(|&next| next <= game.state.turn());
            if self.store.record_finding(id, finding).await?.is_some() {
                return Ok(CheckOutcome::Match(Box::new(self.store.checked_game(id).await?.checked)));
            }
            let Some(next) = next else { return Ok(CheckOutcome::NoMatch) };
            from = next;
        }
    }
}
