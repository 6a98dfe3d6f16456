//! Says why a move was worse than the engine's, by finding a fact that sets their two boards apart.

use twenty48_core::{Board, Direction, Tile};

use super::{
    facts::{
        can_merge, cells_of, count, forced_from_home, free_cells, home, is_middle, leaves_home, merges, new_tiles,
        risk, sizes, touch, walled_in, wedged,
    },
    words::{a_tile, counted, is_certain, percent, place},
};
use crate::odds::RISK_TILES;

/// Where a smaller tile than this stands hardly matters.
const BIG: u32 = 32;
/// A move that leaves no more free cells than this leaves a crowded board.
const CROWDED: usize = 3;

/// The habit that a reason is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Theme {
    /// The game could end, at once or soon.
    Risk,
    /// The largest tile is not safe in a corner.
    Corner,
    /// Equal tiles could merge, and did not.
    Merge,
    /// Equal tiles could be lined up, and were not.
    LineUp,
    /// Large tiles are parted, or a small one lies among them.
    Order,
    /// The board has less room.
    Room,
    /// No simple fact sets the two boards apart.
    Unexplained,
}

/// A move and the better one, with the board that each leaves before the new tile.
pub(super) struct Choice {
    board: Board,
    played: Direction,
    best: Direction,
    after_played: Board,
    after_best: Board,
}

type Reason = fn(&Choice) -> Option<String>;

/// The first that applies is given, so the graver and plainer ones come first.
const REASONS: &[(Theme, Reason)] = &[
    (Theme::Risk, Choice::risks_the_next_tile),
    (Theme::Corner, Choice::leaves_the_corner),
    (Theme::Merge, |choice| choice.splits_a_pair(BIG)),
    (Theme::Corner, Choice::misses_the_corner),
    (Theme::Corner, Choice::enters_the_middle),
    (Theme::Corner, Choice::may_force_a_bad_move),
    (Theme::LineUp, |choice| choice.lines_nothing_up(BIG)),
    (Theme::Order, Choice::parts_big_tiles),
    (Theme::Merge, |choice| choice.puts_off_a_merge(BIG)),
    (Theme::Order, Choice::walls_a_tile_in),
    (Theme::Order, Choice::wedges_a_tile),
    (Theme::Merge, |choice| choice.splits_a_pair(8)),
    (Theme::LineUp, |choice| choice.lines_nothing_up(8)),
    (Theme::Risk, |choice| choice.risks_a_later_tile(0.2)),
    (Theme::Room, Choice::leaves_nothing_to_merge),
    (Theme::Room, Choice::leaves_less_room),
    (Theme::Risk, |choice| choice.risks_a_later_tile(0.02)),
    (Theme::Order, Choice::shifts_a_big_tile),
    (Theme::Merge, |choice| choice.puts_off_a_merge(8)),
];

/// The reason that a review gives when `best` is better than `played`. `None` unless both pushes are moves.
pub fn explain_choice(board: Board, played: Direction, best: Direction) -> Option<String> {
    Some(Choice::new(board, played, best)?.explain().1)
}

impl Choice {
    /// `None` unless both pushes are moves.
    pub fn new(board: Board, played: Direction, best: Direction) -> Option<Self> {
        Some(Self { board, played, best, after_played: board.push(played)?.board, after_best: board.push(best)?.board })
    }

    pub fn explain(&self) -> (Theme, String) {
        let found = REASONS.iter().find_map(|(theme, reason)| Some((*theme, reason(self)?)));
        let best = self.best;
        found.unwrap_or_else(|| {
            (
                Theme::Unexplained,
                format!("The engine prefers moving {best}, for a gain that shows only some moves later."),
            )
        })
    }

    /// Whether the better move merges or lines up two tiles of this size, and the one played does neither.
    pub fn misses_pair(&self, tile: Tile) -> bool {
        (merges(self.board, self.best, tile) || can_merge(self.after_best, tile))
            && !(merges(self.board, self.played, tile) || can_merge(self.after_played, tile))
    }

    /// The largest tile, if it is big, has no equal, and neither move makes one.
    fn largest(&self) -> Option<Tile> {
        self.board.max_tile().filter(|&tile| tile.value() >= BIG && self.stays_alone(tile))
    }

    /// Whether all three boards have just one tile of this size, which is then the same tile.
    fn stays_alone(&self, tile: Tile) -> bool {
        [self.board, self.after_played, self.after_best].iter().all(|&board| count(board, tile) == 1)
    }

    fn risks_the_next_tile(&self) -> Option<String> {
        let (played, better, best) = (risk(self.after_played, 1), risk(self.after_best, 1), self.best);
        if played < better + 0.05 {
            return None;
        }
        // A small risk at once may hide a great one just after it.
        if played < 0.5
            && let Some(later) = self.risks_a_later_tile(0.5)
        {
            return Some(later);
        }
        let danger = if is_certain(played) {
            "After this move, any new tile would end the game.".into()
        } else {
            format!("This gave the next tile a {} chance of ending the game.", percent(played))
        };
        let pair = sizes(self.after_best).find(|&tile| touch(self.after_best, tile, tile));
        let instead = match (free_cells(self.after_best), pair) {
            _ if better > 0.0 => format!("cut that risk to {}", percent(better)),
            (1, Some(tile)) => format!("had two {tile}s side by side, ready to merge"),
            (1, None) => "let either a 2 or a 4 merge where it landed".into(),
            (free, _) => format!("given you {free} free cells"),
        };
        Some(format!("{danger} Moving {best} would have {instead}."))
    }

    fn risks_a_later_tile(&self, least: f64) -> Option<String> {
        (2..=RISK_TILES).find_map(|tiles| {
            let (played, better) = (risk(self.after_played, tiles), risk(self.after_best, tiles));
            (played >= better + least).then(|| {
                let (played, better, best) = (percent(played), percent(better), self.best);
                format!(
                    "After this move, the risk of being stuck within {tiles} new tiles was {played}, even with the \
                     safest play. After moving {best} it would have been {better}."
                )
            })
        })
    }

    fn leaves_the_corner(&self) -> Option<String> {
        let (tile, best) = (self.largest()?, self.best);
        let place = if home(self.after_best)? == home(self.board)? { "there" } else { "in a corner" };
        leaves_home(self.board, self.played)
            .then(|| format!("This pulled your {tile} out of its corner. Moving {best} would have kept it {place}."))
    }

    fn misses_the_corner(&self) -> Option<String> {
        let (tile, best) = (self.largest()?, self.best);
        (home(self.board).is_none() && home(self.after_played).is_none() && home(self.after_best).is_some())
            .then(|| format!("This missed a chance to put your {tile} in a corner. Moving {best} would have done it."))
    }

    fn enters_the_middle(&self) -> Option<String> {
        let (tile, best) = (self.largest()?, self.best);
        let in_middle = |board| cells_of(board, tile).all(is_middle);
        let [did, instead] = if in_middle(self.board) { ["left", "taken it to"] } else { ["put", "kept it on"] };
        (in_middle(self.after_played) && !in_middle(self.after_best)).then(|| {
            format!(
                "This {did} your {tile} in the middle, where it keeps smaller tiles apart. Moving {best} would have \
                 {instead} an edge."
            )
        })
    }

    fn may_force_a_bad_move(&self) -> Option<String> {
        let (tile, best) = (self.largest()?, self.best);
        let danger = |pushed| -> f64 {
            new_tiles(pushed).filter(|&(_, board, _)| forced_from_home(board).is_some()).map(|(.., share)| share).sum()
        };
        let played = danger(self.after_played);
        (played >= 0.05 && home(self.after_best).is_some() && danger(self.after_best) == 0.0).then(|| {
            format!(
                "After this move, the risk was {} that your only move would pull the {tile} out of its corner. Moving \
                 {best} had no such risk.",
                percent(played)
            )
        })
    }

    /// The largest tile that the better move merges, if the one played merges none as large.
    fn missed_merge(&self, least: u32) -> Option<Tile> {
        let merged_by = |direction| sizes(self.board).find(|&tile| merges(self.board, direction, tile));
        merged_by(self.best).filter(|&tile| tile.value() >= least && merged_by(self.played) < Some(tile))
    }

    fn splits_a_pair(&self, least: u32) -> Option<String> {
        let (tile, best) = (self.missed_merge(least).filter(|&tile| !can_merge(self.after_played, tile))?, self.best);
        Some(format!("This split up two {tile}s that were ready to merge. Moving {best} would have merged them."))
    }

    fn puts_off_a_merge(&self, least: u32) -> Option<String> {
        let (tile, best) = (self.missed_merge(least)?, self.best);
        Some(format!("This put off merging two {tile}s. Moving {best} would have merged them at once."))
    }

    fn lines_nothing_up(&self, least: u32) -> Option<String> {
        // A move that merges or lines up larger tiles is not faulted for smaller ones.
        let is_used = |tile| merges(self.board, self.played, tile) || can_merge(self.after_played, tile);
        let only_played = sizes(self.board)
            .find(|&tile| is_used(tile) && !can_merge(self.after_best, tile) && !merges(self.board, self.best, tile));
        let mut larger = sizes(self.after_best).take_while(|&tile| tile.value() >= least && Some(tile) > only_played);
        let (tile, best) = (larger.find(|&tile| can_merge(self.after_best, tile) && !is_used(tile))?, self.best);
        Some(if count(self.after_played, tile) >= 2 {
            format!("This left your {tile}s apart. Moving {best} would have had two {tile}s lined up, ready to merge.")
        } else {
            let half = tile.value() / 2;
            format!(
                "This missed a run of merges. Moving {best} would have merged {half}s and lined up two {tile}s to merge next."
            )
        })
    }

    fn parts_big_tiles(&self) -> Option<String> {
        let big: Vec<_> = sizes(self.board).take(4).filter(|tile| tile.value() >= BIG).collect();
        let (larger, smaller) = big.windows(2).map(|pair| (pair[0], pair[1])).find(|&(larger, smaller)| {
            self.stays_alone(larger)
                && self.stays_alone(smaller)
                && touch(self.after_best, larger, smaller)
                && !touch(self.after_played, larger, smaller)
        })?;
        let (did, instead) = match touch(self.board, larger, smaller) {
            true => (format!("parted your {smaller}"), "kept"),
            false => (format!("left your {smaller} away"), "brought"),
        };
        Some(format!("This {did} from your {larger}. Moving {} would have {instead} them side by side.", self.best))
    }

    fn walls_a_tile_in(&self) -> Option<String> {
        let is_free = |board| walled_in(board).next().is_none();
        let (cell, tile) =
            walled_in(self.after_played).next().filter(|_| is_free(self.board) && is_free(self.after_best))?;
        let (tile, place, best) = (a_tile(tile), place(cell), self.best);
        Some(format!(
            "This walled {tile} in among much larger tiles, in {place}, with nothing to merge with. Moving {best} \
             would have avoided that."
        ))
    }

    fn wedges_a_tile(&self) -> Option<String> {
        let is_free = |board| wedged(board).next().is_none();
        let [one, small, other] =
            wedged(self.after_played).next().filter(|_| is_free(self.board) && is_free(self.after_best))?;
        let both = if one == other { format!("two {one}s") } else { format!("{} and {}", a_tile(one), a_tile(other)) };
        let (small, best) = (a_tile(small), self.best);
        Some(format!(
            "This wedged {small} between {both}, which keeps them apart. Moving {best} would have avoided that."
        ))
    }

    fn shifts_a_big_tile(&self) -> Option<String> {
        let shifts = |direction, tile| self.board.slides(direction).any(|slide| slide.tile == tile);
        let big = sizes(self.board).take(3).filter(|tile| tile.value() >= BIG);
        let tile = big
            .take_while(|&tile| !shifts(self.best, tile))
            .find(|&tile| self.stays_alone(tile) && shifts(self.played, tile))?;
        Some(format!(
            "This shifted your {tile}, one of your largest tiles. Moving {} would have kept it in place.",
            self.best
        ))
    }

    fn leaves_less_room(&self) -> Option<String> {
        let (played, better) = (free_cells(self.after_played), free_cells(self.after_best));
        (played <= CROWDED && better > played).then(|| {
            let played = counted(played, "free cell");
            format!(
                "This left only {played} for new tiles. Moving {} would have merged more and given you {better}.",
                self.best
            )
        })
    }

    fn leaves_nothing_to_merge(&self) -> Option<String> {
        let ready = |board| sizes(board).find(|&tile| can_merge(board, tile));
        let (tile, best) = (ready(self.after_best)?, self.best);
        (free_cells(self.after_played) <= CROWDED && ready(self.after_played).is_none()).then(|| {
            format!(
                "This left a crowded board with nothing to merge. Moving {best} would have had two {tile}s lined up."
            )
        })
    }
}
