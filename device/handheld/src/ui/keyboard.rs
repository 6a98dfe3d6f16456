//! The on-screen keyboard. It has six keys a row, in the alphabet's order, since ten would be too narrow for a finger.

use heapless::String;

use super::{
    screen::{Action, Field, Page, Stroke},
    text::clipped,
    theme,
    view::{Emphasis, View},
};
use crate::{
    draw::{Align, Font, Style},
    geometry::Rect,
};

impl Page {
    /// Between them the pages hold all of printable ASCII, which is what a Wi-Fi password may have.
    fn characters(self, field: Field) -> &'static str {
        match self {
            // Phones name their hotspots with this apostrophe. In a password it could be taken for the plain one.
            Self::Upper if matches!(field, Field::Ssid | Field::Name) => "ABCDEFGHIJKLMNOPQRSTUVWXYZ.-_’",
            Self::Code => "23456789ABCDEFGHJKMNPQRSTUVWXYZ",
            Self::Lower => "abcdefghijklmnopqrstuvwxyz.-_@",
            Self::Upper => "ABCDEFGHIJKLMNOPQRSTUVWXYZ.-_@",
            Self::Digits => "123.:/456-_@789!?#,0&$%*+=()'\"",
            Self::Symbols => ";<>[]\\^`{|}~áàâäåçéèêíñóöøßúüł",
        }
    }
}

pub struct Keyboard {
    pub text: String<144>,
    field: Field,
    page: Page,
    max_characters: usize,
}

impl Keyboard {
    pub fn new(field: Field, text: &str) -> Self {
        let (page, max_characters) = match field {
            Field::Name => (Page::Upper, 24),
            Field::Code => (Page::Code, 8),
            Field::Server => (Page::Digits, 144),
            Field::Ssid => (Page::Lower, 32),
            Field::Password => (Page::Lower, 64),
        };
        Self { text: clipped(text), field, page, max_characters }
    }

    pub fn press(&mut self, stroke: Stroke) {
        match stroke {
            // A full line ignores further characters.
            Stroke::Character(character) if self.text.chars().count() < self.max_characters => {
                drop(self.text.push(character))
            }
            Stroke::Character(_) => {}
            Stroke::Delete => drop(self.text.pop()),
            Stroke::Clear => self.text.clear(),
            Stroke::Turn(page) => self.page = page,
            Stroke::Https => {
                (self.text, self.page) = match self.text.strip_prefix("https://") {
                    Some(rest) => (clipped(rest), self.page),
                    None => (clipped(format_args!("https://{}", self.text.trim_start_matches("http://"))), Page::Lower),
                };
            }
        }
    }

    pub(super) fn draw(&self, view: &mut View, placeholder: &str) {
        self.draw_line(view, placeholder);
        for (index, character) in (0..).zip(self.page.characters(self.field).chars()) {
            let area = Rect::new(2 + index % 6 * 40, 87 + index / 6 * 39, 37, 36);
            let action = Action::Type(Stroke::Character(character));
            view.button(area, character.encode_utf8(&mut [0; 4]), action, Emphasis::Plain);
        }

        let at = |x, width| Rect::new(x, 282, width, 36);
        if self.page != Page::Code {
            let turn = |label, page| (label, Stroke::Turn(page));
            let letters = if self.page == Page::Lower { turn("ABC", Page::Upper) } else { turn("abc", Page::Lower) };
            let others = if self.page == Page::Digits { turn("#+=", Page::Symbols) } else { turn("123", Page::Digits) };
            let wide =
                if self.field == Field::Server { ("https", Stroke::Https) } else { ("Space", Stroke::Character(' ')) };
            for (area, (label, stroke)) in [(at(2, 42), letters), (at(47, 42), others), (at(92, 52), wide)] {
                view.button(area, label, Action::Type(stroke), Emphasis::Plain);
            }
        }
        let delete = at(147, 44);
        let ink = view.blank_button(delete, "Delete", Action::Type(Stroke::Delete), Emphasis::Plain);
        let tip = delete.middle().moved(-9, 0);
        for end in [tip.moved(17, 0), tip.moved(6, -6), tip.moved(6, 6)] {
            view.scene.line(tip, end, 2, ink);
        }
        view.button(at(194, 45), "OK", Action::Submit, Emphasis::Primary);
    }

    /// Even a password is shown, since typing mistakes are common on a resistive touch screen.
    fn draw_line(&self, view: &mut View, placeholder: &str) {
        let field = Rect::new(2, 46, 197, 36);
        view.scene.fill(field, 8, theme::WHITE);
        let line = Rect { x: field.x + 8, width: field.width - 18, ..field };
        let shown = Font::Body.tail(&self.text, line.width);
        view.scene.text(line, Style(Font::Body, theme::INK, Align::Left), shown);
        view.scene.fill(Rect::new(line.x + Font::Body.width(shown), line.y + 9, 2, 18), 0, theme::CARET);
        if self.text.is_empty() {
            view.scene.text(
                Rect { x: line.x + 5, ..line },
                Style(Font::Small, theme::PLACEHOLDER, Align::Left),
                placeholder,
            );
        }

        let clear = Rect::new(202, 46, 37, 36);
        let ink = view.blank_button(clear, "Clear", Action::Type(Stroke::Clear), Emphasis::Plain);
        for rise in [-5, 5] {
            view.scene.line(clear.middle().moved(-5, -rise), clear.middle().moved(5, rise), 2, ink);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Page::*;

    #[test]
    fn every_character_of_a_wifi_password_has_a_key() {
        let pages = [Lower, Upper, Digits, Symbols].map(|page| page.characters(super::Field::Password));
        assert_eq!(pages.map(|page| page.chars().count()), [30; 4]);
        assert_eq!(('!'..='~').find(|&character| pages.iter().all(|page| !page.contains(character))), None);
    }
}
