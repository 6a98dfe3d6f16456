//! One page of a list's entries.

use twenty48_protocol::Entry;
use uuid::Uuid;

use super::rank::Place;

/// The most items on a page of any kind.
pub(crate) const MAX_LIMIT: u32 = 100;

/// Where a page starts or ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Position {
    Top,
    After(Place),
    Before(Place),
    /// As near to this player as the ends of the list allow.
    Around(Uuid),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Page {
    /// How many entries the whole list has.
    pub(crate) total: u64,
    pub(crate) entries: Vec<(Place, Entry)>,
    /// The position that was asked for. An empty page finds its neighbours from this.
    pub(crate) position: Position,
}

impl Page {
    /// Whether both pages look the same when they are cut to `limit` entries.
    pub(crate) fn starts_like(&self, other: &Self, limit: u32) -> bool {
        self.total == other.total
            && self.entries.iter().take(limit as usize).eq(other.entries.iter().take(limit as usize))
    }

    /// The first `limit` entries, the place before which the previous page ends, and the one after which the next starts.
    pub(crate) fn cut(&self, limit: u32) -> (Vec<Entry>, Option<Place>, Option<Place>) {
        let entries = &self.entries[..self.entries.len().min(limit as usize)];
        let (previous, next) = match (entries.first().zip(entries.last()), self.position) {
            (Some((first, last)), _) => {
                ((first.1.rank > 1).then_some(first.0), (last.1.rank < self.total).then_some(last.0))
            }
            (None, Position::After(place)) if self.total > 0 => (Some(place.step(1)), None),
            (None, Position::Before(place)) if self.total > 0 => (None, Some(place.step(-1))),
            (None, _) => (None, None),
        };
        (entries.iter().map(|(_, entry)| entry.clone()).collect(), previous, next)
    }
}
