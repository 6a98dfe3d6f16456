//! A text field with its keyboard.

use heapless::String;

use super::{
    keyboard::Keyboard,
    screen::{Field, Page},
    text::clipped,
    view::View,
};

pub struct Form {
    pub keyboard: Keyboard,
    /// Whether `Pair` opened this form to confirm the server's address, so that pairing continues afterwards.
    pub leads_to_pairing: bool,
    pub field: Field,
    /// The network that a password is for.
    pub ssid: String<96>,
    /// Why the text was last refused.
    pub refusal: String<128>,
}

impl Form {
    pub fn new(field: Field, text: &str) -> Self {
        let (page, max_characters) = match field {
            Field::Name => (Page::Upper, 24),
            Field::Code => (Page::Upper, 12),
            Field::Server => (Page::Digits, 96),
            Field::Ssid => (Page::Lower, 32),
            Field::Password => (Page::Lower, 64),
        };
        Self {
            keyboard: Keyboard::new(text, page, max_characters),
            leads_to_pairing: false,
            field,
            ssid: String::new(),
            refusal: String::new(),
        }
    }

    pub fn is_for_wifi(&self) -> bool {
        matches!(self.field, Field::Ssid | Field::Password)
    }

    pub(super) fn draw(&self, view: &mut View) {
        let for_network: String<100> = clipped(format_args!("For {}", self.ssid));
        let (title, placeholder) = match self.field {
            Field::Name => ("Your name", "As the leaderboard shows it"),
            Field::Code => ("Pairing code", "Get one in the web game"),
            Field::Server => ("Server", "Such as 192.168.1.5"),
            Field::Ssid => ("Network", "The network’s name"),
            Field::Password => ("Password", for_network.as_str()),
        };
        view.header(title);
        self.keyboard.draw(view, placeholder);
    }
}
