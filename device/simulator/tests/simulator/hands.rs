//! Short ways to act on a whole handheld, as a person would. The emulator's tests use them too.

use std::time::Duration;

use twenty48_core::{Board, Direction, Game, Seed};
use twenty48_handheld::{geometry::Point, hardware::Key};
pub use twenty48_simulator::Device;
use twenty48_simulator::{
    Options, Simulator,
    network::{PASSWORD, SSID},
};

pub const SECOND: Duration = Duration::from_secs(1);

/// One push to the left or right makes 2048.
pub const NEARLY_WON: [[u32; 4]; 4] = [[0, 0, 2, 4], [2, 4, 8, 16], [256, 128, 64, 32], [1024, 1024, 512, 8]];

/// A push to the left ends the game, whatever tile follows.
pub const NEARLY_OVER: [[u32; 4]; 4] = [[2, 4, 8, 2], [4, 16, 32, 4], [8, 64, 128, 16], [256, 256, 8, 32]];

pub fn fresh() -> Simulator {
    Simulator::new(Options::default())
}

pub fn position(rows: [[u32; 4]; 4], score: u32) -> Option<Game> {
    Some(Game::resume(Seed::new([1; 32]), Board::from_values(rows).unwrap(), score, 500))
}

pub fn staged(rows: [[u32; 4]; 4], score: u32) -> Simulator {
    Simulator::new(Options { staged: position(rows, score), ..Options::default() })
}

pub fn step(from: Point, direction: Direction, pixels: i16) -> Point {
    let (right, down) = [(0, -1), (1, 0), (0, 1), (-1, 0)][direction as usize];
    from.moved(right * pixels, down * pixels)
}

pub trait Hands {
    fn screen(&self) -> &'static str;
    /// Whether these words are on the screen, on one line or over several.
    fn shows(&self, text: &str) -> bool;
    fn legal_move(&self) -> Direction;
    fn arrow(&mut self, direction: Direction);
    fn swipe_toward(&mut self, direction: Direction);
    fn press_each(&mut self, labels: &[&str]);
    fn type_in(&mut self, text: &str);
    /// Clears the keyboard's line, types on it, and presses `OK`.
    fn enter(&mut self, text: &str);
    fn swipe_until_scored(&mut self);
    fn swipe_until_over(&mut self);
    /// Lets up to two minutes pass.
    fn wait_until(&mut self, what: &str, is_done: impl Fn(&Self) -> bool);
    fn wait_for_text(&mut self, text: &str);
    /// Plays a game on a new handheld, and goes through `Connect` and back to that game's last screen. `confirm` is the
    /// one tap on a phone. Returns the count of all taps but those on the password's characters.
    fn connect_after_a_game(&mut self, site: &str, confirm: impl FnOnce(&Self)) -> usize;
}

impl<D: Device> Hands for D {
    fn screen(&self) -> &'static str {
        self.state().screen
    }

    fn shows(&self, text: &str) -> bool {
        self.state().texts.join(" ").contains(text)
    }

    fn legal_move(&self) -> Direction {
        self.state().board.legal_moves().next().unwrap()
    }

    fn arrow(&mut self, direction: Direction) {
        self.key(Key::Arrow(direction)).unwrap();
    }

    fn swipe_toward(&mut self, direction: Direction) {
        let middle = Point::new(120, 160);
        self.swipe(middle, step(middle, direction, 60)).unwrap();
    }

    #[track_caller]
    fn press_each(&mut self, labels: &[&str]) {
        for label in labels {
            self.press(label).unwrap();
        }
    }

    fn enter(&mut self, text: &str) {
        self.press_each(&["Clear"]);
        self.type_in(text);
        self.press_each(&["OK"]);
    }

    fn type_in(&mut self, text: &str) {
        for character in text.chars() {
            let label = if character == ' ' { "Space".to_owned() } else { character.to_string() };
            let mut page_keys = ["abc", "ABC", "123", "#+="].into_iter().cycle().take(8);
            while self.state().button(&label).is_none() {
                let _ = self.press(page_keys.next().expect("some page has the character"));
            }
            self.press_each(&[&label]);
        }
    }

    fn swipe_until_scored(&mut self) {
        while self.state().score == 0 {
            self.swipe_toward(self.legal_move());
        }
    }

    fn swipe_until_over(&mut self) {
        while self.screen() != "over" {
            let turn = self.state().turn;
            self.swipe_toward(self.legal_move());
            assert_eq!(self.state().turn, turn + 1);
        }
    }

    #[track_caller]
    fn wait_until(&mut self, what: &str, is_done: impl Fn(&Self) -> bool) {
        for _ in 0..1200 {
            if is_done(self) {
                return;
            }
            self.wait(SECOND / 10).unwrap();
        }
        panic!("waited in vain for {what}: {:?}", self.state().texts);
    }

    #[track_caller]
    fn wait_for_text(&mut self, text: &str) {
        self.wait_until(text, |handheld| handheld.shows(text));
    }

    fn connect_after_a_game(&mut self, site: &str, confirm: impl FnOnce(&Self)) -> usize {
        let mut taps = 0;
        let mut tap = |handheld: &mut Self, label: &str| {
            handheld.wait_until(label, |handheld| handheld.state().button(label).is_some());
            handheld.press_each(&[label]);
            taps += 1;
        };
        self.swipe_until_over();
        ["Connect", SSID].into_iter().for_each(|label| tap(self, label));
        self.type_in(PASSWORD);
        ["OK", site, "They are mine"].into_iter().for_each(|label| tap(self, label));
        self.wait_for_text("Scan this");
        confirm(self);
        tap(self, "Play");
        assert_eq!(self.screen(), "over");
        taps + 1
    }
}
