//! The engines behind hints and auto-play.

use core::time::Duration;

use twenty48_ai::{Entry, Heuristic, Settings, network::Network};
use twenty48_core::{Board, Direction};

pub type Table = [Entry; Settings::HANDHELD_TABLE_ENTRIES];

/// The numbers are stored in flash, so they must keep their meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    Network = 0,
    Heuristic = 1,
}

impl Engine {
    pub fn from_setting(setting: u8) -> Self {
        if setting == Self::Heuristic as u8 { Self::Heuristic } else { Self::Network }
    }

    pub fn other(self) -> Self {
        match self {
            Self::Network => Self::Heuristic,
            Self::Heuristic => Self::Network,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Network => "Network",
            Self::Heuristic => "Heuristic",
        }
    }

    /// Calls `stop` now and then with the time that an ESP32 would have worked since the last call, for a
    /// simulated clock. Once that returns true, the answer comes from the deepest level that was finished.
    pub fn best_move(
        self,
        board: Board,
        table: &mut Table,
        stop: &mut dyn FnMut(Duration) -> bool,
    ) -> Option<Direction> {
        let node_time =
            if self == Self::Network { Settings::HANDHELD_NETWORK_NODE_TIME } else { Settings::HANDHELD_NODE_TIME };
        let mut counted = 0;
        let mut stop = |nodes: u32| stop(node_time * (nodes - core::mem::replace(&mut counted, nodes)));
        match self {
            Self::Network => Network::handheld_move(board, table, &mut stop),
            Self::Heuristic => Heuristic::handheld_move(board, table, &mut stop),
        }
    }
}
