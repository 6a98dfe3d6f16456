//! The screen on which the variant of display is chosen, by touch or with the BOOT button alone.

use core::time::Duration;

use embedded_storage::nor_flash::MultiwriteNorFlash;

use super::{
    screen::{Action, Screen},
    state::{Trial, Ui},
    theme,
    view::{Emphasis, View},
};
use crate::{
    display::Panel,
    draw::{Align, Color, Font, Style},
    geometry::Rect,
    input::Press,
    save::Settings,
};

/// A choice made by touch may leave the screen unreadable, so it is undone unless it is kept within this time.
const TRIAL_TIME: Duration = Duration::from_secs(15);

impl<F: MultiwriteNorFlash> Ui<'_, F> {
    pub fn panel(&self) -> Panel {
        let saved = self.saves.settings().panel.map_or(self.default_panel, Panel::from_bits);
        self.trial.map_or(saved, |trial| trial.panel)
    }

    pub(super) fn try_panel(&mut self, panel: Panel) {
        self.trial = Some(Trial { panel, ends_at: self.now + TRIAL_TIME });
    }

    pub(super) fn keep_panel(&mut self, panel: Panel) {
        self.saves.set_settings(Settings { panel: Some(panel.bits()), ..self.saves.settings() });
        self.open(Screen::Panel);
    }

    pub(super) fn advance_trial(&mut self) {
        self.is_changed |= self.trial.take_if(|trial| self.now >= trial.ends_at).is_some();
    }

    /// The first press only opens the screen, so one by accident changes nothing.
    pub(super) fn press_boot(&mut self, press: Press) {
        match press {
            Press::VeryLong => self.start_calibration(),
            _ if self.screen != Screen::Panel => self.open(Screen::Panel),
            Press::Short => self.keep_panel(self.panel().next_kind()),
            Press::Long => self.keep_panel(self.panel().next_axes()),
        }
    }

    pub(super) fn draw_panel(&self, view: &mut View) {
        view.header("Panel");
        let swatches =
            [("Red", 0xFF0000, theme::WHITE), ("Green", 0x00FF00, theme::INK), ("Blue", 0x0000FF, theme::WHITE)];
        for (index, (name, rgb, ink)) in (0..).zip(swatches) {
            let area = Rect::new(6 + index * 78, 48, 72, 36);
            view.scene.fill(area, 4, Color::hex(rgb));
            view.scene.text(area, Style(Font::Heavy15, ink, Align::Center), name);
        }
        let style = |color| Style(Font::Small, color, Align::Center);
        let advice = "It is right when this text is upright and each colour matches its name.";
        view.paragraph(Rect::new(6, 88, 228, 38), style(theme::TEXT), advice);

        let panel = self.panel();
        let choices = [("Next panel", panel.next_kind(), panel.kind()), ("Next axes", panel.next_axes(), panel.axes())];
        for (index, (label, next, place)) in (0..).zip(choices) {
            let area = Rect::new(6 + index * 116, 130, 112, 44);
            view.button(area, label, Action::TryPanel(next), Emphasis::Plain);
            let name = if index == 0 { panel.chip() } else { "Axes" };
            view.scene.text(
                Rect { y: 177, height: 16, ..area },
                style(theme::MUTED),
                format_args!("{name}, {place} of 8"),
            );
        }

        let card = Rect::new(6, 202, 228, 114);
        view.scene.fill(card, 10, theme::CARD);
        if self.trial.is_some() {
            let warning = format_args!("Unless you keep this, it is undone in {} seconds.", TRIAL_TIME.as_secs());
            view.paragraph(Rect::new(16, 208, 208, 50), Style(Font::Body, theme::GOLD, Align::Center), warning);
            view.button(Rect::new(16, 262, 208, 44), "Keep", Action::KeepPanel, Emphasis::Primary);
            return;
        }
        let line = |row: i16| Rect::new(16, 210 + row * 24, 208, 24);
        view.scene.text(line(0), Style(Font::Heavy15, theme::TEXT, Align::Left), "With the BOOT button");
        for (row, (how, what)) in
            (1..).zip([("Press", "Next panel"), ("Hold 1 s", "Next axes"), ("Hold 3 s", "Calibrate")])
        {
            view.scene.text(line(row), Style(Font::Body, theme::MUTED, Align::Left), how);
            view.scene.text(line(row), Style(Font::Body, theme::TEXT, Align::Right), what);
        }
    }
}
