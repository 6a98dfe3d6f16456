//! A text field with its keyboard.

use heapless::String;

use super::{keyboard::Keyboard, screen::Field, text::clipped, view::View};
use crate::hardware::Ssid;

pub struct Form {
    pub keyboard: Keyboard,
    pub field: Field,
    /// The network that a password is for.
    pub ssid: Ssid,
    /// Why the text was last refused.
    pub refusal: String<128>,
}

impl Form {
    pub fn new(field: Field, text: &str) -> Self {
        Self { keyboard: Keyboard::new(field, text), field, ssid: Ssid::default(), refusal: String::new() }
    }

    pub(super) fn draw(&self, view: &mut View) {
        let for_network: String<100> = clipped(format_args!("For {}", self.ssid));
        let (title, placeholder) = match self.field {
            Field::Name => ("Your name", "As the leaderboard shows it"),
            Field::Code => ("Pairing code", "From the web game’s profile"),
            Field::Server => ("Server", "Such as 192.168.1.5"),
            Field::Ssid => ("Network", "The network’s name"),
            Field::Password => ("Password", for_network.as_str()),
        };
        view.header(title);
        self.keyboard.draw(view, placeholder);
    }
}
