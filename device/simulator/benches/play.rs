//! How soon and how smoothly the handheld answers a swipe, and how much RAM it takes.
//!
//! Times are simulated, so they are the same on any computer and in any profile. They count both SPI buses, the touch
//! filter and writes to flash, and leave out erases and the processor's own work.

use std::{process::ExitCode, time::Duration};

use twenty48_core::{Board, Direction, Game, Seed};
use twenty48_handheld::{geometry::Point, hardware::Clock};
use twenty48_simulator::{Device, Options, Simulator};

const MS: Duration = Duration::from_millis(1);
const SWIPES: usize = 1000;

/// The firmware's TCP buffers and its DMA buffer, which lie outside the handheld's own memory.
const FIRMWARE_BUFFER_BYTES: usize = 6144 + 2048;

#[derive(Default)]
struct Times {
    /// From the finger passing 30 pixels to the first pixel that the move changes.
    answers: Vec<Duration>,
    /// From the start of one frame of an animation to the start of the next.
    frames: Vec<Duration>,
    most_writes: u32,
}

impl Times {
    /// A swipe of 60 pixels in 60 ms, followed until `length` after the finger landed.
    fn swipe(&mut self, handheld: &mut Simulator, direction: Direction, length: Duration) {
        let (start, from, turn) = (handheld.chips.time.now(), Point::new(120, 160), handheld.state().turn);
        let (right, down) = [(0, -60), (60, 0), (0, 60), (-60, 0)][direction as usize];
        for (at, place) in [(0, Some(from)), (30, Some(from)), (90, Some(from.moved(right, down))), (90, None)] {
            handheld.chips.touch_screen.plan(start + at * MS, place);
        }
        let erases = |handheld: &Simulator| handheld.options.flash.erases().iter().sum::<u64>();
        let (mut is_answered, mut last_frame) = (false, None);
        while handheld.chips.time.now() < start + length {
            let (now, frames, erased) = (handheld.chips.time.now(), handheld.state().frames, erases(handheld));
            handheld.step(start + length);
            let (traffic, state) = (handheld.chips.panel.take_traffic(), handheld.state());
            self.most_writes = self.most_writes.max(traffic.most_writes);
            if let Some(at) = traffic.first_change.filter(|_| state.turn > turn && !is_answered) {
                self.answers.push(at - (start + 60 * MS));
                is_answered = true;
            }
            if state.frames > frames && is_answered {
                self.frames.extend(last_frame.replace(now).map(|last| now - last));
            }
            last_frame.take_if(|_| erases(handheld) > erased || state.is_settled);
        }
        assert!(is_answered, "a swipe went unanswered");
    }

    /// Prints a row, and returns whether it is within the limits.
    fn report(mut self, name: &str) -> bool {
        let [answers, frames] = [&mut self.answers, &mut self.frames].map(|times| {
            times.sort();
            [times[times.len() / 2], times[times.len() - 1]].map(|time| time.as_secs_f64() * 1000.0)
        });
        let [usual, slowest] = frames.map(|ms| 1000.0 / ms);
        println!("| {name} | {:.1} ms | {:.1} ms | {usual:.0} | {slowest:.0} |", answers[0], answers[1]);
        answers[1] <= 30.0 && slowest >= 30.0 && self.most_writes == 1
    }
}

fn games(interval: Duration) -> Times {
    let (mut handheld, mut times) = (Simulator::new(Options::default()), Times::default());
    for swipe in 0..SWIPES {
        if handheld.state().board.is_over() {
            handheld.wait(Duration::ZERO);
            handheld.press("Try again").expect("the game is over");
        }
        handheld.chips.panel.take_traffic();
        let direction = handheld.state().board.legal_moves().cycle().nth(swipe * swipe % 7).expect("a move is left");
        // An interval that drifts meets the touch chip's polling, and the frames, at every phase.
        times.swipe(&mut handheld, direction, interval + Duration::from_micros(swipe as u64 * 137 % 20_000));
    }
    times
}

/// All 16 tiles slide or merge, so the whole board is painted in each frame.
fn full_boards() -> Times {
    let board = Board::from_values([[64; 4]; 4]).expect("it is a board");
    let mut times = Times::default();
    for direction in Direction::ALL {
        let staged = Some(Game::resume(Seed::new([0; 32]), board, 5000, 400));
        let mut handheld = Simulator::new(Options { staged, ..Options::default() });
        handheld.chips.panel.take_traffic();
        times.swipe(&mut handheld, direction, 400 * MS);
    }
    times
}

fn main() -> ExitCode {
    println!("| Swipes | First pixel, median | Worst | Frames a second, median | Worst |\n|---|---|---|---|---|");
    let rows = [
        games(400 * MS).report("1,000, each on a board at rest"),
        games(140 * MS).report("1,000, each while the last still slides"),
        full_boards().report("4, each merging all 16 tiles"),
    ];
    let own = Simulator::new(Options::default()).ram_bytes();
    let total = own + FIRMWARE_BUFFER_BYTES;
    println!("\nRAM: {own} bytes, and {total} ({:.1} KiB) with the firmware's buffers", total as f64 / 1024.0);
    if rows.contains(&false) || total >= 72 * 1024 {
        eprintln!("error: the limits are 30 ms, 30 frames a second, one write of a pixel in a frame, and 72 KiB");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
