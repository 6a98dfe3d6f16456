//! Draws the board, its tiles and the hint's arrow.

use heapless::String;
use twenty48_core::{Cell, Direction, Tile};

use super::{text::clipped, theme};
use crate::{
    draw::{Align, Font, Scene, Style},
    geometry::{Point, Rect},
};

pub const TILE_SIZE: i16 = 52;
const GAP: i16 = 4;
const AREA: Rect = Rect::new(6, 46, 4 * TILE_SIZE + 5 * GAP, 4 * TILE_SIZE + 5 * GAP);
const TILE_RADIUS: u8 = 8;

/// A tile at any place and size.
pub struct Sprite {
    pub tile: Tile,
    pub middle: Point,
    pub size: i16,
}

pub fn middle_of(cell: Cell) -> Point {
    let offset = |index: usize| GAP + index as i16 * (TILE_SIZE + GAP) + TILE_SIZE / 2;
    Point::new(AREA.x + offset(cell.col()), AREA.y + offset(cell.row()))
}

pub fn draw_grid(scene: &mut Scene) {
    scene.fill(AREA, TILE_RADIUS + GAP as u8, theme::CARD);
    for cell in Cell::all() {
        scene.fill(Rect::around(middle_of(cell), TILE_SIZE, TILE_SIZE), TILE_RADIUS, theme::EMPTY_CELL);
    }
}

pub fn draw_tile(scene: &mut Scene, Sprite { tile, middle, size }: Sprite) {
    let (face, ink) = theme::tile_colors(tile);
    let area = Rect::around(middle, size, size);
    if tile > Tile::GOAL {
        scene.fill(area, TILE_RADIUS, theme::GOLD);
        scene.fill(area.grown(-1), TILE_RADIUS - 1, face);
    } else {
        scene.fill(area, TILE_RADIUS, face);
    }
    let number: String<6> = clipped(tile);
    let room = size.min(TILE_SIZE) - 4;
    let mut fonts = [Font::Heavy30, Font::Heavy24, Font::Heavy19, Font::Heavy15, Font::Heavy13].into_iter();
    if let Some(font) = fonts.find(|font| font.width(&number) <= room && 2 * font.cap_height() <= room) {
        scene.text(area, Style(font, ink, Align::Center), number);
    }
}

/// The arrow stands where four cells meet, on the side that it points to, and so covers no number.
pub fn draw_hint(scene: &mut Scene, direction: Direction) {
    let (x, y) = match direction {
        Direction::Up => (0, -1),
        Direction::Right => (1, 0),
        Direction::Down => (0, 1),
        Direction::Left => (-1, 0),
    };
    let middle = AREA.middle().moved(x * (TILE_SIZE + GAP), y * (TILE_SIZE + GAP));
    scene.fill(Rect::around(middle, 43, 43), 22, theme::PAGE);
    scene.fill(Rect::around(middle, 39, 39), 20, theme::WHITE);
    let at = |ahead: i16, aside: i16| middle.moved(x * ahead + y * aside, y * ahead + x * aside);
    for end in [at(-10, 0), at(2, -8), at(2, 8)] {
        scene.line(at(10, 0), end, 5, theme::INK);
    }
}
