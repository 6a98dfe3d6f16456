//! The engine check, which works through the store's queue in the background, and the routes that show its findings.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
    time::Duration,
};

use futures_util::future::join_all;
use prometheus_client::metrics::gauge::Gauge;
use rand::seq::SliceRandom;
use tokio::{
    sync::watch,
    time::{self, Instant},
};
use twenty48_engines::Engines;
use twenty48_protocol::{AssistedBy, CheckedGamePage, GameCheck};
use uuid::Uuid;

use super::{
    hints::Hints,
    pool::{Pool, give_way, now_and_then},
};
use crate::{
    config::Config,
    domain::{
        caller::Caller,
        cursor,
        error::{Error, Result},
        fair_play::{CheckState, Finding},
        judgement::NO_MEMORY,
    },
    live::shared_read::SharedRead,
    metrics::{CheckMetrics, Metrics},
    store::{Among, Due, Older, Store},
};

/// How often the queue is read while it is empty.
const POLL: Duration = Duration::from_millis(500);
/// This many games are taken from the queue at once, so that their findings share a commit.
const BATCH: usize = 16;
/// A game whose check has failed is left alone for this long, so that a damaged one cannot block the queue.
const REST: Duration = Duration::from_secs(60);

pub(crate) struct FairPlay {
    store: Arc<Store>,
    engines: Engines,
    is_on: bool,
    pool: Pool,
    /// The number of hints and analyses to give way to.
    searches: Gauge,
    in_top: SharedRead<Result<Arc<[Due]>>>,
    metrics: CheckMetrics,
}

impl FairPlay {
    pub(super) fn new(store: Arc<Store>, hints: &Hints, config: &Config, metrics: &Metrics) -> Self {
        Self {
            store,
            engines: config.engines.clone(),
            is_on: config.engine_check,
            pool: Pool::new("check", 1, "the engine check's queue is full", metrics),
            searches: hints.load(),
            in_top: SharedRead::new(),
            metrics: metrics.checks.clone(),
        }
    }

    /// Whether a game waits for the check, and why it is assisted.
    pub(crate) async fn check_of(&self, id: Uuid) -> Result<GameCheck> {
        let mut listed = self.store.checked_game(id).await?;
        let mut is_in_top = false;
        if self.is_on && listed.state == Some(CheckState::DueInTop) {
            is_in_top = self.due_in_top().await?.iter().any(|due| due.id == id);
            // It also leaves that list when its check ends, so what was read before may be out of date.
            listed = self.store.checked_game(id).await?;
        }
        let pending = match listed.state {
            Some(CheckState::Due) => self.is_on,
            Some(CheckState::DueInTop) => is_in_top,
            Some(CheckState::Checked | CheckState::Cleared) | None => false,
        };
        let assisted_by = listed.checked.game.assisted_by;
        let matched = listed.checked.agreement.filter(|_| assisted_by == Some(AssistedBy::EngineMatch));
        Ok(GameCheck { pending, assisted_by, stretch: matched.and_then(|agreement| agreement.stretch) })
    }

    /// A page of a contest's games with their figures, best first, for its host.
    pub(crate) async fn contest_games(
        &self,
        caller: &Caller,
        id: Uuid,
        only_suspicious: bool,
        cursor: Option<&str>,
        limit: u32,
    ) -> Result<CheckedGamePage> {
        self.store.contest(id).await?.require_host(caller.key)?;
        let paged = format!("games in {id}");
        let after = cursor.map(|cursor| cursor::decode(&paged, cursor)).transpose()?;
        let mut page = self.store.checked_games(Among::Contest(id), only_suspicious, after, limit + 1).await?;
        let more = page.split_off(page.len().min(limit as usize));
        let next = page.last().filter(|_| !more.is_empty()).map(|last| cursor::encode(&paged, last.at));
        Ok(CheckedGamePage { games: page.into_iter().map(|listed| listed.checked).collect(), next })
    }

    async fn due_in_top(&self) -> Result<Arc<[Due]>> {
        self.in_top.get(async { self.store.due_in_top(Older::Skip).await.map(Arc::from) }).await
    }

    /// Checks the games that are due, for ever, unless the check is off.
    pub(super) async fn work(&self, mut ranks_changed: watch::Receiver<()>) {
        if !self.is_on {
            return;
        }
        let (mut failed, mut top_may_be_due) = (HashMap::<Uuid, Instant>::new(), true);
        loop {
            // The lists are read only when they may hold something new, so that an idle server does next to nothing.
            top_may_be_due |= ranks_changed.has_changed().unwrap_or(false);
            ranks_changed.mark_unchanged();
            let mut due = self.due(&mut top_may_be_due).await.unwrap_or_else(|error| {
                tracing::debug!(%error, "cannot read the engine check's queue");
                Vec::new()
            });
            self.metrics.queued.set(due.len() as i64);
            if !due.is_empty() {
                self.wait_for_network().await;
            }
            failed.retain(|_, at| at.elapsed() < REST);
            due.retain(|due| !failed.contains_key(&due.id));
            // Among equals each server has an order of its own, so that several share a long queue between them.
            due.shuffle(&mut rand::rng());
            due.sort_by_key(|due| due.from);
            for (id, outcome) in join_all(due.iter().take(BATCH).map(async |&due| (due.id, self.pass(due).await))).await
            {
                match outcome {
                    Ok(()) | Err(Error::NotFound(_)) => {}
                    Err(error) => {
                        tracing::warn!(game = %id, %error, "cannot check a game against the engines; it stays in the queue");
                        failed.insert(id, Instant::now());
                    }
                }
            }
            if due.len() <= BATCH {
                time::sleep(POLL).await;
            }
        }
    }

    /// Games stay in the queue for as long as the network lacks its memory.
    async fn wait_for_network(&self) {
        let mut has_warned = false;
        while !Engines::built_in().is_unpacked() {
            let unpack = || Engines::built_in().unpack().map(drop).map_err(|_| NO_MEMORY);
            let Err(error) = self.pool.run(unpack).await.flatten() else { break };
            if !std::mem::replace(&mut has_warned, true) {
                tracing::warn!(%error, "the engine check has to wait");
            }
            time::sleep(POLL).await;
        }
    }

    /// Clears `top_may_be_due` once the top of every list is known to be checked.
    async fn due(&self, top_may_be_due: &mut bool) -> Result<Vec<Due>> {
        let mut due = BTreeSet::from_iter(self.store.due_in_contests().await?);
        if *top_may_be_due {
            let in_top = self.store.due_in_top(Older::Skip).await?;
            *top_may_be_due = !in_top.is_empty();
            due.extend(in_top);
        }
        Ok(due.into_iter().collect())
    }

    async fn pass(&self, Due { id, from, .. }: Due) -> Result<()> {
        let (game, moves) = self.store.game_with_moves(id).await?;
        let (engines, searches) = (self.engines.clone(), self.searches.clone());
        let work = move || Finding::of(&engines, &game, &moves, from, &mut now_and_then(|| give_way(&searches, 0)));
        let finding = self.pool.run(work).await??;
        let marked = self.store.record_finding(id, finding.clone()).await?;
        if let (Some(marked), Some(agreement)) = (marked, finding.agreement) {
            self.metrics.matches.inc();
            tracing::warn!(
                game = %id,
                player = %marked.player.id,
                score = marked.game.state.score(),
                "a game is now assisted: {} of {} choices in a row are those of the {}; `twenty48 admin games {id}` shows it",
                agreement.agreed,
                agreement.choices,
                agreement.engine_name,
            );
        }
        self.metrics.finished.inc_by(finding.resume_at.is_none().into());
        Ok(())
    }
}
