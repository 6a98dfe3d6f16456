//! The screens that there are, and the actions that their buttons can take.

use core::net::SocketAddrV4;

use crate::{display::Panel, input::Reading, sync::Period};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Screen {
    Game,
    Won,
    Over,
    Confirm(Question),
    Menu,
    Leaderboard(Period),
    /// Lists the best games that were played on this handheld.
    OwnBest,
    About,
    Sync,
    Wifi {
        page: u8,
    },
    Servers {
        page: u8,
    },
    /// Waits for a server's proof that it knows the player.
    Identifying(SocketAddrV4),
    /// Says what will become of the handheld's scores.
    Whose(Purpose),
    /// Shows the code for pairing by phone.
    Phone,
    Paired,
    Keyboard,
    /// Says why the typed text was refused.
    Refused,
    /// Shows the progress of a rename or a pairing.
    Request,
    /// Says why a paired handheld cannot change its name.
    NameIsPaired,
    Panel,
    Calibrate(Calibrating),
}

/// What a button does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Back,
    Open(Screen),
    NewGame,
    KeepGoing,
    Help(Help),
    Yes(Question),
    No(Question),
    Edit(Field),
    Type(Stroke),
    Submit,
    Connect,
    AskWhose(Purpose),
    Proceed(Purpose),
    Look,
    ChooseServer(SocketAddrV4),
    SyncNow,
    Scan,
    /// Chooses a Wi-Fi network by its index in the list.
    ChooseNetwork(u8),
    ToggleSound,
    NextBrightness,
    NextEngine,
    TryPanel(Panel),
    KeepPanel,
    Calibrate,
}

/// What a dialog with `Yes` and `No` asks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Question {
    NewGame,
    Help(Help),
    SameServer,
    /// Whether to move to a server that was found, and gave no proof.
    OtherServer(SocketAddrV4),
    /// Whether to send the best game, which has this score, again.
    SendBest(u32),
    /// Whether to leave a player that the server no longer accepts.
    NewPlayer,
    /// Whether to erase the last owner's games.
    NewOwner(Purpose),
    Unpair,
    Reset,
}

/// What is about to be done to the handheld's player.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Naming,
    Pairing,
}

/// What the engine is asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Help {
    Hint,
    Auto,
}

/// What the keyboard is used to type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Name,
    Code,
    Server,
    Ssid,
    Password,
}

/// A press of a key on the on-screen keyboard.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stroke {
    Character(char),
    Delete,
    Clear,
    Turn(Page),
    /// Puts `https://` at the start, or takes it away.
    Https,
}

/// A page of the on-screen keyboard.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Page {
    Lower,
    Upper,
    Digits,
    Symbols,
    /// Just the characters of a pairing code.
    Code,
}

/// The progress of a touch calibration.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Calibrating {
    pub readings: [Reading; 3],
    pub taps: u8,
    pub has_failed: bool,
}
