//! How soon and how smoothly the image answers a swipe, with the processor's work counted.

use std::time::Duration;

use twenty48_core::Direction;
use twenty48_emulator::Emulator;
use twenty48_handheld::geometry::Point;
use twenty48_simulator::flash::Flash;

use crate::{
    games::{engine_move, mount, play},
    hands::*,
    support::*,
};

const SWIPES: u32 = 60;

/// An animation lasts 200 ms, and the tiles come to rest a little before its end.
const FEWEST_PICTURES: usize = 6;

pub struct Answer {
    /// From the finger passing 30 pixels, where a touch becomes a swipe, to the first pixel that the move changes.
    pub delay: Duration,
    /// The mean time from one picture of the animation to the next.
    pub frame_time: Duration,
}

/// Swipes 60 pixels in 60 ms, and checks that each frame changes the picture until the tiles are at rest.
pub fn watch_swipe(device: &mut Emulator, direction: Direction) -> Answer {
    let (start, from, moves) = (device.now(), Point::new(120, 160), device.state().turn);
    for (at, place) in [(0, Some(from)), (30, Some(from)), (90, Some(step(from, direction, 60))), (90, None)] {
        device.chips.touch_screen.plan(start + at * MS, place);
    }
    device.chips.panel.take_traffic();

    // For each frame of the move, when it first changed a pixel.
    let (mut changes, mut last_frame) = (Vec::<Option<Duration>>::new(), None);
    loop {
        let turn = device.next_turn().unwrap();
        assert!(turn.at < start + SECOND, "a swipe was not answered");
        if turn.moves == moves {
            continue;
        }
        if last_frame.replace(turn.frames) != Some(turn.frames) {
            changes.push(None);
        }
        let latest = changes.last_mut().unwrap();
        *latest = latest.or(device.chips.panel.take_traffic().first_change);
        if turn.is_settled {
            break;
        }
    }
    device.settle().unwrap();
    assert_eq!(device.state().turn, moves + 1);

    let pictures: Vec<_> = changes.iter().map_while(|&change| change).collect();
    let is_smooth = pictures.len() >= FEWEST_PICTURES && changes[pictures.len()..].iter().all(Option::is_none);
    let pattern: String = changes.iter().map(|change| if change.is_some() { '#' } else { '.' }).collect();
    assert!(is_smooth, "of the frames of move {moves}, only those marked # changed the picture: {pattern}");
    let frame_time = (pictures[pictures.len() - 1] - pictures[0]) / (pictures.len() as u32 - 1);
    Answer { delay: pictures[0] - (start + 60 * MS), frame_time }
}

/// Prints the figures, and holds them to 30 ms and 30 frames a second.
pub fn check_answers(name: &str, answers: &[Answer]) {
    let [delay, worst_delay] = median_and_worst(answers.iter().map(|answer| answer.delay).collect());
    let frame_times = median_and_worst(answers.iter().map(|answer| answer.frame_time).collect());
    let [rate, worst_rate] = frame_times.map(|time| SECOND.div_duration_f32(time));
    println!(
        "{name}: of {} swipes, the first pixel after {delay:.1?} (median) and {worst_delay:.1?} at worst; \
         {rate:.0} frames a second (median) and {worst_rate:.0} at worst",
        answers.len()
    );
    assert!(worst_delay <= 30 * MS && worst_rate >= 30.0);
}

#[test]
#[ignore = "needs the firmware"]
fn every_frame_of_a_move_changes_the_picture_soon_and_often_enough() {
    // The middle of a game has many tiles to paint.
    let flash = Flash::blank();
    let saves = mount(&flash);
    play(&saves, 150);
    saves.flush();

    let (mut device, mut game) = (boot(flash), saves.game());
    let swipe = |count: u32| {
        // A pause that drifts meets the polling of the touch screen at every phase.
        device.wait(20 * MS + MS * count / 15).unwrap();
        let direction = engine_move(game).unwrap();
        game.play(direction);
        watch_swipe(&mut device, direction)
    };
    check_answers("swipes", &(0..SWIPES).map(swipe).collect::<Vec<_>>());
    assert_eq!(device.state().board, game.board());
    check_budgets(&mut device, "swipes");
}
