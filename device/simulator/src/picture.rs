//! A picture of the screen.

use std::io::{self, Write};

use twenty48_handheld::geometry;

pub const WIDTH: usize = geometry::WIDTH as usize;
pub const HEIGHT: usize = geometry::HEIGHT as usize;

/// Red, green and blue for each pixel, row by row.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture(pub Vec<[u8; 3]>);

impl Picture {
    pub(crate) fn from_fn(pixel: impl Fn(usize, usize) -> [u8; 3]) -> Self {
        Self((0..WIDTH * HEIGHT).map(|index| pixel(index % WIDTH, index / WIDTH)).collect())
    }

    pub fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
        self.0[y * WIDTH + x]
    }

    pub fn write_png(&self, output: impl Write) -> io::Result<()> {
        let mut encoder = png::Encoder::new(output, WIDTH as u32, HEIGHT as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.0.as_flattened())?;
        Ok(writer.finish()?)
    }
}
