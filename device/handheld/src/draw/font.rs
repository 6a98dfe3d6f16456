//! The fonts that `build.rs` drew, and the measuring of text.

use crate::geometry::{Point, Rect};

include!(concat!(env!("OUT_DIR"), "/faces.rs"));

/// `Small` and `Body` have the Latin and Cyrillic letters. The heavy fonts have ASCII.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Font {
    Small,
    Body,
    Heavy13,
    Heavy15,
    Heavy19,
    Heavy24,
    Heavy30,
}

struct Face {
    cap_height: i16,
    glyphs: &'static [Glyph],
    /// Four bits a pixel, the first in the low half of a byte.
    coverage: &'static [u8],
}

struct Glyph {
    code: u16,
    advance: u8,
    left: i8,
    top: i8,
    width: u8,
    height: u8,
    start: u32,
}

/// What fills a character's rectangle.
#[derive(Clone, Copy)]
pub(super) enum Ink {
    Bitmap {
        coverage: &'static [u8],
        start: usize,
    },
    /// A box whose pattern comes from the character, so that different names look different.
    Missing(char),
}

impl Ink {
    /// From 0 to 15, at a column and row of `area`.
    pub fn level(self, area: Rect, x: i16, y: i16) -> u8 {
        match self {
            Self::Bitmap { coverage, start } => {
                let index = start + (y * area.width + x) as usize;
                coverage[index / 2] >> (index % 2 * 4) & 15
            }
            Self::Missing(character) => {
                let edges = u8::from(x == 0 || x == area.width - 1) + u8::from(y == 0 || y == area.height - 1);
                let dot = y * 3 / area.height * 3 + x * 3 / area.width;
                let pattern = u32::from(character).wrapping_mul(0x9E37_79B1) >> 23;
                [(pattern >> dot & 1) as u8 * 8, 15, 5][usize::from(edges)]
            }
        }
    }
}

/// Accents, joiners and variation selectors only change their neighbour, and get no box of their own.
fn is_mark(character: char) -> bool {
    matches!(character, '\u{300}'..='\u{36F}' | '\u{200B}'..='\u{200F}' | '\u{FE00}'..='\u{FE0F}')
}

impl Font {
    fn face(self) -> &'static Face {
        [&SMALL, &BODY, &HEAVY_13, &HEAVY_15, &HEAVY_19, &HEAVY_24, &HEAVY_30][self as usize]
    }

    pub fn cap_height(self) -> i16 {
        self.face().cap_height
    }

    /// A character's advance, and its rectangle when the pen is at `pen` on the baseline.
    fn glyph(self, character: char, pen: Point) -> (i16, Rect, Ink) {
        let Face { cap_height, glyphs, coverage } = *self.face();
        let Ok(index) = glyphs.binary_search_by_key(&u32::from(character), |glyph| glyph.code.into()) else {
            let side = if is_mark(character) { -2 } else { cap_height };
            return (side + 2, Rect::new(pen.x + 1, pen.y - side, side, side), Ink::Missing(character));
        };
        let glyph = &glyphs[index];
        let corner = pen.moved(glyph.left.into(), glyph.top.into());
        let area = Rect::new(corner.x, corner.y, glyph.width.into(), glyph.height.into());
        (glyph.advance.into(), area, Ink::Bitmap { coverage, start: glyph.start as usize })
    }

    /// Each character that leaves ink, starting from `pen` on the baseline.
    pub(super) fn lay_out(self, text: &str, mut pen: Point) -> impl Iterator<Item = (Rect, Ink)> {
        text.chars().filter_map(move |character| {
            let (advance, area, ink) = self.glyph(character, pen);
            pen.x += advance;
            (area.width > 0).then_some((area, ink))
        })
    }

    fn advance(self, character: char) -> i16 {
        self.glyph(character, Point::default()).0
    }

    pub fn width(self, text: &str) -> i16 {
        text.chars().map(|character| self.advance(character)).sum()
    }

    /// The longest start of `text` that fits in `width`.
    pub fn head(self, text: &str, mut width: i16) -> &str {
        let overflow = text.char_indices().find(|&(_, character)| {
            width -= self.advance(character);
            width < 0
        });
        &text[..overflow.map_or(text.len(), |(index, _)| index)]
    }

    /// The longest end of `text` that fits in `width`.
    pub fn tail(self, text: &str, mut width: i16) -> &str {
        let overflow = text.char_indices().rfind(|&(_, character)| {
            width -= self.advance(character);
            width < 0
        });
        &text[overflow.map_or(0, |(index, character)| index + character.len_utf8())..]
    }

    /// Breaks `text` at spaces, and inside a word only if it is wider than a line.
    pub fn wrap(self, mut text: &str, width: i16) -> impl Iterator<Item = &str> {
        core::iter::from_fn(move || {
            let head = self.head(text, width);
            let ends_a_word = head.len() == text.len() || text[head.len()..].starts_with(' ');
            let length = if ends_a_word { head.len() } else { head.rfind(' ').unwrap_or(head.len()) };
            let (line, rest) = text.split_at(length);
            text = rest.trim_start();
            (!line.is_empty()).then_some(line)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Font::Body;

    #[test]
    fn wrapping_keeps_every_word_and_splits_one_that_is_too_wide() {
        let width = Body.width("three two");
        assert!(Body.wrap("three two one", width).eq(["three two", "one"]));
        assert!(Body.wrap("0000000000", Body.width("0000")).eq(["0000", "0000", "00"]));
    }

    #[test]
    fn a_character_that_the_font_lacks_takes_room_and_a_joiner_takes_none() {
        assert!(Body.width("李") > 0);
        assert_eq!(Body.width("李\u{200D}明"), 2 * Body.width("李"));
    }
}
