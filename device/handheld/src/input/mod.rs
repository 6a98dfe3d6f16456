//! Turns the glass, the BOOT button and the D-pad into one queue of events.

mod boot_button;
mod calibration;
mod gesture;
mod touch;

use core::time::Duration;

pub use boot_button::Press;
pub use calibration::Calibration;
use embedded_hal::digital::InputPin;
use heapless::Deque;
pub use touch::Reading;
use twenty48_core::Direction;

use self::{boot_button::BootButton, gesture::Gesture, touch::Touch};
use crate::{
    geometry::Point,
    hardware::{Hardware, Key},
};

const POLL_INTERVAL: Duration = Duration::from_millis(4);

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

pub struct Input<H: Hardware> {
    pub calibration: Calibration,
    board: H,
    touch: Touch<H::TouchSpi, H::Input>,
    gesture: Gesture,
    boot_pin: H::Input,
    boot_button: BootButton,
    events: Deque<Event, 8>,
    next_poll: Duration,
}

impl<H: Hardware> Input<H> {
    pub fn new(board: H, touch_spi: H::TouchSpi, touch_irq: H::Input, boot_pin: H::Input) -> Self {
        Self {
            calibration: Calibration::default(),
            board,
            touch: Touch::new(touch_spi, touch_irq),
            gesture: Gesture::default(),
            boot_pin,
            boot_button: BootButton::default(),
            events: Deque::new(),
            next_poll: Duration::ZERO,
        }
    }

    /// Reads the hardware if that is due. Long work calls this as it goes, so that no touch is missed.
    pub fn poll(&mut self, now: Duration) {
        if now < self.next_poll {
            return;
        }
        self.next_poll = now + POLL_INTERVAL;
        let touch = self.gesture.update(self.touch.poll(), self.calibration);
        let boot = self.boot_button.update(self.boot_pin.is_low().unwrap_or(false), now).map(Event::Boot);
        for event in [touch, boot, self.board.next_key().map(Event::Key)].into_iter().flatten() {
            // The loop empties the queue after each frame, long before anyone could fill it.
            let _ = self.events.push_back(event);
        }
    }

    pub fn next_poll(&self) -> Duration {
        self.next_poll
    }

    pub fn next_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    pub fn has_events(&self) -> bool {
        !self.events.is_empty()
    }

    /// Whether a finger is on the glass or an event waits, so that nothing slow should start or go on.
    pub fn is_active(&self) -> bool {
        self.touch.is_felt() || self.has_events()
    }
}
