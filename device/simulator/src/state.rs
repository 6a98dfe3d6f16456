//! What the handheld shows, as a script sees it.

use std::time::Duration;

use serde::{Serialize, Serializer};
use twenty48_core::{Board, Direction};
use twenty48_handheld::{Report, geometry::Rect};

/// A script prints this as JSON after each command.
#[derive(Clone, Debug, Default, Serialize)]
pub struct State {
    pub screen: &'static str,
    #[serde(serialize_with = "labels")]
    pub buttons: Vec<(String, Rect)>,
    pub board: Board,
    pub score: u32,
    pub best: u32,
    pub turn: u32,
    pub assisted: bool,
    pub unsynced: usize,
    pub player_id: Option<String>,
    /// Each line of text on the screen, back to front.
    #[serde(skip)]
    pub texts: Vec<String>,
    #[serde(skip)]
    pub hint: Option<Direction>,
    #[serde(skip)]
    pub is_auto_playing: bool,
    #[serde(skip)]
    pub dims_at: Duration,
    #[serde(skip)]
    pub is_settled: bool,
    /// How many frames this boot has drawn.
    #[serde(skip)]
    pub frames: u32,
}

fn labels<S: Serializer>(buttons: &[(String, Rect)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(buttons.iter().map(|(label, _)| label))
}

impl State {
    pub(crate) fn update(&mut self, report: &Report) {
        if self.frames != report.frames {
            self.buttons = report.buttons().map(|(label, area)| (label.to_owned(), area)).collect();
            self.texts = report.texts().map(str::to_owned).collect();
        }
        if self.player_id.as_deref() != report.player_id.as_deref() {
            self.player_id = report.player_id.as_deref().map(str::to_owned);
        }
        (self.board, self.score, self.turn) = (report.game.board(), report.game.score(), report.game.turn());
        Report {
            screen: self.screen,
            best: self.best,
            assisted: self.assisted,
            unsynced: self.unsynced,
            hint: self.hint,
            is_auto_playing: self.is_auto_playing,
            dims_at: self.dims_at,
            is_settled: self.is_settled,
            frames: self.frames,
            ..
        } = *report;
    }

    /// The place of the button with this label. Letter case counts only where it tells two buttons apart.
    pub fn button(&self, label: &str) -> Option<Rect> {
        let exact = self.buttons.iter().find(|(own, _)| own == label);
        let close = || self.buttons.iter().find(|(own, _)| own.chars().count() > 1 && own.eq_ignore_ascii_case(label));
        exact.or_else(close).map(|&(_, area)| area)
    }
}
