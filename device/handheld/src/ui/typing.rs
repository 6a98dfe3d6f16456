//! Opens the keyboard for a name, a pairing code, an address or a password, and acts on what was typed.

use core::fmt::Display;

use embedded_storage::nor_flash::MultiwriteNorFlash;
use heapless::String;

use super::{
    dialog::draw_notice,
    form::Form,
    screen::{Action, Field, Question, Screen},
    state::Ui,
    text::clipped,
    theme,
    view::View,
};
use crate::{
    hardware::{Credentials, CredentialsError, Ssid},
    net::ServerAddress,
    sync::Request,
};

pub(super) fn draw_name_is_paired(view: &mut View) {
    let text = "This handheld is paired, so its name is changed in the browser.";
    draw_notice(view, "Your name", theme::TEXT, text, &[("OK", Action::Back)]);
}

impl<F: MultiwriteNorFlash> Ui<'_, F> {
    pub(super) fn edit(&mut self, field: Field) {
        let text: Option<String<144>> = match field {
            Field::Name => self.link.player().map(|player| clipped(player.name)),
            Field::Server => self.link.server().map(clipped),
            Field::Code | Field::Ssid | Field::Password => None,
        };
        self.form = Form::new(field, text.as_deref().unwrap_or_default().trim_start_matches("http://"));
        self.open(Screen::Keyboard);
    }

    pub(super) fn ask_for_password(&mut self, ssid: Ssid) {
        self.edit(Field::Password);
        self.form.ssid = ssid;
    }

    pub(super) fn submit(&mut self) {
        let text = self.form.keyboard.text.clone();
        match self.form.field {
            Field::Password => match Credentials::new(self.form.ssid.as_bytes(), &text) {
                Ok(credentials) => {
                    self.link.join(credentials);
                    self.open(Screen::Wifi { page: 0 });
                }
                Err(error) => self.refuse(error),
            },
            Field::Server => self.set_server(None),
            _ if text.trim().is_empty() => self.refuse("Type something first."),
            Field::Ssid => match Ssid::new(&text) {
                Some(ssid) => self.ask_for_password(ssid),
                None => self.refuse(CredentialsError::Ssid),
            },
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
                self.go_on();
            }
        }
    }

    fn refuse(&mut self, cause: impl Display) {
        self.form.refusal = clipped(cause);
        self.open(Screen::Refused);
    }

    pub(super) fn draw_refusal(&self, view: &mut View) {
        draw_notice(view, "Not quite", theme::DANGER, &self.form.refusal, &[("OK", Action::Back)]);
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
                let name = self.link.player().map(|player| player.name).unwrap_or_default();
                draw_notice(view, "Renamed", theme::GOOD, format_args!("You play as {name}."), &[("OK", Action::Back)]);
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
