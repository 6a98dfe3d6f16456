//! Polls the input hardware, and queues the events that it finds.

use core::time::Duration;

use embedded_hal::digital::InputPin;
use heapless::Deque;

use super::{boot_button::BootButton, calibration::Calibration, event::Event, gesture::Gesture, touch::Touch};
use crate::hardware::Hardware;

const POLL_INTERVAL: Duration = Duration::from_millis(4);

pub struct Input<H: Hardware> {
    pub calibration: Calibration,
    keypad: H,
    touch: Touch<H::TouchSpi, H::Input>,
    gesture: Gesture,
    boot_pin: H::Input,
    boot_button: BootButton,
    events: Deque<Event, 8>,
    next_poll: Duration,
}

impl<H: Hardware> Input<H> {
    pub fn new(keypad: H, touch_spi: H::TouchSpi, touch_irq: H::Input, boot_pin: H::Input) -> Self {
        Self {
            calibration: Calibration::default(),
            keypad,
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
        for event in [touch, boot, self.keypad.next_key().map(Event::Key)].into_iter().flatten() {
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

    /// Whether a finger is on the screen or an event is waiting. If so, slow work should not start or continue.
    pub fn is_active(&self) -> bool {
        self.touch.is_felt() || self.has_events()
    }
}
