//! Works out each tile's place and size during an animation. The move itself has already been made when that starts.

use core::time::Duration;

use twenty48_core::{Board, Cell, Direction};

use super::board::{Sprite, TILE_SIZE, middle_of};

/// Progress runs from 0 to this.
const WHOLE: i32 = 256;

/// The first frame is drawn this far in, so that it already shows movement.
const HEAD_START: Duration = Duration::from_millis(12);

/// How much larger a merged tile gets for a moment.
const BUMP_PIXELS: i32 = 8;

/// The tiles slide, and then merged ones swell while the new one grows. Each half takes the same time.
#[derive(Clone, Copy)]
pub struct Animation {
    /// The board before the move, and the push. A new game has neither.
    slide: Option<(Board, Direction)>,
    start: Duration,
    half: Duration,
}

impl Animation {
    pub fn of_move(before: Board, direction: Direction, now: Duration, length: Duration) -> Self {
        Self { slide: Some((before, direction)), start: now.saturating_sub(HEAD_START), half: length / 2 }
    }

    pub fn of_new_game(now: Duration, length: Duration) -> Self {
        Self { slide: None, start: now.saturating_sub(length / 2), half: length / 2 }
    }

    pub fn has_ended(&self, now: Duration) -> bool {
        now >= self.start + 2 * self.half
    }

    /// Calls `draw` with each tile, back to front. `after` is the board that the animation leads to.
    pub fn sprites(&self, after: Board, now: Duration, draw: impl FnMut(Sprite)) {
        let progress = self.progress(now);
        match self.slide {
            Some((before, direction)) if progress < WHOLE => sliding(before, direction, progress, draw),
            _ => self.popping(after, (progress - WHOLE).max(0), draw),
        }
    }

    /// From 0 to [`WHOLE`] in the first half, and on to twice that in the second.
    fn progress(&self, now: Duration) -> i32 {
        // `as_micros` would divide in 128 bits, which the Debian toolchain compiles wrongly for the ESP32.
        let micros = |time: Duration| time.as_secs() * 1_000_000 + u64::from(time.subsec_micros());
        (micros((now - self.start).min(2 * self.half)) * WHOLE as u64 / micros(self.half)) as i32
    }

    fn popping(&self, after: Board, progress: i32, mut draw: impl FnMut(Sprite)) {
        let pushed = self.slide.and_then(|(before, direction)| before.push(direction));
        let slides = self.slide.into_iter().flat_map(|(before, direction)| before.slides(direction));
        let merged = slides.filter(|slide| slide.merged).fold(0u16, |cells, slide| cells | 1 << slide.to.index());
        for (cell, sprite) in resting(after) {
            let growth = if pushed.is_none_or(|pushed| pushed.board.get(cell).is_none()) {
                -i32::from(TILE_SIZE) * 2 / 3 * (WHOLE - ease_out(progress)) / WHOLE
            } else if merged >> cell.index() & 1 == 1 {
                BUMP_PIXELS * 4 * progress * (WHOLE - progress) / (WHOLE * WHOLE)
            } else {
                0
            };
            // Growing by whole pixels on both sides keeps the number still.
            draw(Sprite { size: sprite.size + (growth / 2 * 2) as i16, ..sprite });
        }
    }
}

/// Every tile in its cell.
pub fn resting(board: Board) -> impl Iterator<Item = (Cell, Sprite)> {
    Cell::all().filter_map(move |cell| {
        Some((cell, Sprite { tile: board.get(cell)?, middle: middle_of(cell), size: TILE_SIZE }))
    })
}

fn sliding(before: Board, direction: Direction, progress: i32, mut draw: impl FnMut(Sprite)) {
    let slides = before.slides(direction).filter(|slide| slide.from != slide.to);
    let stays = |cell| slides.clone().all(|slide| slide.from != cell);
    resting(before).filter(|&(cell, _)| stays(cell)).for_each(|(_, sprite)| draw(sprite));
    for slide in slides {
        let (from, to) = (middle_of(slide.from), middle_of(slide.to));
        let travelled = |distance: i16| (i32::from(distance) * ease_out(progress) / WHOLE) as i16;
        let middle = from.moved(travelled(to.x - from.x), travelled(to.y - from.y));
        draw(Sprite { tile: slide.tile, middle, size: TILE_SIZE });
    }
}

/// Fast at first, and slowing to a stop.
fn ease_out(progress: i32) -> i32 {
    WHOLE - (WHOLE - progress).pow(2) / WHOLE
}
