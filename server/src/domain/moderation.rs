//! What an operator sees of a player, and does to its name.

use serde::Serialize;
use twenty48_protocol::Player;

/// A player, with what only the operator is shown.
#[derive(Debug, Serialize)]
pub struct ListedPlayer {
    #[serde(flatten)]
    pub player: Player,
    pub banned: bool,
    pub name_locked: bool,
}

/// Who changes a player's name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Renamer {
    /// The player itself, who cannot change a locked name.
    Player,
    /// The operator, who leaves a lock as it is.
    Operator,
    LockingOperator,
}
