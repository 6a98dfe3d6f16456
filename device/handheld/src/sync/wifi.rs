//! Getting on a network and staying there.

use core::time::Duration;

use embassy_futures::select::{Either, select};
use embedded_storage::nor_flash::MultiwriteNorFlash;
use heapless::Vec;

use super::{
    Credentials, JoinError, Link, Network, Radio, WifiStatus,
    timing::{Backoff, POLL, until, within},
};
use crate::hardware::Clock;

/// The strongest networks in reach, each once.
pub type Networks = Vec<Network, 12>;

// Together these stay under the 30 seconds that a browser waits for Improv.
const LEAVE_LIMIT: Duration = Duration::from_secs(1);
const JOIN_LIMIT: Duration = Duration::from_secs(15);
const ADDRESS_LIMIT: Duration = Duration::from_secs(12);

const SCAN_LIMIT: Duration = Duration::from_secs(10);
const LONGEST_RETRY: Duration = Duration::from_secs(20);
/// How long the cause stays on the screen when a chosen network fails, before the saved one is joined again.
const FAILURE_SHOWN: Duration = Duration::from_secs(8);

impl<F: MultiwriteNorFlash> Link<'_, F> {
    pub(super) async fn keep_wifi(&self, clock: &impl Clock, radio: &mut impl Radio) -> ! {
        let mut backoff = Backoff::new(LONGEST_RETRY, super::random(self.saves));
        loop {
            if self.is_online() && !radio.is_online() {
                self.change(|state| state.wifi = WifiStatus::Failed(JoinError::Lost));
                backoff.reset();
            }
            if let Some(chosen) = self.state(|state| state.chosen_network.clone()) {
                self.try_chosen(clock, radio, chosen).await;
            } else if self.is_scanning() {
                self.run_scan(clock, radio).await;
            } else if !self.is_online()
                && backoff.is_due(clock.now())
                && let Some(saved) = self.saved_network()
            {
                let is_overruled = until(clock, || self.has_chosen_network());
                if let Either::Second(joined) = select(is_overruled, attempt(clock, radio, &saved)).await {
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
        let joined = attempt(clock, radio, &chosen).await;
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

    async fn run_scan(&self, clock: &impl Clock, radio: &mut impl Radio) {
        let mut networks = Networks::new();
        within(clock, SCAN_LIMIT, radio.scan(|found| list(&mut networks, found))).await;
        self.change(|state| (state.networks, state.is_scanning) = (networks, false));
    }
}

async fn attempt(clock: &impl Clock, radio: &mut impl Radio, credentials: &Credentials) -> Result<(), JoinError> {
    within(clock, LEAVE_LIMIT, radio.leave()).await;
    let joined = match within(clock, JOIN_LIMIT, radio.join(credentials)).await {
        Some(Ok(())) => {
            within(clock, ADDRESS_LIMIT, until(clock, || radio.is_online())).await.ok_or(JoinError::NoAddress)
        }
        failed => failed.unwrap_or(Err(JoinError::NoAnswer)),
    };
    if joined.is_err() {
        // A radio that is still trying refuses to scan.
        within(clock, LEAVE_LIMIT, radio.leave()).await;
    }
    joined
}

fn list(networks: &mut Networks, found: Network) {
    let is_twin = |known: &Network| known.ssid == found.ssid;
    if found.ssid.is_empty() || networks.iter().any(|known| is_twin(known) && known.rssi >= found.rssi) {
        return;
    }
    networks.retain(|known| !is_twin(known));
    let place = networks.partition_point(|known| known.rssi >= found.rssi);
    if place < networks.capacity() {
        networks.truncate(networks.capacity() - 1);
        networks.insert(place, found).expect("room was just made");
    }
}
