//! Keeps the handheld on a Wi-Fi network: joins the saved one, tries a newly chosen one, and scans when asked.

use core::time::Duration;

use embassy_futures::select::{Either, select};
use embedded_storage::nor_flash::MultiwriteNorFlash;

use super::{
    link::{Link, random},
    status::WifiStatus,
};
use crate::{
    hardware::{Clock, Credentials, JoinError, Radio},
    net::{
        timing::{Backoff, POLL, until, within},
        wifi,
    },
};

const LONGEST_RETRY: Duration = Duration::from_secs(20);
/// How long the cause stays on the screen when a chosen network fails, before the saved one is joined again.
const FAILURE_SHOWN: Duration = Duration::from_secs(8);

impl<F: MultiwriteNorFlash> Link<'_, F> {
    pub(crate) async fn keep_wifi(&self, clock: &impl Clock, radio: &mut impl Radio) -> ! {
        let mut backoff = Backoff::new(LONGEST_RETRY, random(self.saves));
        loop {
            if self.is_online() && !radio.is_online() {
                self.change(|state| state.wifi = WifiStatus::Failed(JoinError::Lost));
                backoff.reset();
            }
            if let Some(chosen) = self.state(|state| state.chosen_network.clone()) {
                self.try_chosen(clock, radio, chosen).await;
            } else if self.is_scanning() {
                let networks = wifi::scan(clock, radio).await;
                self.change(|state| (state.networks, state.is_scanning) = (networks, false));
            } else if !self.is_online()
                && backoff.is_due(clock.now())
                && let Some(saved) = self.saved_network()
            {
                let is_overruled = until(clock, || self.has_chosen_network());
                if let Either::Second(joined) = select(is_overruled, wifi::join(clock, radio, &saved)).await {
                    self.report_join(joined);
                    backoff.fail(clock.now());
                }
            }
            clock.sleep(POLL).await;
        }
    }

    fn has_chosen_network(&self) -> bool {
        self.state(|state| state.chosen_network.is_some())
    }

    /// A network is saved only once it has worked, so a typo cannot replace one that does.
    async fn try_chosen(&self, clock: &impl Clock, radio: &mut impl Radio, chosen: Credentials) {
        let joined = wifi::join(clock, radio, &chosen).await;
        if self.change(|state| state.chosen_network.take_if(|latest| *latest == chosen)).is_none() {
            return;
        }
        self.report_join(joined);
        if joined.is_ok() {
            self.saves.change_profile(|profile| profile.wifi = Some(chosen));
        } else {
            within(clock, FAILURE_SHOWN, until(clock, || self.has_chosen_network() || self.is_scanning())).await;
        }
    }

    fn report_join(&self, joined: Result<(), JoinError>) {
        if !self.has_chosen_network() {
            self.change(|state| {
                state.wifi = joined.map_or_else(WifiStatus::Failed, |()| WifiStatus::Online);
                state.retry_now();
            });
        }
    }
}
