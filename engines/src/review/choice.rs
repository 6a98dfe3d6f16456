//! Says why a move was worse than the engine's, by finding a fact that sets their two boards apart.

use twenty48_core::{Board, Direction, Tile};

use super::{
    facts::{
        can_merge, cells_of, count, forced_from_home, free_cells, home, is_middle, leaves_home, merges, new_tiles,
        risk, sizes, touch, walled_in,
    },
    words::{a_tile, counted, is_certain, percent, place},
};

/// Where a smaller tile than this stands hardly matters.
const LEAST_BIG_TILE: u32 = 32;
/// How many new tiles ahead the exact risk of losing is worked out.
const RISK_TILES: usize = 4;

/// The habit that a reason is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Theme {
    /// The game could end, at once or soon.
    Risk,
    /// The largest tile is not safe in a corner.
    Corner,
    /// Equal tiles did not merge or meet.
    Merge,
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
    (Theme::Merge, |choice| choice.misses_a_merge(LEAST_BIG_TILE)),
    (Theme::Corner, Choice::misses_the_corner),
    (Theme::Corner, Choice::may_force_a_bad_move),
    (Theme::Merge, |choice| choice.keeps_a_pair_apart(LEAST_BIG_TILE)),
    (Theme::Order, Choice::parts_big_tiles),
    (Theme::Corner, Choice::enters_the_middle),
    (Theme::Order, Choice::walls_a_tile_in),
    (Theme::Merge, |choice| choice.misses_a_merge(8)),
    (Theme::Room, Choice::leaves_less_room),
    (Theme::Merge, |choice| choice.keeps_a_pair_apart(8)),
    (Theme::Room, Choice::leaves_nothing_to_merge),
    (Theme::Risk, Choice::risks_a_later_tile),
];

impl Choice {
    /// `None` unless both pushes are moves.
    pub fn new(board: Board, played: Direction, best: Direction) -> Option<Self> {
        Some(Self { board, played, best, after_played: board.push(played)?.board, after_best: board.push(best)?.board })
    }

    pub fn explain(&self) -> (Theme, String) {
        let found = REASONS.iter().find_map(|(theme, reason)| Some((*theme, reason(self)?)));
        found.unwrap_or_else(|| {
            let text =
                format!("The engine prefers moving {}, for a reason that shows only some moves later.", self.best);
            (Theme::Unexplained, text)
        })
    }

    /// The largest tile, if it is big, has no equal, and neither move makes one.
    fn largest(&self) -> Option<Tile> {
        self.board.max_tile().filter(|&tile| tile.value() >= LEAST_BIG_TILE && self.stays_alone(tile))
    }

    /// Whether all three boards have just one tile of this size, and it is the same tile.
    fn stays_alone(&self, tile: Tile) -> bool {
        [self.board, self.after_played, self.after_best].iter().all(|&board| count(board, tile) == 1)
    }

    fn risks_the_next_tile(&self) -> Option<String> {
        let (played, better, best) = (risk(self.after_played, 1), risk(self.after_best, 1), self.best);
        if played < better + 0.05 {
            return None;
        }
        let danger = if is_certain(played) {
            "After this move, any new tile would end the game.".into()
        } else {
            format!("This gave the next tile a {} chance of ending the game.", percent(played))
        };
        let instead = match free_cells(self.after_best) {
            _ if better > 0.0 => format!("cut that risk to {}", percent(better)),
            1 => "left a merge to play, whichever tile came".into(),
            free => format!("left {free} free cells"),
        };
        Some(format!("{danger} Moving {best} would have {instead}."))
    }

    fn risks_a_later_tile(&self) -> Option<String> {
        (2..=RISK_TILES).find_map(|tiles| {
            let (played, better) = (risk(self.after_played, tiles), risk(self.after_best, tiles));
            (played >= better + 0.02).then(|| {
                let (played, better, best) = (percent(played), percent(better), self.best);
                format!(
                    "After this move, the risk of running out of moves within {tiles} new tiles was {played}, even \
                     with the safest play. After moving {best} it would have been {better}."
                )
            })
        })
    }

    fn leaves_the_corner(&self) -> Option<String> {
        let (tile, best) = (self.largest()?, self.best);
        (leaves_home(self.board, self.played) && home(self.after_best) == home(self.board))
            .then(|| format!("This pulled your {tile} out of its corner. Moving {best} would have kept it there."))
    }

    fn misses_the_corner(&self) -> Option<String> {
        let (tile, best) = (self.largest()?, self.best);
        (home(self.board).is_none() && home(self.after_played).is_none() && home(self.after_best).is_some())
            .then(|| format!("This missed a chance to put your {tile} in a corner. Moving {best} would have done it."))
    }

    fn enters_the_middle(&self) -> Option<String> {
        let (tile, best) = (self.largest()?, self.best);
        let in_middle = |board| cells_of(board, tile).all(is_middle);
        let verb = if in_middle(self.board) { "left" } else { "put" };
        (in_middle(self.after_played) && !in_middle(self.after_best)).then(|| {
            format!(
                "This {verb} your {tile} in the middle, where it keeps smaller tiles apart. After moving {best} it \
                 would have been on an edge."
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
                "This ran a risk of {} that your only next move would pull the {tile} out of its corner. Moving \
                 {best} had no such risk.",
                percent(played)
            )
        })
    }

    fn misses_a_merge(&self, least: u32) -> Option<String> {
        let merged_by = |direction| sizes(self.board).find(|&tile| merges(self.board, direction, tile));
        let (tile, best) = (merged_by(self.best).filter(|tile| tile.value() >= least)?, self.best);
        if merged_by(self.played) >= Some(tile) {
            return None;
        }
        if !can_merge(self.after_played, tile) {
            return Some(format!(
                "This split up two {tile}s that were ready to merge. Moving {best} would have merged them."
            ));
        }
        // A merge that can still be made is lost only as room.
        let free = free_cells(self.after_played);
        (free <= 3 && free < free_cells(self.after_best)).then(|| {
            format!("This put off merging two {tile}s on a crowded board. Moving {best} would have merged them and made room.")
        })
    }

    fn keeps_a_pair_apart(&self, least: u32) -> Option<String> {
        let tile = sizes(self.after_best).take_while(|tile| tile.value() >= least).find(|&tile| {
            touch(self.after_best, tile, tile)
                && count(self.after_played, tile) >= 2
                && !can_merge(self.after_played, tile)
                && !merges(self.board, self.played, tile)
        })?;
        let best = self.best;
        Some(format!(
            "This left your {tile}s apart. Moving {best} would have left two of them side by side, ready to merge."
        ))
    }

    fn parts_big_tiles(&self) -> Option<String> {
        let big: Vec<_> = sizes(self.board).take(4).filter(|tile| tile.value() >= LEAST_BIG_TILE).collect();
        let (larger, smaller) = big.windows(2).map(|pair| (pair[0], pair[1])).find(|&(larger, smaller)| {
            self.stays_alone(larger)
                && self.stays_alone(smaller)
                && touch(self.after_best, larger, smaller)
                && !touch(self.after_played, larger, smaller)
        })?;
        let best = self.best;
        Some(if touch(self.board, larger, smaller) {
            format!("This parted your {smaller} from your {larger}. Moving {best} would have kept them side by side.")
        } else {
            format!(
                "This left your {smaller} away from your {larger}. Moving {best} would have brought them side by side."
            )
        })
    }

    fn walls_a_tile_in(&self) -> Option<String> {
        let (cell, tile) =
            walled_in(self.after_played).find(|&walled| walled_in(self.board).all(|old| old != walled))?;
        (walled_in(self.after_best).count() < walled_in(self.after_played).count()).then(|| {
            format!(
                "This walled {} in among much larger tiles, in {}, where it had nothing to merge with. Moving {} \
                 was better.",
                a_tile(tile),
                place(cell),
                self.best
            )
        })
    }

    fn leaves_less_room(&self) -> Option<String> {
        let (played, better) = (free_cells(self.after_played), free_cells(self.after_best));
        (played <= 3 && better > played).then(|| {
            let played = counted(played, "free cell");
            format!("This left only {played} for new tiles. Moving {} would have left {better}.", self.best)
        })
    }

    fn leaves_nothing_to_merge(&self) -> Option<String> {
        let ready = |board| sizes(board).find(|&tile| can_merge(board, tile));
        let tile = ready(self.after_best)?;
        (free_cells(self.after_played) <= 3 && ready(self.after_played).is_none()).then(|| {
            format!(
                "This left a crowded board with nothing to merge. Moving {} would have lined up two {tile}s.",
                self.best
            )
        })
    }
}
