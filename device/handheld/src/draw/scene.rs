//! A list of the shapes that make up a screen, back to front.

use core::{
    fmt::{Display, Write},
    hash::Hash,
    ops::Range,
};

use hash32::Hasher;
use heapless::{String, Vec};

use super::{color::Color, font::Font, qr::Modules};
use crate::geometry::{Point, Rect};

/// The keyboard and the leaderboard are the fullest screens.
pub(super) const MAX_ITEMS: usize = 112;
const MAX_TEXT_BYTES: usize = 1280;

/// The light margin that a reader needs around a QR code, in modules.
const QUIET_ZONE: i16 = 4;

const ELLIPSIS: &str = "…";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Center,
    Right,
}

#[derive(Clone, Copy, Debug)]
pub struct Style(pub Font, pub Color, pub Align);

#[derive(Hash)]
pub(super) enum Shape {
    Box {
        radius: u8,
    },
    /// Lets what lies under it show faintly.
    Veil,
    /// With round ends.
    Line {
        from: Point,
        to: Point,
        thickness: u8,
    },
    Text {
        font: Font,
        pen: Point,
    },
    /// The dark modules of the scene's QR code, each a square of so many pixels.
    Modules {
        pixels: i16,
    },
}

pub(super) struct Item {
    pub shape: Shape,
    pub color: Color,
    /// No pixel outside is touched.
    pub bounds: Rect,
    text: Range<u16>,
}

pub struct Scene {
    pub(super) items: Vec<Item, MAX_ITEMS>,
    text: String<MAX_TEXT_BYTES>,
    pub(super) modules: Modules,
}

impl Scene {
    pub const fn new() -> Self {
        Self { items: Vec::new(), text: String::new(), modules: Modules::NONE }
    }

    pub fn clear(&mut self) {
        self.items.clear();
        self.text.clear();
    }

    pub fn fill(&mut self, area: Rect, radius: u8, color: Color) {
        self.push(Shape::Box { radius }, color, area, 0..0);
    }

    pub fn veil(&mut self, area: Rect, color: Color) {
        self.push(Shape::Veil, color, area, 0..0);
    }

    pub fn line(&mut self, from: Point, to: Point, thickness: u8, color: Color) {
        let bounds = Rect::around(from, 1, 1).joined(Rect::around(to, 1, 1)).grown(i16::from(thickness) / 2 + 1);
        self.push(Shape::Line { from, to, thickness }, color, bounds, 0..0);
    }

    /// Adds a QR code of up to 230 bytes, as large as fits in a square `area`. A scene has room for one.
    pub fn qr_code(&mut self, area: Rect, text: &str) {
        let Some(modules) = Modules::encode(text) else { return };
        let pixels = area.width / (modules.size + 2 * QUIET_ZONE);
        let side = pixels * modules.size;
        self.fill(area, 4, Color::hex(0xFFFFFF));
        self.push(Shape::Modules { pixels }, Color::hex(0x000000), Rect::around(area.middle(), side, side), 0..0);
        self.modules = modules;
    }

    /// Adds one line of text, centred vertically in `area`. A line that is too long is cut, and ends in an ellipsis.
    pub fn text(&mut self, area: Rect, Style(font, color, align): Style, text: impl Display) {
        let start = self.text.len();
        // Text past the capacity would have been cut to fit its line anyway.
        let _ = write!(self.text, "{text}");
        if font.width(&self.text[start..]) > area.width {
            let kept = font.head(&self.text[start..], area.width - font.width(ELLIPSIS)).trim_end().len();
            self.text.truncate(start + kept);
            let _ = self.text.push_str(ELLIPSIS);
        }
        let text = &self.text[start..];
        let spare = area.width - font.width(text);
        let indent = match align {
            Align::Left => 0,
            Align::Center => spare / 2,
            Align::Right => spare,
        };
        let pen = Point::new(area.x + indent, area.y + (area.height + font.cap_height()) / 2);
        if let Some(bounds) = font.lay_out(text, pen).map(|(area, _)| area).reduce(Rect::joined) {
            self.push(Shape::Text { font, pen }, color, bounds, start as u16..self.text.len() as u16);
        }
    }

    /// Each line of text, as it is shown.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.items.iter().map(|item| self.text_of(item)).filter(|text| !text.is_empty())
    }

    fn push(&mut self, shape: Shape, color: Color, bounds: Rect, text: Range<u16>) {
        let pushed = self.items.push(Item { shape, color, bounds, text });
        debug_assert!(pushed.is_ok(), "a screen has more than {MAX_ITEMS} shapes");
    }

    pub(super) fn text_of(&self, item: &Item) -> &str {
        &self.text[item.text.start.into()..item.text.end.into()]
    }

    /// A hash that is equal for items that look the same and are in the same place.
    pub(super) fn fingerprint(&self, item: &Item) -> u32 {
        let mut hasher = hash32::FnvHasher::default();
        (&item.shape, item.color, item.bounds, self.text_of(item)).hash(&mut hasher);
        if matches!(item.shape, Shape::Modules { .. }) {
            self.modules.hash(&mut hasher);
        }
        hasher.finish32()
    }
}
