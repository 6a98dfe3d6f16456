//! What an operator sees of a player.

use serde::Serialize;
use twenty48_protocol::Player;

/// A player, with what only the operator is shown.
#[derive(Debug, Serialize)]
pub struct ListedPlayer {
    #[serde(flatten)]
    pub player: Player,
    pub banned: bool,
    pub name_locked: bool,
    /// The other names under which it is in contests.
    pub contest_names: Vec<String>,
}
