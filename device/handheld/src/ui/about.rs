//! The screen with the firmware's version, and the way to a factory reset.

use embedded_storage::nor_flash::MultiwriteNorFlash;

use super::{
    screen::{Action, Question, Screen},
    state::Ui,
    text::clipped,
    theme,
    view::{Emphasis, View},
};
use crate::{
    draw::{Align, Font, Style},
    geometry::Rect,
};

impl<F: MultiwriteNorFlash> Ui<'_, F> {
    pub(super) fn draw_about(&self, view: &mut View) {
        view.header("About");
        view.scene.fill(Rect::new(6, 48, 228, 84), 10, theme::CARD);
        view.scene.text(Rect::new(6, 58, 228, 36), Style(Font::Heavy30, theme::GOLD, Align::Center), "twenty48");
        let version = concat!("Version ", env!("CARGO_PKG_VERSION"));
        view.scene.text(Rect::new(6, 98, 228, 24), Style(Font::Body, theme::TEXT, Align::Center), version);
        let facts = [
            ("Wi-Fi", self.link.ssid().map(clipped)),
            ("Server", self.link.server().map(clipped)),
            ("Player", self.link.player().map(|player| clipped(player.name))),
        ];
        view.facts(144, facts);
        if self.link.is_paired() {
            view.button(
                Rect::new(6, 220, 228, 44),
                "Unpair",
                Action::Open(Screen::Confirm(Question::Unpair)),
                Emphasis::Plain,
            );
        }
        view.button(
            Rect::new(6, 272, 228, 44),
            "Factory reset",
            Action::Open(Screen::Confirm(Question::Reset)),
            Emphasis::Plain,
        );
    }
}
