//! The layout that the lists of networks and of servers share: a note, a page of rows, and a row of buttons.

use core::fmt::Display;

use super::{
    screen::{Action, Screen},
    theme,
    view::{Emphasis, View},
};
use crate::{
    draw::{Align, Color, Font, Style},
    geometry::Rect,
};

const ROWS_A_PAGE: u8 = 4;

#[derive(Clone, Copy)]
pub(super) struct Paging {
    page: u8,
    pages: u8,
}

impl Paging {
    /// The list may have shrunk since `page` was opened.
    pub(super) fn new(items: usize, page: u8) -> Self {
        let pages = (items as u8).div_ceil(ROWS_A_PAGE).max(1);
        Self { page: page.min(pages - 1), pages }
    }

    /// The place of each row on this page, with its item and that item's index.
    pub(super) fn rows<T>(self, items: &[T]) -> impl Iterator<Item = (Rect, u8, &T)> {
        let first = self.page * ROWS_A_PAGE;
        let rows = (0..ROWS_A_PAGE).zip(&items[first.into()..]);
        rows.map(move |(row, item)| (Rect::new(6, 96 + i16::from(row) * 44, 228, 40), first + row, item))
    }

    /// Draws two buttons, of which the first is lit while it `is_at_work`, and `More` if there is another page.
    pub(super) fn draw_buttons(
        self,
        view: &mut View,
        buttons: [(&str, Action); 2],
        is_at_work: bool,
        at_page: fn(u8) -> Screen,
    ) {
        let count = if self.pages > 1 { 3 } else { 2 };
        let more = ("More", Action::Open(at_page((self.page + 1) % self.pages)));
        for (index, (label, action)) in (0..count).zip(buttons.into_iter().chain([more])) {
            let emphasis = if index == 0 && is_at_work { Emphasis::Primary } else { Emphasis::Plain };
            view.button(Rect::new(6 + index * 232 / count, 276, 232 / count - 4, 40), label, action, emphasis);
        }
    }
}

pub(super) fn draw_note(view: &mut View, color: Color, text: impl Display) {
    view.paragraph(Rect::new(6, 44, 228, 51), Style(Font::Small, color, Align::Center), text);
}

pub(super) fn draw_empty(view: &mut View, text: &str) {
    view.paragraph(Rect::new(24, 96, 192, 150), Style(Font::Body, theme::MUTED, Align::Center), text);
}
