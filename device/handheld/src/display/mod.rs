//! The driver for the ILI9341 and ST7789 display controllers.

mod driver;
mod panel;
mod set_up;

pub(crate) use driver::Display;
pub use panel::Panel;
