//! The screens that there are, and the actions that their buttons can take.

use crate::{display::Panel, input::Reading};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Screen {
    Game,
    Won,
    Over,
    Confirm(Question),
    Menu,
    Leaderboard,
    Sync,
    Wifi {
        page: u8,
    },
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
    Edit(Field),
    Type(Stroke),
    Submit,
    UseOtherServer,
    Pair,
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
    Merge,
    SameServer,
    NewPlayer,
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
}

/// A page of the on-screen keyboard.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Page {
    Lower,
    Upper,
    Digits,
    Symbols,
}

/// The progress of a touch calibration.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Calibrating {
    pub readings: [Reading; 3],
    pub taps: u8,
    pub has_failed: bool,
}
