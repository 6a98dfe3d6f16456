//! Decides which request goes to the server next, and when.

use core::{future::poll_fn, task::Poll, time::Duration};

use embassy_futures::select::{Either, select};
use embedded_nal_async::{Dns, TcpConnect};
use embedded_storage::nor_flash::MultiwriteNorFlash;

use super::{
    api::{Api, BUFFER_BYTES, Code, Setback},
    link::Link,
    status::Request,
    tasks::Task,
};
use crate::{hardware::Clock, net::timing::POLL};

impl<F: MultiwriteNorFlash> Link<'_, F> {
    pub(crate) async fn keep_synced(&self, clock: &impl Clock, stack: &(impl TcpConnect + Dns)) -> ! {
        let mut buffer = [0; BUFFER_BYTES];
        loop {
            let (Some(task), Some(server)) = (self.next_task(clock.now()), self.server()) else {
                clock.sleep(POLL).await;
                continue;
            };
            let mut api = Api { clock, stack, buffer: &mut buffer, server: &server };
            // `until_obsolete` is polled first, so a reply is never applied after the server or the player has changed.
            let epoch = self.state(|state| state.epoch);
            let is_obsolete = || self.state(|state| state.epoch) != epoch || !self.is_online();
            let until_obsolete = poll_fn(|_| if is_obsolete() { Poll::Ready(()) } else { Poll::Pending });
            if let Either::Second(outcome) = select(until_obsolete, self.perform(&mut api, &task)).await {
                self.note(outcome, clock.now());
            }
        }
    }

    fn next_task(&self, now: Duration) -> Option<Task> {
        self.state.borrow_mut().paused_until.take_if(|end| now >= *end);
        if let Some(failure) = self.obstacle() {
            if self.state(|state| state.request == Request::Working) {
                self.change(|state| state.stop_waiting(failure));
            }
            return None;
        }
        // A token is saved before it is used, or a power cut could leave games with a player whose token is lost.
        if !self.saves.is_profile_flushed() {
            return None;
        }
        if let Some(code) = self.state(|state| state.pairing_code.clone()) {
            return Some(Task::Pair(code));
        }
        let is_due = self.state(|state| state.paused_until.is_none() && state.backoff.is_due(now));
        let task = if is_due { self.background_task(now) } else { None };
        if task.is_none() && self.request() == Request::Working {
            self.change(|state| state.request = Request::Queued);
        }
        task
    }

    fn background_task(&self, now: Duration) -> Option<Task> {
        if self.player().is_none() {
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
        if self.state(|state| state.is_leaderboard_due) {
            return Some(Task::FetchLeaderboard);
        }
        self.state(|state| state.check.clone()).filter(|check| check.is_due(now)).map(Task::FetchCheck)
    }

    fn note(&self, outcome: Result<(), Setback>, now: Duration) {
        let has_token = self.token().is_some();
        self.change(|state| match outcome {
            Ok(()) => state.retry_now(),
            Err(Setback { code: Some(Code::Unauthorized), .. }) if has_token => state.is_unauthorized = true,
            Err(setback) => {
                state.backoff.fail(now);
                state.paused_until = setback.retry_after.map(|pause| now + pause);
                state.failure = Some(setback.failure);
            }
        });
    }
}
