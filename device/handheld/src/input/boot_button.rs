//! Tells short, long and very long presses of the BOOT button apart. The button can fix the panel and touch settings
//! when they are too wrong for the touch screen to be used.

use core::time::Duration;

/// Anything shorter is the contact bouncing.
const SHORT: Duration = Duration::from_millis(25);
const LONG: Duration = Duration::from_secs(1);
const VERY_LONG: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Press {
    Short,
    Long,
    /// Reported while the button is still down, so that there is no need to count seconds.
    VeryLong,
}

#[derive(Clone, Copy, Default)]
pub enum BootButton {
    #[default]
    Up,
    DownSince(Duration),
    Spent,
}

impl BootButton {
    pub fn update(&mut self, is_down: bool, now: Duration) -> Option<Press> {
        let (next, press) = match (*self, is_down) {
            (Self::Up, true) => (Self::DownSince(now), None),
            (Self::DownSince(start), true) if now - start >= VERY_LONG => (Self::Spent, Some(Press::VeryLong)),
            (Self::DownSince(start), false) if now - start >= LONG => (Self::Up, Some(Press::Long)),
            (Self::DownSince(start), false) if now - start >= SHORT => (Self::Up, Some(Press::Short)),
            (_, false) => (Self::Up, None),
            (unchanged, true) => (unchanged, None),
        };
        *self = next;
        press
    }
}
