//! One thread's self-play: it plays many games side by side, and learns from each when it ends, last move first.
//!
//! A move waits on about a hundred reads from all over memory. With games side by side, the reads of the next game are
//! under way while this one's are added up.

use std::array;

use rand::{SeedableRng, rngs::SmallRng};
use twenty48_ai::{Packed, PackedPush};
use twenty48_engines::features::{Finder, Kernel};

use crate::{
    drills::{Drills, stage_of},
    model::{Found, Model},
    tally::Tally,
    tiles::{has_16384_off_corner, has_largest_in_corner, largest, new_board, with_new_tile},
};

const GAMES_AT_ONCE: usize = 16;
/// While one game moves, weights are prefetched for the game this many places after it.
const GAMES_AHEAD: usize = 2;
/// While one board is learned from, weights are prefetched for the board this many steps after it.
const BOARDS_AHEAD: usize = 4;
/// The share of a board's target that comes from later targets and not from the next board's value.
const LAMBDA: f32 = 0.5;
/// With drills, this many of a thread's games are still whole ones, which give the learning curve.
const WHOLE_GAMES: usize = 2;

/// The points by which a guided player prefers a move that leaves the largest tile in a corner.
const CORNER_BONUS: f32 = 10_000.0;

/// With drills, a move counts this many points less if it leaves a 16384 away from the corners. Play at depth 1 lives
/// longest with that tile beside a corner, from where no search can make a 32768.
const OFF_CORNER_PENALTY: f32 = 20.0;

/// How a player learns.
#[derive(Clone, Copy)]
pub(crate) struct Lesson {
    pub rate: f32,
    pub restarts: u32,
    pub drills: bool,
    /// Whether the player is steered toward keeping its largest tile in a corner.
    pub guided: bool,
    pub largest_exponent: u8,
}

/// The moves from a new board, a restart or the start of a drill, until no move is left or the drill is over.
#[derive(Default)]
struct Run {
    moves: Vec<PackedPush>,
    /// How many runs of its game came before it.
    restarts: u32,
    /// How many moves it may have, if it is a drill.
    limit: Option<usize>,
    /// The stage that it is in, if the drills are to learn from it.
    stage: Option<usize>,
}

pub(crate) struct Player {
    random: SmallRng,
    boards: [Packed; GAMES_AT_ONCE],
    runs: [Run; GAMES_AT_ONCE],
    drills: Drills,
}

/// Plays until it has learned from at least `moves` moves.
pub(crate) struct Play<'a> {
    pub player: &'a mut Player,
    pub model: &'a Model,
    pub lesson: Lesson,
    pub moves: u64,
}

impl Kernel for Play<'_> {
    type Output = Tally;

    #[inline(always)]
    fn run(self, finder: impl Finder) -> Tally {
        let Self { player, model, lesson, moves } = self;
        let mut tally = Tally::default();
        let mut found = [[Found::default(); 4]; GAMES_AHEAD + 2];
        while tally.moves < moves {
            let mut ended = player.move_all(finder, model, lesson.guided, &mut found);
            while ended != 0 {
                let game = ended.trailing_zeros() as usize;
                ended &= ended - 1;
                if lesson.rate > 0.0 {
                    learn_backward(finder, model, &player.runs[game], lesson);
                }
                player.start_next(game, lesson, &mut tally);
            }
        }
        tally
    }
}

impl Player {
    pub fn new(seed: u64) -> Self {
        let mut random = SmallRng::seed_from_u64(seed);
        let boards = array::from_fn(|_| new_board(&mut random));
        Self { boards, random, runs: Default::default(), drills: Drills::new() }
    }

    /// Makes the best move of each game. Returns a bit for each run that has ended.
    #[inline(always)]
    fn move_all(
        &mut self,
        finder: impl Finder,
        model: &Model,
        guided: bool,
        found: &mut [[Found; 4]; GAMES_AHEAD + 2],
    ) -> u32 {
        // With the arrays in this shape, the compiler vectorises the pushes across games.
        let (mut pushed, mut gained) = ([[Packed(0); GAMES_AT_ONCE]; 4], [[0; GAMES_AT_ONCE]; 4]);
        let mut legal = [0_u32; GAMES_AT_ONCE];
        for (game, board) in self.boards.into_iter().enumerate() {
            for (direction, push) in board.pushes().iter().enumerate() {
                (pushed[direction][game], gained[direction][game]) = (model.known(push.board), push.gained);
                legal[game] |= u32::from(push.board != board) << direction;
            }
        }
        let mut ended = 0;
        for ahead in 0..GAMES_AT_ONCE + GAMES_AHEAD {
            if ahead < GAMES_AT_ONCE {
                for direction in bits(legal[ahead]) {
                    model.prepare_value(finder, pushed[direction][ahead], &mut found[ahead % found.len()][direction]);
                }
            }
            let Some(game) = ahead.checked_sub(GAMES_AHEAD) else { continue };
            let (mut best, mut best_value) = (0, f32::MIN);
            for direction in bits(legal[game]) {
                let mut value = gained[direction][game] as f32 + model.value(&found[game % found.len()][direction]);
                if guided && has_largest_in_corner(pushed[direction][game]) {
                    value += CORNER_BONUS;
                }
                best = std::hint::select_unpredictable(value > best_value, direction, best);
                best_value = best_value.max(value);
            }
            let push = PackedPush { board: pushed[best][game], gained: gained[best][game] };
            ended |= u32::from(legal[game] == 0 || self.make_move(game, push)) << game;
        }
        ended
    }

    /// Returns whether the move was the last of a drill.
    #[inline(always)]
    fn make_move(&mut self, game: usize, push: PackedPush) -> bool {
        let (run, board) = (&mut self.runs[game], with_new_tile(push.board, &mut self.random));
        run.moves.push(push);
        self.boards[game] = board;
        if let Some(stage) = run.stage.filter(|&stage| stage != stage_of(board)) {
            self.drills.passed(stage, board, &mut self.random);
            run.stage = Some(stage_of(board));
        }
        run.is_cut_short()
    }

    /// Counts a run that has ended, and starts the next. A restart is from the middle of the run, so that late boards
    /// get enough training.
    fn start_next(&mut self, game: usize, lesson: Lesson, tally: &mut Tally) {
        let (run, random) = (&mut self.runs[game], &mut self.random);
        tally.moves += run.moves.len() as u64;
        if run.restarts == 0 && run.limit.is_none() {
            // A network with a baseline has turned any 32768 into a 16384, so only its points show that it was made.
            let made_32768 = run.moves.iter().any(|push| push.gained >> Packed::MAX_EXPONENT != 0);
            let largest = if made_32768 { Packed::MAX_EXPONENT } else { largest(self.boards[game]) };
            tally.add_game(run.moves.iter().map(|push| u64::from(push.gained)).sum(), largest);
        }
        if let Some(stage) = run.stage.filter(|_| !run.is_cut_short()) {
            self.drills.lost(stage);
        }
        // A search halves the tiles of any larger board, so those need no training.
        let useful = run.moves.partition_point(|push| largest(push.board) <= lesson.largest_exponent);
        let (board, restarts, limit, careless) = if lesson.drills && game >= WHOLE_GAMES {
            let drill = self.drills.next(2 << lesson.largest_exponent, random);
            (drill.board, 0, Some(drill.moves), drill.careless)
        } else if run.restarts < lesson.restarts && useful > 0 {
            (with_new_tile(run.moves[useful / 2].board, random), run.restarts + 1, None, false)
        } else {
            (new_board(random), 0, None, false)
        };
        self.boards[game] = board;
        (run.restarts, run.limit, run.stage) = (restarts, limit, (lesson.drills && !careless).then(|| stage_of(board)));
        run.moves.clear();
    }
}

impl Run {
    /// Whether it is a drill that has had all its moves, and so was not lost.
    #[inline(always)]
    fn is_cut_short(&self) -> bool {
        self.limit == Some(self.moves.len())
    }
}

/// Moves the value of each board of a run toward its λ-return, last board first.
#[inline(always)]
fn learn_backward(finder: impl Finder, model: &Model, run: &Run, lesson: Lesson) {
    let mut found = [Found::default(); 2 * BOARDS_AHEAD];
    let (mut moves, mut target) = (&run.moves[..], 0.0);
    if let Some((last, before)) = moves.split_last().filter(|_| run.is_cut_short()) {
        // The network's own value stands in for the rest of the game.
        model.prepare_value(finder, last.board, &mut found[0]);
        (moves, target) = (before, last.gained as f32 + model.value(&found[0]));
    }
    let from_end = |count: usize| moves[moves.len() - 1 - count];
    for ahead in 0..moves.len() + BOARDS_AHEAD {
        if ahead < moves.len() {
            model.prepare_learning(finder, from_end(ahead).board, &mut found[ahead % (2 * BOARDS_AHEAD)]);
        }
        let Some(count) = ahead.checked_sub(BOARDS_AHEAD) else { continue };
        let value = model.learn(&found[count % found.len()], target, lesson.rate);
        let PackedPush { board, gained } = from_end(count);
        let penalty = if lesson.drills && has_16384_off_corner(board) { OFF_CORNER_PENALTY } else { 0.0 };
        target = gained as f32 - penalty + LAMBDA * target + (1.0 - LAMBDA) * value;
    }
}

#[inline(always)]
fn bits(mut set: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize % 4);
        set &= set.wrapping_sub(1);
        lowest
    })
}
