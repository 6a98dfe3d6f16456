//! How deep and how wide a search goes.

use core::time::Duration;

use twenty48_core::Board;

/// The most moves that a search with [`Settings`] looks ahead, which also bounds its stack.
pub const MAX_DEPTH: u8 = 5;

/// The limits of one search.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The player's own moves to look ahead when the board has 11 or more empty cells, 6 to 10, 3 to 5, and 0 to 2.
    /// Each is clamped to 1 to [`MAX_DEPTH`]. They apply at every board of a line of play, so a line that empties
    /// cells ends early.
    pub depths: [u8; 4],
    /// Whether to try a new tile in only six evenly spread cells when more than 8 are empty.
    pub sample_cells: bool,
    /// A board that is less likely than this is judged as it stands, and not searched.
    pub min_probability: f32,
    /// The search answers from its last finished level once it has counted this many nodes.
    pub node_budget: u32,
}

impl Settings {
    /// The heuristic's settings on a computer.
    pub const DESKTOP: Self =
        Self { depths: [2, 3, 4, 5], sample_cells: true, min_probability: 0.0001, node_budget: u32::MAX };
    /// The length of the table that goes with [`Settings::DESKTOP`].
    pub const DESKTOP_TABLE_ENTRIES: usize = 8192;

    /// The heuristic's settings on the handheld.
    pub const HANDHELD: Self = Self { depths: [2, 2, 3, 4], node_budget: 50_000, ..Self::DESKTOP };
    /// The length of the table that goes with [`Settings::HANDHELD`].
    pub const HANDHELD_TABLE_ENTRIES: usize = 1024;

    /// What the simulator charges for one of the heuristic's nodes: about 950 instructions in the compiler's listing, at
    /// an assumed 1.5 cycles each and 240 MHz. The emulator measures 3.6 to 5.5 µs, depending on where the linker puts
    /// the code. At the lower cost, the simulator's test of long searches finds none that outlasts a turn.
    pub const HANDHELD_NODE_TIME: Duration = Duration::from_micros(6);

    /// The network's settings on the handheld, with the same table as [`Settings::HANDHELD`].
    pub const HANDHELD_NETWORK: Self = Self { depths: [2, 2, 2, 3], node_budget: 3000, ..Self::exact(2) };

    /// What the simulator charges for one of the network's nodes. `cargo xtask emulator` measures it, as the slope of
    /// the times of 300 moves over their nodes. The weights are read through the flash cache, so it moves by up to a
    /// tenth from one link of the firmware to the next.
    pub const HANDHELD_NETWORK_NODE_TIME: Duration = Duration::from_micros(165);

    /// The true expectimax: every new tile in every cell, to one depth.
    pub const fn exact(depth: u8) -> Self {
        Self { depths: [depth; 4], sample_cells: false, min_probability: 0.0, node_budget: u32::MAX }
    }

    /// The same settings, with one depth for every board.
    pub const fn with_depth(self, depth: u8) -> Self {
        Self { depths: [depth; 4], ..self }
    }

    /// The depth that a search of this board reaches unless it is stopped.
    pub fn depth_for(&self, board: Board) -> u8 {
        self.depth_with(board.empty_cells().count())
    }

    #[inline]
    pub(crate) fn depth_with(&self, empty_cells: usize) -> u8 {
        let [open, roomy, tight, crowded] = self.depths;
        let depth = match empty_cells {
            11.. => open,
            6.. => roomy,
            3.. => tight,
            _ => crowded,
        };
        depth.clamp(1, MAX_DEPTH)
    }
}
