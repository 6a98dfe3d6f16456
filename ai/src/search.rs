//! Expectimax with iterative deepening.

use twenty48_core::{Board, Direction};

use crate::{Entry, Evaluator, MAX_DEPTH, Packed, Settings, lowering::Lowering, table::Table};

const CHANCE_OF_TWO: f32 = 0.9;
const CHANCE_OF_FOUR: f32 = 0.1;
/// With [`Settings::sample_cells`], a board with more empty cells than this is sampled.
const MOST_UNSAMPLED_CELLS: u32 = 8;
const SAMPLED_CELLS: u32 = 6;
/// The most boards that an evaluator is handed at once: 4 cells, by 2 new tiles, by 4 pushes.
const BATCH: usize = 32;
const NODES_BETWEEN_POLLS: u32 = 256;
/// It takes two pushes for two paths to meet at one board, and the table saves work only if a third push follows.
const FIRST_DEPTH_WITH_TRANSPOSITIONS: u8 = 3;

/// [`search_while`] goes no deeper than this, which bounds its stack.
const DEEPEST_LEVEL: u8 = 12;

/// A legal move and what it is worth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RatedMove {
    /// The direction of the push.
    pub direction: Direction,
    /// The board after it, before the new tile.
    pub board: Board,
    /// The points that its merges add.
    pub gained: u32,
    /// Its expected value, on the evaluator's scale. If the evaluator counts points, this move's points are included.
    /// When the search had to halve the big tiles, they are the points of the halved tiles.
    pub value: f32,
}

/// What a search found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    moves: [RatedMove; 4],
    legal: usize,
    /// The deepest level that was finished, which the values come from.
    pub depth: u8,
    /// The work done, unfinished levels included. A node is a board after a push, whether judged or searched.
    pub nodes: u32,
}

impl Outcome {
    /// Every legal move, best first. Equal ones keep the order of [`Direction::ALL`].
    pub fn moves(&self) -> &[RatedMove] {
        &self.moves[..self.legal]
    }

    /// The move to make, unless the game is over.
    pub fn best(&self) -> Option<Direction> {
        self.moves().first().map(|best| best.direction)
    }

    /// The legal moves come from `twenty48-core`, so they are exact whatever the size of the tiles.
    fn unrated(board: Board) -> Self {
        let unused = RatedMove { direction: Direction::Up, board, gained: 0, value: 0.0 };
        let mut outcome = Self { moves: [unused; 4], legal: 0, depth: 0, nodes: 0 };
        for direction in Direction::ALL {
            if let Some(pushed) = board.push(direction) {
                let (board, gained) = (pushed.board, pushed.gained);
                outcome.moves[outcome.legal] = RatedMove { direction, board, gained, value: 0.0 };
                outcome.legal += 1;
            }
        }
        outcome
    }

    fn rate<E: Evaluator>(&mut self, depth: u8, values: [f32; 4], points: [u32; 4]) {
        self.depth = depth;
        for ((rated, value), points) in self.moves.iter_mut().zip(values).zip(points) {
            rated.value = with_points::<E>(value, points);
        }
    }

    /// An insertion sort: it is stable, and far smaller in flash than the library's.
    fn sort(&mut self) {
        for next in 1..self.legal {
            let place = self.moves[..next].iter().take_while(|ahead| ahead.value >= self.moves[next].value).count();
            for later in (place..next).rev() {
                self.moves.swap(later, later + 1);
            }
        }
    }
}

/// Rates every legal move, one level deeper at a time. Depth 1 judges the board right after each push.
///
/// `stop` is given the nodes so far, before depth 2 and then every 256 to 400 nodes. Once it returns true, the search
/// answers from the last level that it finished. Depth 1 always finishes.
pub fn search<E: Evaluator>(
    board: Board,
    evaluator: &E,
    settings: Settings,
    table: &mut [Entry],
    stop: &mut dyn FnMut(u32) -> bool,
) -> Outcome {
    let deepest = settings.depth_for(board);
    let table = if deepest >= FIRST_DEPTH_WITH_TRANSPOSITIONS { table } else { &mut [] };
    let mut search = Search::new(board, evaluator);
    let mut tree = Tree::new(evaluator, settings, Horizon::Moves, Table::wiped(table), stop, search.outcome.nodes);
    while search.outcome.depth < deepest && search.deepen(&mut tree) {}
    search.sorted()
}

/// Like [`search`], but goes on to each further level for as long as `go_on` asks for it, given the level before.
///
/// A new 4 uses up two of a level's moves, so every line of play ends at about the same tile sum. The rare lines with
/// 4s then cost little, and more lines meet in the table.
pub fn search_while<E: Evaluator>(
    board: Board,
    evaluator: &E,
    table: &mut [Entry],
    stop: &mut dyn FnMut(u32) -> bool,
    mut go_on: impl FnMut(&Outcome) -> bool,
) -> Outcome {
    let (mut search, settings) = (Search::new(board, evaluator), Settings::exact(MAX_DEPTH));
    let mut tree = Tree::new(evaluator, settings, Horizon::TileSum, Table::wiped(&mut []), stop, search.outcome.nodes);
    let mut unused = table;
    while search.outcome.legal > 0 && search.outcome.depth < DEEPEST_LEVEL && go_on(&search.sorted()) {
        if search.outcome.depth + 1 >= FIRST_DEPTH_WITH_TRANSPOSITIONS {
            // Wiping a large table takes longer than a shallow search, so each level takes a part that suits its size.
            let wanted = (search.outcome.nodes as usize).min(unused.len() / 2);
            let (part, rest) = core::mem::take(&mut unused).split_at_mut(wanted);
            (tree.table, unused) = (Table::wiped(part), rest);
        }
        if !search.deepen(&mut tree) {
            break;
        }
    }
    search.sorted()
}

/// The first moves of a search, and their values at the deepest level so far.
struct Search {
    outcome: Outcome,
    /// The lowered board after each move.
    roots: [Packed; 4],
    /// The points of each move on the lowered board.
    points: [u32; 4],
}

impl Search {
    /// Rates the moves at depth 1. An evaluator does not know that a board is lost, so that is checked here.
    fn new<E: Evaluator>(board: Board, evaluator: &E) -> Self {
        let mut outcome = Outcome::unrated(board);
        let lowering = Lowering::new(outcome.moves().iter().map(|rated| rated.board), evaluator.largest_exponent());
        let roots = outcome.moves.map(|rated| lowering.pack(rated.board));
        let points = outcome.moves.map(|rated| lowering.points(board, rated.direction, rated.gained));
        let mut values = [0.0; 4];
        evaluator.values(&roots[..outcome.legal], &mut values[..outcome.legal]);
        for (value, &root) in values.iter_mut().zip(&roots[..outcome.legal]) {
            if ends_game(root) {
                *value = E::LOST;
            }
        }
        outcome.rate::<E>(1, values, points);
        outcome.nodes = outcome.legal as u32;
        Self { outcome, roots, points }
    }

    /// Rates the moves one level deeper, and returns whether that level was finished.
    fn deepen<E: Evaluator>(&mut self, tree: &mut Tree<E>) -> bool {
        let depth = self.outcome.depth + 1;
        let values = tree.deepen(&self.roots[..self.outcome.legal], depth);
        self.outcome.nodes = tree.nodes;
        values.inspect(|&values| self.outcome.rate::<E>(depth, values, self.points)).is_some()
    }

    fn sorted(&self) -> Outcome {
        let mut outcome = self.outcome;
        outcome.sort();
        outcome
    }
}

/// Where a line of play ends.
#[derive(Clone, Copy, PartialEq)]
enum Horizon {
    /// After as many moves as the level and the settings allow.
    Moves,
    /// Once its new tiles add up to as much as the level's would if all were 2s.
    TileSum,
}

/// The search below the first push. Its methods return `None` once it is stopped.
struct Tree<'a, E> {
    evaluator: &'a E,
    settings: Settings,
    horizon: Horizon,
    table: Table<'a>,
    stop: &'a mut dyn FnMut(u32) -> bool,
    /// The depth of the level under way.
    level: u8,
    nodes: u32,
    next_poll: u32,
}

impl<'a, E: Evaluator> Tree<'a, E> {
    fn new(
        evaluator: &'a E,
        settings: Settings,
        horizon: Horizon,
        table: Table<'a>,
        stop: &'a mut dyn FnMut(u32) -> bool,
        nodes: u32,
    ) -> Self {
        Self { evaluator, settings, horizon, table, stop, level: 1, nodes, next_poll: 0 }
    }

    fn deepen(&mut self, roots: &[Packed], depth: u8) -> Option<[f32; 4]> {
        self.level = depth;
        let mut values = [0.0; 4];
        for (value, &root) in values.iter_mut().zip(roots) {
            *value = self.expected(root, depth - 1, 1.0)?;
        }
        Some(values)
    }

    /// The mean, over the new tiles that may follow a push, of the best play for `depth` more moves, at least 1.
    fn expected(&mut self, board: Packed, depth: u8, probability: f32) -> Option<f32> {
        if self.must_stop() {
            return None;
        }
        let slot = self.table.slot(board);
        if let Some(value) = self.table.get(slot, board, depth) {
            return Some(value);
        }
        let (cells, count) = self.cells_to_try(board);
        let share = 1.0 / count as f32;
        let mut sum = 0.0;
        if depth == 1 {
            sum = self.sum_judged(board, cells);
        } else {
            let after_four = depth - u8::from(self.horizon == Horizon::TileSum);
            for [with_two, with_four] in new_tiles(board, cells) {
                sum += CHANCE_OF_TWO * self.best(with_two, depth, probability * share * CHANCE_OF_TWO)?;
                sum += CHANCE_OF_FOUR * self.best(with_four, after_four, probability * share * CHANCE_OF_FOUR)?;
            }
        }
        self.table.put(slot, board, depth, sum * share);
        Some(sum * share)
    }

    /// The value of the best move, with `depth` moves to go.
    fn best(&mut self, board: Packed, depth: u8, probability: f32) -> Option<f32> {
        let mut best = None;
        for push in board.pushes() {
            if push.board != board {
                self.nodes += 1;
                let value = if probability < self.settings.min_probability || self.is_deep_enough(push.board, depth) {
                    self.evaluator.value(push.board)
                } else {
                    self.expected(push.board, depth - 1, probability)?
                };
                let value = with_points::<E>(value, push.gained);
                best = Some(best.map_or(value, |best| larger(best, value)));
            }
        }
        Some(best.unwrap_or(E::LOST - E::LOST_SOONER * f32::from(depth - 1)))
    }

    /// Whether this line of play ends at `board`, which a move with `depth` to go produced. It ends early when the
    /// board has so many empty cells that the settings ask for no more moves than the line has made.
    fn is_deep_enough(&self, board: Packed, depth: u8) -> bool {
        if self.horizon == Horizon::TileSum {
            return depth == 1;
        }
        let (moves_made, empty_after_new_tile) = (self.level - depth + 1, board.empty_count() - 1);
        moves_made >= self.settings.depth_with(empty_after_new_tile as usize)
    }

    /// The last level, where nearly all the time goes: the sum over `cells` of the mean value of the best last move.
    // Not inlined, so that the batch is on the stack once and not at every level.
    #[inline(never)]
    fn sum_judged(&mut self, board: Packed, cells: u64) -> f32 {
        let (mut leaves, mut gains, mut values) = ([Packed(0); BATCH], [0; BATCH], [0.0; BATCH]);
        // For each leaf, which board of the batch it was pushed from.
        let mut parents = [0; BATCH];
        let (mut boards, mut sum) = (new_tiles(board, cells), 0.0);
        loop {
            let (mut len, mut parent) = (0, 0);
            for pair in boards.by_ref().take(BATCH / 8) {
                for board in pair {
                    // Whether a push is a move is hard to predict, so each is written, and only moves advance `len`.
                    for push in board.pushes() {
                        (leaves[len], parents[len]) = (push.board, parent);
                        gains[len] = if E::COUNTS_POINTS { push.gained } else { 0 };
                        len += usize::from(push.board != board);
                    }
                    parent += 1;
                }
            }
            if parent == 0 {
                return sum;
            }
            self.nodes += len as u32;
            self.evaluator.values(&leaves[..len], &mut values[..len]);
            let mut best = [f32::MIN; BATCH / 4];
            for leaf in 0..len {
                best[parents[leaf]] = larger(best[parents[leaf]], with_points::<E>(values[leaf], gains[leaf]));
            }
            for (&best, chance) in best[..parent].iter().zip([CHANCE_OF_TWO, CHANCE_OF_FOUR].into_iter().cycle()) {
                sum += chance * if best == f32::MIN { E::LOST } else { best };
            }
        }
    }

    /// The cells in which to try a new tile, and how many they are. A push always leaves one.
    fn cells_to_try(&self, board: Packed) -> (u64, u32) {
        let (mut empty, count) = (board.empty_cells(), board.empty_count());
        if !self.settings.sample_cells || count <= MOST_UNSAMPLED_CELLS {
            return (empty, count);
        }
        // Picks evenly spread cells with Bresenham's line algorithm, starting half a step in.
        let (mut sample, mut owed) = (0, count / 2);
        while empty != 0 {
            let cell = empty & empty.wrapping_neg();
            empty ^= cell;
            owed += SAMPLED_CELLS;
            if owed >= count {
                owed -= count;
                sample |= cell;
            }
        }
        (sample, SAMPLED_CELLS)
    }

    fn must_stop(&mut self) -> bool {
        if self.nodes < self.next_poll {
            return false;
        }
        self.next_poll = self.nodes.saturating_add(NODES_BETWEEN_POLLS);
        self.nodes >= self.settings.node_budget || (self.stop)(self.nodes)
    }
}

/// Whether no move is left after this push, whichever new tile follows it.
fn ends_game(board: Packed) -> bool {
    let is_stuck = |board: Packed| board.pushes().iter().all(|push| push.board == board);
    board.empty_count() == 1 && new_tiles(board, board.empty_cells()).flatten().all(is_stuck)
}

/// For each cell of a set, the board with a 2 there and the board with a 4.
#[inline]
fn new_tiles(board: Packed, mut cells: u64) -> impl Iterator<Item = [Packed; 2]> {
    core::iter::from_fn(move || {
        let two = cells & cells.wrapping_neg();
        cells ^= two;
        (two != 0).then_some([Packed(board.0 | two), Packed(board.0 | two << 1)])
    })
}

#[inline]
fn with_points<E: Evaluator>(value: f32, gained: u32) -> f32 {
    if E::COUNTS_POINTS { value + gained as f32 } else { value }
}

/// `f32::max` is a library call on the handheld, for the sake of NaN, which no evaluator gives.
#[inline]
fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
