//! The screen that lists the servers found on the network, and the one that waits for a server's proof.

use core::net::SocketAddrV4;

use embedded_storage::nor_flash::MultiwriteNorFlash;

use super::{
    dialog::draw_notice,
    list::{self, Paging},
    screen::{Action, Field, Question, Screen},
    state::Ui,
    theme,
    view::{Emphasis, View},
};
use crate::{
    draw::{Align, Font, Style},
    geometry::Rect,
    sync::{Failure, Request},
};

impl<F: MultiwriteNorFlash> Ui<'_, F> {
    pub(super) fn look_for_servers(&mut self) {
        self.link.look_for_servers();
        self.open(Screen::Servers { page: 0 });
    }

    pub(super) fn choose_server(&mut self, address: SocketAddrV4) {
        self.link.choose_server(address.into());
        self.open(Screen::Identifying(address));
        self.advance_connect();
    }

    pub(super) fn draw_servers(&self, view: &mut View, page: u8) {
        self.draw_step(view, "Server", 2);
        let (current, servers) = (self.link.server(), self.link.servers());
        match &current {
            Some(server) => list::draw_note(view, theme::MUTED, format_args!("In use: {server}")),
            None => list::draw_note(view, theme::MUTED, "Choose where your scores go, or type an address."),
        }

        let paging = Paging::new(servers.len(), page);
        for (area, _, found) in paging.rows(&servers) {
            let is_current = current == Some(found.address.into());
            let emphasis = if is_current { Emphasis::Primary } else { Emphasis::Plain };
            let ink = view.blank_button(area, &found.name, Action::ChooseServer(found.address), emphasis);
            let line = |y, height| Rect::new(area.x + 10, area.y + y, area.width - 20, height);
            view.scene.text(line(3, 18), Style(Font::Body, ink, Align::Left), &found.name);
            view.scene.text(
                line(22, 14),
                Style(Font::Small, if is_current { ink } else { theme::MUTED }, Align::Left),
                found.address,
            );
        }
        if servers.is_empty() {
            let text = match self.link.is_looking() {
                _ if !self.link.is_online() => "The handheld is not on Wi-Fi, so it cannot look for servers.",
                true => "Looking…",
                false => "No server announces itself on this network. One on the internet must be typed.",
            };
            list::draw_empty(view, text);
        }
        let buttons = [("Look", Action::Look), ("Type", Action::Edit(Field::Server))];
        paging.draw_buttons(view, buttons, self.link.is_looking(), |page| Screen::Servers { page });
    }

    pub(super) fn draw_identifying(&self, view: &mut View, address: SocketAddrV4) {
        match self.link.request() {
            Request::Failed(Failure::Unauthorized) => self.draw_question(view, Question::OtherServer(address)),
            Request::Failed(failure @ Failure::Unproven) => {
                let buttons = [("Type", Action::Edit(Field::Server)), ("Close", Action::Back)];
                draw_notice(view, "Not done", theme::DANGER, failure, &buttons);
            }
            Request::Failed(failure) => draw_notice(view, "Not done", theme::DANGER, failure, &[("OK", Action::Back)]),
            _ => draw_notice(view, "One moment", theme::TEXT, "Asking the server…", &[("Close", Action::Back)]),
        }
    }
}
