//! The screens, and what input does on each. Nothing here touches a pin: it is told the time and the events.

mod animation;
mod board;
mod calibrate;
mod dialog;
mod forms;
mod keyboard;
mod leaderboard;
mod menu;
mod panel;
mod play;
mod sync;
mod theme;
mod view;
mod wifi;

use core::{
    fmt::{Display, Write},
    time::Duration,
};

use embedded_storage::nor_flash::MultiwriteNorFlash;
use heapless::String;
use twenty48_core::Direction;
pub use view::View;

use self::{
    calibrate::Calibrating,
    dialog::Question,
    forms::{Field, Form},
    keyboard::Stroke,
    panel::Trial,
    play::{Help, Play},
    view::Cursor,
};
use crate::{
    display::Panel,
    hardware::Key,
    input::Event,
    save::Saves,
    sound::Samples,
    sync::{Link, Status},
};

const IDLE_BEFORE_DIM: Duration = Duration::from_secs(120);
const DIM_PERCENT: u8 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Screen {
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
    /// Why what was typed will not do.
    Refused,
    /// How a rename or a pairing is going.
    Request,
    /// Why a paired handheld cannot change its name.
    NameIsPaired,
    Panel,
    Calibrate(Calibrating),
}

/// What a button does.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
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
    /// By its place in the list.
    ChooseNetwork(u8),
    ToggleSound,
    NextBrightness,
    NextEngine,
    TryPanel(Panel),
    KeepPanel,
    Calibrate,
}

pub struct Ui<'a, F> {
    pub saves: &'a Saves<F>,
    pub link: &'a Link<'a, F>,
    screen: Screen,
    cursor: Cursor,
    play: Play,
    form: Form,
    default_panel: Panel,
    trial: Option<Trial>,
    sound: Option<Samples>,
    now: Duration,
    active_at: Duration,
    /// Whether the touch in progress has woken the screen or stopped auto-play, which is all that it does.
    is_touch_spent: bool,
    link_revision: u32,
    flash_is_failing: bool,
    is_changed: bool,
}

impl<'a, F: MultiwriteNorFlash> Ui<'a, F> {
    pub fn new(
        saves: &'a Saves<F>,
        link: &'a Link<'a, F>,
        default_panel: Panel,
        auto_play: bool,
        now: Duration,
    ) -> Self {
        let mut ui = Self {
            saves,
            link,
            screen: Screen::Game,
            cursor: Cursor::default(),
            play: Play::default(),
            form: Form::new(Field::Name, ""),
            default_panel,
            trial: None,
            sound: None,
            now,
            active_at: now,
            is_touch_spent: false,
            link_revision: link.revision(),
            flash_is_failing: false,
            is_changed: true,
        };
        if auto_play {
            ui.boot_into_auto_play();
        }
        ui.open(ui.home());
        ui
    }

    /// Moves the clock on, which ends animations and trials, and notices news from sync and flash.
    pub fn advance(&mut self, now: Duration) {
        self.now = now;
        let news = (self.link.revision(), self.saves.is_failing());
        self.is_changed |= news != (self.link_revision, self.flash_is_failing);
        (self.link_revision, self.flash_is_failing) = news;
        self.advance_play();
        self.advance_trial();
        self.advance_calibration();
    }

    pub fn handle(&mut self, event: Event, view: &View) {
        let was_dim = self.is_dim();
        let cursor = self.cursor;
        self.active_at = self.now;
        self.cursor.pressed = None;
        let stopped_auto = self.stop_auto_play();
        match event {
            Event::Landed(point) => {
                self.is_touch_spent = was_dim || stopped_auto;
                self.cursor = Cursor { pressed: view.action_at(point).filter(|_| !self.is_touch_spent), focus: None };
            }
            Event::Swiped(direction) if !self.is_touch_spent => self.push(direction),
            Event::Tapped(point, reading) => match (self.screen, cursor.pressed) {
                (Screen::Calibrate(calibrating), _) => self.tap_target(calibrating, reading),
                // The screen may have changed under the finger, and then the button there was not meant.
                (_, Some(action)) if view.action_at(point) == Some(action) => self.act(action),
                _ => {}
            },
            Event::Key(key) if !stopped_auto => self.press_key(key, view),
            Event::Boot(press) => self.press_boot(press),
            Event::Dragged | Event::Swiped(_) | Event::Key(_) => {}
        }
        self.is_changed |= self.cursor != cursor;
    }

    /// On the game screen the arrows play until `Select` takes them to the buttons.
    fn press_key(&mut self, key: Key, view: &View) {
        let is_game = self.screen == Screen::Game;
        match (key, self.cursor.focus.filter(|&focus| view.action_of(focus).is_some())) {
            (Key::Arrow(direction), None) if is_game => self.push(direction),
            (Key::Arrow(Direction::Up) | Key::Back, Some(_)) if is_game => self.cursor.focus = None,
            (Key::Back, _) => self.act(Action::Back),
            (Key::Arrow(_) | Key::Select, None) => self.cursor.focus = Some(0),
            (Key::Arrow(direction), Some(focus)) => {
                self.cursor.focus = view.neighbour(focus, direction).or(Some(focus))
            }
            (Key::Select, Some(focus)) => view.action_of(focus).into_iter().for_each(|action| self.act(action)),
        }
    }

    fn act(&mut self, action: Action) {
        self.is_changed = true;
        match action {
            Action::Back => self.open(self.previous_screen()),
            Action::Open(screen) => self.open(screen),
            Action::NewGame => self.ask_for_new_game(),
            Action::KeepGoing => self.keep_going(),
            Action::Help(help) => self.ask_for_help(help),
            Action::Yes(question) => self.agree(question),
            Action::Edit(field) => self.edit(field),
            Action::Type(stroke) => self.form.keyboard.press(stroke),
            Action::Submit => self.submit(),
            Action::UseOtherServer => self.set_server(Some(false)),
            Action::Pair => self.start_pairing(),
            Action::SyncNow => self.link.sync_now(),
            Action::Scan => self.scan(),
            Action::ChooseNetwork(index) => self.choose_network(index),
            Action::ToggleSound => self.toggle_sound(),
            Action::NextBrightness => self.next_brightness(),
            Action::NextEngine => self.next_engine(),
            Action::TryPanel(panel) => self.try_panel(panel),
            Action::KeepPanel => self.keep_panel(self.panel()),
            Action::Calibrate => self.start_calibration(),
        }
    }

    fn open(&mut self, screen: Screen) {
        if screen == Screen::Leaderboard {
            self.link.refresh_leaderboard();
        }
        if self.screen == Screen::Sync {
            self.link.mark_set_aside_seen();
        }
        // Someone who came by the D-pad goes on by it, except into the game, where the arrows play.
        let focus = self.cursor.focus.and((screen != Screen::Game).then_some(0));
        (self.screen, self.cursor) = (screen, Cursor { pressed: None, focus });
        self.trial = None;
        self.is_changed = true;
    }

    fn previous_screen(&self) -> Screen {
        match self.screen {
            Screen::Game | Screen::Won | Screen::Over | Screen::Menu => self.home(),
            Screen::Confirm(Question::NewGame | Question::Help(_)) => self.home(),
            Screen::Confirm(Question::NewPlayer) => Screen::Sync,
            Screen::Confirm(Question::SameServer) if self.form.leads_to_pairing => Screen::Menu,
            Screen::Confirm(Question::SameServer) | Screen::Refused => Screen::Keyboard,
            Screen::Keyboard if self.form.is_for_wifi() => Screen::Wifi { page: 0 },
            _ => Screen::Menu,
        }
    }

    pub fn draw(&self, view: &mut View) {
        view.clear();
        match self.screen {
            Screen::Won | Screen::Over | Screen::Confirm(Question::NewGame | Question::Help(_)) => self.draw_game(view),
            _ => {}
        }
        // The last move of a game leaves no buttons while it slides.
        if self.screen != Screen::Game || self.home() == Screen::Game {
            view.start_buttons(self.cursor);
        }
        match self.screen {
            Screen::Game => self.draw_game(view),
            Screen::Won => dialog::draw_win(view),
            Screen::Over => self.draw_game_over(view),
            Screen::Confirm(question) => question.draw(view),
            Screen::Menu => self.draw_menu(view),
            Screen::Leaderboard => self.draw_leaderboard(view),
            Screen::Sync => self.draw_sync(view),
            Screen::Wifi { page } => self.draw_wifi(view, page),
            Screen::Keyboard => self.form.draw(view),
            Screen::Refused => self.form.draw_refusal(view),
            Screen::Request => self.draw_request(view),
            Screen::NameIsPaired => forms::draw_name_is_paired(view),
            Screen::Panel => self.draw_panel(view),
            Screen::Calibrate(calibrating) => calibrating.draw(view),
        }
    }

    pub fn screen_name(&self) -> &'static str {
        match self.screen {
            Screen::Game => "game",
            Screen::Won => "won",
            Screen::Over => "over",
            Screen::Confirm(_) => "confirm",
            Screen::Menu => "menu",
            Screen::Leaderboard => "leaderboard",
            Screen::Sync => "sync",
            Screen::Wifi { .. } => "wifi",
            Screen::Keyboard => "keyboard",
            Screen::Refused | Screen::Request | Screen::NameIsPaired => "notice",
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

    fn is_dim(&self) -> bool {
        self.now >= self.dims_at()
    }

    pub fn backlight_percent(&self) -> u8 {
        if self.is_dim() { DIM_PERCENT } else { self.brightness() }
    }

    /// Red for trouble, green for a win, and blue while sync is at work.
    pub fn led(&self) -> [bool; 3] {
        [self.needs_attention(), self.screen == Screen::Won, matches!(self.link.status(), Status::Working)]
    }

    /// Whether something is wrong that waiting will not mend.
    fn needs_attention(&self) -> bool {
        self.flash_is_failing
            || self.link.has_unseen_set_aside()
            || matches!(self.link.status(), Status::Unauthorized | Status::ServerChanged)
    }
}

/// As much of `text` as fits in `N` bytes.
fn clipped<const N: usize>(text: impl Display) -> String<N> {
    let mut string = String::new();
    let _ = write!(string, "{text}");
    string
}
