//! Chooses the boards that drills start from. A drill is a short run from a board that was met before.
//!
//! Whole games spend almost all their moves in safety, and reach the crowded boards before a 32768 for a few moves in a
//! hundred thousand. Drills start most often at the tile sums where runs are lost, which is where the score is decided.

use rand::{RngExt, rngs::SmallRng};
use twenty48_ai::Packed;
use twenty48_engines::baseline::Standing;

use crate::tiles::{after_random_moves, has_largest_in_corner, new_board};

/// A stage is a range of tile sums of this width, which takes about 116 moves to cross.
const STAGE_SUM: u32 = 256;
const STAGES: usize = 32_768 / STAGE_SUM as usize;
const BOARDS_A_STAGE: usize = 64;
const DRILL_MOVES: usize = 512;
/// A drill from a stage meets the danger of about this many stages.
const STAGES_A_DRILL: usize = 4;
/// A stage in which nothing is lost is drilled as if this share of its drills were.
const LEAST_DANGER: f32 = 0.002;
const DRILLS_BETWEEN_PLANS: u32 = 256;
/// At each plan the counts shrink by this factor, so that they follow the network as it improves.
const FADING: f32 = 0.995;

/// One drill in this many starts after some random moves, so that the network also learns the boards that people bring.
const CARELESS_EVERY: u32 = 16;
const MOST_CARELESS_MOVES: u32 = 40;
const CARELESS_DRILL_MOVES: usize = 64;
/// Careless drills start below a tile sum of 8192, and mostly far below.
const CARELESS_STAGES: f32 = 32.0;

/// Where a drill starts, and how long it may last.
pub(crate) struct Drill {
    pub board: Packed,
    pub moves: usize,
    /// Whether random moves made the board. Such a drill says nothing of the network's own games.
    pub careless: bool,
}

#[derive(Clone, Default)]
struct Stage {
    /// Recent boards on which runs entered it.
    boards: Vec<Packed>,
    passed: f32,
    lost: f32,
    /// The sum of how often to drill this stage and each before it.
    shares_so_far: f32,
}

pub(crate) struct Drills {
    stages: Vec<Stage>,
    chosen: u32,
}

pub(crate) fn stage_of(board: Packed) -> usize {
    ((Standing::of(board).sum / STAGE_SUM) as usize).min(STAGES - 1)
}

impl Drills {
    pub fn new() -> Self {
        Self { stages: vec![Stage::default(); STAGES], chosen: 0 }
    }

    /// Notes that a run left stage `from`, and entered another on `board`.
    pub fn passed(&mut self, from: usize, board: Packed, random: &mut SmallRng) {
        self.stages[from].passed += 1.0;
        // Each stage's boards come from the drills of the one before, so a poor arrangement would be handed on.
        if !has_largest_in_corner(board) {
            return;
        }
        let boards = &mut self.stages[stage_of(board)].boards;
        if boards.len() < BOARDS_A_STAGE {
            boards.push(board);
        } else {
            boards[random.random_range(0..BOARDS_A_STAGE)] = board;
        }
    }

    pub fn lost(&mut self, stage: usize) {
        self.stages[stage].lost += 1.0;
    }

    /// The next drill. None starts beyond `largest_sum`, where a search would lower the board.
    pub fn next(&mut self, largest_sum: u32, random: &mut SmallRng) -> Drill {
        if self.chosen.is_multiple_of(DRILLS_BETWEEN_PLANS) {
            self.plan((largest_sum / STAGE_SUM) as usize);
        }
        self.chosen = self.chosen.wrapping_add(1);
        let draw = random.random::<f32>();
        if self.chosen.is_multiple_of(CARELESS_EVERY) {
            let board = self.board_from((draw * draw * CARELESS_STAGES) as usize, random);
            let board = after_random_moves(board, random.random_range(1..=MOST_CARELESS_MOVES), random);
            return Drill { board, moves: CARELESS_DRILL_MOVES, careless: true };
        }
        let share = draw * self.stages[STAGES - 1].shares_so_far;
        let stage = self.stages.partition_point(|stage| stage.shares_so_far < share);
        Drill { board: self.board_from(stage, random), moves: DRILL_MOVES, careless: false }
    }

    /// No run enters the first stage, so its drills start from a new board.
    fn board_from(&self, stage: usize, random: &mut SmallRng) -> Packed {
        match &self.stages[stage].boards[..] {
            [] => new_board(random),
            boards => boards[random.random_range(0..boards.len())],
        }
    }

    /// Drills each stage in proportion to the square root of its danger.
    fn plan(&mut self, useful_stages: usize) {
        let mut shares = 0.0;
        for at in 0..STAGES {
            let ahead = self.stages[at..].iter().take(STAGES_A_DRILL);
            let danger: f32 = ahead.map(|stage| stage.lost / (stage.lost + stage.passed + 1.0)).sum();
            let stage = &mut self.stages[at];
            if at == 0 || (at < useful_stages && !stage.boards.is_empty()) {
                shares += (danger + LEAST_DANGER).sqrt();
            }
            (stage.shares_so_far, stage.passed, stage.lost) = (shares, stage.passed * FADING, stage.lost * FADING);
        }
    }
}
