//! The guided `Connect`: it opens whichever of Wi-Fi, the server and the player is missing, and moves on by itself.

use embedded_storage::nor_flash::MultiwriteNorFlash;

use super::{
    screen::{Field, Purpose, Question, Screen},
    state::Ui,
    view::View,
};
use crate::sync::{Phone, Request, Status};

impl<F: MultiwriteNorFlash> Ui<'_, F> {
    /// Whether scores have nowhere to go, so that `Connect` is worth offering.
    pub(super) fn is_unconnected(&self) -> bool {
        self.link.ssid().is_none() || self.link.server().is_none()
    }

    pub(super) fn connect(&mut self) {
        if !core::mem::replace(&mut self.is_guided, true) {
            self.is_owner_in_doubt = true;
        }
        if !self.link.is_online() {
            self.scan();
        } else if self.link.server().is_none() {
            self.look_for_servers();
        } else if self.link.has_server_changed() {
            self.edit(Field::Server);
            self.open(Screen::Confirm(Question::SameServer));
        } else if self.link.is_paired() && self.link.status() != Status::Unauthorized {
            self.open(Screen::Paired);
        } else {
            self.ask_whose(Purpose::Pairing);
        }
    }

    /// Goes on after a server or a player has been set.
    pub(super) fn go_on(&mut self) {
        if let Some(score) = self.link.best_to_offer() {
            self.open(Screen::Confirm(Question::SendBest(score)));
        } else if self.is_guided {
            self.connect();
        } else {
            self.open(Screen::Sync);
        }
    }

    /// A handheld may have been passed on, so whoever names or pairs it is first told what becomes of its scores.
    pub(super) fn ask_whose(&mut self, purpose: Purpose) {
        if self.link.scores().is_empty() { self.proceed_to(purpose) } else { self.open(Screen::Whose(purpose)) }
    }

    pub(super) fn proceed_to(&mut self, purpose: Purpose) {
        match purpose {
            Purpose::Naming => self.edit(Field::Name),
            Purpose::Pairing => {
                // The handheld's own player takes its games along, but a browser's would keep them.
                self.is_owner_in_doubt = self.link.is_paired();
                self.link.pair_by_phone();
                self.open(Screen::Phone);
            }
        }
    }

    /// Leaves a screen that waits, once what it waits for has happened.
    pub(super) fn advance_connect(&mut self) {
        if self.link.take_cue() {
            self.stop_auto_play();
            self.active_at = self.now;
            self.connect();
        }
        // Games wait for the answer to whose they are only while somebody is there to give it.
        self.link.hold_games(self.is_guided && self.is_owner_in_doubt && !self.is_dim());
        match self.screen {
            Screen::Wifi { .. } if self.is_guided && self.link.is_online() => self.connect(),
            Screen::Identifying(_) if self.link.request() == Request::Done => self.go_on(),
            Screen::Request if self.form.field == Field::Code && self.link.request() == Request::Done => {
                self.go_on_paired()
            }
            Screen::Phone => match self.link.phone() {
                Phone::Paired => self.go_on_paired(),
                // The server has moved, and the code's page with it.
                Phone::Idle => self.link.pair_by_phone(),
                // A camera cannot read a dimmed screen.
                Phone::Offered(_) => self.active_at = self.now,
                Phone::Asking | Phone::Failed(_) => {}
            },
            _ => {}
        }
    }

    fn go_on_paired(&mut self) {
        (self.is_guided, self.is_owner_in_doubt) = (true, false);
        self.go_on();
    }

    /// Draws a header that says, in a guided `Connect`, which of its steps this is.
    pub(super) fn draw_step(&self, view: &mut View, title: &str, step: u8) {
        match self.is_guided {
            true => view.header_with_note(title, format_args!("Connect: step {step} of 3")),
            false => view.header(title),
        }
    }
}
