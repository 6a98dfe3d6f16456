//! Turns the touch screen, the BOOT button and the D-pad into one queue of events.

mod boot_button;
mod calibration;
mod event;
mod gesture;
mod queue;
mod touch;

pub use boot_button::Press;
pub use calibration::Calibration;
pub use event::Event;
pub use queue::Input;
pub use touch::Reading;
