//! The menu, and the settings that a tap on it changes directly.

use core::fmt::Display;

use embedded_storage::nor_flash::MultiwriteNorFlash;

use super::{
    screen::{Action, Purpose, Screen},
    state::{BRIGHTNESS_PERCENTS, Ui},
    text::clipped,
    theme,
    view::{Emphasis, View},
};
use crate::{
    draw::{Align, Font, Style},
    geometry::Rect,
    save::Settings,
    sound::{Samples, Sound},
    sync::Period,
};

impl<F: MultiwriteNorFlash> Ui<'_, F> {
    pub(super) fn draw_menu(&self, view: &mut View) {
        view.header("Menu");
        let (leaderboard, connect) = (Action::Open(Screen::Leaderboard(Period::All)), Action::Connect);
        let emphasis = |is_primary| if is_primary { Emphasis::Primary } else { Emphasis::Plain };
        view.button(Rect::new(6, 48, 112, 42), "Leaderboard", leaderboard, emphasis(!self.is_unconnected()));
        view.button(Rect::new(122, 48, 112, 42), "Connect", connect, emphasis(self.is_unconnected()));

        let (settings, player, ssid, server) =
            (self.saves.settings(), self.link.player(), self.link.ssid(), self.link.server());
        let rename =
            if self.link.is_paired() { Action::Open(Screen::NameIsPaired) } else { Action::AskWhose(Purpose::Naming) };
        let server: heapless::String<144> = server.map(clipped).unwrap_or_default();
        let server = server.split_once("://").map_or("Not set", |(_, rest)| rest);
        let items: [(&str, &dyn Display, Action); 10] = [
            ("Sync", &self.sync_summary(), Action::Open(Screen::Sync)),
            ("Name", &player.as_ref().map_or("None yet", |player| &player.name), rename),
            ("Wi-Fi", ssid.as_ref().map_or(&"Not set", |ssid| ssid), Action::Scan),
            ("Server", &server, Action::Look),
            ("Engine", &self.engine().name(), Action::NextEngine),
            ("Sound", &if settings.sound { "On" } else { "Off" }, Action::ToggleSound),
            ("Brightness", &format_args!("{}%", self.brightness()), Action::NextBrightness),
            ("Panel", &self.panel().chip(), Action::Open(Screen::Panel)),
            ("Calibrate", &if settings.calibration.is_some() { "Done" } else { "Touch screen" }, Action::Calibrate),
            ("About", &concat!("Version ", env!("CARGO_PKG_VERSION")), Action::Open(Screen::About)),
        ];
        for (index, (label, value, action)) in (0..).zip(items) {
            let area = Rect::new(6 + index % 2 * 116, 94 + index / 2 * 45, 112, 41);
            let ink = view.blank_button(area, label, action, Emphasis::Plain);
            let line = |y, height| Rect::new(area.x + 9, area.y + y, area.width - 14, height);
            view.scene.text(line(4, 18), Style(Font::Body, ink, Align::Left), label);
            let color = if index == 0 && self.needs_attention() { theme::DANGER } else { theme::MUTED };
            view.scene.text(line(23, 14), Style(Font::Small, color, Align::Left), value);
        }
    }

    pub(super) fn next_brightness(&mut self) {
        let lower = BRIGHTNESS_PERCENTS.into_iter().find(|&percent| percent < self.brightness());
        self.saves
            .set_settings(Settings { brightness: lower.unwrap_or(BRIGHTNESS_PERCENTS[0]), ..self.saves.settings() });
    }

    pub(super) fn toggle_sound(&mut self) {
        let settings = self.saves.settings();
        self.saves.set_settings(Settings { sound: !settings.sound, ..settings });
        self.sound = Some(Samples::new([Sound::Merge]));
    }

    pub(super) fn next_engine(&mut self) {
        self.saves.set_settings(Settings { engine: self.engine().other() as u8, ..self.saves.settings() });
    }
}
