//! Lets the emulator, or a debugger, read what the screen shows. `docs/emulator.md` describes the other end.
//!
//! The observer takes the place of [`on_turn`], [`on_text`] and [`on_thread`]. On a real device they do nothing, so the
//! image that is tested is the image that is flashed.

use core::{
    fmt::{self, Write},
    hint::black_box,
};

use twenty48_handheld::Report;

/// Call this once in each turn of the main loop.
pub fn report(report: &Report) {
    // A call through an opaque pointer keeps the function, and its arguments in the registers that the ABI names.
    let on_turn = black_box(on_turn as extern "C" fn(u32, u32, bool, bool) -> bool);
    if on_turn(report.frames, report.game.turn(), report.is_settled, report.is_searching) {
        let _ = describe(report);
    }
}

/// Call this first in the TLS thread, so that the observer can find its stack.
#[inline(always)]
pub fn start_thread(stack_bytes: usize) {
    black_box(on_thread as extern "C" fn(usize))(stack_bytes);
}

extern "C" fn on_thread(stack_bytes: usize) {
    black_box(stack_bytes);
}

/// Returns whether the observer wants the whole report.
extern "C" fn on_turn(frames: u32, moves: u32, is_settled: bool, is_searching: bool) -> bool {
    black_box((frames, moves, is_settled, is_searching));
    false
}

/// Hands the observer the next piece of the report.
extern "C" fn on_text(start: *const u8, bytes: usize) {
    black_box((start, bytes));
}

struct Observer;

impl Write for Observer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        black_box(on_text as extern "C" fn(*const u8, usize))(text.as_ptr(), text.len());
        Ok(())
    }
}

/// Each line is a name, a space and a value.
#[inline(never)]
fn describe(report: &Report) -> fmt::Result {
    let Report { screen, game, best, assisted, unsynced, is_auto_playing, dims_at, .. } = report;
    writeln!(Observer, "screen {screen}\nscore {}\nbest {best}\nassisted {assisted}", game.score())?;
    writeln!(Observer, "unsynced {unsynced}\nauto {is_auto_playing}")?;
    writeln!(Observer, "dims {} {}", dims_at.as_secs(), dims_at.subsec_nanos())?;
    Observer.write_str("board")?;
    for exponent in game.board().exponents() {
        write!(Observer, " {exponent}")?;
    }
    writeln!(Observer)?;
    if let Some(id) = &report.player_id {
        writeln!(Observer, "player {id}")?;
    }
    if let Some(direction) = report.hint {
        writeln!(Observer, "hint {}", direction.letter())?;
    }
    for (label, area) in report.buttons() {
        writeln!(Observer, "button {} {} {} {} {label}", area.x, area.y, area.width, area.height)?;
    }
    for text in report.texts() {
        writeln!(Observer, "text {text}")?;
    }
    writeln!(Observer, "end")
}
