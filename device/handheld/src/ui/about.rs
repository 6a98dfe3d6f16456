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
        // The buttons lie below the question's `Yes`, so that a tap that bounces cannot answer it.
        let (row, ask) = (Rect::new(6, 272, 228, 44), |question| Action::Open(Screen::Confirm(question)));
        let reset = ("Factory reset", ask(Question::Reset));
        match self.link.is_paired() {
            true => view.button_pair(row, [("Unpair", ask(Question::Unpair)), reset], Emphasis::Plain),
            false => view.button(row, reset.0, reset.1, Emphasis::Plain),
        }
    }
}
