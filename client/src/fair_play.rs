//! The client's methods for the engine check.

use twenty48_protocol::{CheckedGamePage, GameCheck, Uuid};

use crate::{Client, Error, Page};

/// # Fair play
impl Client {
    /// Whether a game is waiting for the engine check, and what that has found.
    pub async fn game_check(&self, game: Uuid) -> Result<GameCheck, Error> {
        self.get(&["games", &game.to_string(), "check"], &[]).await
    }

    /// A contest's games with their pace and agreement, best first. Only for its host.
    pub async fn contest_games(
        &self,
        contest: Uuid,
        only_suspicious: bool,
        page: Page,
    ) -> Result<CheckedGamePage, Error> {
        let mut query = page.query();
        query.push(("suspicious", only_suspicious.to_string()));
        self.get(&["contests", &contest.to_string(), "games"], &query).await
    }
}
