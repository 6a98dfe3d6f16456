//! One attempt to join a Wi-Fi network, and one scan for networks, each with its time limits.

use core::time::Duration;

use heapless::Vec;

use super::timing::{until, within};
use crate::hardware::{Clock, Credentials, JoinError, Network, Radio};

/// The strongest networks in reach, each name once, strongest first.
pub type Networks = Vec<Network, 12>;

// Together these stay under the 30 seconds that a browser waits for Improv to join a network.
const LEAVE_LIMIT: Duration = Duration::from_secs(1);
const JOIN_LIMIT: Duration = Duration::from_secs(15);
const ADDRESS_LIMIT: Duration = Duration::from_secs(12);

const SCAN_LIMIT: Duration = Duration::from_secs(10);

/// How soon the radio's DHCP client must repeat an unanswered DISCOVER. Several have to fit in the time that [`Radio`]
/// gets to obtain an address, with room for a server such as dnsmasq, which spends 3 seconds checking its first offer.
pub const DHCP_DISCOVER_RETRY: Duration = Duration::from_secs(2);
/// How soon the DHCP client must first repeat an unanswered REQUEST.
pub const DHCP_REQUEST_RETRY: Duration = Duration::from_secs(1);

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

/// Adds `found` in order of signal strength, unless it is hidden or a stronger access point has its name.
fn list(networks: &mut Networks, found: Network) {
    let has_same_name = |known: &Network| known.ssid == found.ssid;
    if found.ssid.is_empty() || networks.iter().any(|known| has_same_name(known) && known.rssi >= found.rssi) {
        return;
    }
    networks.retain(|known| !has_same_name(known));
    let place = networks.partition_point(|known| known.rssi >= found.rssi);
    if place < networks.capacity() {
        networks.truncate(networks.capacity() - 1);
        networks.insert(place, found).expect("room was just made");
    }
}
