//! The values in the two journals. Their fields, in this order and as postcard writes them, are the flash format:
//! any change needs a new version of that value in `saves.rs`, and code that reads the old one.

use heapless::{String, Vec};
use serde::{Deserialize, Serialize};

use crate::{
    hardware::{Credentials, UnixTime},
    net::ServerAddress,
};

/// A player's name: 24 code points of up to 4 bytes.
pub type Name = String<96>;

/// What the menu sets. The screens give the numbers their meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    /// Whether the speaker plays.
    pub sound: bool,
    /// The backlight, in percent.
    pub brightness: u8,
    /// The engine for hints and auto-play; 0 is the default one.
    pub engine: u8,
    /// The panel's kind, or `None` for the build's default.
    pub panel: Option<u8>,
    /// The map from touch readings to pixels, or `None` for the default one.
    pub calibration: Option<[i32; 6]>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { sound: true, brightness: 100, engine: 0, panel: None, calibration: None }
    }
}

/// The settings and the account. They share one record, so that a token and its server's address change together.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Profile {
    pub(crate) settings: Settings,
    /// `None` means the build's default, here and in `server`.
    pub(crate) wifi: Option<Credentials>,
    pub(crate) server: Option<ServerAddress>,
    pub(crate) account: Option<Account>,
    /// A chosen name that has not been sent to the server yet.
    pub(crate) new_name: Option<Name>,
    /// The number of a game that was sent for an earlier player, and is due again.
    pub(crate) resend: Option<u32>,
    /// Whether `server` came from an announcement. If so, it must prove itself before it is sent the token.
    pub(crate) is_server_found: bool,
    /// The token of a pairing by phone, and the server that gave it. Once a browser confirms, it stands for that player.
    pub(crate) awaited: Option<(ServerAddress, Token)>,
    /// Games with a lower number were an earlier owner's, and count as gone. One record so clears them all.
    pub(crate) first_game: u32,
    /// The latest time that the server's certificates have shown to have passed.
    pub(crate) time_passed: UnixTime,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Account {
    /// The only address that the token may go to.
    pub(crate) server: ServerAddress,
    pub(crate) token: Token,
    pub(crate) player: Player,
    /// Whether this handheld has sent the player a game.
    pub(crate) has_games: bool,
}

pub(crate) type Token = String<128>;

/// Who the handheld plays as.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Player {
    /// The UUID on the server.
    pub id: String<36>,
    /// The name on the leaderboard.
    pub name: Name,
    /// Whether this is a browser's player, whose name is changed there.
    pub paired: bool,
}

/// A copy of the overall leaderboard.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leaderboard {
    /// The best players, in order.
    pub top: Vec<Entry, 10>,
    /// The handheld's own player, if ranked, whether or not among `top`.
    pub own: Option<Entry>,
}

/// A line of the leaderboard.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// The place, from 1.
    pub rank: u32,
    /// Whose it is.
    pub name: Name,
    /// Their best score.
    pub score: u32,
    /// Whether it is the handheld's player.
    pub is_own: bool,
}
