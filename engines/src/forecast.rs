//! Forecasts what the default engine really achieves after a move, from the move's value and a fit to real playouts.
//!
//! A game is cut into *stretches* of 1024 in tile sum. Each ends on a calm board, soon after its large merges. A move's
//! *health* is its value over the value that it would have if the stretch were sure to be passed. A [`Curve`] turns
//! health into the real chance of passing this stretch, and measured rates cover the stretches that follow.
//! Those rates are for healthy boards. Poor health often outlasts its stretch, so [`Lasting`] lowers them.

use std::ops::Range;

use twenty48_ai::{Lowering, RatedMove};
use twenty48_core::{Board, Direction, Tile};

pub use crate::{
    curve::{Condition, Curve},
    lasting::Lasting,
};
use crate::{
    curve::{DOOMED, SUREST},
    large_tiles::{is_in_order, strays},
    odds::{RISK_TILES, risk, run_of_merges},
};

const STRETCH_SUM: u32 = 1024;
/// The stretches that are measured, which end with the merge to 32768.
pub const STRETCHES: usize = 32;
/// There is a curve for each number of tiles of 1024 or more that a stretch has to keep: 0 to 3 in an early stretch, and
/// 1 to 5 in a later one.
pub const CURVES: usize = 9;
/// The numbers that a weights file holds for a fit.
pub const FIT_NUMBERS: usize = Stretch::NUMBERS * STRETCHES + Curve::NUMBERS * CURVES;
/// The stretches before 8192. They have curves of their own, since their boards in danger are mostly those of people.
pub const EARLY_STRETCHES: u32 = 8;
/// A stretch ends this far past a multiple of 1024.
const CALM_SUM: u32 = 288;
/// From this far past that multiple, a board is judged by the next stretch, since its own is too nearly over to test it.
const HANDOVER_SUM: u32 = 128;
/// The points that the small tiles of a calm board have scored, roughly.
const CALM_POINTS: f32 = 1900.0;
/// A new tile is a 4 once in ten, and such a 4 scored no points. This is that loss for each unit of tile sum.
const FOURS_DISCOUNT: f32 = 0.4 / 2.2;
/// No forecast looks further ahead than this many stretches.
const MOST_STRETCHES: u32 = 128;
/// Beyond the fit, each further large tile is taken to make a stretch as hard as this many. The built-in network passed
/// the last stretch before 65536 in 2 of 240 playouts, and passes the last before 32768 in 7 of 10.
const STRETCHES_A_TILE: i32 = 13;

/// What happens if the default engine takes over after a move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Forecast {
    /// From 0 to 1: how often it makes the [`target`] of the board before the move.
    pub chance: f32,
    /// The points that it scores on average, this move's included.
    pub points: f32,
}

/// The next tile to aim for: twice the board's largest, at least 2048 and at most 131072.
pub fn target(board: Board) -> Tile {
    let exponent = board.max_tile().map_or(0, Tile::exponent) + 1;
    Tile::from_exponent(exponent.clamp(11, 17)).expect("2048 to 131072 are tiles")
}

/// How the default engine fares with one network.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fit {
    /// What was measured in each stretch.
    pub stretches: [Stretch; STRETCHES],
    /// The curves, by [`curve_of`].
    pub curves: [Curve; CURVES],
}

/// How the default engine fares in one stretch of its own games.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stretch {
    /// The share of playouts that reach its end.
    pub passed: f32,
    /// The mean points of those that do not.
    pub lost_points: f32,
    /// The mean value of the best move at its end.
    pub end_value: f32,
    /// What poor health in it costs later, if the large tiles are [in order](Condition::is_in_order).
    pub in_order: Lasting,
    /// The same if they are not. They then tend to stay so until they merge, and the game is often lost on the way.
    pub out_of_order: Lasting,
}

impl Stretch {
    const NUMBERS: usize = 7;

    fn to_numbers(self) -> [f32; Self::NUMBERS] {
        let Self { passed, lost_points, end_value, in_order, out_of_order } = self;
        [passed, lost_points, end_value, in_order.loss, in_order.power, out_of_order.loss, out_of_order.power]
    }

    /// `None` if a number is out of its range.
    fn from_numbers(numbers: [f32; Self::NUMBERS]) -> Option<Self> {
        let [passed, lost_points, end_value, ..] = numbers;
        let [in_order, out_of_order] = [3, 5].map(|at| Lasting { loss: numbers[at], power: numbers[at + 1] });
        let shares = [passed, in_order.loss, out_of_order.loss];
        let is_sound = numbers.iter().all(|&number| number >= 0.0) && shares.iter().all(|&share| share <= 1.0);
        is_sound.then_some(Self { passed, lost_points, end_value, in_order, out_of_order })
    }
}

/// The stretch by which a board with this tile sum is judged.
pub fn stretch_of(sum: u32) -> u32 {
    sum.saturating_sub(HANDOVER_SUM) / STRETCH_SUM
}

/// The tile sum at which a stretch ends.
pub fn end_of(stretch: u32) -> u32 {
    (stretch + 1) * STRETCH_SUM + CALM_SUM
}

/// The stretches after this one in its *climb*, which ends with the merge to a new largest tile, of 2048 or more.
pub fn rest_of_climb(stretch: u32) -> Range<u32> {
    stretch + 1..(stretch + 1).next_power_of_two().max(2)
}

/// The place of a stretch's curve in [`Fit::curves`].
pub fn curve_of(stretch: u32) -> usize {
    let first = if stretch < EARLY_STRETCHES { 0 } else { EARLY_STRETCHES.ilog2() };
    ((first + stretch.count_ones()) as usize).min(CURVES - 1)
}

/// The sum of a board's tiles.
pub fn tile_sum(board: Board) -> u32 {
    sum_of(board.exponents())
}

impl Fit {
    /// The numbers that a weights file holds.
    pub fn to_numbers(&self) -> Vec<f32> {
        let stretches = self.stretches.iter().flat_map(|one| one.to_numbers());
        stretches.chain(self.curves.iter().flat_map(|one| one.to_numbers())).collect()
    }

    /// The inverse of [`Fit::to_numbers`], or `None` if they are not a fit.
    pub(crate) fn from_numbers(numbers: &[f32]) -> Option<Self> {
        let (stretches, curves) = <&[f32; FIT_NUMBERS]>::try_from(numbers).ok()?.split_at(Stretch::NUMBERS * STRETCHES);
        let stretches = stretches.as_chunks().0.iter().map(|&one| Stretch::from_numbers(one));
        let stretches = stretches.collect::<Option<Vec<_>>>()?.try_into().ok()?;
        let curves = <[_; CURVES]>::try_from(curves.as_chunks::<{ Curve::NUMBERS }>().0).ok()?;
        let is_sound = curves.iter().flatten().all(|&number| number > DOOMED);
        is_sound.then(|| Self { stretches, curves: curves.map(Curve::from_numbers) })
    }

    /// How a move leaves the board, for a network that lowers boards beyond `largest_exponent`.
    pub fn condition(&self, largest_exponent: u8, board: Board, rated: &RatedMove) -> Condition {
        let survives = (1.0 - risk(rated.board, RISK_TILES) as f32).max(0.0);
        let health = self.health(largest_exponent, board, rated) / survives.max(f32::EPSILON);
        Condition {
            survives,
            health,
            strays: strays(rated.board),
            is_in_order: is_in_order(rated.board),
            is_ripe: is_ripe(board),
        }
    }

    fn health(&self, largest_exponent: u8, board: Board, rated: &RatedMove) -> f32 {
        // The value is that of the lowered board, so it is held against what that board could be worth.
        let lowering = Lowering::for_moves(board, largest_exponent);
        let after = lowering.pack(rated.board).exponents();
        let stretch = stretch_of(sum_of(after));
        let points = |direction, gained| lowering.points(board, direction, gained);
        let if_sure = points_to_end(stretch, after) + points(rated.direction, rated.gained) as f32;
        // A merge that is ready scores even if the game is lost right after it, so it is no sign of health.
        let ready = merges_ready(board, points);
        (rated.value - ready) / (if_sure + self.like(stretch).end_value - ready).max(1.0)
    }

    /// The chance of passing every stretch from a board's own up to `end`, which is not included.
    pub fn chance_until(&self, end: u32, board: Board, condition: Condition) -> f32 {
        let stretch = stretch_of(tile_sum(board));
        let left = if stretch + 1 < end { self.share_left(stretch, condition) } else { 1.0 };
        self.passes(stretch, condition) * left * self.healthy_chance(stretch + 1..end)
    }

    /// The chance of passing some stretches, from a healthy board at their start.
    pub fn healthy_chance(&self, stretches: Range<u32>) -> f32 {
        stretches.map(|stretch| self.like(stretch).passed.min(SUREST)).product()
    }

    /// The chance of passing a board's own stretch.
    pub fn passes(&self, stretch: u32, condition: Condition) -> f32 {
        // A lowered board hides that there are more large tiles than any curve knows, until they are ready to merge.
        let has_room = if condition.is_ripe { 1.0 } else { self.room_in(stretch) };
        has_room * self.curves[curve_of(stretch)].chance(condition)
    }

    /// The share of a healthy board's chance in the rest of its [climb](rest_of_climb) that is left to this one.
    fn share_left(&self, stretch: u32, condition: Condition) -> f32 {
        let Stretch { in_order, out_of_order, .. } = self.like(stretch);
        let [in_order, out_of_order] = [in_order, out_of_order].map(|lasting| lasting.share_left(condition.health));
        if condition.is_in_order { in_order } else { out_of_order.min(in_order) }
    }

    pub(crate) fn forecast(&self, largest_exponent: u8, board: Board, rated: &RatedMove) -> Forecast {
        let (stretch, goal) = (stretch_of(tile_sum(board)), target(board));
        let condition = self.condition(largest_exponent, board, rated);
        let chance = if rated.board.max_tile() >= Some(goal) {
            1.0
        } else {
            let by_merges = SUREST * run_of_merges(rated.board, goal).min(1.0) as f32;
            self.chance_until(goal.value() / STRETCH_SUM, board, condition).max(by_merges)
        };

        let (passes, left) = (self.passes(stretch, condition), self.share_left(stretch, condition));
        let if_passed = points_to_end(stretch, board.exponents()) + self.points_after(stretch, left);
        let most_if_lost = merges_ready(board, |_, gained| gained) + self.like(stretch).lost_points.max(CALM_POINTS);
        let if_lost = rated.value.min(most_if_lost).min(if_passed);
        Forecast { chance, points: (passes * if_passed + (1.0 - passes) * if_lost).max(rated.gained as f32) }
    }

    /// The mean points that the engine scores from the calm board that ends a stretch. Each later stretch of its climb
    /// bears an equal part of the `share_left`.
    fn points_after(&self, ended: u32, share_left: f32) -> f32 {
        let (first, climb) = (ended + 1, rest_of_climb(ended));
        let left_in_each = share_left.powf(1.0 / climb.len().max(1) as f32);
        let (mut alive, mut points, mut stretch) = (1.0, 0.0, first);
        while alive > 1e-4 && stretch < first + MOST_STRETCHES {
            let Stretch { passed, lost_points, .. } = self.like(stretch);
            let passed = if climb.contains(&stretch) { passed * left_in_each } else { passed };
            let across = points_at_end(stretch) - points_at_end(stretch - 1) - FOURS_DISCOUNT * STRETCH_SUM as f32;
            points += alive * (passed * across + (1.0 - passed) * lost_points);
            (alive, stretch) = (alive * passed, stretch + 1);
        }
        points
    }

    /// A stretch, or for one beyond 32768 an extrapolation from the measured one that a search lowers it to.
    fn like(&self, stretch: u32) -> Stretch {
        let measured = self.stretches[lowered(stretch).0];
        Stretch { passed: measured.passed * self.room_in(stretch), ..measured }
    }

    /// The share of the chance of passing a stretch that is left, given the large tiles that no measured one has.
    fn room_in(&self, stretch: u32) -> f32 {
        let (measured, more_tiles) = lowered(stretch);
        self.stretches[measured].passed.powi(STRETCHES_A_TILE.pow(more_tiles) - 1)
    }
}

/// The measured stretch that a search lowers a stretch to, and how many large tiles fewer that one has.
fn lowered(mut stretch: u32) -> (usize, u32) {
    while stretch >= STRETCHES as u32 {
        let unused = !stretch & ((1 << stretch.ilog2()) - 1);
        let Some(gap) = unused.checked_ilog2() else {
            return (STRETCHES - 1, stretch.ilog2() + 1 - STRETCHES.ilog2());
        };
        stretch = stretch >> (gap + 1) << gap | stretch & ((1 << gap) - 1);
    }
    (stretch as usize, 0)
}

/// Whether the tiles already add up to the large ones that end their stretch.
fn is_ripe(board: Board) -> bool {
    tile_sum(board) >= (stretch_of(tile_sum(board)) + 1) * STRETCH_SUM
}

/// The most that one move scores, by `points` of its direction and its real gain.
fn merges_ready(board: Board, points: impl Fn(Direction, u32) -> u32) -> f32 {
    let of_move = |direction| Some(points(direction, board.push(direction)?.gained));
    Direction::ALL.into_iter().filter_map(of_move).max().unwrap_or(0) as f32
}

fn sum_of(exponents: [u8; 16]) -> u32 {
    exponents.iter().map(|exponent| (1 << exponent) & !1).sum()
}

/// The points that it takes to make a tile from 2s.
fn points_in(exponent: u32) -> f32 {
    exponent.saturating_sub(1) as f32 * (1_u32 << exponent) as f32
}

/// The points in the tiles at a stretch's end. The large ones are the binary digits of their sum.
fn points_at_end(stretch: u32) -> f32 {
    let large = (stretch + 1) * STRETCH_SUM;
    (0..u32::BITS).filter(|exponent| large >> exponent & 1 == 1).map(points_in).sum::<f32>() + CALM_POINTS
}

/// The points between a board and the end of its stretch.
fn points_to_end(stretch: u32, exponents: [u8; 16]) -> f32 {
    let so_far: f32 = exponents.iter().map(|&exponent| points_in(exponent.into())).sum();
    points_at_end(stretch) - so_far - FOURS_DISCOUNT * (end_of(stretch) - sum_of(exponents)) as f32
}
