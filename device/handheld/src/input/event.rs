//! What a person can do to the handheld, as the screens are told of it.

use twenty48_core::Direction;

use super::{boot_button::Press, touch::Reading};
use crate::{geometry::Point, hardware::Key};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// Every touch starts with this.
    Landed(Point),
    /// The finger has gone too far for a tap.
    Dragged,
    Swiped(Direction),
    Tapped(Point, Reading),
    Key(Key),
    Boot(Press),
}
