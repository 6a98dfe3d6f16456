//! The states and failures of Wi-Fi and sync, with the messages that the screens show for them.

use core::fmt;

use heapless::String;

use crate::{
    hardware::{CredentialsError, JoinError, TlsError},
    net::{AddressError, http::ReplyError, tcp::ConnectError},
};

/// The state of the sync. Its `Display` is a sentence or two for the screen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// No address is set.
    NoServer,
    /// The handheld is on no network.
    Offline,
    /// There is something to send or fetch.
    Working,
    /// The server has every game.
    Synced,
    /// The server rejects the token. The player can pair again, or start as a new player.
    Unauthorized,
    /// The build's default address is not the one that gave the token. The player must say if it is the same server.
    ServerChanged,
    /// The last attempt failed.
    Failed(Failure),
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoServer => "No server is set. Finished games wait here.",
            Self::Offline => "No Wi-Fi. Finished games wait here.",
            Self::Working => "Syncing...",
            Self::Synced => "Everything is synced.",
            Self::Unauthorized => "The server no longer knows this handheld. Pair again, or start as a new player.",
            Self::ServerChanged => "The server's address has changed. Is it the same server?",
            Self::Failed(failure) => return failure.fmt(f),
        })
    }
}

/// Why a request failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Failure {
    #[error("No server is set.")]
    NoServer,
    #[error("The handheld is not on Wi-Fi.")]
    Offline,
    #[error("The build's server address is wrong. {0}")]
    DefaultServer(AddressError),
    #[error("The build's Wi-Fi setting is wrong. {0}")]
    DefaultWifi(CredentialsError),
    #[error("The flash chip gives errors, so nothing is saved. Restart the handheld.")]
    Flash,
    #[error("The server's name was not found. Try its IP address.")]
    UnknownHost,
    #[error("Cannot reach the server. Does it run with --listen 0.0.0.0:2048, and does its firewall let us in?")]
    Unreachable,
    #[error("The connection broke before the server had answered.")]
    Broken,
    #[error("The server took too long to answer.")]
    TimedOut,
    #[error("The answer (HTTP {0}) is not from a twenty48 server. Is it the wrong address, or a Wi-Fi login page?")]
    NotTheApi(u16),
    #[error("The address answers, but not in HTTP. Does it need https://?")]
    NotHttp,
    #[error("The server redirects. Does its address need https://, or has this Wi-Fi a login page?")]
    Redirected,
    #[error(transparent)]
    Tls(TlsError),
    #[error("The server cannot prove who it is, so it gets no games. If you trust it, type its address.")]
    Unproven,
    #[error("The server asks for a pause.")]
    RateLimited,
    #[error("The server is in trouble (HTTP {0}).")]
    ServerTrouble(u16),
    #[error("The server no longer knows this handheld.")]
    Unauthorized,
    #[error("The server's address has changed. Check it under Sync first.")]
    ServerChanged,
    #[error("A name is 1 to 24 characters long.")]
    NameLength,
    #[error("That name is taken.")]
    NameTaken,
    #[error("This site does not allow that name. Choose another.")]
    BlockedWord,
    #[error("The site's operator has locked this name.")]
    NameLocked,
    #[error("The site's operator has banned this player. Finished games wait here.")]
    Banned,
    #[error("This site is by invitation. Sign up in a browser, and pair with that player.")]
    InviteOnly,
    #[error("This handheld is paired, so change the name in the browser.")]
    Paired,
    #[error("A pairing code is 8 letters and digits.")]
    CodeShape,
    #[error("That code is wrong, used or older than 10 minutes.")]
    UnknownCode,
    #[error("That code is for a browser. In the web game, choose Pair a handheld.")]
    BrowserCode,
    #[error("That is a handheld's own code. Type it in a browser, or get one from the web game.")]
    HandheldCode,
    #[error("The code has run out.")]
    CodeExpired,
    #[error("This server is too old to pair by phone. Type a code from the web game.")]
    OldServer,
    #[error("The server says: {0}")]
    Refused(Detail),
}

impl From<ConnectError> for Failure {
    fn from(error: ConnectError) -> Self {
        match error {
            ConnectError::UnknownHost => Self::UnknownHost,
            ConnectError::Unreachable => Self::Unreachable,
            ConnectError::SlowHandshake => Self::TimedOut,
            ConnectError::Tls(error) => Self::Tls(error),
        }
    }
}

impl From<ReplyError> for Failure {
    fn from(error: ReplyError) -> Self {
        match error {
            ReplyError::Broken => Self::Broken,
            ReplyError::NotHttp => Self::NotHttp,
        }
    }
}

/// As much of a server's explanation as fits on the screen.
pub type Detail = String<100>;

/// The progress of the player's last rename, typed code or choice of a server.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Request {
    /// There has been none.
    #[default]
    Idle,
    /// It is on its way.
    Working,
    /// The name is saved, and goes to the server once that can be reached.
    Queued,
    /// The server has done it.
    Done,
    /// It will not be tried again.
    Failed(Failure),
}

/// The progress of a pairing by phone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Phone {
    /// There has been none.
    Idle,
    /// The server is being asked for a code.
    Asking,
    /// The code waits for a browser.
    Offered(Offer),
    /// A browser has confirmed it.
    Paired,
    /// There is no code, or no longer.
    Failed(Failure),
}

/// What a browser needs to pair with the handheld.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Offer {
    /// The code, to be typed.
    pub code: String<8>,
    /// The page that confirms it, which ends in the code.
    pub url: String<160>,
}

/// The time that a leaderboard covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Period {
    Day,
    Week,
    All,
}

/// The state of the Wi-Fi connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WifiStatus {
    /// No network has been chosen.
    Unset,
    /// The first attempt is under way.
    Joining,
    /// On a network, with an address.
    Online,
    /// The last attempt failed. A saved network is tried again.
    Failed(JoinError),
}

impl fmt::Display for WifiStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unset => "No network is set.",
            Self::Joining => "Joining...",
            Self::Online => "Connected.",
            Self::Failed(error) => return error.fmt(f),
        })
    }
}
