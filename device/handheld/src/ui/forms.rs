//! What is typed on the keyboard, and what becomes of it.

use core::fmt::Display;

use embedded_storage::nor_flash::MultiwriteNorFlash;
use heapless::String;

use super::{
    Action, Screen, Ui, clipped,
    dialog::{Question, draw_notice},
    keyboard::{Keyboard, Page},
    theme,
    view::View,
};
use crate::sync::{Credentials, Request, ServerAddress};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Name,
    Code,
    Server,
    Ssid,
    Password,
}

pub struct Form {
    pub keyboard: Keyboard,
    /// Whether `Pair` brought up this address, and goes on once it is settled.
    pub leads_to_pairing: bool,
    field: Field,
    /// The network that a password is for.
    ssid: String<96>,
    refusal: String<128>,
}

impl Form {
    pub fn new(field: Field, text: &str) -> Self {
        let (page, max_characters) = match field {
            Field::Name => (Page::Upper, 24),
            Field::Code => (Page::Upper, 12),
            Field::Server => (Page::Digits, 96),
            Field::Ssid => (Page::Lower, 32),
            Field::Password => (Page::Lower, 64),
        };
        Self {
            keyboard: Keyboard::new(text, page, max_characters),
            leads_to_pairing: false,
            field,
            ssid: String::new(),
            refusal: String::new(),
        }
    }

    pub fn is_for_wifi(&self) -> bool {
        matches!(self.field, Field::Ssid | Field::Password)
    }

    pub(super) fn draw(&self, view: &mut View) {
        let for_network: String<100> = clipped(format_args!("For {}", self.ssid));
        let (title, placeholder) = match self.field {
            Field::Name => ("Your name", "As the leaderboard shows it"),
            Field::Code => ("Pairing code", "Get one in the web game"),
            Field::Server => ("Server", "Such as 192.168.1.5"),
            Field::Ssid => ("Network", "The network’s name"),
            Field::Password => ("Password", for_network.as_str()),
        };
        view.header(title);
        self.keyboard.draw(view, placeholder);
    }

    pub(super) fn draw_refusal(&self, view: &mut View) {
        draw_notice(view, "Not quite", theme::DANGER, &self.refusal, &[("OK", Action::Back)]);
    }
}

pub(super) fn draw_name_is_paired(view: &mut View) {
    let text = "This handheld is paired, so its name is changed in the browser.";
    draw_notice(view, "Your name", theme::TEXT, text, &[("OK", Action::Back)]);
}

impl<F: MultiwriteNorFlash> Ui<'_, F> {
    pub(super) fn edit(&mut self, field: Field) {
        let text: Option<String<128>> = match field {
            Field::Name => self.link.player().map(|player| clipped(player.name)),
            Field::Server => self.link.server().map(clipped),
            Field::Code | Field::Ssid | Field::Password => None,
        };
        self.form = Form::new(field, text.as_deref().unwrap_or_default().trim_start_matches("http://"));
        self.open(Screen::Keyboard);
    }

    pub(super) fn start_pairing(&mut self) {
        if self.link.has_server_changed() {
            self.edit(Field::Server);
            self.form.leads_to_pairing = true;
            self.open(Screen::Confirm(Question::SameServer));
        } else if self.link.is_paired() {
            self.edit(Field::Code);
        } else {
            // Also with no player yet, since there may be one by the time the code is typed.
            self.open(Screen::Confirm(Question::Merge));
        }
    }

    pub(super) fn ask_for_password(&mut self, ssid: &str) {
        self.edit(Field::Password);
        self.form.ssid = clipped(ssid);
    }

    pub(super) fn submit(&mut self) {
        let text = self.form.keyboard.text.clone();
        match self.form.field {
            Field::Password => match Credentials::new(&self.form.ssid, &text) {
                Ok(credentials) => {
                    self.link.join(credentials);
                    self.open(Screen::Wifi { page: 0 });
                }
                Err(error) => self.refuse(error),
            },
            Field::Server => self.set_server(None),
            _ if text.trim().is_empty() => self.refuse("Type something first."),
            Field::Ssid => self.ask_for_password(&text),
            Field::Name => {
                self.link.rename(&text);
                self.open(Screen::Request);
            }
            Field::Code => {
                self.link.pair(&text);
                self.open(Screen::Request);
            }
        }
    }

    /// Uses the typed address. `is_same_server` is the player's answer, once they have been asked.
    pub(super) fn set_server(&mut self, is_same_server: Option<bool>) {
        match self.form.keyboard.text.parse::<ServerAddress>() {
            Err(error) => self.refuse(error),
            Ok(address) if is_same_server.is_none() && self.link.must_ask_same_server(&address) => {
                self.open(Screen::Confirm(Question::SameServer));
            }
            Ok(address) => {
                let is_unchanged = self.link.server().as_ref() == Some(&address);
                self.link.set_server(address, is_same_server.unwrap_or(is_unchanged));
                if self.form.leads_to_pairing { self.start_pairing() } else { self.open(Screen::Sync) }
            }
        }
    }

    fn refuse(&mut self, cause: impl Display) {
        self.form.refusal = clipped(cause);
        self.open(Screen::Refused);
    }

    pub(super) fn draw_request(&self, view: &mut View) {
        let close = ("Close", Action::Back);
        match self.link.request() {
            Request::Idle | Request::Working => {
                draw_notice(view, "One moment", theme::TEXT, "Asking the server…", &[close])
            }
            Request::Queued => {
                let text = "The name goes to the server as soon as that can be reached.";
                draw_notice(view, "Saved", theme::GOOD, text, &[("OK", Action::Back)]);
            }
            Request::Done => {
                let title = if self.form.field == Field::Code { "Paired" } else { "Renamed" };
                let name = self.link.player().map(|player| player.name).unwrap_or_default();
                draw_notice(view, title, theme::GOOD, format_args!("You play as {name}."), &[("OK", Action::Back)]);
            }
            Request::Failed(failure) => {
                draw_notice(
                    view,
                    "Not done",
                    theme::DANGER,
                    failure,
                    &[("Try again", Action::Open(Screen::Keyboard)), close],
                );
            }
        }
    }
}
