//! Touch calibration: three targets to measure, and a fourth to check the result before it is kept.

use core::time::Duration;

use embedded_storage::nor_flash::MultiwriteNorFlash;

use super::{
    screen::{Calibrating, Screen},
    state::Ui,
    theme,
    view::View,
};
use crate::{
    draw::{Align, Font, Style},
    geometry::{Point, Rect},
    input::{Calibration, Reading},
    save::Settings,
};

const TARGETS: [Point; 4] = [Point::new(30, 30), Point::new(210, 30), Point::new(120, 290), Point::new(40, 230)];

/// The new calibration is kept only if it puts the fourth tap within this distance of its target.
const TOLERANCE_PIXELS: i16 = 16;

/// Buttons may not work before calibration, so the screen has none. It closes after this long without a tap.
const PATIENCE: Duration = Duration::from_secs(30);

impl Calibrating {
    pub(super) fn draw(self, view: &mut View) {
        let target = TARGETS[usize::from(self.taps)];
        for (size, color) in [(35, theme::ACCENT), (29, theme::PAGE), (7, theme::GOLD)] {
            view.scene.fill(Rect::around(target, size, size), 18, color);
        }
        let line = |y| Rect::new(10, y, 220, 30);
        view.scene.text(line(86), Style(Font::Heavy24, theme::TEXT, Align::Center), "Calibrate");
        let step = format_args!("Tap the dot: {} of {}", self.taps + 1, TARGETS.len());
        view.scene.text(line(120), Style(Font::Body, theme::TEXT, Align::Center), step);
        let (note, color) = match self.has_failed {
            true => ("Those did not line up. Once more.", theme::DANGER),
            false => ("To cancel, wait for 30 seconds.", theme::MUTED),
        };
        view.scene.text(line(148), Style(Font::Small, color, Align::Center), note);
    }
}

impl<F: MultiwriteNorFlash> Ui<'_, F> {
    pub fn calibration(&self) -> Calibration {
        self.saves.settings().calibration.map(Calibration).unwrap_or_default()
    }

    pub(super) fn start_calibration(&mut self) {
        self.open(Screen::Calibrate(Calibrating::default()));
    }

    pub(super) fn tap_target(&mut self, mut calibrating: Calibrating, reading: Reading) {
        if let Some(slot) = calibrating.readings.get_mut(usize::from(calibrating.taps)) {
            *slot = reading;
            return self.open(Screen::Calibrate(Calibrating {
                taps: calibrating.taps + 1,
                has_failed: false,
                ..calibrating
            }));
        }
        let [measured @ .., check] = TARGETS;
        match Calibration::solve(calibrating.readings, measured) {
            Some(calibration) if calibration.locate(reading).distance(check) <= TOLERANCE_PIXELS => {
                self.saves.set_settings(Settings { calibration: Some(calibration.0), ..self.saves.settings() });
                self.open(Screen::Menu);
            }
            _ => self.open(Screen::Calibrate(Calibrating { has_failed: true, ..Calibrating::default() })),
        }
    }

    pub(super) fn advance_calibration(&mut self) {
        if matches!(self.screen, Screen::Calibrate(_)) && self.now - self.active_at >= PATIENCE {
            self.open(Screen::Menu);
        }
    }
}
