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

        let facts = [
            ("Player", self.link.player().map(|player| clipped(player.name))),
            ("Server", self.link.server().map(clipped)),
            ("To send", Some(clipped(self.saves.unsynced()))),
        ];
        view.facts(162, facts);
        if let Some(set_aside) = self.link.set_aside() {
            view.paragraph(Rect::new(8, 219, 224, 51), Style(Font::Small, theme::GOLD, Align::Center), set_aside);
        }

        let row = Rect::new(6, 272, 228, 44);
        match status {
            Status::Unauthorized => {
                let new_player = ("New player", Action::Open(Screen::Confirm(Question::NewPlayer)));
                view.button_pair(row, [("Pair again", Action::Connect), new_player], Emphasis::Primary);
            }
            Status::ServerChanged => {
                view.button(row, "Check the address", Action::Edit(Field::Server), Emphasis::Primary)
            }
            Status::Failed(Failure::InviteOnly) => view.button(row, "Pair", Action::Connect, Emphasis::Primary),
            _ if self.is_unconnected() => view.button(row, "Connect", Action::Connect, Emphasis::Primary),
            _ => view.button(row, "Sync now", Action::SyncNow, Emphasis::Primary),
        }
    }
}
