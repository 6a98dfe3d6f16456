//! One entry point for every engine, so that callers need not choose evaluators, search settings or tables.

use std::{
    cell::RefCell,
    fmt,
    path::{Path, PathBuf},
    str::FromStr,
    sync::Arc,
};

use twenty48_ai::{Entry, Evaluator, Heuristic, Outcome, RatedMove, Settings, network, search, search_while};
use twenty48_core::{Board, Direction};

use crate::{
    deepening,
    forecast::Forecast,
    network::{LoadError, Network, NoMemory},
};

thread_local! {
    /// It grows to the size that this thread's searches need.
    static TABLE: RefCell<Vec<Entry>> = const { RefCell::new(Vec::new()) };
}

/// A way to judge a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Engine {
    /// An n-tuple network that learned by self-play. Its values are the points still to come.
    Network,
    /// Six hand-written factors. Its values rank moves and are not points.
    Heuristic,
}

impl Engine {
    /// Every engine, strongest first.
    pub const ALL: &[Self] = &[Self::Network, Self::Heuristic];

    /// The word that the API and the command line use.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Network => "network",
            Self::Heuristic => "heuristic",
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Text that names no engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("an engine is {}", Engine::ALL.iter().map(|engine| engine.name()).collect::<Vec<_>>().join(" or "))]
pub struct ParseEngineError;

/// Takes the name in any case, with white space around it.
impl FromStr for Engine {
    type Err = ParseEngineError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::ALL.iter().copied().find(|engine| engine.name().eq_ignore_ascii_case(text.trim())).ok_or(ParseEngineError)
    }
}

/// The machine whose search settings an engine plays with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    /// A server or any other computer.
    Desktop,
    /// The handheld, with its smaller network, depths, node budget and table.
    Handheld,
}

/// An engine's rating of each legal move on a board.
#[derive(Clone, Debug, PartialEq)]
pub struct Analysis {
    /// The engine that was asked.
    pub engine: Engine,
    /// The greatest depth that the search finished.
    pub depth: u8,
    /// Every legal move, best first.
    pub moves: Vec<RatedMove>,
}

impl Analysis {
    /// The move to make, unless the game is over.
    pub fn best(&self) -> Option<Direction> {
        self.moves.first().map(|best| best.direction)
    }
}

/// A weights file that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("cannot use {} as weights: {cause}", path.display())]
pub struct BadWeights {
    path: PathBuf,
    cause: LoadError,
}

/// The engines of a process. Cheap to clone, and to share between threads.
#[derive(Clone, Debug)]
pub struct Engines {
    /// A network from a file, which replaces both the server's and the handheld's built-in ones.
    loaded: Option<Arc<Network>>,
}

impl Engines {
    /// The engines with the built-in networks. This call is free, because nothing is [unpacked](Self::unpack) yet.
    pub fn built_in() -> Self {
        Self { loaded: None }
    }

    /// The engines with a weights file from `twenty48 ai train`. This call reads and checks the file.
    pub fn with_weights(path: &Path) -> Result<Self, BadWeights> {
        let network = Network::load(path).map_err(|cause| BadWeights { path: path.to_owned(), cause })?;
        Ok(Self::with_network(network))
    }

    /// The engines with this network.
    pub fn with_network(network: Network) -> Self {
        Self { loaded: Some(Arc::new(network)) }
    }

    /// Gets the `network` engine ready to run on a computer, which takes some tenths of a second the first time. It may be
    /// tried again after it has failed.
    pub fn unpack(&self) -> Result<&Network, NoMemory> {
        self.loaded.as_deref().map_or_else(|| Network::built_in(), Ok)
    }

    /// Whether [`Engines::unpack`] has nothing left to do.
    pub fn is_unpacked(&self) -> bool {
        self.has_loaded_network() || Network::is_built_in_unpacked()
    }

    /// The network that the `network` engine uses on a computer, in searches, forecasts and reviews.
    ///
    /// # Panics
    /// If there is no memory to unpack it. A program calls [`Engines::unpack`] first, so that it can report that.
    pub fn network(&self) -> &Network {
        self.unpack().expect("a caller that may lack the memory has unpacked the network")
    }

    /// Whether a network from a file replaces the built-in ones.
    pub(crate) fn has_loaded_network(&self) -> bool {
        self.loaded.is_some()
    }

    /// The engine for a caller who names none.
    pub fn strongest(&self) -> Engine {
        Engine::ALL[0]
    }

    /// Rates every legal move, looking `depth` moves ahead (clamped to 1 to 5) or, with `None`, as far as the engine chooses.
    ///
    /// `stop` is polled every few hundred boards. Once it returns true, the answer comes from the greatest depth that
    /// was finished. Depth 1 always finishes.
    pub fn analyse(&self, board: Board, engine: Engine, depth: Option<u8>, stop: &mut dyn FnMut() -> bool) -> Analysis {
        let outcome = self.search(board, engine, Platform::Desktop, depth, stop);
        Analysis { engine, depth: outcome.depth, moves: outcome.moves().to_vec() }
    }

    /// The forecast for a move that the `network` engine rated on `board`. It is `None` if the weights have no fit.
    /// The fit is made with the default search, so a shallow one gives a rougher forecast on a crowded board.
    pub fn forecast(&self, board: Board, rated: &RatedMove) -> Option<Forecast> {
        let network = self.network();
        network.fit().map(|fit| fit.forecast(network.largest_exponent(), board, rated))
    }

    /// Like [`Engines::analyse`], with the settings of either platform. The outcome also counts the nodes searched.
    pub fn search(
        &self,
        board: Board,
        engine: Engine,
        platform: Platform,
        depth: Option<u8>,
        stop: &mut dyn FnMut() -> bool,
    ) -> Outcome {
        let at_depth = |settings: Settings| depth.map_or(settings, |depth| settings.with_depth(depth));
        let stop = &mut |_nodes| stop();
        TABLE.with_borrow_mut(|table| match (engine, platform) {
            (Engine::Network, Platform::Desktop) => match depth {
                Some(depth) => {
                    let table = sized(table, Settings::DESKTOP_TABLE_ENTRIES);
                    search(board, self.network(), Settings::exact(depth), table, stop)
                }
                None => {
                    let table = sized(table, deepening::TABLE_ENTRIES);
                    search_while(board, self.network(), table, stop, deepening::rule(board))
                }
            },
            (Engine::Network, Platform::Handheld) => {
                let table = sized(table, Settings::HANDHELD_TABLE_ENTRIES);
                let settings = at_depth(Settings::HANDHELD_NETWORK);
                match self.loaded.as_deref() {
                    Some(network) => search(board, network, settings, table, stop),
                    None => search(board, &network::Network::built_in(), settings, table, stop),
                }
            }
            (Engine::Heuristic, Platform::Desktop) => {
                let table = sized(table, Settings::DESKTOP_TABLE_ENTRIES);
                search(board, &Heuristic, at_depth(Settings::DESKTOP), table, stop)
            }
            (Engine::Heuristic, Platform::Handheld) => {
                let table = sized(table, Settings::HANDHELD_TABLE_ENTRIES);
                search(board, &Heuristic, at_depth(Settings::HANDHELD), table, stop)
            }
        })
    }
}

fn sized(table: &mut Vec<Entry>, entries: usize) -> &mut [Entry] {
    table.resize(entries.max(table.len()), Entry::EMPTY);
    &mut table[..entries]
}
