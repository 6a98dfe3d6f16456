//! Paints a scene into a few rows of pixels, with smooth edges and no floating point.

use super::{
    color::{Color, OPAQUE},
    damage::SQUARE,
    scene::{Item, Scene, Shape},
};
use crate::geometry::{Point, Rect, WIDTH};

const VEIL_COVERAGE: i32 = 23;

/// Aligned so that DMA can send it in place.
#[repr(align(4))]
pub struct Strip([u16; (WIDTH * SQUARE) as usize]);

/// The part of the screen that a strip stands for at the moment.
struct Canvas<'a> {
    area: Rect,
    pixels: &'a mut [u16],
}

impl Strip {
    pub const fn new() -> Self {
        Self([0; _])
    }

    /// The bytes that the panel needs for `area`, which comes from [`Damage::take`](super::damage::Damage::take).
    pub fn paint(&mut self, scene: &Scene, area: Rect) -> &[u8] {
        let pixels = &mut self.0[..(area.width * area.height) as usize];
        let mut canvas = Canvas { area, pixels };
        for item in scene.items.iter().filter(|item| item.bounds.overlap(area).is_some()) {
            canvas.draw(scene, item);
        }
        pixels.iter_mut().for_each(|pixel| *pixel = pixel.to_be());
        bytemuck::cast_slice(pixels)
    }
}

impl Canvas<'_> {
    fn draw(&mut self, scene: &Scene, item: &Item) {
        let Item { color, bounds, .. } = *item;
        match item.shape {
            Shape::Box { radius } => self.rounded_box(bounds, radius.into(), color),
            Shape::Veil => self.shade(bounds, color, |_| VEIL_COVERAGE),
            Shape::Line { from, to, thickness } => self.shade(bounds, color, |at| on_line(at, from, to, thickness)),
            Shape::Modules { pixels } => {
                let is_dark = |at: Point| scene.modules.is_dark((at.x - bounds.x) / pixels, (at.y - bounds.y) / pixels);
                self.shade(bounds, color, |at| if is_dark(at) { OPAQUE } else { 0 });
            }
            Shape::Text { font, pen } => {
                for (area, ink) in font.lay_out(scene.text_of(item), pen) {
                    self.shade(area, color, |at| (i32::from(ink.level(area, at.x - area.x, at.y - area.y)) * 35) >> 4);
                }
            }
        }
    }

    fn rounded_box(&mut self, bounds: Rect, radius: i16, color: Color) {
        let radius = radius.min(bounds.width / 2).min(bounds.height / 2);
        let inner = bounds.grown(-radius);
        self.fill(Rect { y: inner.y, height: inner.height, ..bounds }, color);
        for (y, center_y) in [(bounds.y, inner.y), (inner.bottom(), inner.bottom())] {
            self.fill(Rect::new(inner.x, y, inner.width, radius), color);
            for (x, center_x) in [(bounds.x, inner.x), (inner.right(), inner.right())] {
                // The arc's centre lies between pixels, half a pixel from the middle of each.
                let offset = |at: i16, center: i16| i32::from(at - center) * 16 + 8;
                let coverage =
                    |at: Point| in_disc(offset(at.x, center_x), offset(at.y, center_y), i32::from(radius) * 16);
                self.shade(Rect::new(x, y, radius, radius), color, coverage);
            }
        }
    }

    fn fill(&mut self, area: Rect, color: Color) {
        self.rows(area, |_, row| row.fill(color.0));
    }

    fn shade(&mut self, area: Rect, color: Color, coverage: impl Fn(Point) -> i32) {
        self.rows(area, |start, row| {
            for (pixel, right) in row.iter_mut().zip(0..) {
                *pixel = Color(*pixel).blend(color, coverage(start.moved(right, 0))).0;
            }
        });
    }

    /// Calls `paint` with each row of `area` that is on the canvas, and the place of its first pixel.
    fn rows(&mut self, area: Rect, mut paint: impl FnMut(Point, &mut [u16])) {
        let Some(area) = area.overlap(self.area) else { return };
        for y in area.y..area.bottom() {
            let start = ((y - self.area.y) * self.area.width + area.x - self.area.x) as usize;
            paint(Point::new(area.x, y), &mut self.pixels[start..][..area.width as usize]);
        }
    }
}

/// How much of a pixel a disc covers. All three are in 16ths of a pixel, the offsets from the disc's centre.
fn in_disc(x: i32, y: i32, radius: i32) -> i32 {
    // Near the edge, r - d is close to (r² - d²) / 2r, which needs no square root.
    (OPAQUE / 2 + (radius * radius - x * x - y * y) / radius).clamp(0, OPAQUE)
}

fn on_line(at: Point, from: Point, to: Point, thickness: u8) -> i32 {
    let [x, y, run, rise] = [at.x - from.x, at.y - from.y, to.x - from.x, to.y - from.y].map(i32::from);
    let length_squared = (run * run + rise * rise).max(1);
    let along = (x * run + y * rise).clamp(0, length_squared) * 16;
    in_disc(x * 16 - run * along / length_squared, y * 16 - rise * along / length_squared, i32::from(thickness) * 8)
}
