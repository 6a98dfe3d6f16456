//! Reads each reason as a player would, and checks what it says against the board.

use std::collections::BTreeSet;

use twenty48_core::{Board, Cell, Direction, Spawn, Tile};
use twenty48_engines::{Engines, explain_choice, explain_new_tile};

use crate::{
    grid::{CORNERS, Grid, MIDDLE, blanks, number as n, states},
    players::Player,
};

/// A board, and what the played and the better move make of it.
struct Case {
    before: Grid,
    played: Grid,
    best: Grid,
    played_merges: Vec<u32>,
    best_merges: Vec<u32>,
}

/// The board before a move, after it, and with the new tile in `cell`.
struct Landing {
    before: Grid,
    pushed: Grid,
    after: Grid,
    cell: usize,
}

/// A reason with blanks, and whether it is true with these texts in them.
type Claim<T> = (&'static str, fn(&T, &[&str]) -> bool);

fn cornered(grid: Grid, tile: &str) -> bool {
    grid.largest() == n(tile) && grid.has_in(n(tile), CORNERS)
}

fn forces_out(grid: Grid, tile: &str) -> bool {
    cornered(grid, tile) && matches!(grid.moves()[..], [only] if !only.has_in(only.largest(), CORNERS))
}

fn is_walled(grid: Grid, cell: usize) -> bool {
    grid.0[cell] > 0 && grid.around(cell).iter().all(|&other| other >= 16.max(4 * grid.0[cell]))
}

/// The word BEST stands for the better move.
const CHOICES: &[Claim<Case>] = &[
    ("This pulled your {} out of its corner. Moving BEST would have kept it there.", |c, b| {
        cornered(c.before, b[0]) && !cornered(c.played, b[0]) && c.best.cells(n(b[0])) == c.before.cells(n(b[0]))
    }),
    ("This pulled your {} out of its corner. Moving BEST would have kept it in a corner.", |c, b| {
        cornered(c.before, b[0]) && !cornered(c.played, b[0]) && cornered(c.best, b[0])
    }),
    ("This missed a chance to put your {} in a corner. Moving BEST would have done it.", |c, b| {
        !cornered(c.before, b[0]) && !cornered(c.played, b[0]) && cornered(c.best, b[0])
    }),
    (
        "This put your {} in the middle, where it keeps smaller tiles apart. Moving BEST would have kept it on an edge.",
        |c, b| [c.before, c.played, c.best].map(|grid| grid.has_in(n(b[0]), MIDDLE)) == [false, true, false],
    ),
    (
        "This left your {} in the middle, where it keeps smaller tiles apart. Moving BEST would have taken it to an edge.",
        |c, b| [c.before, c.played, c.best].map(|grid| grid.has_in(n(b[0]), MIDDLE)) == [true, true, false],
    ),
    (
        "After this move, the risk was {} that your only move would pull the {} out of its corner. Moving BEST had no such risk.",
        |c, b| {
            let risk = |grid: Grid| grid.mean(|next| f64::from(forces_out(next, b[1])));
            states(b[0], risk(c.played)) && risk(c.best) == 0.0
        },
    ),
    ("This split up two {}s that were ready to merge. Moving BEST would have merged them.", |c, b| {
        c.best_merges.contains(&n(b[0])) && !c.played_merges.contains(&n(b[0])) && !c.played.ready().contains(&n(b[0]))
    }),
    ("This put off merging two {}s. Moving BEST would have merged them at once.", |c, b| {
        c.best_merges.contains(&n(b[0])) && !c.played_merges.contains(&n(b[0])) && c.played.ready().contains(&n(b[0]))
    }),
    ("This left your {}s apart. Moving BEST would have had two {}s lined up, ready to merge.", |c, b| {
        c.played.cells(n(b[0])).len() > 1 && !c.played.ready().contains(&n(b[0])) && c.best.ready().contains(&n(b[1]))
    }),
    ("This missed a run of merges. Moving BEST would have merged {}s and lined up two {}s to merge next.", |c, b| {
        c.best_merges.contains(&n(b[0])) && c.best.ready().contains(&n(b[1])) && !c.played.ready().contains(&n(b[1]))
    }),
    ("This parted your {} from your {}. Moving BEST would have kept them side by side.", |c, b| {
        [c.before, c.played, c.best].map(|grid| grid.side_by_side(n(b[0]), n(b[1]))) == [true, false, true]
    }),
    ("This left your {} away from your {}. Moving BEST would have brought them side by side.", |c, b| {
        [c.before, c.played, c.best].map(|grid| grid.side_by_side(n(b[0]), n(b[1]))) == [false, false, true]
    }),
    (
        "This walled {} in among much larger tiles, in row {}, column {}, with nothing to merge with. Moving BEST would have avoided that.",
        |c, b| {
            let (cell, tile) = (4 * n(b[1]) as usize + n(b[2]) as usize - 5, n(b[0]));
            let is_there = |grid: Grid| grid.0[cell] == tile && is_walled(grid, cell);
            [c.before, c.played, c.best].map(is_there) == [false, true, false]
        },
    ),
    ("This wedged {} between two {}s, which keeps them apart. Moving BEST would have avoided that.", |c, b| {
        [c.before, c.played, c.best].map(|grid| grid.has_run([n(b[1]), n(b[0]), n(b[1])])) == [false, true, false]
    }),
    ("This wedged {} between {} and {}, which keeps them apart. Moving BEST would have avoided that.", |c, b| {
        [c.before, c.played, c.best].map(|grid| grid.has_run([n(b[1]), n(b[0]), n(b[2])])) == [false, true, false]
    }),
    ("This shifted your {}, one of your largest tiles. Moving BEST would have kept it in place.", |c, b| {
        let larger: BTreeSet<_> = c.before.0.into_iter().filter(|&tile| tile > n(b[0])).collect();
        let [before, played, best] = [c.before, c.played, c.best].map(|grid| grid.cells(n(b[0])));
        larger.len() < 3 && played != before && best == before
    }),
    ("This left only {} for new tiles. Moving BEST would have merged more and given you {}.", |c, b| {
        (c.played.free(), c.best.free()) == (n(b[0]), n(b[1])) && c.best_merges.len() > c.played_merges.len()
    }),
    ("This left a crowded board with nothing to merge. Moving BEST would have had two {}s lined up.", |c, b| {
        c.played.free() <= 3 && c.played.ready().is_empty() && c.best.ready().contains(&n(b[0]))
    }),
    (
        "After this move, the risk of being stuck within {} new tiles was {}, even with the safest play. After moving BEST it would have been {}.",
        |c, b| {
            let [played, best] = [c.played, c.best].map(|grid| 1.0 - grid.survival(n(b[0])));
            played > best && states(b[1], played) && states(b[2], best)
        },
    ),
    ("After this move, any new tile would end the game. Moving BEST would have {}.", |c, b| {
        c.played.survival(1) == 0.0 && is_safer(c, b[0])
    }),
    ("This gave the next tile a {} chance of ending the game. Moving BEST would have {}.", |c, b| {
        states(b[0], 1.0 - c.played.survival(1)) && is_safer(c, b[1])
    }),
    ("The engine prefers moving BEST, for a gain that shows only some moves later.", |c, _| {
        c.played.survival(1) >= c.best.survival(1)
    }),
];

fn is_safer(case: &Case, how: &str) -> bool {
    let ways: &[Claim<Grid>] = &[
        ("cut that risk to {}%", |grid, b| states(b[0], 1.0 - grid.survival(1))),
        ("had two {}s side by side, ready to merge", |grid, b| grid.side_by_side(n(b[0]), n(b[0]))),
        ("let either a 2 or a 4 merge where it landed", |grid, _| {
            grid.cells(0).iter().all(|&cell| [2, 4].iter().all(|tile| grid.around(cell).contains(tile)))
        }),
        ("given you {} free cells", |grid, b| grid.free() == n(b[0])),
    ];
    case.best.survival(1) > case.played.survival(1) && check(ways, &case.best, how).is_some()
}

/// Each follows "The new 2 in row 1, column 3".
const LANDINGS: &[Claim<Landing>] = &[
    ("left no move. The chance of a {}, which would have kept the game going, was {}.", |l, b| {
        l.after.moves().is_empty()
            && !l.pushed.with(l.cell, n(b[0])).moves().is_empty()
            && states(b[1], l.pushed.survival(1))
    }),
    ("took the corner that your {} had just left.", |l, b| {
        CORNERS.contains(&l.cell) && l.before.0[l.cell] == n(b[0]) && l.after.cells(n(b[0])).len() == 1
    }),
    ("left only one move, which pulls your {} out of its corner.", |l, b| forces_out(l.after, b[0])),
    ("came between two {}s that were ready to merge.", |l, b| {
        l.pushed.ready().contains(&n(b[0])) && !l.after.ready().contains(&n(b[0]))
    }),
    ("blocked the move that would have lined up two {}s.", |l, b| {
        [l.pushed, l.after].map(|grid| grid.moves().iter().any(|next| next.ready().contains(&n(b[0])))) == [true, false]
    }),
    ("landed among much larger tiles, with nothing to merge with.", |l, _| is_walled(l.after, l.cell)),
    ("was not in line to merge with another {}, on a crowded board.", |l, b| {
        l.after.free() <= 2 && l.after.0[l.cell] == n(b[0]) && !l.after.ready().contains(&n(b[0]))
    }),
    ("left a crowded board with nothing to merge.", |l, _| l.after.free() <= 2 && l.after.ready().is_empty()),
];

/// The index of the claim that the text makes, if it makes one and that is true.
fn check<T>(claims: &[Claim<T>], subject: &T, text: &str) -> Option<usize> {
    claims.iter().position(|(pattern, holds)| blanks(pattern, text).is_some_and(|blanks| holds(subject, &blanks)))
}

#[track_caller]
pub fn check_choice(board: Board, played: Direction, best: Direction, reason: &str) -> usize {
    let before = Grid::from(board);
    let ((after_played, played_merges), (after_best, best_merges)) = (before.push(played), before.push(best));
    let case = Case { before, played: after_played, best: after_best, played_merges, best_merges };
    let text = reason.replace(&format!("oving {best}"), "oving BEST");
    check(CHOICES, &case, &text).unwrap_or_else(|| panic!("{played} on {:?}: {reason}", board.values()))
}

#[track_caller]
pub fn check_new_tile(board: Board, played: Direction, spawn: Spawn, reason: &str) -> usize {
    let (before, cell) = (Grid::from(board), spawn.cell.index());
    let pushed = before.push(played).0;
    let landing = Landing { before, pushed, after: pushed.with(cell, spawn.tile.value()), cell };
    let name = format!("The new {} in row {}, column {} ", spawn.tile, cell / 4 + 1, cell % 4 + 1);
    let claim = reason.strip_prefix(&name).and_then(|text| check(LANDINGS, &landing, text));
    claim.unwrap_or_else(|| panic!("{played} on {:?}: {reason}", board.values()))
}

/// Boards from players that need no network, so that every kind of reason comes up whatever the weights.
fn boards() -> impl Iterator<Item = Board> {
    let players = [(Player::Random, 12), (Player::Corner, 6), (Player::Greedy, 4), (Player::Shallow, 2)];
    let games = players.into_iter().flat_map(|(player, games)| {
        (0..games).map(move |number| player.play(&Engines::built_in(), number, usize::MAX))
    });
    games.flat_map(|game| game.states.into_iter().rev().take(120)).map(|state| state.board())
}

#[track_caller]
fn assert_all_were_made<T>(claims: &[Claim<T>], made: &BTreeSet<usize>) {
    let missing: Vec<_> =
        (0..claims.len()).filter(|index| !made.contains(index)).map(|index| claims[index].0).collect();
    assert!(missing.is_empty(), "never given: {missing:#?}");
}

#[test]
fn every_kind_of_reason_for_a_choice_is_true_of_its_board() {
    let mut made = BTreeSet::new();
    for board in boards() {
        for played in board.legal_moves() {
            for best in board.legal_moves().filter(|&best| best != played) {
                made.insert(check_choice(board, played, best, &explain_choice(board, played, best).unwrap()));
            }
        }
    }
    assert_all_were_made(CHOICES, &made);
}

#[test]
fn every_kind_of_reason_for_a_new_tile_is_true_of_its_board() {
    let mut made = BTreeSet::new();
    for board in boards().filter(|board| board.empty_cells().count() < 4) {
        for played in board.legal_moves() {
            for spawn in Cell::all().flat_map(|cell| [Tile::TWO, Tile::FOUR].map(|tile| Spawn { cell, tile })) {
                let reason = explain_new_tile(board, played, spawn);
                made.extend(reason.map(|reason| check_new_tile(board, played, spawn, &reason)));
            }
        }
    }
    assert_all_were_made(LANDINGS, &made);
}
