//! Draws the fonts into anti-aliased bitmaps, which the handheld reads in place from flash.

use std::{env, error::Error, fmt::Write, fs, path::PathBuf};

use ab_glyph::{Font, FontRef, point};

/// Each face's name in `draw::font`, its file, and its size in pixels to the em.
const FACES: [(&str, &str, f32); 7] = [
    ("SMALL", "Nunito-Bold.ttf", 12.5),
    ("BODY", "Nunito-Bold.ttf", 15.4),
    ("HEAVY_13", "Nunito-ExtraBold.ttf", 12.8),
    ("HEAVY_15", "Nunito-ExtraBold.ttf", 15.4),
    ("HEAVY_19", "Nunito-ExtraBold.ttf", 18.6),
    ("HEAVY_24", "Nunito-ExtraBold.ttf", 24.0),
    ("HEAVY_30", "Nunito-ExtraBold.ttf", 29.8),
];

/// Nunito's capitals and digits are this much of an em high.
const CAP_HEIGHT: f32 = 0.705;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=fonts");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut source = String::new();
    for (name, file, em) in FACES {
        let bytes = fs::read(format!("fonts/{file}"))?;
        let (glyphs, coverage) = draw_face(&FontRef::try_from_slice(&bytes)?, em)?;
        fs::write(out.join(name), coverage)?;
        let cap_height = (em * CAP_HEIGHT).round();
        writeln!(
            source,
            r#"static {name}: Face = Face {{ cap_height: {cap_height}, glyphs: &[{glyphs}],
                coverage: include_bytes!(concat!(env!("OUT_DIR"), "/{name}")) }};"#
        )?;
    }
    Ok(fs::write(out.join("faces.rs"), source)?)
}

/// Returns Rust source for a face's glyphs, sorted by character, and the glyphs' pixels, packed two to a byte.
fn draw_face(font: &FontRef, em: f32) -> Result<(String, Vec<u8>), Box<dyn Error>> {
    let pixels_per_unit = em / font.units_per_em().ok_or("the font has no em size")?;
    let mut characters: Vec<_> = font.codepoint_ids().collect();
    characters.sort_by_key(|&(_, character)| character);

    let (mut glyphs, mut levels) = (String::new(), Vec::new());
    for (id, character) in characters {
        let exact_advance = font.h_advance_unscaled(id) * pixels_per_unit;
        let advance = exact_advance.round();
        // Centring the glyph in its whole pixels shares the rounding between both of its neighbours.
        let origin = point((advance - exact_advance) / 2.0, 0.0);
        let outline = font.outline_glyph(id.with_scale_and_position(font.height_unscaled() * pixels_per_unit, origin));
        let bounds = outline.as_ref().map(|outline| outline.px_bounds()).unwrap_or_default();
        let (start, width, height) = (levels.len(), bounds.width() as usize, bounds.height() as usize);
        levels.resize(start + width * height, 0);
        if let Some(outline) = outline {
            outline.draw(|x, y, ink| {
                levels[start + y as usize * width + x as usize] = (ink.min(1.0) * 15.0).round() as u8
            });
        }
        let (code, left, top) = (u16::try_from(character)?, bounds.min.x as i8, bounds.min.y as i8);
        writeln!(
            glyphs,
            "Glyph {{ code: {code}, advance: {advance}, left: {left}, top: {top}, width: {width}, height: {height}, \
             start: {start} }},"
        )?;
    }
    Ok((glyphs, levels.chunks(2).map(|pair| pair[0] | pair.get(1).unwrap_or(&0) << 4).collect()))
}
