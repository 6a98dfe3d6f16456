//! The state that all screens share, and what the main loop reads from it.

use core::time::Duration;

use embedded_storage::nor_flash::MultiwriteNorFlash;
use twenty48_core::Direction;

use super::{
    animation::Animation,
    form::Form,
    screen::{Help, Screen},
    view::Cursor,
};
use crate::{
    display::Panel,
    save::Saves,
    sound::Samples,
    sync::{Link, Status},
};

const IDLE_BEFORE_DIM: Duration = Duration::from_secs(120);
const DIM_PERCENT: u8 = 4;
pub(super) const BRIGHTNESS_PERCENTS: [u8; 4] = [100, 60, 35, 15];

/// The state of the game screen.
#[derive(Default)]
pub struct Play {
    pub(super) animation: Option<Animation>,
    /// What the engine has been asked for.
    pub(super) help: Option<Help>,
    pub(super) hint: Option<Direction>,
}

/// A panel setting that is being tried, and is undone unless the player keeps it.
#[derive(Clone, Copy)]
pub struct Trial {
    pub(super) panel: Panel,
    pub(super) ends_at: Duration,
}

pub struct Ui<'a, F> {
    pub saves: &'a Saves<F>,
    pub link: &'a Link<'a, F>,
    pub(super) screen: Screen,
    pub(super) cursor: Cursor,
    pub(super) play: Play,
    pub(super) form: Form,
    /// Whether a guided `Connect` is under way.
    pub(super) is_guided: bool,
    /// Whether it has yet to settle who gets the games that wait.
    pub(super) is_owner_in_doubt: bool,
    pub(super) default_panel: Panel,
    pub(super) trial: Option<Trial>,
    pub(super) sound: Option<Samples>,
    pub(super) now: Duration,
    pub(super) active_at: Duration,
    /// Whether the touch in progress woke the screen or stopped auto-play. Such a touch does nothing else.
    pub(super) is_touch_spent: bool,
    pub(super) link_revision: u32,
    pub(super) flash_is_failing: bool,
    pub(super) is_changed: bool,
}

impl<F: MultiwriteNorFlash> Ui<'_, F> {
    /// The screen to return to from the menus, which depends on whether the game is won or over.
    pub(super) fn home(&self) -> Screen {
        match self.saves.game() {
            game if game.is_over() => Screen::Over,
            game if game.won() && !self.saves.win_seen() => Screen::Won,
            _ => Screen::Game,
        }
    }

    pub(super) fn open(&mut self, screen: Screen) {
        match screen {
            Screen::Leaderboard(period) => self.link.refresh_leaderboard(period),
            Screen::Game | Screen::Won | Screen::Over | Screen::Menu | Screen::Sync => self.is_guided = false,
            _ => {}
        }
        if self.screen == Screen::Sync {
            self.link.mark_set_aside_seen();
        }
        // If the D-pad was in use, focus the first button, except in the game, where the arrows push tiles.
        let focus = self.cursor.focus.and((screen != Screen::Game).then_some(0));
        (self.screen, self.cursor) = (screen, Cursor { pressed: None, focus });
        self.trial = None;
        self.is_changed = true;
    }

    pub fn screen_name(&self) -> &'static str {
        match self.screen {
            Screen::Game => "game",
            Screen::Won => "won",
            Screen::Over => "over",
            Screen::Confirm(_) => "confirm",
            Screen::Menu => "menu",
            Screen::Leaderboard(_) | Screen::OwnBest => "leaderboard",
            Screen::About => "about",
            Screen::Servers { .. } => "servers",
            Screen::Whose(_) => "whose",
            Screen::Phone => "phone",
            Screen::Paired => "paired",
            Screen::Sync => "sync",
            Screen::Wifi { .. } => "wifi",
            Screen::Keyboard => "keyboard",
            Screen::Refused | Screen::Request | Screen::NameIsPaired | Screen::Identifying(_) => "notice",
            Screen::Panel => "panel",
            Screen::Calibrate(_) => "calibrate",
        }
    }

    /// Whether the screen has to be drawn again.
    pub fn take_change(&mut self) -> bool {
        core::mem::take(&mut self.is_changed)
    }

    pub fn take_sound(&mut self) -> Option<Samples> {
        self.sound.take().filter(|_| self.saves.settings().sound)
    }

    pub fn dims_at(&self) -> Duration {
        self.active_at + IDLE_BEFORE_DIM
    }

    pub(super) fn is_dim(&self) -> bool {
        self.now >= self.dims_at()
    }

    /// The saved brightness, but never so low that the menu could not be read to raise it.
    pub(super) fn brightness(&self) -> u8 {
        self.saves.settings().brightness.clamp(BRIGHTNESS_PERCENTS[3], BRIGHTNESS_PERCENTS[0])
    }

    pub fn backlight_percent(&self) -> u8 {
        if self.is_dim() { DIM_PERCENT } else { self.brightness() }
    }

    /// Red for trouble, green for a win, and blue while sync is at work.
    pub fn led(&self) -> [bool; 3] {
        [self.needs_attention(), self.screen == Screen::Won, matches!(self.link.status(), Status::Working)]
    }

    /// Whether something is wrong that the player has to deal with.
    pub(super) fn needs_attention(&self) -> bool {
        self.flash_is_failing
            || self.link.has_unseen_set_aside()
            || matches!(self.link.status(), Status::Unauthorized | Status::ServerChanged)
    }
}
