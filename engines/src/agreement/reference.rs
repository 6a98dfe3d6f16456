//! The engines and settings that a game is compared with.

use std::fmt;

use twenty48_ai::{Outcome, Settings};
use twenty48_core::Board;

use crate::{Engine, Engines, Platform};

/// Each engine is tried with each of these. The quickest come first.
const SETTINGS: [(Platform, Option<u8>); 5] = [
    (Platform::Desktop, Some(1)),
    (Platform::Desktop, Some(2)),
    (Platform::Handheld, None),
    (Platform::Desktop, Some(3)),
    (Platform::Desktop, None),
];

/// One engine with one set of settings.
pub(super) struct Reference {
    engines: Engines,
    engine: Engine,
    platform: Platform,
    depth: Option<u8>,
}

impl Reference {
    /// Anyone can run the built-in networks, so a network from a file is compared beside them and does not replace them.
    pub(super) fn all(engines: &Engines) -> Vec<Self> {
        let mut all = Vec::new();
        for (platform, depth) in SETTINGS {
            all.extend(Engine::ALL.iter().map(|&engine| Self {
                engines: Engines::built_in(),
                engine,
                platform,
                depth,
            }));
            if engines.has_loaded_network() && platform == Platform::Desktop {
                all.push(Self { engines: engines.clone(), engine: Engine::Network, platform, depth });
            }
        }
        all
    }

    /// `pause` is called before the search, and every few hundred nodes in it.
    pub(super) fn search(&self, board: Board, pause: &mut dyn FnMut()) -> Outcome {
        let mut never_stop = || {
            pause();
            false
        };
        never_stop();
        self.engines.search(board, self.engine, self.platform, self.depth, &mut never_stop)
    }

    /// Whether a search takes only some hundred nodes.
    pub(super) fn is_shallow(&self) -> bool {
        matches!(self.depth, Some(..=2))
    }

    /// Orders boards roughly by what their search costs: by its depth, or at a fixed depth by the cells to try.
    pub(super) fn effort(&self, board: Board) -> u8 {
        match (self.engine, self.platform, self.depth) {
            (Engine::Heuristic, Platform::Desktop, None) => Settings::DESKTOP.depth_for(board),
            (Engine::Heuristic, Platform::Handheld, None) => Settings::HANDHELD.depth_for(board),
            (Engine::Network, Platform::Handheld, None) => Settings::HANDHELD_NETWORK.depth_for(board),
            (_, _, Some(3..)) => board.empty_cells().count() as u8 / 3,
            _ => 0,
        }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let whose = match self.platform {
            Platform::Handheld => "handheld's ",
            Platform::Desktop if self.engines.has_loaded_network() => "site's own ",
            Platform::Desktop => "",
        };
        write!(f, "{whose}{}", self.engine)?;
        self.depth.map_or(Ok(()), |depth| write!(f, " at depth {depth}"))
    }
}
