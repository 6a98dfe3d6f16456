//! The leaderboards of the day, the week and all time, and the best games that were played on this handheld.

use embedded_storage::nor_flash::MultiwriteNorFlash;
use heapless::String;

use super::{
    screen::{Action, Screen},
    state::Ui,
    text::clipped,
    theme,
    view::{Emphasis, View},
};
use crate::{
    draw::{Align, Font, Scene, Style},
    geometry::Rect,
    save::Entry,
    sync::{Period, Status},
};

const TOP: i16 = 45;
const ROW_HEIGHT: i16 = 21;

const TABS: [(&str, Screen); 4] = [
    ("Today", Screen::Leaderboard(Period::Day)),
    ("Week", Screen::Leaderboard(Period::Week)),
    ("All time", Screen::Leaderboard(Period::All)),
    ("My best", Screen::OwnBest),
];

impl<F: MultiwriteNorFlash> Ui<'_, F> {
    pub(super) fn draw_leaderboard(&self, view: &mut View, period: Period) {
        let has_entries = self.link.leaderboard(period, |leaderboard| {
            for (row, entry) in (0..).zip(&leaderboard.top) {
                draw_entry(&mut view.scene, TOP + row * ROW_HEIGHT, entry);
            }
            if let Some(own) = leaderboard.own.as_ref().filter(|_| leaderboard.top.iter().all(|entry| !entry.is_own)) {
                draw_entry(&mut view.scene, TOP + 10 * ROW_HEIGHT + 3, own);
            }
            !leaderboard.top.is_empty()
        });
        let (is_fresh, status) = (self.link.leaderboard_is_fresh(period), self.link.status());
        let is_coming = matches!(status, Status::Working | Status::Synced);
        let note = match period {
            _ if has_entries && !is_fresh && is_coming => "Updating…",
            _ if has_entries && !is_fresh => "Offline: this is the last copy",
            Period::Day => "Since midnight, UTC",
            Period::Week => "Since Monday, UTC",
            Period::All => "Each player’s best game",
        };
        view.header_with_note("Leaderboard", note);

        match status {
            _ if has_entries => {}
            _ if is_fresh => draw_empty(view, "No scores yet. Finish a game to be the first."),
            _ if self.is_unconnected() => {
                draw_empty(view, "Connect to a server, to see its leaderboard and get your scores on it.");
                view.button(Rect::new(46, 200, 148, 44), "Connect", Action::Connect, Emphasis::Primary);
            }
            _ if is_coming => draw_empty(view, "Loading…"),
            Status::Offline => draw_empty(view, "This list needs Wi-Fi."),
            status => draw_empty(view, status),
        }
        self.draw_tabs(view);
    }

    pub(super) fn draw_own_best(&self, view: &mut View) {
        view.header_with_note("My best", "Played here, with no help");
        let games = self.saves.best_games();
        for (row, game) in (0..).zip(&games) {
            let name = clipped(format_args!("{} move{}", game.turn, if game.turn == 1 { "" } else { "s" }));
            let entry = Entry { rank: row as u32 + 1, name, score: game.score, is_own: false };
            draw_entry(&mut view.scene, TOP + row * ROW_HEIGHT, &entry);
        }
        if games.is_empty() {
            draw_empty(view, "Finish a game with no hint or auto-play, and it is listed here.");
        }
        self.draw_tabs(view);
    }

    fn draw_tabs(&self, view: &mut View) {
        for (index, (label, screen)) in (0..).zip(TABS) {
            let area = Rect::new(6 + index * 58, 282, 54, 36);
            let emphasis = if screen == self.screen { Emphasis::Primary } else { Emphasis::Plain };
            let ink = view.blank_button(area, label, Action::Open(screen), emphasis);
            view.scene.text(area, Style(Font::Heavy13, ink, Align::Center), label);
        }
    }
}

fn draw_empty(view: &mut View, text: impl core::fmt::Display) {
    view.paragraph(Rect::new(16, 70, 208, 130), Style(Font::Body, theme::MUTED, Align::Center), text);
}

fn draw_entry(scene: &mut Scene, y: i16, entry: &Entry) {
    let row = Rect::new(6, y, 228, ROW_HEIGHT - 1);
    let (face, ink, rank_ink) = match entry {
        Entry { is_own: true, .. } => (theme::ACCENT, theme::INK, theme::INK),
        Entry { rank: ..=3, .. } => (theme::CARD, theme::TEXT, theme::GOLD),
        _ => (theme::CARD, theme::TEXT, theme::MUTED),
    };
    scene.fill(row, 6, face);
    let [rank, score]: [String<10>; 2] = [entry.rank, entry.score].map(clipped);
    let rank_area = Rect { x: row.x + 4, width: Font::Heavy13.width(&rank).max(16), ..row };
    let score_width = Font::Heavy15.width(&score);
    let score_area = Rect { x: row.right() - 6 - score_width, width: score_width, ..row };
    let name_area = Rect { x: rank_area.right() + 7, width: score_area.x - rank_area.right() - 13, ..row };
    scene.text(rank_area, Style(Font::Heavy13, rank_ink, Align::Right), rank);
    scene.text(name_area, Style(Font::Body, ink, Align::Left), &entry.name);
    scene.text(score_area, Style(Font::Heavy15, ink, Align::Right), score);
}
