//! The Wi-Fi radio: scanning for networks, and joining one.

use heapless::String;
use serde::{Deserialize, Serialize};

use super::ssid::Ssid;

/// A Wi-Fi station. It needs no time limits, since the caller drops the future of any call that takes too long.
pub trait Radio {
    /// Reports each access point in reach.
    async fn scan(&mut self, found: impl FnMut(Network));

    /// Makes one attempt to join. The caller has called [`Self::leave`] first.
    async fn join(&mut self, credentials: &Credentials) -> Result<(), JoinError>;

    /// Sends a new DHCP DISCOVER at once, and ignores the answers to earlier ones.
    fn restart_dhcp(&mut self);

    /// Leaves the network, or gives up an attempt to join one.
    async fn leave(&mut self);

    /// Whether the radio is on a network, and DHCP has given it an address.
    fn is_online(&self) -> bool;
}

/// A network that a scan found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Network {
    /// Empty for a hidden network.
    pub ssid: Ssid,
    /// The signal, in dBm.
    pub rssi: i8,
    /// Whether it needs a password.
    pub secured: bool,
}

/// Why the handheld is not on a network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum JoinError {
    #[error("The Wi-Fi network is out of reach. The handheld sees only 2.4 GHz.")]
    NotFound,
    #[error("The Wi-Fi network refused the password.")]
    WrongPassword,
    #[error("The Wi-Fi network's security does not match. The handheld needs WPA2, or no password.")]
    Security,
    #[error("The router gave the handheld no IP address.")]
    NoAddress,
    #[error("The Wi-Fi network did not answer.")]
    NoAnswer,
    #[error("The Wi-Fi connection was lost.")]
    Lost,
}

/// A network's name and password. It has no `Debug`, so it cannot end up in a log.
///
/// It is stored in flash as it is, so a change to its fields changes the flash format.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Credentials {
    ssid: Ssid,
    password: String<64>,
}

/// A name or password that no network can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum CredentialsError {
    #[error("A network's name is 1 to 32 bytes long.")]
    Ssid,
    #[error("A Wi-Fi password is 8 to 64 characters long.")]
    Password,
}

impl Credentials {
    /// An empty password is for an open network. Neither the name nor the password is trimmed.
    pub fn new(ssid: impl AsRef<[u8]>, password: &str) -> Result<Self, CredentialsError> {
        let ssid = Ssid::new(ssid).filter(|ssid| !ssid.as_bytes().is_empty()).ok_or(CredentialsError::Ssid)?;
        let password = String::try_from(password).ok().filter(|password| !(1..8).contains(&password.len()));
        Ok(Self { ssid, password: password.ok_or(CredentialsError::Password)? })
    }

    /// The network's name.
    pub fn ssid(&self) -> &Ssid {
        &self.ssid
    }

    /// The same password with each other name that a person who typed this one may have meant.
    pub(crate) fn other_spellings(&self) -> impl Iterator<Item = Self> {
        self.ssid.other_spellings().map(|ssid| Self { ssid, password: self.password.clone() })
    }

    /// Empty for an open network.
    pub fn password(&self) -> &str {
        &self.password
    }
}
