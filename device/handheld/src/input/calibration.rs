//! The map from the touch chip's readings to the screen's pixels.

use super::touch::Reading;
use crate::geometry::{HEIGHT, Point, WIDTH};

const FRACTION_BITS: u32 = 16;

/// Twice the smallest area that the triangle of three readings may have: a quarter of what the targets usually span.
const MIN_SPAN: i64 = 1_800_000;

/// `[a, b, c, d, e, f]` for `x = aX + bY + c` and `y = dX + eY + f`, in 65536ths. Such a map also covers mirrored,
/// swapped and tilted axes. The numbers are stored in flash, so they must keep their meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Calibration(pub [i32; 6]);

impl Default for Calibration {
    /// X falls from 3820 at the left to 320 at the right, and Y rises from 320 at the top to 3820 at the bottom.
    fn default() -> Self {
        let [across, down] = [WIDTH, HEIGHT].map(|pixels| (i32::from(pixels) << FRACTION_BITS) / 3500);
        Self([-across, 0, across * 3820, 0, down, -down * 320])
    }
}

impl Calibration {
    /// The map that takes each reading to its target. `None` if the readings lie too near a line to tell.
    pub fn solve(readings: [Reading; 3], targets: [Point; 3]) -> Option<Self> {
        let xs = readings.map(|reading| i64::from(reading.x));
        let ys = readings.map(|reading| i64::from(reading.y));
        let cross = |u: [i64; 3], v: [i64; 3]| (u[1] - u[0]) * (v[2] - v[0]) - (u[2] - u[0]) * (v[1] - v[0]);
        let span = cross(xs, ys);
        if span.abs() < MIN_SPAN {
            return None;
        }
        let axis = |pixels: [i16; 3]| {
            let pixels = pixels.map(|pixel| i64::from(pixel) << FRACTION_BITS);
            let (per_x, per_y) = (cross(pixels, ys) / span, cross(xs, pixels) / span);
            [per_x, per_y, pixels[0] - per_x * xs[0] - per_y * ys[0]].map(|term| term as i32)
        };
        let ([a, b, c], [d, e, f]) = (axis(targets.map(|target| target.x)), axis(targets.map(|target| target.y)));
        Some(Self([a, b, c, d, e, f]))
    }

    /// The pixel under a reading. It may lie off the screen, since the touch-sensitive area is larger than the picture.
    pub fn locate(self, reading: Reading) -> Point {
        let [a, b, c, d, e, f] = self.0.map(i64::from);
        let (x, y) = (i64::from(reading.x), i64::from(reading.y));
        let pixel = |scaled: i64| ((scaled + (1 << (FRACTION_BITS - 1))) >> FRACTION_BITS).clamp(-1000, 1000) as i16;
        Point::new(pixel(a * x + b * y + c), pixel(d * x + e * y + f))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TARGETS: [Point; 3] = [Point::new(30, 30), Point::new(210, 30), Point::new(120, 290)];

    #[test]
    fn the_default_puts_the_usual_readings_at_the_corners() {
        assert_eq!(Calibration::default().locate(Reading { x: 3820, y: 320 }), Point::new(0, 0));
        assert_eq!(Calibration::default().locate(Reading { x: 320, y: 3820 }), Point::new(240, 320));
    }

    #[test]
    fn readings_in_a_line_are_refused() {
        let readings = [500, 2000, 3500].map(|along| Reading { x: along, y: along + 20 });
        assert_eq!(Calibration::solve(readings, TARGETS), None);
    }
}
