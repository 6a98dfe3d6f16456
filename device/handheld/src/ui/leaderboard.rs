//! The leaderboard screen: the top ten, and the player's own place.

use embedded_storage::nor_flash::MultiwriteNorFlash;
use heapless::String;

use super::{state::Ui, text::clipped, theme, view::View};
use crate::{
    draw::{Align, Font, Scene, Style},
    geometry::Rect,
    save::Entry,
    sync::Status,
};

const TOP: i16 = 47;
const ROW_HEIGHT: i16 = 22;

impl<F: MultiwriteNorFlash> Ui<'_, F> {
    pub(super) fn draw_leaderboard(&self, view: &mut View) {
        view.header("Leaderboard");
        let has_entries = self.link.leaderboard(|leaderboard| {
            for (row, entry) in (0..).zip(&leaderboard.top) {
                draw_entry(&mut view.scene, TOP + row * ROW_HEIGHT, entry);
            }
            if let Some(own) = leaderboard.own.as_ref().filter(|_| leaderboard.top.iter().all(|entry| !entry.is_own)) {
                draw_entry(&mut view.scene, TOP + 10 * ROW_HEIGHT + 6, own);
            }
            !leaderboard.top.is_empty()
        });

        let (middle, style) = (Rect::new(16, 80, 208, 160), Style(Font::Body, theme::MUTED, Align::Center));
        let (foot, small) = (Rect::new(6, 299, 228, 18), Style(Font::Small, theme::MUTED, Align::Center));
        match (has_entries, self.link.leaderboard_is_fresh(), self.link.status()) {
            (true, true, _) => {}
            (true, false, Status::Working | Status::Synced) => view.scene.text(foot, small, "Updating…"),
            (true, false, _) => view.scene.text(foot, small, "Offline: this is the last copy"),
            (false, true, _) => view.paragraph(middle, style, "No scores yet. Finish a game to be the first."),
            (false, false, Status::Working | Status::Synced) => view.paragraph(middle, style, "Loading…"),
            (false, false, status) => view.paragraph(middle, style, status),
        }
    }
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
