//! A screen as it was last drawn: its shapes, and the buttons that input is matched against.

use core::{fmt::Display, ops::Range};

use heapless::{String, Vec};
use twenty48_core::Direction;

use super::{screen::Action, text::clipped, theme};
use crate::{
    draw::{Align, Color, Font, Scene, Style},
    geometry::{Point, Rect, SCREEN},
};

/// A touch that misses every button goes to the nearest, if that is this close.
const REACH_PIXELS: i16 = 8;

const LINE_SPACING: i16 = 8;

struct Button {
    area: Rect,
    label: Range<u16>,
    action: Action,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Emphasis {
    Plain,
    Primary,
}

/// Which buttons are highlighted.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Cursor {
    /// The one under the finger.
    pub pressed: Option<Action>,
    /// The index, in the order of drawing, of the one that the D-pad has selected.
    pub focus: Option<usize>,
}

pub struct View {
    pub scene: Scene,
    buttons: Vec<Button, 40>,
    labels: String<288>,
    /// `None` while the buttons that are added are only pictures, such as those behind a dialog.
    cursor: Option<Cursor>,
}

impl View {
    pub const fn new() -> Self {
        Self { scene: Scene::new(), buttons: Vec::new(), labels: String::new(), cursor: None }
    }

    /// Starts an empty screen. Until [`View::start_buttons`], buttons are only pictures.
    pub(super) fn clear(&mut self) {
        self.scene.clear();
        self.buttons.clear();
        self.labels.clear();
        self.cursor = None;
        self.scene.fill(SCREEN, 0, theme::PAGE);
    }

    pub(super) fn start_buttons(&mut self, cursor: Cursor) {
        self.cursor = Some(cursor);
    }

    /// Draws a button with nothing on it, and returns the colour for what goes there.
    pub(super) fn blank_button(&mut self, area: Rect, label: &str, action: Action, emphasis: Emphasis) -> Color {
        let cursor = self.cursor.unwrap_or_default();
        let (face, ink) = match emphasis {
            _ if cursor.pressed == Some(action) => (theme::TEXT, theme::INK),
            Emphasis::Plain => (theme::BUTTON, theme::TEXT),
            Emphasis::Primary => (theme::ACCENT, theme::INK),
        };
        if cursor.focus == Some(self.buttons.len()) {
            self.scene.fill(area.grown(2), 10, theme::GOLD);
        }
        self.scene.fill(area, 8, face);
        if self.cursor.is_some() {
            let start = self.labels.len() as u16;
            let has_room = self.labels.push_str(label).is_ok()
                && self.buttons.push(Button { area, label: start..self.labels.len() as u16, action }).is_ok();
            debug_assert!(has_room, "a screen has too many buttons");
        }
        ink
    }

    pub(super) fn button(&mut self, area: Rect, label: &str, action: Action, emphasis: Emphasis) {
        let ink = self.blank_button(area, label, action, emphasis);
        self.scene.text(area, Style(Font::Body, ink, Align::Center), label);
    }

    /// Draws two buttons side by side in `row`. The second is always plain.
    pub(super) fn button_pair(&mut self, row: Rect, [left, right]: [(&str, Action); 2], emphasis: Emphasis) {
        let width = row.width / 2 - 2;
        self.button(Rect { width, ..row }, left.0, left.1, emphasis);
        self.button(Rect { x: row.right() - width, width, ..row }, right.0, right.1, Emphasis::Plain);
    }

    /// Draws a title and the `Back` button.
    pub(super) fn header(&mut self, title: &str) {
        self.back_and_title(title, 38);
    }

    /// Draws a header with a line under its title.
    pub(super) fn header_with_note(&mut self, title: &str, note: impl Display) {
        self.back_and_title(title, 22);
        self.scene.text(Rect::new(64, 26, 174, 16), Style(Font::Small, theme::MUTED, Align::Left), note);
    }

    fn back_and_title(&mut self, title: &str, title_height: i16) {
        let back = Rect::new(6, 4, 48, 38);
        let ink = self.blank_button(back, "Back", Action::Back, Emphasis::Plain);
        let tip = back.middle().moved(-5, 0);
        self.scene.line(tip, tip.moved(7, -7), 3, ink);
        self.scene.line(tip, tip.moved(7, 7), 3, ink);
        self.scene.text(Rect::new(64, 4, 170, title_height), Style(Font::Heavy19, theme::TEXT, Align::Left), title);
    }

    /// Draws names with their values, a line for each.
    pub(super) fn facts(&mut self, top: i16, facts: [(&str, Option<String<144>>); 3]) {
        for (row, (name, value)) in (0..).zip(facts) {
            let line = Rect::new(12, top + row * 19, 216, 19);
            self.scene.text(line, Style(Font::Small, theme::MUTED, Align::Left), name);
            let style = Style(Font::Small, theme::TEXT, Align::Right);
            self.scene.text(Rect { x: 62, width: 166, ..line }, style, value.as_deref().unwrap_or("None yet"));
        }
    }

    /// Draws wrapped text, centred vertically in `area`. If it does not all fit, the last line ends in an ellipsis.
    pub(super) fn paragraph(&mut self, area: Rect, style: Style, text: impl Display) {
        let text: String<256> = clipped(text);
        let (font, mut rest) = (style.0, text.as_str());
        let line_height = font.cap_height() + LINE_SPACING;
        let count = (font.wrap(&text, area.width).count() as i16).min(area.height / line_height);
        let top = area.y + (area.height - count * line_height) / 2;
        for (index, line) in (0..count).zip(font.wrap(&text, area.width)) {
            let place = Rect { y: top + index * line_height, height: line_height, ..area };
            self.scene.text(place, style, if index + 1 == count { rest } else { line });
            rest = rest[line.len()..].trim_start();
        }
    }

    pub fn buttons(&self) -> impl Iterator<Item = (&str, Rect)> {
        self.buttons
            .iter()
            .map(|button| (&self.labels[button.label.start.into()..button.label.end.into()], button.area))
    }

    pub(super) fn action_at(&self, point: Point) -> Option<Action> {
        let nearest = self.buttons.iter().min_by_key(|button| button.area.distance(point))?;
        (nearest.area.distance(point) <= REACH_PIXELS).then_some(nearest.action)
    }

    pub(super) fn action_of(&self, focus: usize) -> Option<Action> {
        self.buttons.get(focus).map(|button| button.action)
    }

    /// Where an arrow key takes the focus: the nearest button that way, with those in line preferred.
    pub(super) fn neighbour(&self, focus: usize, direction: Direction) -> Option<usize> {
        let from = self.buttons.get(focus)?.area;
        let cost = |to: Rect| {
            let offset = Point::new(to.middle().x - from.middle().x, to.middle().y - from.middle().y);
            let (gap, aside) = match direction {
                Direction::Up => (from.y - to.bottom(), offset.x),
                Direction::Right => (to.x - from.right(), 4 * offset.y),
                Direction::Down => (to.y - from.bottom(), offset.x),
                Direction::Left => (from.x - to.right(), 4 * offset.y),
            };
            (gap >= 0).then_some(4 * gap + aside.abs())
        };
        let costs = self.buttons.iter().enumerate().filter_map(|(index, button)| Some((cost(button.area)?, index)));
        costs.min().map(|(_, index)| index)
    }
}
