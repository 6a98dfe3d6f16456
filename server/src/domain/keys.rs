//! The numbers by which stored rows refer to each other. The API shows their UUIDs instead.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct GameKey(pub(crate) i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PlayerKey(pub(crate) i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ContestKey(pub(crate) i64);

/// It goes up in the order in which entrants join.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct EntrantKey(pub(crate) i64);
