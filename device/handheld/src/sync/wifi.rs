//! Keeps the handheld on a Wi-Fi network: joins the saved one, tries a newly chosen one, and scans when asked.

use core::time::Duration;

use embassy_futures::select::{Either, select};
use embedded_storage::nor_flash::MultiwriteNorFlash;

use super::{
    link::{Link, random},
    status::WifiStatus,
};
use crate::{
    hardware::{Clock, Credentials, JoinError, Radio, Ssid},
    net::{
        Networks,
        timing::{Backoff, POLL, until, within},
        wifi,
    },
};

const LONGEST_RETRY: Duration = Duration::from_secs(20);
/// How long the cause stays on the screen when a chosen network fails, before the saved one is joined again.
const FAILURE_SHOWN: Duration = Duration::from_secs(8);

impl<F: MultiwriteNorFlash> Link<'_, F> {
    /// Starts a scan for networks.
    pub fn scan(&self) {
        self.change(|state| state.is_scanning = true);
    }

    /// Whether a scan is under way.
    pub fn is_scanning(&self) -> bool {
        self.state(|state| state.is_scanning)
    }

    /// What the last scan found, strongest first.
    pub fn networks(&self) -> Networks {
        self.state(|state| state.networks.clone())
    }

    /// Tries a network, and saves it if it works. [`Self::wifi`] reports the progress.
    pub fn join(&self, credentials: Credentials) {
        self.change(|state| (state.chosen_network, state.wifi) = (Some(credentials), WifiStatus::Joining));
    }

    /// The state of the Wi-Fi connection.
    pub fn wifi(&self) -> WifiStatus {
        self.state(|state| state.wifi)
    }

    /// Whether the handheld is on a network.
    pub fn is_online(&self) -> bool {
        self.wifi() == WifiStatus::Online
    }

    /// The name of the network that is being tried, or else of the saved one.
    pub fn ssid(&self) -> Option<Ssid> {
        let network = self.state(|state| state.chosen_network.clone()).or_else(|| self.saved_network())?;
        Some(network.ssid().clone())
    }

    pub(super) fn saved_network(&self) -> Option<Credentials> {
        self.saves.profile(|profile| profile.wifi.clone()).or_else(|| self.default_network.clone()?.ok())
    }

    /// Asks the screen to go on with the set-up, which Improv has begun.
    pub(crate) fn cue_set_up(&self) {
        self.change(|state| state.is_cued = true);
    }

    pub(crate) fn take_cue(&self) -> bool {
        core::mem::take(&mut self.state.borrow_mut().is_cued)
    }

    pub(crate) async fn keep_wifi(&self, clock: &impl Clock, radio: &mut impl Radio) -> ! {
        let mut backoff = Backoff::new(LONGEST_RETRY, random(self.saves));
        loop {
            if self.is_online() && !radio.is_online() {
                self.change(|state| state.wifi = WifiStatus::Failed(JoinError::Lost));
                backoff.reset();
            }
            if let Some(chosen) = self.state(|state| state.chosen_network.clone()) {
                self.try_chosen(clock, radio, chosen).await;
            } else if self.wifi() == WifiStatus::Unset && radio.is_online() {
                // A factory reset has forgotten this network.
                wifi::leave(clock, radio).await;
            } else if self.is_scanning() {
                let networks = wifi::scan(clock, radio).await;
                self.change(|state| (state.networks, state.is_scanning) = (networks, false));
            } else if !self.is_online()
                && backoff.is_due(clock.now())
                && let Some(saved) = self.saved_network()
            {
                let is_overruled = until(clock, || self.has_chosen_network() || self.wifi() == WifiStatus::Unset);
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
        let joined = wifi::join_as_typed(clock, radio, &chosen).await;
        if self.change(|state| state.chosen_network.take_if(|latest| *latest == chosen)).is_none() {
            return;
        }
        self.report_join(joined.as_ref().map(drop).map_err(|&error| error));
        if let Ok(working) = joined {
            self.saves.change_profile(|profile| profile.wifi = Some(working));
        } else {
            within(clock, FAILURE_SHOWN, until(clock, || self.has_chosen_network() || self.is_scanning())).await;
        }
    }

    fn report_join(&self, joined: Result<(), JoinError>) {
        if !self.has_chosen_network() && self.wifi() != WifiStatus::Unset {
            self.change(|state| {
                state.wifi = joined.map_or_else(WifiStatus::Failed, |()| WifiStatus::Online);
                state.retry_now();
            });
        }
    }
}
