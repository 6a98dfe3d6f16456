//! Decides which request goes to the server next, and when.

use core::{future::poll_fn, task::Poll, time::Duration};

use embassy_futures::select::{Either, select};
use embedded_storage::nor_flash::MultiwriteNorFlash;

use super::{
    api::{Api, BUFFER_BYTES, Code, Setback},
    check::Check,
    link::{Errand, Link},
    status::{Period, Phone, Request},
};
use crate::{
    hardware::{Clock, Stack, Tls},
    net::timing::POLL,
    save::{Name, Token, Unsent},
};

enum Task {
    Errand(Errand),
    AskForOffer,
    PollOffer(Token),
    Search,
    Revoke(Token),
    Register,
    Rename(Token, Name),
    Upload(Token, Unsent),
    FetchPlayer(Token),
    FetchLeaderboard(Period),
    FetchCheck(Check),
}

impl Task {
    /// Whether its outcome is the state of the sync. The others report their own, and do not delay the sync by failing.
    fn is_sync(&self) -> bool {
        !matches!(self, Self::Errand(_) | Self::AskForOffer | Self::PollOffer(_) | Self::Search | Self::Revoke(_))
    }
}

impl<F: MultiwriteNorFlash> Link<'_, F> {
    pub(crate) async fn keep_synced(&self, clock: &impl Clock, stack: &impl Stack, tls: &impl Tls) -> ! {
        let (mut buffer, mut nonces) = ([0; BUFFER_BYTES], 0..);
        let mut next_nonce = || self.saves.nonce(nonces.next().expect("the range has no end"));
        loop {
            let (Some(task), Some(server)) = (self.next_task(clock.now()), self.server()) else {
                clock.sleep(POLL).await;
                continue;
            };
            let (must_prove, time_passed) =
                self.saves.profile(|profile| (profile.is_server_found, profile.time_passed));
            let (buffer, next_nonce) = (&mut buffer, &mut next_nonce);
            let mut api = Api { clock, stack, tls, buffer, server: &server, must_prove, next_nonce, time_passed };
            // `until_obsolete` is polled first, so a reply is never applied after the server or the player has changed.
            let epoch = self.state(|state| state.epoch);
            let is_obsolete = || self.state(|state| state.epoch) != epoch || !self.is_online();
            let until_obsolete = poll_fn(|_| if is_obsolete() { Poll::Ready(()) } else { Poll::Pending });
            if let Either::Second(outcome) = select(until_obsolete, self.perform(&mut api, &task)).await {
                if api.time_passed > time_passed {
                    self.saves.change_profile(|profile| profile.time_passed = api.time_passed);
                }
                self.note(outcome, task.is_sync(), clock.now());
            }
        }
    }

    fn next_task(&self, now: Duration) -> Option<Task> {
        self.state.borrow_mut().paused_until.take_if(|end| now >= *end);
        let poll = self.due_poll(now);
        if let Some(failure) = self.obstacle() {
            if self.state(|state| state.request == Request::Working || state.phone == Phone::Asking) {
                self.change(|state| state.stop_waiting(failure));
            }
            return None;
        }
        // A token is saved before it is used, or a power cut could leave games with a player whose token is lost.
        if !self.saves.is_profile_flushed() {
            return None;
        }
        let is_due = self.state(|state| state.paused_until.is_none() && state.backoff.is_due(now));
        let task = self.urgent_task(now, poll).or_else(|| is_due.then(|| self.background_task(now)).flatten());
        if task.is_none() && self.request() == Request::Working {
            self.change(|state| state.request = Request::Queued);
        }
        task
    }

    /// What does not wait for the delay after a failure.
    fn urgent_task(&self, now: Duration, poll: Option<Token>) -> Option<Task> {
        self.state(|state| match &state.errand {
            Some(errand) => Some(Task::Errand(errand.clone())),
            _ if state.phone == Phone::Asking => Some(Task::AskForOffer),
            _ if state.paused_until.is_some() => None,
            _ if state.search_at.is_some_and(|at| now >= at) => Some(Task::Search),
            _ => poll.map(Task::PollOffer),
        })
    }

    fn background_task(&self, now: Duration) -> Option<Task> {
        if let Some(token) = self.state(|state| state.retired.clone()) {
            return Some(Task::Revoke(token));
        } else if self.player().is_none() {
            return Some(Task::Register);
        }
        if let Some(token) = self.token() {
            let is_player_due = self.state(|state| state.is_player_due);
            if let Some(name) = self.saves.profile(|profile| profile.new_name.clone()) {
                // Check the player first. If a merge's reply was lost, the name would go to the browser's player.
                return Some(if is_player_due { Task::FetchPlayer(token) } else { Task::Rename(token, name) });
            } else if let Some(game) = self.saves.next_unsent().filter(|_| !self.state(|state| state.is_holding_games))
            {
                return Some(Task::Upload(token, game));
            } else if is_player_due {
                return Some(Task::FetchPlayer(token));
            }
        }
        let check = || self.state(|state| state.check.clone()).filter(|check| check.is_due(now));
        self.due_leaderboard().map(Task::FetchLeaderboard).or_else(|| check().map(Task::FetchCheck))
    }

    async fn perform(&self, api: &mut Api<'_, impl Clock, impl Stack, impl Tls>, task: &Task) -> Result<(), Setback> {
        match task {
            Task::Errand(errand) => self.run_errand(api, errand).await?,
            Task::AskForOffer => self.ask_for_offer(api).await.inspect_err(|setback| {
                self.change(|state| state.phone = Phone::Failed(setback.failure.clone()));
            })?,
            Task::PollOffer(token) => self.poll_offer(api, token).await?,
            Task::Search => self.search(api).await,
            Task::Revoke(token) => self.revoke(api, token).await,
            Task::Register => self.register(api).await?,
            Task::Rename(token, name) => self.send_name(api, token, name).await?,
            Task::Upload(token, game) => self.send_game(api, token, *game).await?,
            Task::FetchPlayer(token) => self.fetch_player(api, token).await?,
            Task::FetchLeaderboard(period) => self.fetch_leaderboard(api, *period).await?,
            Task::FetchCheck(check) => self.fetch_check(api, check).await?,
        }
        Ok(())
    }

    async fn run_errand(
        &self,
        api: &mut Api<'_, impl Clock, impl Stack, impl Tls>,
        errand: &Errand,
    ) -> Result<(), Setback> {
        let outcome = match errand {
            Errand::Claim(code) => self.claim(api, code).await,
            Errand::Identify(address) => self.identify(api, address.clone()).await,
        };
        let request =
            outcome.as_ref().map_or_else(|setback| Request::Failed(setback.failure.clone()), |()| Request::Done);
        self.change(|state| {
            // The player may have asked for something else meanwhile.
            if state.errand.take_if(|latest| latest == errand).is_some() {
                state.request = request;
            }
        });
        // What another address answers says nothing about this one.
        if matches!(errand, Errand::Claim(_)) { outcome } else { Ok(()) }
    }

    fn note(&self, outcome: Result<(), Setback>, is_sync: bool, now: Duration) {
        let has_token = self.token().is_some();
        if outcome.as_ref().is_err_and(|setback| self.may_have_moved(&setback.failure)) {
            self.change(|state| state.search_at = Some(now));
        }
        self.change(|state| match outcome {
            Ok(()) | Err(Setback { retry_after: None, .. }) if !is_sync => {}
            Ok(()) => state.retry_now(),
            Err(Setback { code: Some(Code::Unauthorized), .. }) if has_token && is_sync => {
                (state.is_unauthorized, state.search_at) = (true, Some(now));
            }
            // A `Retry-After` applies to every later request, whichever it answered.
            Err(setback) => {
                state.backoff.fail(now);
                state.paused_until = setback.retry_after.map(|pause| now + pause);
                state.failure = Some(setback.failure);
            }
        });
    }
}
