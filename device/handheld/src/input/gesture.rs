//! Tells taps from swipes.

use twenty48_core::Direction;

use super::{calibration::Calibration, event::Event, touch::Reading};
use crate::geometry::Point;

const SWIPE_PIXELS: i16 = 30;

/// A finger rolls a little as it presses. One that goes this far is no longer tapping.
const TAP_PIXELS: i16 = 12;

#[derive(Clone, Copy, Default)]
pub enum Gesture {
    #[default]
    Idle,
    Tapping(Reading),
    Dragging(Reading),
    /// The touch has been reported as a swipe, and does nothing more until the finger lifts.
    Spent,
}

impl Gesture {
    /// Takes the finger's latest position, or `None` once it has lifted.
    pub fn update(&mut self, finger: Option<Reading>, calibration: Calibration) -> Option<Event> {
        let (next, event) = match (*self, finger) {
            (Self::Idle, Some(start)) => (Self::Tapping(start), Some(Event::Landed(calibration.locate(start)))),
            (Self::Tapping(start), None) => (Self::Idle, Some(Event::Tapped(calibration.locate(start), start))),
            (_, None) => (Self::Idle, None),
            (Self::Spent, Some(_)) => (Self::Spent, None),
            (Self::Tapping(start) | Self::Dragging(start), Some(now)) => {
                let (from, to) = (calibration.locate(start), calibration.locate(now));
                match (from.distance(to), *self) {
                    (SWIPE_PIXELS.., _) => (Self::Spent, Some(Event::Swiped(direction(from, to)))),
                    (TAP_PIXELS.., Self::Tapping(_)) => (Self::Dragging(start), Some(Event::Dragged)),
                    (_, unchanged) => (unchanged, None),
                }
            }
        };
        *self = next;
        event
    }
}

fn direction(from: Point, to: Point) -> Direction {
    let (right, down) = (to.x - from.x, to.y - from.y);
    match (right.abs() > down.abs(), right > 0, down > 0) {
        (true, true, _) => Direction::Right,
        (true, false, _) => Direction::Left,
        (false, _, true) => Direction::Down,
        (false, _, false) => Direction::Up,
    }
}
