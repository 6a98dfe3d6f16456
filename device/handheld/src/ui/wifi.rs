//! The screen that lists the Wi-Fi networks in reach.

use embedded_storage::nor_flash::MultiwriteNorFlash;

use super::{
    list::{self, Paging},
    screen::{Action, Field, Screen},
    state::Ui,
    text::clipped,
    theme,
    view::{Emphasis, View},
};
use crate::{
    draw::{Align, Color, Font, Scene, Style},
    geometry::{Point, Rect},
    hardware::Network,
    sync::WifiStatus,
};

/// The signal that lights each bar.
const BARS_DBM: [i8; 4] = [i8::MIN, -80, -70, -60];

impl<F: MultiwriteNorFlash> Ui<'_, F> {
    pub(super) fn scan(&mut self) {
        self.link.scan();
        self.open(Screen::Wifi { page: 0 });
    }

    pub(super) fn choose_network(&mut self, index: u8) {
        let Some(network) = self.link.networks().into_iter().nth(index.into()) else { return };
        self.ask_for_password(network.ssid);
        if !network.secured {
            self.submit();
        }
    }

    pub(super) fn draw_wifi(&self, view: &mut View, page: u8) {
        self.draw_step(view, "Wi-Fi", 1);
        let (status, networks) = (self.link.wifi(), self.link.networks());
        let color = match status {
            WifiStatus::Online => theme::GOOD,
            WifiStatus::Failed(_) => theme::DANGER,
            _ => theme::MUTED,
        };
        list::draw_note(view, color, status);

        let paging = Paging::new(networks.len(), page);
        let joined = self.link.ssid().filter(|_| matches!(status, WifiStatus::Online));
        for (area, index, network) in paging.rows(&networks) {
            let emphasis = if joined.as_ref() == Some(&network.ssid) { Emphasis::Primary } else { Emphasis::Plain };
            let ink = view.blank_button(area, &clipped::<64>(&network.ssid), Action::ChooseNetwork(index), emphasis);
            draw_network(&mut view.scene, area, network, ink);
        }
        if networks.is_empty() {
            let text = if self.link.is_scanning() {
                "Looking…"
            } else {
                "No networks in reach. The radio sees only 2.4 GHz."
            };
            list::draw_empty(view, text);
        }
        let buttons = [("Scan", Action::Scan), ("Other", Action::Edit(Field::Ssid))];
        paging.draw_buttons(view, buttons, self.link.is_scanning(), |page| Screen::Wifi { page });
    }
}

fn draw_network(scene: &mut Scene, area: Rect, network: &Network, ink: Color) {
    scene.text(Rect { x: area.x + 10, width: 166, ..area }, Style(Font::Body, ink, Align::Left), &network.ssid);
    let foot = Point::new(area.right() - 30, area.bottom() - 12);
    for (bar, dbm) in (0..).zip(BARS_DBM) {
        let height = 4 + 4 * bar;
        let color = if network.rssi >= dbm { ink } else { ink.blend(theme::BUTTON, 24) };
        scene.fill(Rect::new(foot.x + 5 * bar, foot.y - height, 3, height), 1, color);
    }
    if network.secured {
        let shackle = [(-15, -9), (-15, -13), (-12, -15), (-9, -13), (-9, -9)].map(|(x, y)| foot.moved(x, y));
        shackle.windows(2).for_each(|ends| scene.line(ends[0], ends[1], 2, ink));
        scene.fill(Rect::new(foot.x - 17, foot.y - 9, 11, 9), 2, ink);
    }
}
