//! The summary that the main loop gives an observer in each turn.

use core::time::Duration;

use heapless::String;
use twenty48_core::{Direction, Game};

use crate::{geometry::Rect, ui::View};

/// What the handheld shows, for an observer such as the simulator.
pub struct Report<'a> {
    pub screen: &'static str,
    pub game: Game,
    pub best: u32,
    pub assisted: bool,
    pub unsynced: usize,
    pub player_id: Option<String<36>>,
    pub hint: Option<Direction>,
    pub is_auto_playing: bool,
    /// When the backlight dims, or dimmed. From then on a touch only wakes it.
    pub dims_at: Duration,
    /// Whether all input, animation, searching for a hint and painting have finished.
    pub is_settled: bool,
    /// Whether this turn is taken from inside a search, during which the executor cannot run any other task.
    pub is_searching: bool,
    /// How many frames have been started. The buttons and texts change only with this.
    pub frames: u32,
    pub(crate) view: &'a View,
}

impl Report<'_> {
    /// The label and place of each button.
    pub fn buttons(&self) -> impl Iterator<Item = (&str, Rect)> {
        self.view.buttons()
    }

    /// Each line of text, back to front.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.view.scene.texts()
    }
}
