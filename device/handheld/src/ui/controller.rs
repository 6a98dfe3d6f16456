//! Passes time and input to the current screen, and carries out the action of each button.

use core::time::Duration;

use embedded_storage::nor_flash::MultiwriteNorFlash;
use twenty48_core::Direction;

use super::{
    form::Form,
    screen::{Action, Field, Question, Screen},
    state::{Play, Ui},
    view::{Cursor, View},
};
use crate::{display::Panel, hardware::Key, input::Event, save::Saves, sync::Link};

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
            is_guided: false,
            is_owner_in_doubt: false,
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

    /// Moves the clock on, which ends animations and trials, and notices changes in the sync and the flash.
    pub fn advance(&mut self, now: Duration) {
        self.now = now;
        let latest = (self.link.revision(), self.saves.is_failing());
        self.is_changed |= latest != (self.link_revision, self.flash_is_failing);
        (self.link_revision, self.flash_is_failing) = latest;
        self.advance_play();
        self.advance_connect();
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

    /// On the game screen the arrows push tiles, until `Select` moves the focus to the buttons.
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
            Action::Yes(question) => self.answer(question, true),
            Action::No(question) => self.answer(question, false),
            Action::Edit(field) => self.edit(field),
            Action::Type(stroke) => self.form.keyboard.press(stroke),
            Action::Submit => self.submit(),
            Action::Connect => self.connect(),
            Action::AskWhose(purpose) => self.ask_whose(purpose),
            Action::Proceed(purpose) => self.proceed_to(purpose),
            Action::Look => self.look_for_servers(),
            Action::ChooseServer(address) => self.choose_server(address),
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

    fn previous_screen(&self) -> Screen {
        match self.screen {
            Screen::Game | Screen::Won | Screen::Over | Screen::Menu => self.home(),
            Screen::Confirm(Question::NewGame | Question::Help(_)) => self.home(),
            Screen::Confirm(Question::NewPlayer) => Screen::Sync,
            Screen::Confirm(Question::NewOwner(purpose)) => Screen::Whose(purpose),
            Screen::Confirm(Question::Unpair) if self.is_guided => Screen::Paired,
            Screen::Confirm(Question::Unpair | Question::Reset) => Screen::About,
            Screen::Confirm(Question::SameServer) | Screen::Refused => Screen::Keyboard,
            Screen::Identifying(_) => Screen::Servers { page: 0 },
            Screen::Keyboard => match self.form.field {
                Field::Ssid | Field::Password => Screen::Wifi { page: 0 },
                Field::Server => Screen::Servers { page: 0 },
                Field::Code | Field::Name if self.is_guided => Screen::Phone,
                Field::Code | Field::Name => Screen::Menu,
            },
            _ => Screen::Menu,
        }
    }
}
