//! Decides which request goes to the server next, and when.

use core::{future::poll_fn, task::Poll, time::Duration};

use embassy_futures::select::{Either, select};
use embedded_storage::nor_flash::MultiwriteNorFlash;

use super::{
    api::{Api, BUFFER_BYTES, Code, Setback},
    check::Check,
    link::{Awaited, Errand, Link},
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
    PollOffer(Awaited),
    Search,
    Revoke(Token),
    Register,
    Rename(Token, Name),
    Upload(Token, Unsent),
    FetchPlayer(Token),
    FetchLeaderboard(Period),
    FetchCheck(Check),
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
            if let Either::Second(outcome) = select(until_obsolete, self.perform(&mut api, task)).await {
                if !is_obsolete() {
                    self.saves.change_profile(|profile| profile.time_passed = api.time_passed);
                }
                outcome.into_iter().for_each(|outcome| self.note(outcome, clock.now()));
            }
        }
    }

    fn next_task(&self, now: Duration) -> Option<Task> {
        self.state.borrow_mut().paused_until.take_if(|end| now >= *end);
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
        let task = self.urgent_task(now).or_else(|| is_due.then(|| self.background_task(now)).flatten());
        if task.is_none() && self.request() == Request::Working {
            self.change(|state| state.request = Request::Queued);
        }
        task
    }

    /// What does not wait for the delay after a failure.
    fn urgent_task(&self, now: Duration) -> Option<Task> {
        self.state(|state| match (&state.errand, &state.awaited) {
            (Some(errand), _) => Some(Task::Errand(errand.clone())),
            _ if state.phone == Phone::Asking => Some(Task::AskForOffer),
            _ if state.paused_until.is_some() => None,
            _ if state.search_at.is_some_and(|at| now >= at) => Some(Task::Search),
            (_, Some(awaited)) if now >= awaited.next_poll => Some(Task::PollOffer(awaited.clone())),
            _ => None,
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
            } else if let Some(game) = self.saves.next_unsent() {
                return Some(Task::Upload(token, game));
            } else if is_player_due {
                return Some(Task::FetchPlayer(token));
            }
        }
        let check = || self.state(|state| state.check.clone()).filter(|check| check.is_due(now));
        self.due_leaderboard().map(Task::FetchLeaderboard).or_else(|| check().map(Task::FetchCheck))
    }

    /// An error means that the next request has to wait, and `None` that the task says nothing about the sync.
    async fn perform(
        &self,
        api: &mut Api<'_, impl Clock, impl Stack, impl Tls>,
        task: Task,
    ) -> Option<Result<(), Setback>> {
        // A `Retry-After` applies to every later request, whichever it answered.
        let only_a_pause = |outcome: Result<(), Setback>| {
            Some(outcome).filter(|outcome| matches!(outcome, Err(Setback { retry_after: Some(_), .. })))
        };
        Some(match task {
            Task::Errand(errand) => {
                let is_claim = matches!(errand, Errand::Claim(_));
                let outcome = match errand {
                    Errand::Claim(code) => self.claim(api, &code).await,
                    Errand::Identify(address) => self.identify(api, address).await,
                };
                let request = outcome
                    .as_ref()
                    .map_or_else(|setback| Request::Failed(setback.failure.clone()), |()| Request::Done);
                self.change(|state| (state.errand, state.request) = (None, request));
                return only_a_pause(outcome).filter(|_| is_claim).or(Some(Ok(())));
            }
            Task::AskForOffer => {
                let outcome = self.ask_for_offer(api).await;
                if let Err(setback) = &outcome {
                    self.change(|state| state.phone = Phone::Failed(setback.failure.clone()));
                }
                return only_a_pause(outcome);
            }
            Task::PollOffer(awaited) => {
                let outcome = self.poll_offer(api, &awaited).await;
                let is_paired = self.state(|state| state.phone == Phone::Paired);
                return if is_paired { Some(outcome) } else { only_a_pause(outcome) };
            }
            Task::Search => {
                self.search(api).await;
                return None;
            }
            Task::Revoke(token) => {
                self.revoke(api, &token).await;
                return None;
            }
            Task::Register => self.register(api).await,
            Task::Rename(token, name) => self.send_name(api, &token, &name).await,
            Task::Upload(token, game) => self.send_game(api, &token, game).await,
            Task::FetchPlayer(token) => self.fetch_player(api, &token).await,
            Task::FetchLeaderboard(period) => self.fetch_leaderboard(api, period).await,
            Task::FetchCheck(check) => self.fetch_check(api, &check).await,
        })
    }

    fn note(&self, outcome: Result<(), Setback>, now: Duration) {
        let has_token = self.token().is_some();
        let may_have_moved = outcome.as_ref().is_err_and(|setback| self.may_have_moved(&setback.failure));
        self.change(|state| match outcome {
            Ok(()) => state.retry_now(),
            Err(Setback { code: Some(Code::Unauthorized), .. }) if has_token => {
                (state.is_unauthorized, state.search_at) = (true, Some(now));
            }
            Err(setback) => {
                state.backoff.fail(now);
                state.paused_until = setback.retry_after.map(|pause| now + pause);
                state.failure = Some(setback.failure);
                state.search_at = may_have_moved.then_some(now).or(state.search_at);
            }
        });
    }
}
