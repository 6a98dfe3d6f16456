//! One attempt to join a Wi-Fi network, and one scan for networks, each with its time limits.

use core::time::Duration;

use heapless::Vec;

use super::timing::{until, within};
use crate::hardware::{Clock, Credentials, JoinError, Network, Radio};

/// The strongest networks in reach, each name once, strongest first.
pub type Networks = Vec<Network, 12>;

const SCAN_LIMIT: Duration = Duration::from_secs(10);
const LEAVE_LIMIT: Duration = Duration::from_secs(1);
const JOIN_LIMIT: Duration = Duration::from_secs(15);

/// How long each round of DHCP may take. A new round ignores the offers that answer an earlier one, so the short rounds
/// make up for lost frames, and the last is for a router that is slow to offer.
const DHCP_ROUNDS: [Duration; 3] = [Duration::from_secs(2), Duration::from_secs(4), Duration::from_secs(12)];

pub(crate) async fn scan(clock: &impl Clock, radio: &mut impl Radio) -> Networks {
    let mut networks = Networks::new();
    within(clock, SCAN_LIMIT, radio.scan(|found| list(&mut networks, found))).await;
    networks
}

/// Leaves any other network, joins this one, and waits for an IP address.
pub(crate) async fn join(
    clock: &impl Clock,
    radio: &mut impl Radio,
    credentials: &Credentials,
) -> Result<(), JoinError> {
    leave(clock, radio).await;
    let joined = match within(clock, JOIN_LIMIT, radio.join(credentials)).await {
        Some(Ok(())) => get_address(clock, radio).await,
        failed => failed.unwrap_or(Err(JoinError::NoAnswer)),
    };
    if joined.is_err() {
        // A radio that is still trying refuses to scan.
        leave(clock, radio).await;
    }
    joined
}

/// Like [`join`], but a name that is out of reach is tried in its other spellings. Returns the one that worked.
pub(crate) async fn join_as_typed(
    clock: &impl Clock,
    radio: &mut impl Radio,
    typed: &Credentials,
) -> Result<Credentials, JoinError> {
    for credentials in [typed.clone()].into_iter().chain(typed.other_spellings()) {
        match join(clock, radio, &credentials).await {
            Err(JoinError::NotFound) => {}
            joined => return joined.map(|()| credentials),
        }
    }
    Err(JoinError::NotFound)
}

pub(crate) async fn leave(clock: &impl Clock, radio: &mut impl Radio) {
    within(clock, LEAVE_LIMIT, radio.leave()).await;
}

async fn get_address(clock: &impl Clock, radio: &mut impl Radio) -> Result<(), JoinError> {
    for (round, limit) in DHCP_ROUNDS.into_iter().enumerate() {
        // Joining has started the first round.
        if round > 0 {
            radio.restart_dhcp();
        }
        within(clock, limit, until(clock, || radio.is_online())).await;
        if radio.is_online() {
            return Ok(());
        }
    }
    Err(JoinError::NoAddress)
}

/// Adds `found` in order of signal strength, unless it is hidden or a stronger access point has its name.
fn list(networks: &mut Networks, found: Network) {
    let has_same_name = |known: &Network| known.ssid == found.ssid;
    if found.ssid.as_bytes().is_empty() || networks.iter().any(|known| has_same_name(known) && known.rssi >= found.rssi)
    {
        return;
    }
    networks.retain(|known| !has_same_name(known));
    let place = networks.partition_point(|known| known.rssi >= found.rssi);
    if place < networks.capacity() {
        networks.truncate(networks.capacity() - 1);
        networks.insert(place, found).expect("room was just made");
    }
}
