//! Which request comes next, and when.

use core::{future::poll_fn, task::Poll, time::Duration};

use embassy_futures::select::{Either, select};
use embedded_storage::nor_flash::MultiwriteNorFlash;

use super::{
    Failure, Link, Request, Tcp,
    api::{Api, BUFFER_BYTES, Code, Setback},
    jobs::Job,
    timing::POLL,
};
use crate::hardware::Clock;

pub(super) const LONGEST_RETRY: Duration = Duration::from_secs(5 * 60);

impl<F: MultiwriteNorFlash> Link<'_, F> {
    pub(super) async fn keep_synced(&self, clock: &impl Clock, tcp: &mut impl Tcp) -> ! {
        let mut buffer = [0; BUFFER_BYTES];
        loop {
            let (Some(job), Some(server)) = (self.next_job(clock.now()), self.server()) else {
                clock.sleep(POLL).await;
                continue;
            };
            let mut api = Api { clock, tcp, buffer: &mut buffer, server: &server };
            // This is polled first, so a reply is never taken for another server's or another player's.
            let epoch = self.state(|state| state.epoch);
            let is_moot = || self.state(|state| state.epoch) != epoch || !self.is_online();
            let until_moot = poll_fn(|_| if is_moot() { Poll::Ready(()) } else { Poll::Pending });
            if let Either::Second(outcome) = select(until_moot, self.perform(&mut api, &job)).await {
                self.note(outcome, clock.now());
            }
            api.close().await;
        }
    }

    fn next_job(&self, now: Duration) -> Option<Job> {
        self.state.borrow_mut().paused_until.take_if(|end| now >= *end);
        if let Some(failure) = self.obstacle() {
            if self.state(|state| state.request == Request::Working) {
                self.change(|state| state.stop_waiting(failure));
            }
            return None;
        }
        // A token is in flash before it is used, or a power cut could strand games with a player that nobody has.
        if !self.saves.is_profile_flushed() {
            return None;
        }
        if let Some(code) = self.state(|state| state.pairing_code.clone()) {
            return Some(Job::Pair(code));
        }
        let is_due = self.state(|state| state.paused_until.is_none() && state.backoff.is_due(now));
        let job = if is_due { self.background_job() } else { None };
        if job.is_none() && self.request() == Request::Working {
            self.change(|state| state.request = Request::Queued);
        }
        job
    }

    /// What keeps any request from being made.
    pub(super) fn obstacle(&self) -> Option<Failure> {
        if self.saves.is_failing() {
            Some(Failure::Flash)
        } else if self.server().is_none() {
            Some(self.default_server.clone().and_then(Result::err).map_or(Failure::NoServer, Failure::DefaultServer))
        } else if self.is_online() {
            None
        } else if let (None, Some(Err(error))) = (self.ssid(), &self.default_network) {
            Some(Failure::DefaultWifi(*error))
        } else {
            Some(Failure::Offline)
        }
    }

    fn background_job(&self) -> Option<Job> {
        if self.player().is_none() {
            return Some(Job::Register);
        }
        if let Some(token) = self.token() {
            let is_player_due = self.state(|state| state.is_player_due);
            if let Some(name) = self.saves.profile(|profile| profile.new_name.clone()) {
                // After a merge that went unheard, the name would be given to the browser's player.
                return Some(if is_player_due { Job::FetchPlayer(token) } else { Job::Rename(token, name) });
            } else if let Some(game) = self.saves.next_unsent() {
                return Some(Job::Upload(token, game));
            } else if is_player_due {
                return Some(Job::FetchPlayer(token));
            }
        }
        self.state(|state| state.is_leaderboard_due).then_some(Job::FetchLeaderboard)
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
