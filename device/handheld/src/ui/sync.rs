//! The screen that says how sync is going, and why.

use embedded_storage::nor_flash::MultiwriteNorFlash;
use heapless::String;

use super::{
    screen::{Action, Field, Question, Screen},
    state::Ui,
    text::clipped,
    theme,
    view::{Emphasis, View},
};
use crate::{
    draw::{Align, Font, Style},
    geometry::Rect,
    sync::{Failure, Status},
};

impl<F: MultiwriteNorFlash> Ui<'_, F> {
    pub(super) fn sync_summary(&self) -> String<24> {
        match (self.link.status(), self.saves.unsynced()) {
            (Status::Unauthorized, _) => clipped("Signed out"),
            (Status::ServerChanged, _) => clipped("New address"),
            (Status::Failed(Failure::Banned), _) => clipped("Banned"),
            (Status::Failed(Failure::InviteOnly), _) => clipped("Needs pairing"),
            (_, waiting)
                if let Some(set_aside) = self.link.set_aside()
                    && (waiting == 0 || self.link.has_unseen_set_aside()) =>
            {
                clipped(format_args!("{} set aside", set_aside.games))
            }
            (Status::NoServer, 0) => clipped("Not set up"),
            (_, 0) => clipped("Nothing to send"),
            (_, waiting) => clipped(format_args!("{waiting} to send")),
        }
    }

    pub(super) fn draw_sync(&self, view: &mut View) {
        view.header("Sync");
        let status = self.link.status();
        let color = match status {
            Status::Synced => theme::GOOD,
            Status::Unauthorized | Status::Failed(_) => theme::DANGER,
            _ => theme::TEXT,
        };
        let card = Rect::new(6, 48, 228, 108);
        view.scene.fill(card, 10, theme::CARD);
        view.paragraph(card.grown(-6), Style(Font::Body, color, Align::Center), &status);

        let facts: [(&str, Option<String<128>>); 3] = [
            ("Player", self.link.player().map(|player| clipped(player.name))),
            ("Server", self.link.server().map(clipped)),
            ("To send", Some(clipped(self.saves.unsynced()))),
        ];
        for (row, (name, value)) in (0..).zip(facts) {
            let line = Rect::new(12, 162 + row * 19, 216, 19);
            view.scene.text(line, Style(Font::Small, theme::MUTED, Align::Left), name);
            let style = Style(Font::Small, theme::TEXT, Align::Right);
            view.scene.text(Rect { x: 62, width: 166, ..line }, style, value.as_deref().unwrap_or("None yet"));
        }
        if let Some(set_aside) = self.link.set_aside() {
            view.paragraph(Rect::new(8, 219, 224, 51), Style(Font::Small, theme::GOLD, Align::Center), set_aside);
        }

        let row = Rect::new(6, 272, 228, 44);
        match status {
            Status::Unauthorized => {
                view.button(Rect { width: 112, ..row }, "Pair again", Action::Pair, Emphasis::Primary);
                let ask = Action::Open(Screen::Confirm(Question::NewPlayer));
                view.button(Rect { x: 122, width: 112, ..row }, "New player", ask, Emphasis::Plain);
            }
            Status::ServerChanged => {
                view.button(row, "Check the address", Action::Edit(Field::Server), Emphasis::Primary)
            }
            Status::Failed(Failure::InviteOnly) => view.button(row, "Pair", Action::Pair, Emphasis::Primary),
            Status::NoServer => view.button(row, "Set the server", Action::Edit(Field::Server), Emphasis::Primary),
            _ if self.link.ssid().is_none() => view.button(row, "Set up Wi-Fi", Action::Scan, Emphasis::Primary),
            _ => view.button(row, "Sync now", Action::SyncNow, Emphasis::Primary),
        }
    }
}
