//! Reads each sentence of a review's summary, and checks it against the game.

use twenty48_engines::{Moment, MomentKind, Review};

use crate::{
    grid::{CORNERS, Grid, blanks, number as n, states},
    players::Played,
};

struct Story<'a> {
    game: &'a Played,
    review: &'a Review,
    grids: Vec<Grid>,
    moves: usize,
}

impl Story<'_> {
    fn last(&self) -> Grid {
        self.grids[self.moves]
    }

    fn has_result(&self, moves: &str, points: &str, largest: &str) -> bool {
        [n(moves), n(points), n(largest)] == [self.moves as u32, self.game.last().score(), self.last().largest()]
    }

    /// The boards on which the last moves were made, with their turns.
    fn ending(&self, moves: &str) -> impl Iterator<Item = (usize, Grid)> {
        (self.moves - n(moves) as usize..self.moves).map(|turn| (turn, self.grids[turn]))
    }

    fn share_in_a_corner(&self) -> f64 {
        let since: Vec<_> = self.grids.iter().filter(|grid| grid.largest() >= 64).collect();
        since.iter().filter(|grid| grid.has_in(grid.largest(), CORNERS)).count() as f64 / since.len() as f64
    }

    /// The turns on which the engine's move would have merged or lined up the tiles that the summary says never merged.
    fn chances(&self) -> Vec<u32> {
        let sentence = self.review.summary.split(". ").find(|sentence| sentence.ends_with("never merged")).unwrap();
        let numbers: Vec<_> = sentence.split(' ').filter(|word| word.starts_with(char::is_numeric)).map(n).collect();
        let joins = |turn: u32, direction| {
            let (after, merged) = self.grids[turn as usize].push(direction);
            merged.contains(&numbers[1]) || after.ready().contains(&numbers[1])
        };
        let late = self.review.mistakes.iter().filter(|mistake| mistake.turn + numbers[0] >= self.moves as u32);
        let missed = late.filter(|mistake| joins(mistake.turn, mistake.best) && !joins(mistake.turn, mistake.played));
        missed.map(|mistake| mistake.turn).collect()
    }

    /// Whether the turning point is this move, and was bad luck or not.
    fn turns_at(&self, number: &str, by_luck: bool) -> bool {
        let moment = self.review.moments.iter().find(|moment| moment.turn + 1 == n(number));
        moment.is_some_and(|moment| {
            Some(moment.turn) == self.review.turning_point && (moment.kind == MomentKind::BadLuck) == by_luck
        })
    }

    /// Whether the words about the engine's chance, if any, hold the turning point's figures.
    fn has_chances(&self, words: &str) -> bool {
        let moment = self.review.moments.iter().find(|moment| Some(moment.turn) == self.review.turning_point).unwrap();
        let chances = [moment.chance_before, moment.chance_after];
        let patterns = [
            ": the engine's chance of making {} fell from {} to {}.",
            ", and the engine's chance of making {} from there was {}.",
        ];
        words.is_empty()
            || patterns
                .iter()
                .filter_map(|pattern| {
                    blanks(pattern, &format!("{words}.")).map(|b| {
                        n(b[0]) == moment.target.value()
                            && b[1..].iter().zip(chances).all(|(text, chance)| states(text, chance.unwrap().into()))
                    })
                })
                .any(|is_true| is_true)
    }
}

type Claim = (&'static str, fn(&Story, &[&str]) -> bool);

const CLAIMS: &[Claim] = &[
    ("The game ended after {}, with {} and a largest tile of {}.", |s, b| {
        s.last().moves().is_empty() && s.has_result(b[0], b[1], b[2])
    }),
    ("After {} the game has {} and a largest tile of {}, and moves are still left.", |s, b| {
        !s.last().moves().is_empty() && s.has_result(b[0], b[1], b[2])
    }),
    ("From there, the engine's chance of making {} would be {}.", |s, b| {
        let point = s.review.curve.last().unwrap();
        n(b[0]) == point.target.value() && states(b[1], point.chance.unwrap().into())
    }),
    ("From your first 64 on, your largest tile was never in a corner.", |s, _| s.share_in_a_corner() == 0.0),
    ("From your first 64 on, your largest tile was in a corner only {} of the time.", |s, b| {
        states(b[0], s.share_in_a_corner())
    }),
    ("Your {} left its corner at move {} and never got back to one.", |s, b| {
        s.grids.iter().rposition(|grid| grid.has_in(n(b[0]), CORNERS)) == Some(n(b[1]) as usize - 1)
    }),
    ("For the last {} moves, two {}s took up room and never merged.", |s, b| {
        let (tile, most) = (n(b[1]), if b[1].starts_with("or more") { 16 } else { 2 });
        s.ending(b[0]).all(|(turn, grid)| {
            (2..=most).contains(&grid.cells(tile).len()) && !grid.push(s.game.steps[turn].0).1.contains(&tile)
        })
    }),
    ("You passed up a chance to bring them together at move {}.", |s, b| s.chances() == [n(b[0]) - 1]),
    ("You passed up at least {} chances to bring them together, above all at move {}.", |s, b| {
        s.chances().len() == n(b[0]) as usize && s.chances().contains(&(n(b[1]) - 1))
    }),
    ("For the last {} moves you never had more than {} free cells.", |s, b| {
        s.ending(b[0]).all(|(_, grid)| grid.free() <= n(b[1]))
    }),
    ("The end came quickly: {} earlier you had {}.", |s, b| s.grids[s.moves - n(b[0]) as usize].free() == n(b[1])),
    ("The last board has {} sizes of tile, which leaves little room to work in.", |s, b| {
        (1..18).filter(|exponent| s.last().0.contains(&(1 << exponent))).count() == n(b[0]) as usize
    }),
    ("At the last move only a lucky tile could keep the game going, and it did not come.", |s, _| {
        let survival = |direction| s.grids[s.moves - 1].push(direction).0.survival(1);
        survival(s.game.steps[s.moves - 1].0) > 0.0
            && s.game.board(s.moves - 1).legal_moves().all(|direction| survival(direction) < 0.5)
    }),
    ("Even at the last move, moving {} would have kept the game going{}.", |s, b| {
        s.grids[s.moves - 1].push(b[0].parse().unwrap()).0.survival(1) == 1.0 && s.has_chances(b[1])
    }),
    ("The turning point was the new tile after move {}, soon after a mistake{}.", |s, b| {
        let just_before = |moment: &&Moment| (2..=41).contains(&n(b[0]).saturating_sub(moment.turn));
        let mut earlier = s.review.moments.iter().filter(just_before);
        s.turns_at(b[0], true)
            && s.has_chances(b[1])
            && earlier.any(|moment| matches!(moment.kind, MomentKind::Mistake | MomentKind::Blunder))
    }),
    ("The turning point was bad luck, in the new tile after move {}.", |s, b| {
        let (number, chances) = b[0].split_at(b[0].find(':').unwrap_or(b[0].len()));
        s.turns_at(number, true) && s.has_chances(chances)
    }),
    ("The turning point was move {}, where moving {} was better than moving {}.", |s, b| {
        let (played, chances) = b[2].split_at(b[2].find(':').unwrap_or(b[2].len()));
        let mistake = s.review.mistakes.iter().find(|mistake| mistake.turn + 1 == n(b[0])).unwrap();
        s.turns_at(b[0], false)
            && [mistake.best.name(), mistake.played.name()] == [b[1], played]
            && s.has_chances(chances)
    }),
    ("The turning point was move {}: moving {} was a mistake, and a worse blow came with the new tile.", |s, b| {
        let moment = s.review.moments.iter().find(|moment| moment.turn + 1 == n(b[0])).unwrap();
        s.turns_at(b[0], false) && moment.played.name() == b[1] && moment.reason.ends_with("more harm than the move.")
    }),
    ("Near the end, the heaviest blow was {} move {}.", |s, b| {
        let moment = s.review.moments.iter().find(|moment| moment.turn + 1 == n(b[1])).unwrap();
        moment.turn as usize + 40 >= s.moves && (moment.kind == MomentKind::BadLuck) == (b[0] == "the new tile after")
    }),
    ("The choice most worth another look is move {}.", |s, b| {
        s.review.moments.iter().any(|moment| moment.turn + 1 == n(b[0]) && moment.kind != MomentKind::BadLuck)
    }),
    ("The review found no costly choice.", |s, _| {
        s.review.moments.iter().all(|moment| matches!(moment.kind, MomentKind::BadLuck | MomentKind::Inaccuracy))
    }),
    ("To work on: {}.", |s, _| !s.review.mistakes.is_empty()),
];

#[track_caller]
pub fn check_summary(game: &Played, review: &Review) {
    let grids = game.states.iter().map(|state| state.board().into()).collect();
    let story = Story { game, review, grids, moves: game.steps.len() };
    let sentences: Vec<_> = review.summary.split_inclusive('.').map(str::trim).collect();
    assert!((2..=8).contains(&sentences.len()), "{}", review.summary);
    for sentence in sentences {
        let is_true = |(pattern, holds): &Claim| blanks(pattern, sentence).is_some_and(|blanks| holds(&story, &blanks));
        assert!(CLAIMS.iter().any(is_true), "\"{sentence}\" in: {}", review.summary);
    }
}
