//! What games, players and leaderboards are, and their rules. Nothing here knows of SQL, HTTP or tokio.

pub(crate) mod blocked_words;
pub(crate) mod caller;
pub(crate) mod change;
pub(crate) mod contest;
pub(crate) mod cursor;
pub(crate) mod error;
pub(crate) mod event;
pub(crate) mod fair_play;
pub(crate) mod game;
pub(crate) mod judgement;
pub(crate) mod keys;
pub(crate) mod kind;
pub(crate) mod list;
pub(crate) mod moderation;
pub(crate) mod name;
pub(crate) mod packed_moves;
pub(crate) mod page;
pub(crate) mod rank;
pub(crate) mod secrets;
pub(crate) mod site;
pub(crate) mod standings;
pub(crate) mod stats;
pub(crate) mod tally;
pub(crate) mod view;
